"""What the Scores view is given: the shipped models' scores, and those of models from other folders."""

import json
from collections.abc import Iterable
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from sat_model import ModelInfo, SatError
from sat_model.catalog import SCORES_FORMAT, SCORES_VERSION, is_shipped, read_header
from sat_model.comparisons import line_up
from sat_model.machine.terminal import to_stderr
from sat_model.storage.edits import current_info
from sat_model.storage.files import ASSETS, model_source
from sat_model.storage.migrations import up_to_date

Report = dict[str, Any]
SCORES_FILE = "scores.json"


def shipped_scores() -> Report:
    return _lined_up(_read(ASSETS / SCORES_FILE))


def added_scores(checkpoints: Iterable[Path]) -> list[Report]:
    """A report for each folder but the shipped one. Every model has its curve, and its scores if they lie beside it."""
    models = {path: current_info(path) for path in checkpoints}
    edited = {model.weights for model in models.values() if model.edited}
    folders: dict[Path, dict[Path, ModelInfo]] = {}
    for path, model in models.items():
        if not is_shipped(path):
            folders.setdefault(path.parent, {})[path] = model
    return [_folder_report(folder, inside, edited) for folder, inside in folders.items()]


def _folder_report(folder: Path, checkpoints: dict[Path, ModelInfo], edited: set[str]) -> Report:
    report: Report = {"models": [], "controls": {}}
    if (folder / SCORES_FILE).is_file():
        try:
            report = _read(folder / SCORES_FILE)
        except SatError as error:
            to_stderr(f"sat: left out: {error}")
    # Scores belong to weights and code, not to a name: a model that was trained again must not show its old ones.
    scored = {entry["weights"]: entry for entry in report["models"] if _still_holds(entry, edited)}
    models = [
        {**scored.get(model.weights, {}), **asdict(model), "training": read_header(path)["training"]}
        for path, model in checkpoints.items()
    ]
    present = {model[key] for model in models for key in ("name", "weights")}
    models += [entry for entry in scored.values() if not present & {entry["name"], entry["weights"]}]
    shown = {(model["name"], model["weights"]) for model in models if model["weights"] in scored}
    gain = report.get("attention_gain") or {}
    compared = {
        (e["name"], e["weights"]) for e in report["models"] if e["name"] in (gain.get("soft"), gain.get("none"))
    }
    return _lined_up({**report, "models": models, "attention_gain": gain if gain and compared <= shown else None})


def _still_holds(entry: Report, edited: set[str]) -> bool:
    """An edited model's scores hold for that very edit, and the others' until there is one."""
    return entry.get("model_source") == model_source() if entry.get("edited") else entry["weights"] not in edited


def _read(path: Path) -> Report:
    try:
        report = up_to_date(json.loads(path.read_bytes()), SCORES_FORMAT, SCORES_VERSION, path)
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
