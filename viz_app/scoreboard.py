"""What the Scores view is given: the shipped models' scores, and those of models from other folders."""

import json
import sys
from collections.abc import Iterable
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from sat_model import ModelInfo, SatError
from sat_model.catalog import ASSETS, SCORES_FORMAT, SCORES_VERSION, describe, read_header
from sat_model.comparisons import line_up
from sat_model.storage.files import check_format

Report = dict[str, Any]
SCORES_FILE = "scores.json"


def shipped_scores() -> Report:
    return _lined_up(_read(ASSETS / SCORES_FILE))


def added_scores(checkpoints: Iterable[Path]) -> list[Report]:
    """A report for each folder but the shipped one. Every model has its curve, and its scores if they lie beside it."""
    folders: dict[Path, list[Path]] = {}
    for path in checkpoints:
        if path.parent != ASSETS / "checkpoints":
            folders.setdefault(path.parent, []).append(path)
    return [_folder_report(folder, paths) for folder, paths in folders.items()]


def _folder_report(folder: Path, checkpoints: list[Path]) -> Report:
    report: Report = {"models": [], "controls": {}}
    if (folder / SCORES_FILE).is_file():
        try:
            report = _read(folder / SCORES_FILE)
        except SatError as error:
            print(f"sat: left out: {error}", file=sys.stderr)
    # Scores belong to weights, not to a name: a model that was trained again must not show its old ones.
    scored = {entry["weights"]: entry for entry in report["models"]}
    models = []
    for path in checkpoints:
        model = describe(path)
        models.append({**scored.get(model.weights, {}), **asdict(model), "training": read_header(path)["training"]})
    present = {model[key] for model in models for key in ("name", "weights")}
    others = [entry for entry in report["models"] if not present & {entry["name"], entry["weights"]}]
    return _lined_up({**report, "models": models + others})


def _read(path: Path) -> Report:
    try:
        report = json.loads(path.read_bytes())
        check_format(report, SCORES_FORMAT, SCORES_VERSION, path)
        _lined_up(report)
    except SatError:
        raise
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SatError(f"{path} is damaged ({error!r}).") from error
    return report


def _lined_up(report: Report) -> Report:
    keys = [field.name for field in fields(ModelInfo)]
    models = [ModelInfo(**{key: entry[key] for key in keys if key in entry}) for entry in report["models"]]
    return {**report, "lineup": asdict(line_up(models))}
