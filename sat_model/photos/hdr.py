"""HDR and wide colour that is marked by the code points of ITU-T H.273 (CICP), and not by a colour profile."""

import numpy as np
from PIL import Image

_LINEAR, _PQ, _HLG = 8, 16, 18
_ORDINARY_CURVES = (0, 1, 2, 4, 5, 6, 7, 13, 14, 15)  # near enough to sRGB's, or not stated
_ORDINARY_PRIMARIES = (0, 1, 2, 4, 5, 6, 7, 22)
_SRGB, _P3 = ((0.64, 0.33), (0.3, 0.6), (0.15, 0.06)), ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06))
_WIDE_PRIMARIES = {9: ((0.708, 0.292), (0.17, 0.797), (0.131, 0.046)), 11: _P3, 12: _P3}  # (x, y) of red, green, blue
_WHITE = (0.3127, 0.329)
_PAPER_WHITE = 203  # cd/m², after ITU-R BT.2408
_KNEE = 0.8  # Light above this share of paper white is squeezed into what is left.
_PIXELS_AT_ONCE = 2**16


def is_ordinary(primaries: int, curve: int) -> bool:
    return primaries in _ORDINARY_PRIMARIES and curve in _ORDINARY_CURVES


def is_known(primaries: int, curve: int) -> bool:
    return primaries in (*_ORDINARY_PRIMARIES, *_WIDE_PRIMARIES) and curve in (*_ORDINARY_CURVES, _LINEAR, _PQ, _HLG)


def to_standard_range(image: Image.Image, primaries: int, curve: int) -> Image.Image:
    pixels = np.array(image.convert("RGB"))
    flat = pixels.reshape(-1, 3)
    for piece in np.split(flat, range(_PIXELS_AT_ONCE, len(flat), _PIXELS_AT_ONCE)):
        piece[:] = np.round(255 * _to_srgb(piece / np.float32(255), primaries, curve).clip(0, 1))
    return Image.fromarray(pixels)


def _to_srgb(signal: np.ndarray, primaries: int, curve: int) -> np.ndarray:
    to_xyz = _to_xyz(_WIDE_PRIMARIES.get(primaries, _SRGB))
    light = (_light(signal, curve, luminance=to_xyz[1]) @ np.linalg.solve(_to_xyz(_SRGB), to_xyz).T).clip(0)
    if curve in (_PQ, _HLG):
        peak = light.max(1, keepdims=True).clip(_KNEE)  # All three channels are scaled alike, which keeps the hue.
        light *= (_KNEE + (1 - _KNEE) * np.tanh((peak - _KNEE) / (1 - _KNEE))) / peak
    return np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def _light(signal: np.ndarray, curve: int, luminance: np.ndarray) -> np.ndarray:
    """Linear light, in which paper white is 1. PQ and HLG are those of ITU-R BT.2100."""
    if curve == _PQ:
        root = signal ** (1 / 78.84375)
        return 10_000 / _PAPER_WHITE * ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** (16384 / 2610)
    if curve == _HLG:
        scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        return 1000 / _PAPER_WHITE * scene * (scene @ luminance)[:, None] ** 0.2
    if curve == _LINEAR:
        return signal
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def _to_xyz(primaries: tuple[tuple[float, float], ...]) -> np.ndarray:
    *colours, white = ((x / y, 1, (1 - x - y) / y) for x, y in (*primaries, _WHITE))
    return np.transpose(colours) * np.linalg.solve(np.transpose(colours), white)
