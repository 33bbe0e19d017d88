"""A scene is one photo with its traces: what the viewer and the figures are drawn from."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

import sat_model
from sat_model import CaptionTrace, SatError
from sat_model.catalog import DEFAULT_MODEL
from sat_model.comparisons import line_up
from sat_model.trace import Decoding, jpeg_url

if TYPE_CHECKING:
    from sat_model.encoders.cache import AnyPhoto

PAGE_DIGITS = 5
MAX_TRACES = 32  # in one file or request, and far more than fit side by side
_LISTS = ("own", "shared")


@dataclass(frozen=True)
class Scene:
    own: Sequence[CaptionTrace]  # each model's own caption
    shared: Sequence[CaptionTrace] = ()  # every model on one sentence, so that their words line up

    @property
    def photo(self) -> bytes | None:
        return self.own[0].photo

    def to_dict(self, photo: bool = True) -> dict[str, Any]:
        return {
            "name": self.own[0].image,
            "photo": jpeg_url(self.photo) if photo and self.photo else None,
            "own": [trace.to_dict(digits=PAGE_DIGITS) for trace in self.own],
            "shared": [trace.to_dict(digits=PAGE_DIGITS) for trace in self.shared],
            "lineup": asdict(line_up(trace.model for trace in self.own)),
        }

    @classmethod
    def from_dict(cls, document: Mapping[str, Any]) -> "Scene":
        if not isinstance(document, Mapping) or not all(isinstance(document.get(key), list) for key in _LISTS):
            raise SatError("This is a damaged trace: it lacks the lists of each model's own and shared traces.")
        if not document["own"]:
            raise SatError("There is no trace to show.")
        _require_few(max(len(document[key]) for key in _LISTS), "This")
        # The photo is read as part of a trace, so that it meets the same checks.
        first = document["own"][0]
        photo = CaptionTrace.from_dict(
            {**first, "photo": document.get("photo")} if isinstance(first, dict) else first
        ).photo
        own, shared = (
            [replace(CaptionTrace.from_dict(trace), photo=photo) for trace in document[key]] for key in _LISTS
        )
        _require_one_grid([*own, *shared])
        return cls(own, shared)

    @classmethod
    def of(cls, traces: Sequence[CaptionTrace]) -> "Scene":
        """Traces of one photo by different models. They can be compared if their words are the same."""
        if not traces:
            raise SatError("There is no trace to show.")
        if len({trace.model.name for trace in traces}) < len(traces) or len({trace.image for trace in traces}) > 1:
            raise SatError("Only one photo, with one trace per model, can be shown at a time.")
        _require_one_grid(traces)
        return cls(traces, traces if len({trace.words for trace in traces}) == 1 else ())

    @classmethod
    def from_trace_file(cls, text: str, name: str) -> "Scene":
        """One trace as JSON, or several with one on each line."""
        if not isinstance(text, str) or not isinstance(name, str):
            raise SatError("This is a damaged trace: the file and its name must be text.")
        try:
            json.loads(text)
            documents = [text]
        except (ValueError, RecursionError):
            documents = [line for line in text.splitlines() if line.strip()] or [text]
        _require_few(len(documents), name)
        try:
            traces = [CaptionTrace.from_json(document, name) for document in documents]
        except RecursionError as error:
            raise SatError(f"{name} is a damaged trace: it is nested too deeply.") from error
        return cls.of(_named_apart(traces))


def _require_few(count: int, source: str) -> None:
    if count > MAX_TRACES:
        raise SatError(f"{source} has {count} traces or lines. At most {MAX_TRACES} can be shown together.")


def _require_one_grid(traces: Sequence[CaptionTrace]) -> None:
    if len({side for trace in traces for side in trace.alpha.shape[1:]}) > 1:
        raise SatError("This is a damaged trace: its maps are not all on one square grid.")


def _named_apart(traces: Sequence[CaptionTrace]) -> list[CaptionTrace]:
    """An experiment saves several traces of one model. The later ones are numbered, so that each can be chosen."""
    names = [trace.model.name for trace in traces]
    repeats = [names[:index].count(name) for index, name in enumerate(names)]
    return [
        replace(trace, model=replace(trace.model, name=f"{name} ({repeat + 1})")) if repeat else trace
        for trace, name, repeat in zip(traces, names, repeats, strict=True)
    ]


def compute_scene(
    photo: "AnyPhoto",
    models: Sequence["sat_model.Captioner"],
    beam: int = Decoding.beam,
    sentence: str | None = None,
    seed: int | None = None,
) -> Scene:
    """Without a `sentence`, all follow the default model's caption."""
    own = sat_model.compare(photo, models=models, beam=beam, seed=seed)
    leader = next((trace for trace in own if trace.model.name == DEFAULT_MODEL), own[0])
    shared = [
        trace
        if sentence is None and trace.words == leader.words and not leader.truncated
        else model.follow(photo, leader.text if sentence is None else sentence, seed=seed)
        for model, trace in zip(models, own, strict=True)
    ]
    return Scene(own, shared)
