"""A scene is one photo with its traces: what the viewer and the figures are drawn from."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import sat_model
from sat_model import CaptionTrace, SatError
from sat_model.catalog import DEFAULT_MODEL
from sat_model.trace import Decoding, jpeg_from_url, jpeg_url

if TYPE_CHECKING:
    from sat_model.encoders.cache import AnyPhoto

PAGE_DIGITS = 5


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
        }

    @classmethod
    def from_dict(cls, document: Mapping[str, Any]) -> "Scene":
        photo = jpeg_from_url(document["photo"]) if document.get("photo") else None
        own, shared = (
            [replace(CaptionTrace.from_dict(trace), photo=photo) for trace in document[key]]
            for key in ("own", "shared")
        )
        return cls(own, shared)

    @classmethod
    def of(cls, traces: Sequence[CaptionTrace]) -> "Scene":
        """Traces of one photo by different models. They can be compared if their words are the same."""
        if not traces:
            raise SatError("There is no trace to show.")
        if len({trace.model.name for trace in traces}) < len(traces) or len({trace.image for trace in traces}) > 1:
            raise SatError("Only one photo, with one trace per model, can be shown at a time.")
        return cls(traces, traces if len({trace.words for trace in traces}) == 1 else ())

    @classmethod
    def from_trace_file(cls, text: str, name: str) -> "Scene":
        """One trace as JSON, or several with one on each line."""
        try:
            json.loads(text)
            documents = [text]
        except ValueError:
            documents = [line for line in text.splitlines() if line.strip()] or [text]
        return cls.of([CaptionTrace.from_json(document, name) for document in documents])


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
