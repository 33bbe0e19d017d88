"""Copies the assets into a wheel. An editable install reads them from the checkout, so it gets no copy."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ASSETS = (
    "checkpoints",
    "examples",
    "lab",
    "lesson.json",
    "scores.json",
    "CREDITS.md",
    "rehearsal.safetensors",
    "retired-models.json",
)
NEEDED_BY_SPACE_EXPORT = ("requirements.txt", "LICENSE")


class IncludeAssets(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            build_data["force_include"] |= {f"assets/{name}": f"sat_model/assets/{name}" for name in ASSETS}
            build_data["force_include"] |= {name: f"sat_model/assets/{name}" for name in NEEDED_BY_SPACE_EXPORT}
