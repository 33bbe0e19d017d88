"""Brings what earlier releases stored to today's form, where it is opened. No other module knows an old form."""

from collections.abc import Callable
from typing import Any

from ..errors import SatError
from .files import check_format

Document = dict[str, Any]

# What a run or checkpoint did that was stored before one of these options existed. Every new option needs a row.
OPTIONS_BEFORE_THEY_EXISTED: Document = {
    "colour": False,
    "score": "additive",
    "whole_words": False,
    "weights": [],
    "penalty_from_epoch": 1,
    "coin": "word",
    "drop_judgements": False,
}


def up_to_date(document: Any, name: str, newest: int, source: object, error: type[SatError] = SatError) -> Document:
    """`document` as version `newest` of the format `name`. One of another kind, or of a later release, is refused."""
    check_format(document, name, newest, source, error)
    try:
        for version in range(document["version"], newest):
            document = _STEPS.get((name, version), dict)(document)
    except (KeyError, TypeError, AttributeError) as problem:
        raise error(f"{source} is damaged: it is not a whole {name} file ({problem!r}).") from problem
    return {**document, "version": newest}


def _checkpoint_2(header: Document) -> Document:
    recipe = OPTIONS_BEFORE_THEY_EXISTED | header["recipe"]
    return {**header, "recipe": recipe, "step_record": None, "trained_on": None}


# From each version to the next. A version that has no row is already valid as the next.
_STEPS: dict[tuple[str, int], Callable[[Document], Document]] = {
    ("sat-checkpoint", 2): _checkpoint_2,
}
