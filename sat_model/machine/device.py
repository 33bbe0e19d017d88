"""Choosing where the model runs."""

import multiprocessing
import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache

import torch

from ..errors import SatError
from .cores import usable_cores
from .terminal import to_stderr


def choose_device(name: str | torch.device | None = None) -> torch.device:
    """The named device, or else CUDA, or else the CPU. MPS must be named: two threads on it abort the process."""
    respect_cpu_quota()
    rank = os.environ.get("LOCAL_RANK")
    if name is None or name == "auto":
        # A rank of torchrun must not fall back to the CPU by itself, since NCCL and gloo cannot meet.
        if not (torch.cuda.is_available() and (rank or _cuda_works())):
            return torch.device("cpu")
        name = "cuda"
    if rank and str(name) == "cuda":  # Each rank has its own card, and must not touch the first.
        name, cards = f"cuda:{rank}", torch.cuda.device_count()
        if int(rank) >= cards > 0:
            raise SatError(f"There are more processes than this machine has cards ({cards}). Lower --nproc-per-node.")
    available: dict[str, Callable[[], bool]] = {
        "cuda": torch.cuda.is_available,
        "mps": torch.backends.mps.is_available,
        "cpu": lambda: True,
    }
    kind, _, number = str(name).partition(":")
    if kind not in available or not (number or "0").isdecimal():
        raise SatError(f"Unknown device {str(name)!r}. Choose cpu, cuda, cuda:N or mps.")
    if not available[kind]() or (kind == "cuda" and int(number or 0) >= torch.cuda.device_count()):
        raise SatError(f"This machine has no usable {name} device. Try --device cpu.")
    if kind == "cuda" and (problem := _problem_with(str(name))):
        raise SatError(f"This build of torch cannot use {name} ({problem}). Try --device cpu.")
    return torch.device(name)


@cache
def _cuda_works() -> bool:
    if problem := _problem_with("cuda"):
        to_stderr(f"This build of torch cannot use the NVIDIA card ({problem}), so the CPU is used.")
    return not problem


def _problem_with(device: str) -> str | None:
    """A card that is too old for this torch counts as available, and fails at its first operation."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            square = torch.ones(2, 2, device=device)
            (square @ square).sum().item()
    except RuntimeError as error:
        return str(error).partition("\n")[0]
    return None


@contextmanager
def explain_out_of_memory(advice: str = "Close other programs that use it") -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if isinstance(error, torch.OutOfMemoryError) or "MPS backend out of memory" in str(error):
            raise SatError(f"The GPU ran out of memory. {advice}, or use --device cpu.") from error
        raise


@contextmanager
def torch_defaults() -> Iterator[None]:
    """Suspends a caller's autocast, matmul precision and default device, which would change or break our results."""
    with ExitStack() as stack:
        for kind in filter(torch.is_autocast_enabled, ("cpu", "cuda", "mps")):
            stack.enter_context(torch.autocast(kind, enabled=False))
        if torch.get_default_device().type != "cpu":
            stack.enter_context(torch.device("cpu"))
        with suppress(RuntimeError):  # torch gives no answer once the precision has been set for one back end alone.
            if (precision := torch.get_float32_matmul_precision()) != "highest":
                stack.callback(torch.set_float32_matmul_precision, precision)
                torch.set_float32_matmul_precision("highest")
        yield


@contextmanager
def inference() -> Iterator[None]:
    with torch.inference_mode(), torch_defaults(), explain_out_of_memory():
        yield


def respect_cpu_quota() -> None:
    """torch starts a thread for each of the host's cores, which a container's quota then throttles."""
    if torch.get_num_threads() > (cores := usable_cores()):
        use_cpu_threads(cores)


def one_thread_in_a_worker() -> None:
    """As a DataLoader's workers do. In a forked process, torch's threads would wait for ever on those of its parent."""
    if multiprocessing.parent_process():
        use_cpu_threads(1)


def use_cpu_threads(count: int) -> None:
    torch.set_num_threads(count)
