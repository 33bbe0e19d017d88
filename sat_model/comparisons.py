"""What a model is, which models form a comparison, and how each is described. Page, figures and Scores all ask here."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypedDict


@dataclass(frozen=True)
class ModelInfo:
    name: str
    attention: str  # "none", "soft", "hard" or, for maps that came from elsewhere, "external"
    lam: float
    encoder: str
    weights: str  # a hash of the decoder's weights
    score: str = "additive"  # how attention scores a cell: "additive" or "dot"
    family: str = ""  # equal for models whose data and recipe differ in nothing but λ; empty if unknown
    edited: bool = False  # model.py does not compute the step that these weights were trained with
    started_from: str = ""  # the model that a user's own was fine-tuned from


class Sweep(TypedDict):
    """Two or more soft models that differ in λ and in nothing else."""

    name: str
    models: tuple[str, ...]  # in order of λ


@dataclass(frozen=True)
class Lineup:
    """Models by name. An external one has a label, and is in no group."""

    soft: tuple[str, ...]  # in order of λ
    hard: tuple[str, ...]
    none: tuple[str, ...]
    lambdas: tuple[str, ...]  # the first sweep's models, or none
    sweeps: tuple[Sweep, ...]
    labels: dict[str, str]  # what each model is, in a few words that stand beside its name

    @property
    def order(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.soft, *self.hard, *self.none, *self.labels]))


def line_up(models: Iterable[ModelInfo]) -> Lineup:
    """Earlier models take precedence: their sweep comes first, and a sweep has one model for each λ."""
    models = list(models)
    soft = [model for model in models if model.attention == "soft"]
    families: dict[tuple[object, ...], dict[float, str]] = {}
    for model in soft:
        family = families.setdefault((model.family, model.encoder, model.score, model.edited), {})
        family.setdefault(model.lam, model.name)
    series = [tuple(family[lam] for lam in sorted(family)) for family in families.values() if len(family) > 1]
    usual_encoder = next((model.encoder for model in models if model.attention != "external"), "")
    return Lineup(
        soft=tuple(model.name for model in sorted(soft, key=lambda model: model.lam)),
        hard=tuple(model.name for model in models if model.attention == "hard"),
        none=tuple(model.name for model in models if model.attention == "none"),
        lambdas=series[0] if series else (),
        sweeps=tuple(Sweep(name=f"{names[0]} to {names[-1]}", models=names) for names in series),
        labels={model.name: _label(model, usual_encoder) for model in models},
    )


def _label(model: ModelInfo, usual_encoder: str) -> str:
    if model.attention == "external":
        return "external maps"
    kind = {"soft": f"λ = {model.lam:g}", "hard": "hard attention", "none": "no attention"}[model.attention]
    if model.started_from:  # Such a model is mostly its parent, whatever its own λ was.
        plain = model.attention == "soft" and not model.lam
        kind = f"{model.started_from} fine-tuned" + ("" if plain else f" with {kind}")
    parts = [kind]
    if model.score != "additive":
        parts.append("dot-product scores" if model.score == "dot" else f"{model.score} scores")
    if model.encoder != usual_encoder:
        parts.append(model.encoder)
    if model.edited:
        parts.append("edited")
    return ", ".join(parts)
