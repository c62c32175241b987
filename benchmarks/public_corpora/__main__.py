import sys
from pathlib import Path

if __name__ == "__main__":
    # Python puts this folder on the path, but the package is imported from the folder above.
    sys.path[0] = str(Path(__file__).resolve().parent.parent)
    from public_corpora.command import main

    sys.exit(main())
