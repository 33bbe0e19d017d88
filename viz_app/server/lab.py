"""The Lab's questions about a whole photo: hiding part of it, the encoder's own attention, and the other captions."""

import numpy as np

import sat_model
from sat_model import SatError
from sat_model.catalog import DEFAULT_MODEL
from sat_model.grid import CELLS, GRID
from sat_model.trace import Decoding, require_whole_number, rounded

from ..scenes import PAGE_DIGITS
from .service import Json, Service

_WEIGHT_DIGITS = 3  # An answer holds a map for every head of every layer.


class Lab:
    def __init__(self, service: Service) -> None:
        self._service = service

    def hide(
        self,
        source: Json,
        model: str,
        beam: int,
        painted: list[bool],
        seed: int,
        only: bool = False,
        part: str | None = None,
    ) -> Json:
        """Caption with the painted cells hidden from the encoder, and with a random region of the same size hidden.

        With `only`, all the other cells are hidden instead. Each caption takes a pass of the encoder, so `part` can
        ask for just "after" or "control".
        """
        require_whole_number("The seed", seed, 0, 2**32 - 1)
        region = _region(painted)
        regions = {"after": region, "control": sat_model.random_region(region, seed)}
        if part not in (None, *regions):
            raise SatError(f'The part must be "after" or "control", not {part!r}.')
        captioner, photo = self._service._model(model), self._service._photo(source)
        return {
            name: captioner.hide(photo, ~cells if only else cells, beam).to_dict(digits=PAGE_DIGITS)
            for name, cells in regions.items()
            if part in (None, name)
        }

    def self_attention(self, source: Json, cell: int, model: str | None = None) -> Json:
        read = self._service._model(model or DEFAULT_MODEL).self_attention(self._service._photo(source), cell)
        return {
            "cell": read.cell,
            "weights": rounded(read.weights.reshape(*read.class_token.shape, CELLS), _WEIGHT_DIGITS),
            "class_token": rounded(read.class_token, _WEIGHT_DIGITS),
        }

    def beam_search(self, source: Json, model: str | None = None, beam: int = Decoding.beam) -> Json:
        found = self._service._model(model or DEFAULT_MODEL).beam_search(self._service._photo(source), beam)
        return {
            "captions": [
                {**trace.to_dict(digits=PAGE_DIGITS), "score": round(trace.score or 0, 4)} for trace in found.captions
            ],
            "branches": [branch._replace(score=round(branch.score, 4))._asdict() for branch in found.branches],
        }


def _region(painted: object) -> np.ndarray:
    if not isinstance(painted, list) or len(painted) != CELLS or any(cell not in (False, True) for cell in painted):
        raise SatError(f"The painted region must be a list of {CELLS} booleans, row by row.")
    return np.array(painted, dtype=bool).reshape(GRID, GRID)
