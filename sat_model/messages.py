"""Progress and notices, written to standard error."""

import sys

from tqdm import tqdm


def to_stderr(message: str) -> None:
    tqdm.write(message, sys.stderr)
