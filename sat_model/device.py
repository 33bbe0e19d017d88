"""Choosing where the model runs."""

import ctypes
import platform
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch

from .errors import SatError


def choose_device(name: str | torch.device | None = None) -> torch.device:
    """The named device, or else CUDA, then MPS, then the CPU."""
    available: dict[str, Callable[[], bool]] = {
        "cuda": torch.cuda.is_available,
        "mps": torch.backends.mps.is_available,
        "cpu": lambda: True,
    }
    if name is None or name == "auto":
        name = next(kind for kind, is_available in available.items() if is_available())
    kind, _, number = str(name).partition(":")
    if kind not in available or not (number or "0").isdecimal():
        raise SatError(f"Unknown device {str(name)!r}. Choose cpu, cuda, cuda:N or mps.")
    if not available[kind]() or (kind == "cuda" and int(number or 0) >= torch.cuda.device_count()):
        raise SatError(f"This machine has no usable {name} device. Try --device cpu.")
    return torch.device(name)


@contextmanager
def explain_out_of_memory(advice: str = "Close other programs that use it") -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise SatError(f"The GPU ran out of memory. {advice}, or use --device cpu.") from error


def keep_freed_memory() -> None:
    """Stop glibc from handing large buffers back to the kernel, which would zero them again on every step."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3  # from malloc.h
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 2**29)
        libc.mallopt(mmap_threshold, 2**25)


def use_cpu_threads(count: int) -> None:
    torch.set_num_threads(count)
