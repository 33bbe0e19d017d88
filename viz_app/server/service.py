"""The questions that the page can ask, answered by the real models. Each takes and returns plain JSON.

A request names its photo (`source`) and carries its trace, so the server remembers nothing about a visitor.
"""

import base64
from collections.abc import Sequence
from typing import Any

import numpy as np

import sat_model
from sat_model import CaptionTrace, PhotoError, SatError
from sat_model.catalog import DEFAULT_MODEL
from sat_model.grid import CELLS, GRID
from sat_model.photos import Photo, open_photo
from sat_model.trace import Decoding, require_whole_number, rounded

from ..examples import Example
from ..figures.files import render_view
from ..scenes import PAGE_DIGITS, Scene, compute_scene
from .inputs import camera_frame, short_sentence, uploaded_photo, with_screen_sized_photo
from .models import Models
from .uploads import Uploads

Json = dict[str, Any]
CAPTIONS_AT_ONCE = 2  # Photos side by side use the cores better than one photo spread over all.
COMPARED_WORDS = 5
WEIGHT_DIGITS = 3  # of the encoder's attention, which has a map for every head of every layer
DRAWN_NUMBERS = 24  # of each vector in the diagram
DRAWN_VECTORS = ("query", "glimpse", "context", "gates", "memory", "hidden")


class Service:
    def __init__(self, models: Models, examples: Sequence[Example], uploads: Uploads) -> None:
        self.checkpoints, self.device_lock, self.uploads = models.checkpoints, models.device_lock, uploads
        self.examples = {example.id: example for example in examples}
        self._models = models

    def models(self) -> dict[str, "sat_model.Captioner"]:
        """Those that work. They are loaded on first use."""
        return self._models.working()

    def caption(self, source: Json, model: str | None, beam: int, sentence: str | None, seed: int | None) -> Json:
        photo, captioner = self._photo(source), self._model(model)
        if sentence is None:
            return captioner.caption(photo, beam, seed=seed).to_dict()
        return captioner.follow(photo, short_sentence(sentence), seed=seed).to_dict()

    def frame(self, jpeg: str, model: str | None = None, beam: int = 1) -> Json:
        """Caption a camera's frame, given as a data URL, and keep nothing of it."""
        captioner = self._model(model)
        encoded = captioner.photos.encode(camera_frame(jpeg), remember=False)
        return captioner.caption(encoded, beam).to_dict(digits=PAGE_DIGITS)

    def stored(self, example: str) -> Json | None:
        return self._example(example).stored_scene()

    def scene(self, source: Json, beam: int = Decoding.beam, model: str | None = None) -> Json:
        """Every model's traces. The page first asks for the `model` on screen alone, so that its caption comes soon."""
        photo, models = self._photo(source), self.models()
        return compute_scene(photo, [models[model]] if model in models else list(models.values()), beam).to_dict()

    def follow(self, source: Json, sentence: str, model: str | None = None, seed: int | None = None) -> list[Json]:
        models = [self._model(model)] if model else list(self.models().values())
        traces = sat_model.compare(self._photo(source), short_sentence(sentence or ""), models=models, seed=seed)
        return [trace.to_dict(digits=PAGE_DIGITS) for trace in traces]

    def sharpen(self, source: Json, model: str, sharpness: float, beam: int | None = None) -> Json:
        """The model's own caption, with its scores multiplied by `sharpness` before the softmax."""
        beam = Decoding.beam if beam is None else beam
        return self._model(model).caption(self._photo(source), beam, sharpness=sharpness).to_dict(digits=PAGE_DIGITS)

    def steer(self, source: Json, trace: Json, step: int, painted: list[bool], only: bool, seed: int) -> Json:
        """Steer by the painted region, and by a random one of the same size."""
        captioner, photo, before = self._question(source, trace)
        return {
            name: captioner.steer(photo, before, step, cells if only else ~cells).to_dict(digits=PAGE_DIGITS)
            for name, cells in _regions(painted, seed).items()
        }

    def hide(
        self, source: Json, model: str, beam: int, painted: list[bool], seed: int, only: bool = False, part: str = ""
    ) -> Json:
        """Caption with the painted cells hidden from the encoder, and with a random region of the same size hidden.

        With `only`, all the other cells are hidden instead. Each caption takes a pass of the encoder, so `part` can
        ask for just "after" or "control".
        """
        captioner, photo, regions = self._model(model), self._photo(source), _regions(painted, seed)
        if part and part not in regions:
            raise SatError(f'The part must be "after" or "control", not {part!r}.')
        return {
            name: captioner.hide(photo, ~regions[name] if only else regions[name], beam).to_dict(digits=PAGE_DIGITS)
            for name in ([part] if part else regions)
        }

    def self_attention(self, source: Json, cell: int, model: str | None = None) -> Json:
        read = self._model(model).self_attention(self._photo(source), cell)
        return {
            "cell": read.cell,
            "weights": rounded(read.weights.reshape(*read.class_token.shape, CELLS), WEIGHT_DIGITS),
            "class_token": rounded(read.class_token, WEIGHT_DIGITS),
        }

    def beam_search(self, source: Json, model: str | None = None, beam: int = Decoding.beam) -> Json:
        found = self._model(model).beam_search(self._photo(source), beam)
        return {
            "captions": [
                {**trace.to_dict(digits=PAGE_DIGITS), "score": round(trace.score or 0, 4)} for trace in found.captions
            ],
            "branches": [branch._replace(score=round(branch.score, 4))._asdict() for branch in found.branches],
        }

    def open_caption(self, source: Json, trace: Json) -> Json:
        """Every step at once, so that the diagram moves without asking again. Vectors are cut to what it draws."""
        captioner, photo, before = self._question(source, trace)
        encoded = captioner.encode(photo)
        steps = [vars(captioner.open_step(encoded, before, step)) for step in range(len(before.words))]
        keys, values = (steps[0][name].reshape(CELLS, -1) for name in ("keys", "values"))
        return {
            "sizes": {"key": keys.shape[1], "value": values.shape[1], "hidden": len(steps[0]["hidden"])},
            "keys": _drawn(keys),
            "values": _drawn(values),
            "steps": [
                {"scores": rounded(step["scores"].ravel(), 4), **{name: _drawn(step[name]) for name in DRAWN_VECTORS}}
                for step in steps
            ],
        }

    def what_if(self, source: Json, trace: Json, step: int) -> Json:
        captioner, photo, before = self._question(source, trace)
        result = captioner.what_if(photo, before, step)
        predictions = {"mixture": result.mixture, "nwgm": result.nwgm, "soft": result.soft}
        top = np.argsort(-np.max(list(predictions.values()), 0))[:COMPARED_WORDS]
        return {
            "by_cell": result.by_cell,
            "words": [result.vocabulary[number] for number in top],
            "distances": result.distances,
            "said": {"by_cell": rounded(result.said_by_cell, 4), "soft": round(result.said_soft, 4)},
            **{name: rounded(p[top], 4) for name, p in predictions.items()},
        }

    def export(self, scene: Json, model: str, suffix: str, view: Json) -> str:
        file = render_view(with_screen_sized_photo(Scene.from_dict(scene)), suffix, model, view)
        return base64.b64encode(file).decode()

    def _model(self, name: str | None) -> "sat_model.Captioner":
        return self._models.named(name or DEFAULT_MODEL)

    def _example(self, identifier: str) -> Example:
        if identifier not in self.examples:
            raise SatError(f"There is no example named {identifier!r}.")
        return self.examples[identifier]

    def _photo(self, source: Json) -> Photo:
        if "example" in source:
            example = self._example(source["example"])
            try:
                return open_photo(example.path, example.path.name)
            except PhotoError:  # Its message names the file's folder.
                raise PhotoError(f"The server can no longer read the example {example.title}.") from None
        return uploaded_photo(self.uploads.find(source["upload"]), source.get("name"))

    def _question(self, source: Json, document: Json) -> tuple["sat_model.Captioner", Photo, CaptionTrace]:
        trace = CaptionTrace.from_dict(document)
        return self._model(trace.model.name), self._photo(source), trace


def _regions(painted: object, seed: int) -> dict[str, np.ndarray]:
    """The painted region, and a random one of the same size."""
    require_whole_number("The seed", seed, 0, 2**32 - 1)
    if not isinstance(painted, list) or len(painted) != CELLS or any(cell not in (False, True) for cell in painted):
        raise SatError(f"The painted region must be a list of {CELLS} booleans, row by row.")
    region = np.array(painted, dtype=bool).reshape(GRID, GRID)
    return {"after": region, "control": sat_model.random_region(region, seed)}


def _drawn(vectors: np.ndarray) -> list[Any]:
    return vectors[..., :DRAWN_NUMBERS].astype(float).round(2).tolist()
