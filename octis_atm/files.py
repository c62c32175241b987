"""Writing files so that nothing is lost: not an input by a slip, nor the previous output by a kill or a full disk."""

import fcntl
import os
import stat
import tempfile
import uuid
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from octis_atm.errors import InputError

PathLike = str | os.PathLike[str]

# A path of "-" is standard input, or standard output.
STANDARD_STREAM = Path("-")


def expanded(path: PathLike) -> Path:
    """With `~` as the home folder. A name such as `~$draft.xlsx`, which is nobody's home, stays as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def _real(path: Path) -> Path:
    """Unlike `Path.resolve`, it leaves a loop of links for the next use to report."""
    return Path(os.path.realpath(path))


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None


def same_file(first: Path, second: Path) -> bool:
    """Under any name, and whether or not it exists yet."""
    return first.samefile(second) if first.exists() and second.exists() else _real(first) == _real(second)


def check_output(path: PathLike, force: bool, *others: PathLike | None) -> None:
    """The rule for every file that is written, applied before the work so that none is wasted.

    `others` are the inputs and the other outputs, which not even `force` may overwrite.
    """
    path = expanded(path)
    if path.parts[:1] == STANDARD_STREAM.parts:
        raise InputError("this output cannot go to standard output (-); give it a name")
    existing = _status(path)
    if existing and stat.S_ISDIR(existing.st_mode):
        raise InputError(f"{path} is a folder; give a file's name")
    if existing and not stat.S_ISREG(existing.st_mode):  # a pipe or a device holds nothing to lose
        return
    if any(other and same_file(path, expanded(other)) for other in others):
        raise InputError(f"{path} is named twice, or is part of the input; it would be overwritten")
    if existing and not force:
        raise InputError(f"{path} exists; pass --force to overwrite it")
    folder = next(parent for parent in _real(path).parents if parent.exists())
    try:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as trial:
            trial.write(b"room")
    except OSError as error:
        raise InputError(f"cannot write {path}: {folder} is not a writable folder ({error.strerror})") from None


class _Replacement(ExitStack):
    """Files that are written, and wait to take their places. Closing it removes those that never did."""

    def __init__(self) -> None:
        super().__init__()
        self.moves: dict[Path, Path] = {}  # by target


_replacement: ContextVar[_Replacement | None] = ContextVar("replacement", default=None)


@contextmanager
def together() -> Iterator[_Replacement]:
    """No file that is written inside this block takes its place until all of them are on the disk."""
    if (outer := _replacement.get()) is not None:
        yield outer
        return
    with _Replacement() as replacement:
        replacement.callback(_replacement.reset, _replacement.set(replacement))
        yield replacement
        for target, partial in replacement.moves.items():
            partial.replace(target)


@contextmanager
def _partial_file(target: Path) -> Iterator[Path]:
    """An empty file beside the target, which nobody may read who may not read the target.

    Its writer holds a lock on it, so one without a lock was left by a killed process.
    """
    prefix = f".{zlib.crc32(os.fsencode(target.name)):08x}-"
    for abandoned in target.parent.glob(f"{prefix}*.partial*"):
        with suppress(OSError), abandoned.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            abandoned.unlink()
    # The suffix stays last, since libraries choose the format by it.
    partial = target.with_name(f"{prefix}{uuid.uuid4().hex[:12]}.partial{target.suffix}")
    previous = _status(target)
    descriptor = os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if previous else 0o666)
    try:
        with suppress(OSError):  # some network disks have no locks
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield partial
    finally:
        partial.unlink(missing_ok=True)
        os.close(descriptor)


def _finish(partial: Path, target: Path) -> None:
    with partial.open("rb") as written:
        os.fsync(written.fileno())
    if previous := _status(target):
        with suppress(PermissionError):
            os.chown(partial, -1, previous.st_gid)
        partial.chmod(stat.S_IMODE(previous.st_mode))


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path, whose file takes the place of `path` once it is on the disk."""
    path = expanded(path)
    try:
        if (existing := _status(path)) and not stat.S_ISREG(existing.st_mode):  # a pipe or a device stays
            yield path
            return
        target = _real(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        with together() as replacement:
            partial = replacement.enter_context(_partial_file(target))
            yield partial
            _finish(partial, target)
            replacement.moves[target] = partial
    except OSError as error:
        if error.filename and ".partial" not in str(error.filename):  # it is about another file
            raise
        raise OSError(error.errno, os.strerror(error.errno) if error.errno else str(error), str(path)) from error


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", errors="replace", newline="")
