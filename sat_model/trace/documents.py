"""The JSON form of a trace, `sat-trace`. Each version only adds to the one before."""

import base64
from collections.abc import Mapping
from dataclasses import MISSING, asdict, fields
from typing import Any

import numpy as np

from ..catalog import ModelInfo
from ..grid import GRID
from .decoding import MAX_NAME_LENGTH, MAX_TEXT_LENGTH, MAX_WORDS, Decoding, Steering, require_whole_number
from .external import MAX_GRID_SIDE
from .tokens import MAX_TOKENS

TRACE_FORMAT, TRACE_VERSION = "sat-trace", 3
_JPEG_URL = "data:image/jpeg;base64,"
_VARIANT = {field.name: field.default for field in fields(ModelInfo) if field.default is not MISSING}
_OPTIONAL = ("normalised", "label", "credit", "screen", "photo_size", "share", "note")  # left out when empty
OURS_ALONE = ("beta", "log_prob", "unknown", "alternatives", "decoding")  # null in an external trace


def to_document(trace: Any, photo: bool, digits: int) -> dict[str, Any]:
    model = asdict(trace.model)
    variant = {name: model.pop(name) for name in _VARIANT}
    document = {
        "format": TRACE_FORMAT,
        "version": TRACE_VERSION,
        "image": trace.image,
        "text": trace.text,
        "truncated": trace.truncated,
        "words": list(trace.words),
        "alpha": rounded(trace.alpha, digits),
        "location": None if trace.location is None else trace.location.tolist(),
        **dict.fromkeys(OURS_ALONE),
        "model": model,
    }
    optional = {name: getattr(trace, name) for name in _OPTIONAL} | {
        "screen": dict(trace.screen or {}),
        "photo_size": list(trace.photo_size or ()),
        "share": trace.share is not None and rounded(trace.share, digits),
        "variant": variant != _VARIANT and variant,
        "photo": photo and trace.photo and jpeg_url(trace.photo),
    }
    if not trace.external:
        steering = [{"step": item.step, "cells": list(item.cells)} for item in trace.decoding.steering]
        decoding = vars(trace.decoding) | {"steering": steering}
        optional["hidden"] = list(decoding.pop("hidden"))
        document |= {
            "beta": rounded(trace.beta, digits),
            "log_prob": rounded(trace.log_prob, digits),
            "unknown": trace.unknown.tolist(),
            "alternatives": [[list(pair) for pair in step] for step in trace.alternatives],
            "decoding": decoding,
        }
    return document | {name: value for name, value in optional.items() if value}


def fields_of(document: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of `CaptionTrace`."""
    _check_sizes(document)
    found = {name: document[name] for name in ("alpha", "location", "image", *OURS_ALONE)}
    found |= {name: document[name] for name in _OPTIONAL if document.get(name)}
    if (steps := document["alternatives"]) is not None:
        found["alternatives"] = tuple(tuple((word, float(p)) for word, p in step) for step in steps)
    if (decoding := document["decoding"]) is not None:
        steering = tuple(Steering(item["step"], tuple(item["cells"])) for item in decoding["steering"])
        found["decoding"] = Decoding(**{**decoding, "steering": steering}, hidden=tuple(document.get("hidden", ())))
    if "photo_size" in found:
        found["photo_size"] = width, height = tuple(found["photo_size"])
        for side in (width, height):
            require_whole_number("Each side of the photo", side, 1, 2**31)
    return found | {
        "words": tuple(document["words"]),
        "model": ModelInfo(**document["model"], **document.get("variant", {})),
        "photo": jpeg_from_url(document["photo"]) if document.get("photo") else None,
    }


def _check_sizes(document: Mapping[str, Any]) -> None:
    """A trace from a file is drawn and exported, so its maps and texts may be no larger than we could have written."""
    words, model = document["words"], {**document["model"], **document.get("variant", {})}
    alternatives, decoding = document["alternatives"] or (), document["decoding"] or {}
    screen = document.get("screen") or {}
    most = MAX_TOKENS if model["attention"] == "external" else MAX_WORDS + 1
    if not isinstance(words, list) or not 1 <= len(words) <= most:
        raise ValueError(f"its words are not a list of 1 to {most}")
    lam = model.pop("lam")
    if model["attention"] not in ("none", "soft", "hard", "external"):
        raise ValueError("its model's attention is not none, soft, hard or external")
    if not isinstance(lam, int | float) or not 0 <= lam < np.inf:
        raise ValueError("its model has no number for λ")
    shape = np.shape(document["alpha"])
    if model["attention"] != "external" and shape != (len(words), GRID, GRID):
        raise ValueError(f"it does not have one {GRID}×{GRID} map per word")
    if len(shape) != 3 or not all(1 <= side <= MAX_GRID_SIDE for side in shape[1:]):
        raise ValueError(f"its maps do not have 1 to {MAX_GRID_SIDE} rows and columns")
    if not all(isinstance(mark, bool) for mark in (model.pop("edited", False), document.get("normalised", False))):
        raise ValueError("`edited` or `normalised` is neither true nor false")
    runners_up = (word for step in alternatives for word, _ in step)
    names = [*words, *runners_up, *model.values(), *screen, document.get("label") or "", document.get("note") or ""]
    texts = [document["image"], decoding.get("sentence") or "", document.get("credit") or "", *screen.values()]
    for group, limit in ((names, MAX_NAME_LENGTH), (texts, MAX_TEXT_LENGTH)):
        if not all(isinstance(text, str) and len(text) <= limit for text in group):
            raise ValueError(f"a word or name is not text of at most {limit} characters")


def rounded(values: np.ndarray, digits: int) -> list[Any]:
    """Nested lists of floats that print with at most `digits` significant digits."""
    exact = np.asarray(values, dtype=np.float64)
    magnitude = np.floor(np.log10(np.maximum(np.abs(exact), 1e-50)))
    scale = 10.0 ** (digits - 1 - magnitude)
    return (np.round(exact * scale) / scale).tolist()


def jpeg_url(jpeg: bytes) -> str:
    return _JPEG_URL + base64.b64encode(jpeg).decode()


def jpeg_from_url(url: str) -> bytes:
    return base64.b64decode(url.removeprefix(_JPEG_URL), validate=True)
