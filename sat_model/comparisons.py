"""Which models form a comparison, and what each is called in it. The page, the figures and Scores all ask here."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .catalog import ModelInfo


@dataclass(frozen=True)
class Lineup:
    """Models by name."""

    soft: tuple[str, ...]  # in order of λ
    hard: tuple[str, ...]
    lambdas: tuple[str, ...]  # two or more soft models that differ in λ and in nothing else, or none
    labels: dict[str, str]  # what each model is, in a few words

    @property
    def order(self) -> tuple[str, ...]:
        return self.soft + self.hard


def line_up(models: Iterable["ModelInfo"]) -> Lineup:
    """Earlier models take precedence: the λ series is the first family with two values, and has one model for each."""
    models = list(models)
    soft = [model for model in models if model.attention != "hard"]
    families: dict[tuple[str, ...], dict[float, str]] = {}
    for model in soft:
        families.setdefault((model.family, model.encoder, model.score), {}).setdefault(model.lam, model.name)
    series = next((family for family in families.values() if len(family) > 1), {})
    return Lineup(
        soft=tuple(model.name for model in sorted(soft, key=lambda model: model.lam)),
        hard=tuple(model.name for model in models if model.attention == "hard"),
        lambdas=tuple(series[lam] for lam in sorted(series)),
        labels={model.name: _label(model, models) for model in models},
    )


def _label(model: "ModelInfo", peers: list["ModelInfo"]) -> str:
    parts = ["hard attention" if model.attention == "hard" else f"λ = {model.lam:g}"]
    if model.score != "additive":
        parts.append("dot-product scores" if model.score == "dot" else f"{model.score} scores")
    if model.encoder != peers[0].encoder:
        parts.append(model.encoder)
    return ", ".join(parts)
