"""Notices on standard error, and text from a file or its name made safe to show."""

import re
import sys

from tqdm import tqdm

# Control characters, what reverses or breaks a line, and the two code points that XML forbids.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def to_stderr(message: str) -> None:
    tqdm.write(printable(message), sys.stderr)


def printable(text: object, keep: str = "") -> str:
    r"""`text` with each character that a terminal would obey spelled out, like `\x1b`, except for those in `keep`."""
    return _UNPRINTABLE.sub(lambda found: found[0] if found[0] in keep else _spelled(found[0]), well_formed(text))


def well_formed(text: object) -> str:
    r"""`text` as valid Unicode. The bytes of a file name that are not UTF-8 are spelled out, like `caf\xe9.jpg`."""
    return _SURROGATE.sub(lambda found: _spelled(found[0]), str(text))


def _spelled(character: str) -> str:
    if "\udc80" <= character <= "\udcff":  # how Python holds such a byte
        character = chr(ord(character) - 0xDC00)
    return character.encode("unicode_escape").decode()
