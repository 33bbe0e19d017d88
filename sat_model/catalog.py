"""Finding checkpoints and reading what they say about themselves, without loading torch."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from .comparisons import ModelInfo, line_up
from .errors import CheckpointError
from .machine.terminal import to_stderr
from .storage.files import ASSETS
from .storage.migrations import up_to_date

CHECKPOINT_FORMAT, CHECKPOINT_VERSION = "sat-checkpoint", 4
SCORES_FORMAT, SCORES_VERSION = "sat-scores", 1
SUFFIX = ".safetensors"
DEFAULT_MODEL = "soft-0"
SHIPPED = ASSETS / "checkpoints"

# A soft model's family leaves out λ, and the options that only hard attention reads.
_OUTSIDE_A_FAMILY = {"lam", "reward", "lambda_r", "lambda_e", "expectation_rate", "coin"}


def read_header(path: Path, name: str = CHECKPOINT_FORMAT, newest: int = CHECKPOINT_VERSION) -> dict[str, Any]:
    try:
        with safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {}).get("sat", "null"))
    except (OSError, SafetensorError, ValueError) as error:
        raise CheckpointError(f"{path} is damaged or is not a {name} file ({error}).") from error
    return up_to_date(header, name, newest, path, CheckpointError)


def describe(path: Path) -> ModelInfo:
    """What the file says of itself. Whether it is `edited` is known once it is loaded, or from `storage.edits`."""
    header = read_header(path)
    try:
        recipe, parent = header["recipe"], header["training"].get("started_from")
        if recipe["attention"] not in ("none", "soft", "hard"):
            raise KeyError("a known kind of attention")
        basics = (path.stem, recipe["attention"], float(recipe["lam"]), recipe["encoder"], header["weights"])
        # The shipped hard model starts from soft-0 as part of its recipe, and is nobody's fine-tune.
        started_from = parent["name"] if parent and not is_shipped(path) else ""
        return ModelInfo(*basics, recipe["score"], _family(header), started_from=started_from)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise CheckpointError(f"{path} is damaged: its description lacks {error}.") from error


def is_shipped(path: Path) -> bool:
    return path.parent.resolve() == SHIPPED.resolve()


def _family(header: dict[str, Any]) -> str:
    recipe, training = header["recipe"], header["training"]
    left_out = _OUTSIDE_A_FAMILY if recipe["attention"] != "hard" else ()
    options = {name: value for name, value in recipe.items() if name not in left_out}
    if set(options["weights"]) == {1}:
        options["weights"] = []
    inputs = [training.get("data_digest"), (training.get("started_from") or {}).get("weights")]
    values = json.loads(json.dumps([options, inputs], sort_keys=True), parse_int=float)  # 20 and 20.0 are one value.
    return hashlib.sha256(repr(values).encode()).hexdigest()[:8]


def find_checkpoints(extra_folders: Iterable[Path] = ()) -> dict[str, Path]:
    """The shipped checkpoints by name (soft by λ, then hard, then none), followed by those in other folders."""
    found: dict[str, Path] = {}
    for folder in [SHIPPED, *extra_folders]:
        if not folder.is_dir():
            raise CheckpointError(f"{folder} is not a folder.")
        paths = {path.stem: path for path in sorted(folder.glob(f"[!.]*{SUFFIX}"))}
        if not paths:
            raise CheckpointError(f"{folder} holds no {SUFFIX} checkpoints.")
        for name in line_up(_readable(paths.values())).order:
            if name in found:
                raise CheckpointError(f"{paths[name]} has the same name as {found[name]}. Rename it.")
            found[name] = paths[name]
    return found


def _readable(paths: Iterable[Path]) -> Iterator[ModelInfo]:
    for path in paths:
        try:
            yield describe(path)
        except CheckpointError as error:
            if is_shipped(path):
                raise
            to_stderr(f"sat: left out the model {path.stem}: {error}")


def locate(model: str | Path | None) -> Path:
    """A shipped model's name, or a path, → its file."""
    model = model or DEFAULT_MODEL
    for path in (SHIPPED / f"{model}{SUFFIX}", Path(model)):
        if path.is_file():
            return path
    names = ", ".join(find_checkpoints())
    raise CheckpointError(f"There is no model or file named {str(model)!r}. The shipped models are: {names}.")
