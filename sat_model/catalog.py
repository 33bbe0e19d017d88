"""Finding checkpoints and reading what they say about themselves, without loading torch."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from .comparisons import line_up
from .errors import CheckpointError
from .storage.files import check_format

CHECKPOINT_FORMAT, CHECKPOINT_VERSION = "sat-checkpoint", 2
SCORES_FORMAT, SCORES_VERSION = "sat-scores", 1
SUFFIX = ".safetensors"
DEFAULT_MODEL = "soft-0"

# A wheel carries the assets inside the package; a checkout has them beside it.
_PACKAGE = Path(__file__).resolve().parent
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent / "assets"


@dataclass(frozen=True)
class ModelInfo:
    name: str
    attention: str  # "soft" or "hard"
    lam: float
    encoder: str
    weights: str  # a hash of the decoder's weights
    score: str = "additive"  # how attention scores a cell: "additive" or "dot"
    family: str = ""  # equal for models whose data and recipe differ in nothing but λ; empty if unknown


def read_header(path: Path, name: str = CHECKPOINT_FORMAT, newest: int = CHECKPOINT_VERSION) -> dict[str, Any]:
    try:
        with safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {}).get("sat", "null"))
    except (OSError, SafetensorError, ValueError) as error:
        raise CheckpointError(f"{path} is damaged or is not a {name} file ({error}).") from error
    check_format(header, name, newest, path, CheckpointError)
    return header


def describe(path: Path) -> ModelInfo:
    header = read_header(path)
    try:
        recipe = header["recipe"]
        basics = (path.stem, recipe["attention"], recipe["lam"], recipe["encoder"], header["weights"])
        return ModelInfo(*basics, recipe.get("score", ModelInfo.score), _family(header))
    except (KeyError, TypeError) as error:
        raise CheckpointError(f"{path} is damaged: its description lacks {error}.") from error


def _family(header: dict[str, Any]) -> str:
    shared = [header["training"].get(key) for key in ("data_digest", "started_from")]
    return hashlib.sha256(json.dumps([header["recipe"] | {"lam": 0}, shared], sort_keys=True).encode()).hexdigest()[:8]


def find_checkpoints(extra_folders: Iterable[Path] = ()) -> dict[str, Path]:
    """The shipped checkpoints by name, soft ones by λ and then hard ones, followed by those in other folders."""
    found: dict[str, Path] = {}
    for folder in [ASSETS / "checkpoints", *extra_folders]:
        if not folder.is_dir():
            raise CheckpointError(f"{folder} is not a folder.")
        paths = {path.stem: path for path in sorted(folder.glob(f"[!.]*{SUFFIX}"))}
        if not paths:
            raise CheckpointError(f"{folder} holds no {SUFFIX} checkpoints.")
        for name in line_up(map(describe, paths.values())).order:
            if name in found:
                raise CheckpointError(f"{paths[name]} has the same name as {found[name]}. Rename it.")
            found[name] = paths[name]
    return found


def locate(model: str | Path | None) -> Path:
    """A shipped model's name, or a path, → its file."""
    model = model or DEFAULT_MODEL
    for path in (ASSETS / "checkpoints" / f"{model}{SUFFIX}", Path(model)):
        if path.is_file():
            return path
    names = ", ".join(find_checkpoints())
    raise CheckpointError(f"There is no model or file named {str(model)!r}. The shipped models are: {names}.")
