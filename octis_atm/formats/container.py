"""Our files: safetensors arrays with a JSON manifest and a checksum. See docs/file-format.md."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from octis_atm.counts import fingerprint
from octis_atm.errors import InputError
from octis_atm.files import PathLike, replacing
from octis_atm.text.tokens import Vocabulary

FORMAT_VERSION = 2
_KEY = "octis_atm"


def starts_like_ours(start: bytes) -> bool:
    return start[8:].startswith(b'{"__metadata__"')


def is_saved_model(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return path.suffix == ".model" or starts_like_ours(file.read(64))


def _checksum(manifest: dict[str, Any], arrays: dict[str, np.ndarray]) -> str:
    layout = {name: [array.dtype.name, list(array.shape)] for name, array in arrays.items()}
    return fingerprint(json.dumps([manifest, layout], sort_keys=True), *(arrays[name] for name in sorted(arrays)))


def write_arrays(path: PathLike, content: str, manifest: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    arrays = {name: np.require(array, requirements="C") for name, array in arrays.items()}
    manifest = {"content": content, "format_version": FORMAT_VERSION, **manifest}
    manifest["sha256"] = _checksum(manifest, arrays)
    with replacing(path) as temporary:
        temporary.write_bytes(save(arrays, {_KEY: json.dumps(manifest)}))


def read_arrays(path: PathLike, content: str) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    path = Path(path).expanduser()
    if path.is_dir():
        raise InputError(f"{path} is a folder, not a saved {content}")
    path.open("rb").close()  # raises the usual error for a missing or forbidden file
    try:
        with safe_open(path, "numpy") as file:
            manifest = json.loads(file.metadata()[_KEY])
            newer = manifest["format_version"] > FORMAT_VERSION
            arrays = {} if newer else {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, KeyError, TypeError, ValueError):
        raise InputError(f"{path} is not an octis_atm {content}, or is cut short or damaged") from None
    if newer:
        raise InputError(
            f"{path} has format version {manifest['format_version']}, and this octis_atm reads up to "
            f"{FORMAT_VERSION}; upgrade octis_atm"
        )
    if manifest.pop("sha256", None) != _checksum(manifest, arrays):
        raise InputError(f"{path} is damaged or was altered: its checksum does not match")
    if manifest["content"] != content:
        raise InputError(f"{path} holds a {manifest['content']}, not a {content}")
    return manifest, arrays


def json_array(value: Any) -> np.ndarray:
    """For values too large for the manifest."""
    return np.frombuffer(json.dumps(value).encode(), dtype=np.uint8)


def stored_vocabulary(arrays: dict[str, np.ndarray]) -> Vocabulary:
    return Vocabulary(json.loads(arrays["vocabulary"].tobytes()))
