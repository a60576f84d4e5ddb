"""`python -m dpviz` is the `dpviz` command."""

import sys

from dpviz.cli import main

if __name__ == "__main__":
    sys.exit(main())
