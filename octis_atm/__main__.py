import sys

from octis_atm.cli import main

if __name__ == "__main__":
    sys.exit(main())
