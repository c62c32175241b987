"""The command: builds each corpus that is missing, and reports those that it could not get."""

import argparse
import os
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from .catalogue import CORPORA
from .corpus import SOURCE_NOTE, Corpus
from .origin import GITHUB, download


def main(arguments: Sequence[str] | None = None, corpora: Mapping[str, Corpus] = CORPORA) -> int:
    options = parse(arguments, corpora)
    failures = {}
    for name in dict.fromkeys(options.names or corpora):
        try:
            provide(corpora[name], options.output / name, options.mirror)
        except KeyboardInterrupt:
            print(f"\nStopped. Run the command again to go on from {name}.", file=sys.stderr)
            return 130
        except Exception as error:  # Whatever is wrong with one corpus, the others may be fine.
            failures[name] = str(error) if isinstance(error, OSError) else f"{type(error).__name__}: {error}"
            print(f"{name}: failed", flush=True)
    if failures:
        print("\nCould not get these corpora:", file=sys.stderr)
        for name, reason in failures.items():
            print(f"  {name}: {reason}", file=sys.stderr)
        return 1
    print(f"\nTo use the corpora, set OCTIS_ATM_DATA to {options.output}")
    return 0


def parse(arguments: Sequence[str] | None, corpora: Mapping[str, Corpus]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python benchmarks/public_corpora", description="Download and build the public corpora."
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(corpora)} (default: all)")
    parser.add_argument(
        "--output",
        metavar="DIR",
        default=os.environ.get("OCTIS_ATM_DATA"),
        help="the folder that will hold the corpora (default: the one that OCTIS_ATM_DATA names)",
    )
    parser.add_argument(
        "--mirror",
        default=GITHUB,
        help="a folder or URL that holds the git repositories as OWNER/NAME (default: %(default)s)",
    )
    options = parser.parse_args(arguments)
    if unknown := [name for name in options.names if name not in corpora]:
        parser.error(f"there is no corpus named {', '.join(unknown)}; choose from {', '.join(corpora)}")
    if not options.output:
        parser.error("give --output, or set OCTIS_ATM_DATA")
    options.output = Path(options.output).expanduser().resolve()
    return options


def provide(corpus: Corpus, folder: Path, mirror: str) -> None:
    """Build the corpus in `folder`, unless it is there already."""
    missing = [file for file in (*corpus.files, SOURCE_NOTE) if not (folder / file).is_file()]
    if not missing:
        print(f"{folder.name}: already complete", flush=True)
        return
    if folder.exists() and any(folder.iterdir()):
        # This command never leaves a partial folder, so the files are someone's own.
        raise FileExistsError(f"{folder} exists but lacks {', '.join(missing)}; move it away and run again")
    print(f"{folder.name}: fetching from {corpus.origin.repository}", flush=True)
    folder.parent.mkdir(parents=True, exist_ok=True)
    # Working next to the folder lets one rename put the finished corpus in place.
    with tempfile.TemporaryDirectory(prefix=f".{folder.name}-", dir=folder.parent) as scratch:
        source = download(corpus.origin, mirror, Path(scratch, "download"))
        built = Path(scratch, "built")
        built.mkdir()
        count = corpus.build(source, built)
        if not count:
            raise ValueError(f"{corpus.origin.repository} gave no documents")
        (built / SOURCE_NOTE).write_text(corpus.source_note(count), encoding="utf-8")
        if folder.exists():
            folder.rmdir()
        built.rename(folder)
    print(f"{folder.name}: built, with {count:,} documents", flush=True)
