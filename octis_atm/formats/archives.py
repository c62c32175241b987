"""Office files are zip archives, which their libraries unpack without a limit."""

import io
import zipfile

from octis_atm.errors import InputError

_MOST_GROWTH = 200  # real documents grow about tenfold
_HARMLESS_SIZE = 100_000_000


def check_unpacked_size(content: bytes, source: str) -> None:
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > max(_HARMLESS_SIZE, _MOST_GROWTH * len(content)):
        raise InputError(f"{source} would unpack to {size:,} bytes, more than {_MOST_GROWTH} times its size")
