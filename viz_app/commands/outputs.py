"""The one rule for a file that a command writes: it replaces only what is its own, unless it is forced."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sat_model import CaptionTrace, SatError
from sat_model.catalog import SCORES_FORMAT
from sat_model.photos import display_copy, open_photo

from ..figures.marks import is_figure


def require_place_for_figure(path: Path, photo: Path, force: bool) -> None:
    if path.suffix.lower() == ".json":
        require_place(path, lambda path: _holds_traces_of(photo, path), f"a file of traces of {photo} alone", force)
    else:
        require_place(path, is_figure, "a figure that this command wrote", force)


def require_place_for_scores(path: Path, force: bool = False) -> None:
    require_place(path, _holds_scores, "a file of scores", force)


def require_place(path: Path, is_ours: Callable[[Path], bool], kind: str, force: bool) -> None:
    """Call this before the work starts, so that a wrong name costs no time."""
    if path.is_dir():
        raise SatError(f"{path} is a folder. Name a file to write.")
    if path.exists() and not (path.is_file() and (force or path.stat().st_size == 0 or is_ours(path))):
        raise SatError(
            f"{path} exists and is not {kind}, so it is left alone. Choose another name, or pass --force to replace it."
        )
    if blocker := next((parent for parent in path.parents if parent.is_file()), None):
        raise SatError(f"{path} cannot be written, because {blocker} is not a folder.")


def _holds_scores(path: Path) -> bool:
    with suppress(ValueError, LookupError, TypeError):
        return bool(json.loads(path.read_bytes())["format"] == SCORES_FORMAT)
    return False


def _holds_traces_of(photo: Path, path: Path) -> bool:
    """Many photos are called 1.jpg, so a trace is known by the picture in it or, without one, by the whole path."""
    with suppress(SatError), path.open("rb") as lines:
        jpeg = display_copy(open_photo(photo).decode())
        traces = map(CaptionTrace.from_json, lines)
        return all(trace.photo == jpeg if trace.photo else trace.image == str(photo) for trace in traces)
    return False
