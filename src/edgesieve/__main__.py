"""`python -m edgesieve`."""

import sys

from edgesieve.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
