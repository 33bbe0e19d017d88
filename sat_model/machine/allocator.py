"""What glibc does with freed memory. Other C libraries are left to themselves."""

import ctypes
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # from malloc.h


def keep_freed_memory() -> None:
    """Stop glibc from handing large buffers back to the kernel, which would zero them again on every step."""
    _keep(total=2**29, largest=2**25)


def keep_only_small_buffers() -> None:
    """For a server: an encoder pass reuses its buffers, and a large answer's go back to the kernel at once."""
    _keep(total=2**24, largest=2**21)


def _keep(total: int, largest: int) -> None:
    if _GLIBC:
        _GLIBC.mallopt(_TRIM_THRESHOLD, total)
        _GLIBC.mallopt(_MMAP_THRESHOLD, largest)


def return_freed_memory() -> None:
    """Each thread keeps what it has freed, so one thread's large job would come on top of all the others' last."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
