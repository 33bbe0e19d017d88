"""Progress and notices, written to standard error."""

import sys

from tqdm import tqdm

from .text import printable


def to_stderr(message: str) -> None:
    tqdm.write(printable(message), sys.stderr)
