"""A sentence encoder, which gives each text a vector for its meaning. It needs the extra `meaning`."""

import hashlib
import itertools
import math
import re
import shlex
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from octis_atm.corpus.caches import Cache
from octis_atm.errors import InputError
from octis_atm.files import PathLike, expanded
from octis_atm.progress import progress
from octis_atm.text.markup import without_markup

# Any change of the encoder's weights changes this text's vector.
_PROBE = "The harbour was closed on Monday, so why has my parcel of 12 books not arrived?"
_COSINE_OF_ONE_ENCODER = 0.999
_LINK_OR_HANDLE = re.compile(r"(?<!\w)(?:@\w+|(?:https?://|www\.)[!-~]+)")
_TOKENS_TO_SPARE = 8  # for the encoder's own markers, and for words that a cut splits
_TEXTS_AT_ONCE = 128
_MOST_REMEMBERED = 200_000

_opened: dict[tuple[Any, ...], "SentenceEncoder"] = {}  # only the last one


class EncoderIdentity(NamedTuple):
    name: str  # on the Hugging Face Hub, or a folder
    probe: np.ndarray  # its vector for one fixed text


def _readable(text: str) -> str:
    """Without HTML, links and handles, which would group texts by their source and not by their subject."""
    # A tokeniser refuses half of a surrogate pair.
    return _LINK_OR_HANDLE.sub("", without_markup(text)).encode(errors="replace").decode()


class SentenceEncoder:
    """It remembers its vectors while the process lives, so that a fit and its report encode a text once."""

    def __init__(self, name: str, model: Any) -> None:
        self._model = model
        self._remembered: dict[str, np.ndarray] = {}
        self.identity = EncoderIdentity(name, self._encode_whole([_PROBE])[0])

    def encode(self, texts: Iterable[str], cache_path: PathLike | None = None) -> np.ndarray:
        """(texts, width), float32. A blank text gets zeros."""
        if len(self._remembered) > _MOST_REMEMBERED:
            self._remembered = {}
        texts = list(map(_readable, texts))
        vectors, probe = self._remembered, self.identity.probe
        keys = [hashlib.sha256(probe.round(3).tobytes() + text.encode()).hexdigest() for text in texts]
        with closing(Cache(cache_path, "vectors")) as cache:
            stored = cache.get(keys)
            vectors.update({key: np.frombuffer(value, np.float32) for key, value in stored.items()})
            cache.put({key: vectors[key].tobytes() for key in keys if key in vectors and key not in stored})
            text_of = dict(zip(keys, texts, strict=True))
            # Texts of like lengths share a batch, which then needs little padding.
            missing = sorted(text_of.keys() - vectors.keys(), key=lambda key: (len(text_of[key]), key))
            with progress("Encoding", len(missing)) as report:
                for start in range(0, len(missing), _TEXTS_AT_ONCE):
                    batch = missing[start : start + _TEXTS_AT_ONCE]
                    vectors.update(zip(batch, self._encode_whole([text_of[key] for key in batch]), strict=True))
                    cache.put({key: vectors[key].tobytes() for key in batch})
                    cache.commit()
                    report(start + len(batch))
        return np.array([vectors[key] for key in keys], np.float32).reshape(len(keys), len(probe))

    def _encode_whole(self, texts: list[str]) -> np.ndarray:
        """A text beyond the encoder's limit gets the mean of its pieces' vectors."""
        pieces = [self._pieces(text) for text in texts]
        vectors = self._model.encode(list(itertools.chain(*pieces)), normalize_embeddings=True, show_progress_bar=False)
        by_text = np.split(vectors.astype(np.float32), np.cumsum([len(own) for own in pieces])[:-1])
        return np.stack([own.mean(axis=0) * bool(text.strip()) for own, text in zip(by_text, texts, strict=True)])

    def _pieces(self, text: str) -> list[str]:
        """As few as the encoder can read whole, with equal numbers of tokens."""
        limit = (self._model.max_seq_length or math.inf) - _TOKENS_TO_SPARE
        if len(text.encode()) <= limit:
            return [text]
        tokens = self._model.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        starts = [start for start, _ in tokens["offset_mapping"]]
        count = math.ceil(len(starts) / limit)
        cuts = [0, *(starts[len(starts) * piece // count] for piece in range(1, count)), len(text)]
        return [text[start:end] for start, end in itertools.pairwise(cuts)]


def open_encoder(name: str, download: bool) -> SentenceEncoder:
    """By its name on the Hugging Face Hub, or from its folder. Code that comes with a model is never run."""
    folder = expanded(name)
    if folder.is_dir():  # it can be retrained in place, and must be found from any working folder
        name, version = str(folder.resolve()), [file.stat().st_mtime_ns for file in sorted(folder.glob("*.*"))]
    else:
        version = []
    if (key := (name, *version)) not in _opened:
        _opened.clear()
        _opened[key] = SentenceEncoder(name, _load(name, download))
    return _opened[key]


def reopen_encoder(identity: EncoderIdentity) -> SentenceEncoder:
    """A trained model's encoder. The name comes from the model's file, so nothing is downloaded."""
    encoder = open_encoder(identity.name, download=False)
    probe = encoder.identity.probe
    if probe.shape != identity.probe.shape or probe @ identity.probe < _COSINE_OF_ONE_ENCODER:
        raise InputError(f"the encoder {identity.name} has changed since the model was fitted; fit the model again")
    return encoder


def _load(name: str, download: bool) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging
    except ImportError:
        raise InputError("an encoder needs an extra: pip install 'octis_atm[meaning]'") from None

    had_bars = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        with progress("Opening the encoder", None):
            return SentenceTransformer(name, trust_remote_code=False, local_files_only=not download)
    except (OSError, ValueError) as error:
        if isinstance(error, OSError) and not (download or Path(name).is_absolute()):
            problem = f"is not on this machine; download it with: hf download {shlex.quote(name)}"
        else:
            problem = f"cannot be opened: {' '.join(str(error).split())}"
        raise InputError(f"the encoder {name} {problem}") from error
    finally:
        if had_bars:
            logging.enable_progress_bar()
