"""`python app.py` serves the app. It takes the options of `sat serve`."""

import sys

from viz_app.cli import main

if __name__ == "__main__":
    raise SystemExit(main(["serve", *sys.argv[1:]]))
