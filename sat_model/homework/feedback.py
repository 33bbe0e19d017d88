"""Saying how a student's numbers differ from the model's."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor


class Mismatch(AssertionError):
    """A student's function does not give what the model does."""


def require(holds: bool | Tensor, message: str) -> None:
    if not holds:
        raise Mismatch(message)


def is_close(yours: Tensor, right: Tensor) -> bool:
    """Allows for sums that are taken in another order, and for no more."""
    return bool((yours - right).abs().max() <= 1e-4 * right.abs().max())


def as_pair(value: Any, names: str) -> tuple[Any, Any]:
    require(isinstance(value, tuple | list) and len(value) == 2, f"Return two things: {names}.")
    return value[0], value[1]


def as_answer(name: str, value: Any, shape: Sequence[int]) -> Tensor:
    require(value is not None, f"Your {name} is None. Is a `return` missing?")
    answer = torch.as_tensor(value).detach().float()
    wanted = f"have the shape {tuple(shape)}" if shape else "be one number"
    fits = answer.shape == tuple(shape) if shape else answer.numel() == 1
    require(fits, f"Your {name} has the shape {tuple(answer.shape)}, and should {wanted}. Check each sum's axis.")
    require(answer.isfinite().all(), f"Your {name} holds NaN or infinity.")
    return answer.reshape(shape)


def expect(name: str, yours: Tensor, right: Tensor, where: str, hint: str) -> None:
    if is_close(yours, right):
        return
    worst = int((yours - right).abs().argmax())
    mine, models = float(yours.flatten()[worst]), float(right.flatten()[worst])
    place = f"[{worst}]" if right.ndim else ""
    message = f"Your {name}{place} is {mine:.5g} {where}, and the model's is {models:.5g}."
    if right.ndim and models and is_close(yours, right * mine / models):
        message += f" Every entry is {mine / models:.4g} times the model's."
    raise Mismatch(f"{message} {hint}")
