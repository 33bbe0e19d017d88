"""A checkpoint's record of the photos that it learned from, so that none of them is scored as held out.

A photo is known by the start of its content's digest, so a renamed or moved copy is found too.
"""

import base64
from collections.abc import Iterable

_BYTES = 5  # Against 100,000 training photos, one new photo in ten million is taken for one of them.


def record_of(digests: Iterable[str], earlier: str = "") -> str:
    """`earlier` is the record of the checkpoint that the run started from."""
    return base64.b64encode(b"".join(sorted(_marks(earlier) | set(map(_mark, digests))))).decode()


def found_in(record: str, digests: Iterable[str]) -> set[str]:
    marks = _marks(record)
    return {digest for digest in digests if _mark(digest) in marks}


def _mark(digest: str) -> bytes:
    return bytes.fromhex(digest)[:_BYTES]


def _marks(record: str) -> set[bytes]:
    data = base64.b64decode(record)
    return {data[start : start + _BYTES] for start in range(0, len(data), _BYTES)}
