"""A checkpoint's record of the photos that it learned from, so that none of them is scored as held out.

The record holds five bytes for each photo: the signs of its perceptual hash, which a resized or re-saved copy shares.
"""

import base64
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

import numpy as np
from PIL import Image

BITS = 40
_SIDE, _FREQUENCIES = 64, 10
_DOUBT, _MOST_DOUBTED = 0.1, 10  # Copying may flip a sign that is this near to zero. Typical values are near 1.

_COSINES = np.cos(np.outer(np.arange(_FREQUENCIES), np.arange(_SIDE) + 0.5) * np.pi / _SIDE)
# A photo's low frequencies are its strongest, and are much alike in all photos. This evens them out.
_WHITENING = np.hypot(*np.indices((_FREQUENCIES, _FREQUENCIES)))
# Fixed directions without a pattern. A random generator's might change with NumPy's version.
_DIRECTIONS = np.sin(np.arange(BITS * 3 * _FREQUENCIES**2, dtype=float) ** 2).reshape(BITS, -1)


def perceptual_hash(photo: Image.Image) -> np.ndarray:
    """The low frequencies of the photo's brightness and colour, projected on `BITS` directions (SimHash)."""
    small = np.asarray(photo.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR).convert("YCbCr"), float)
    spectrum = _COSINES @ small.transpose(2, 0, 1) @ _COSINES.T * _WHITENING
    spectrum[:, 0, 0] = small.mean((0, 1)) * _SIDE  # It tells plain pictures apart, and hardly counts in others.
    projected = _DIRECTIONS @ spectrum.flatten()
    return (projected / np.sqrt(np.mean(projected**2))).astype(np.float16)


def record_of(hashes: Iterable[np.ndarray], earlier: str = "") -> str:
    """`earlier` is the record of the checkpoint that the run started from."""
    marks = _marks(earlier) | {np.packbits(values > 0).tobytes() for values in hashes}
    return base64.b64encode(b"".join(sorted(marks))).decode()


def found_in(record: str, digests: Sequence[str], hashes: Sequence[np.ndarray]) -> set[str]:
    """The digests of the photos that are in the record. Up to format 3, a mark was the start of a digest."""
    marks = _marks(record)
    return {
        digest
        for digest, values in zip(digests, hashes, strict=True)
        if bytes.fromhex(digest)[: BITS // 8] in marks or not marks.isdisjoint(_marks_of_copies(values))
    }


def _marks_of_copies(values: np.ndarray) -> Iterator[bytes]:
    doubted = [bit for bit in np.argsort(np.abs(values))[:_MOST_DOUBTED] if abs(values[bit]) < _DOUBT]
    signs = np.tile(values > 0, (2 ** len(doubted), 1))
    signs[:, doubted] = list(product((False, True), repeat=len(doubted)))
    return map(bytes, np.packbits(signs, axis=1))


def _marks(record: str) -> set[bytes]:
    data = base64.b64decode(record)
    return {data[start : start + BITS // 8] for start in range(0, len(data), BITS // 8)}
