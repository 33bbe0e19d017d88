"""What a decoder's step gives on a fixed input. It is stored with the weights, so that an edit to model.py shows."""

import copy
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from ..grid import CELLS
from ..machine.device import torch_defaults
from ..model import Decoder, phi_hard, phi_soft
from .files import model_source

TOLERANCE = 1e-3  # The numbers are near 1. Processors differ by about 1e-6.
_WORDS = (0, 3, 2, 3)  # Every vocabulary has these.
_DIRECTIONS = 4


def record_step(decoder: Decoder, attention: str) -> dict[str, Any]:
    return {"numbers": [round(number, 6) for number in _run(decoder, attention).tolist()], "source": model_source()}


def step_has_changed(decoder: Decoder, attention: str, record: dict[str, Any] | None) -> bool:
    """Without a record, nothing is known against the code."""
    if record is None:
        return False
    if _has_a_hook(decoder):  # It must not run on made-up inputs: it may be there to collect what real ones give.
        return True
    try:
        found = _run(decoder, attention)
        return not torch.allclose(found, found.new_tensor(record["numbers"]), TOLERANCE, TOLERANCE)
    except Exception:  # An edited step can fail in any way at all.
        return True


def _has_a_hook(decoder: Decoder) -> bool:
    """torch offers no list of a module's hooks, but they are the only functions that it keeps in dictionaries."""
    tables = (value for part in decoder.modules() for value in vars(part).values() if isinstance(value, dict))
    return any(callable(entry) and not isinstance(entry, nn.Module) for table in tables for entry in table.values())


@torch.no_grad()
def _run(decoder: Decoder, attention: str) -> Tensor:
    """Always in float32 on the CPU, wherever the model was trained or will run."""
    if decoder.training or next(decoder.parameters()).device.type != "cpu":
        decoder = copy.deepcopy(decoder).cpu().eval()
    numbers = []
    with torch.random.fork_rng(devices=[]), torch_defaults():
        width = decoder.config.feature_width
        annotations = decoder.annotate(2 * _scattered(1, CELLS, width) + _scattered(width) + 0.5)
        state = decoder.initial_state(annotations.a)
        for position, word in enumerate(_WORDS):
            noise = _scattered(CELLS) + 1.001 if position % 2 else None
            phi = partial(phi_hard, noise=noise) if attention == "hard" else phi_soft
            step = decoder.step(annotations, torch.tensor([[word]]), state, phi, sharpness=float(attention != "none"))
            state = step.state
            for values in (step.alpha * CELLS, step.z, state.h, step.logits.log_softmax(-1)):
                size = values.numel()
                numbers.append(_scattered(_DIRECTIONS, size) @ values.flatten() / size**0.5)
    return torch.cat(numbers)


def _scattered(*shape: int) -> Tensor:
    """Numbers from −1 to 1 without a pattern. A random generator's might change with torch's version."""
    count = torch.arange(torch.Size(shape).numel(), dtype=torch.float64)
    return count.square().sin().float().view(shape)
