"""What a server or a site shows: examples, models and a lesson, with stored results only while they still hold."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import sat_model
from sat_model.catalog import is_shipped
from sat_model.machine.terminal import to_stderr, well_formed
from sat_model.storage.edits import current_info
from sat_model.trace import Decoding

from .examples import Example, code_digest, shipped_examples
from .lessons import checksum, read_lesson
from .pages import course_data
from .scenes import compute_scene

Json = dict[str, Any]
_TOLERANCES = {"alpha": 2e-3, "log_prob": 2e-2}  # what another device or a fast path may change


class Course:
    """`models` is called only if something must be captioned, since it takes seconds to import torch."""

    def __init__(
        self,
        added: Sequence[Example],
        checkpoints: Mapping[str, Path],
        models: Callable[[], Iterable["sat_model.Captioner"]],
    ) -> None:
        self.checkpoints, self._models = checkpoints, models
        self._computed: dict[tuple[str, int], Json] = {}
        shipped = shipped_examples()
        self.stale = not self._stored_traces_hold(shipped)
        if self.stale:
            to_stderr("sat: the models no longer give the stored results, so the examples are captioned afresh.")
            shipped = [replace(example, traces=None) for example in shipped]
        self._added, self._shipped = added, shipped
        self.examples, self.opening = [*added, *shipped], shipped[0]

    def scene(self, example: Example, beam: int = Decoding.beam, every_model: bool = False) -> Json:
        """The stored scene, which has only the shipped models, where that is enough."""
        stored = example.stored_scene() if beam == Decoding.beam else None
        if stored and not (every_model and len(stored["own"]) < len(self.checkpoints)):
            return stored
        return self._computed_scene(example, beam)

    def _computed_scene(self, example: Example, beam: int = Decoding.beam) -> Json:
        if (example.id, beam) not in self._computed:
            self._computed[example.id, beam] = compute_scene(example.path, list(self._models()), beam).to_dict()
        return self._computed[example.id, beam]

    def page_data(self, scenes: Mapping[str, Json], lesson: list[Json] | None) -> Json:
        cards = [
            own.card() | {"file": well_formed(own.path.name), "checksum": checksum(own.path)} for own in self._added
        ]
        cards += [example.card() for example in self._shipped]
        data = course_data(cards, scenes, self.checkpoints.values(), stale=self.stale)
        return data if lesson is None else data | {"lesson": lesson}

    def lesson(self, file: Path | None) -> list[Json] | None:
        """A lecturer's steps, checked against these photos and models."""
        if file is None:
            return None
        return read_lesson(file, self._added, self._shipped, list(self.checkpoints), self.scene)

    def _stored_traces_hold(self, examples: Sequence[Example]) -> bool:
        """They do if the same code and weights wrote them. After any edit, they are computed again and compared."""
        models = [current_info(path) for path in self.checkpoints.values() if is_shipped(path)]
        digest = code_digest()
        for example in examples:
            stored = example.stored_scene() or {}
            writers = [(trace["model"]["weights"], trace["variant"].get("edited", False)) for trace in stored["own"]]
            if writers != [(model.weights, model.edited) for model in models]:
                return False
            if stored["code"] != digest and not _agree(stored, self._computed_scene(example)):
                return False
        return True


def _agree(stored: Json, computed: Json) -> bool:
    for kind in ("own", "shared"):
        by_model = {trace["model"]["name"]: trace for trace in computed[kind]}
        for trace in stored[kind]:
            fresh = by_model.get(trace["model"]["name"])
            if not fresh or fresh["words"] != trace["words"]:
                return False
            if not all(np.allclose(fresh[key], trace[key], atol=tolerance) for key, tolerance in _TOLERANCES.items()):
                return False
    return True
