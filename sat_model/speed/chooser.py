"""The one place where captioning chooses between `Decoder.step` and its fast path, and notices an edit to it."""

import threading
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from .. import model
from ..catalog import ModelInfo
from ..grid import CELLS
from ..machine.device import inference
from ..machine.terminal import to_stderr
from ..model import Decoder, State, phi_hard
from ..storage.step_record import record_step, step_has_changed
from .decoder import COMMON_WORDS, FastDecoders, PackedWeights


class _State(NamedTuple):
    weight_sums: bytes
    hooks: list[object]
    code: object


class PathChooser:
    """Checks again whenever the decoder's weights, methods or hooks have changed, as they may in a notebook."""

    def __init__(self, decoder: Decoder, info: ModelInfo, fast: bool) -> None:
        self.decoder, self.info, self.fast = decoder, info, fast
        self._loaded, self._came_edited = _state(decoder), info.edited
        self._record = record_step(decoder, info.attention)
        self._checked: _State | None = None
        self._packed: PackedWeights | None = None
        self._lock = threading.Lock()

    @inference()
    def packed(self) -> PackedWeights | None:
        """The weights for the fast path, or None if the plain code must run. It also brings `info` up to date."""
        now = _state(self.decoder)
        with self._lock:
            if self._checked != now:
                self.info = replace(self.info, edited=self._came_edited or self._was_edited(now))
                wanted = self.fast and not now.hooks and all(weight.is_cpu for weight in self.decoder.parameters())
                self._packed = _pack_if_it_agrees(self.decoder, self.info.name) if wanted else None
                self._checked = now
            return self._packed

    def stepper(self) -> Decoder | FastDecoders:
        return FastDecoders([packed]) if (packed := self.packed()) else self.decoder

    def _was_edited(self, now: _State) -> bool:
        before, after = (np.frombuffer(state.weight_sums, np.float32) for state in (self._loaded, now))
        if before.shape != after.shape or not np.allclose(before, after, atol=1e-4):
            return True
        if now.hooks:  # A hook is never run on made-up inputs: it may be there to collect what real ones give.
            return True
        return now.code != self._loaded.code and step_has_changed(self.decoder, self.info.attention, self._record)


@inference()
def _state(decoder: Decoder) -> _State:
    return _State(_weight_sums(decoder).numpy().tobytes(), list(_hooks(decoder)), _code(decoder))


def _weight_sums(decoder: Decoder) -> Tensor:
    """Each row's sum and each first row, so that an edit shows however it was made, even one that only swaps."""
    matrices = (weight.view(1, -1) if weight.ndim < 2 else weight.flatten(1) for weight in decoder.parameters())
    return torch.cat([part for matrix in matrices for part in (matrix.sum(1), matrix[0])]).float().cpu()


def _hooks(decoder: Decoder) -> Iterator[object]:
    """torch offers no list of a module's hooks, but they are the only functions that it keeps in dictionaries."""
    tables = (value for part in decoder.modules() for value in vars(part).values() if isinstance(value, dict))
    return (
        entry for table in tables for entry in table.values() if callable(entry) and not isinstance(entry, nn.Module)
    )


def _code(decoder: Decoder) -> object:
    spaces = (vars(model), vars(Decoder), vars(type(decoder)), *map(vars, decoder.modules()))
    values = [
        value for space in spaces for value in space.values() if callable(value) or isinstance(value, int | float)
    ]
    return values, list(decoder.modules()), decoder.config


def _pack_if_it_agrees(decoder: Decoder, name: str) -> PackedWeights | None:
    try:
        fast = FastDecoders([PackedWeights(decoder)])
        pairs = zip(_two_steps(fast, decoder), _two_steps(decoder, decoder), strict=True)
        if all(torch.allclose(found, expected, atol=1e-4, rtol=1e-4) for found, expected in pairs):
            return fast.models[0]
    except Exception:  # An edited model may lack any part that the fast path reaches for.
        pass
    to_stderr(f"The fast path does not compute Decoder.step for {name}, so the plain code runs.")
    return None


def _two_steps(stepper: Decoder | FastDecoders, decoder: Decoder) -> Iterator[Tensor]:
    """All that a soft step gives on a made-up photo, and then a hard, steered and softened one."""
    random, config = torch.Generator().manual_seed(0), decoder.config
    annotations = decoder.annotate(torch.randn(1, CELLS, config.feature_width, generator=random).to(decoder.E.dtype))
    state = State(*(part.expand(-1, 2, -1) for part in decoder.initial_state(annotations.a)))
    y = torch.tensor([[0, config.vocabulary_size - 1]])
    soft = stepper.step(annotations, y, state)
    hard = stepper.step(annotations, y % COMMON_WORDS, soft.state, phi_hard, torch.arange(CELLS) % 3 > 0, 0.5)
    for part in (*soft, *hard):
        yield from part if isinstance(part, tuple) else () if part is None else (part,)
