"""How many CPU cores this program may use. A container sees all of its host's, but is allowed fewer."""

import math
import os
from contextlib import suppress
from pathlib import Path

CGROUP = Path("/sys/fs/cgroup")
_QUOTA_FILES = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))  # cgroup versions 2 and 1


def usable_cores() -> int:
    limits: list[float] = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    with suppress(KeyError, ValueError):
        limits.append(float(os.environ["CPU_CORES"]))  # A Hugging Face Space sets it.
    for files in _QUOTA_FILES:
        with suppress(OSError, ValueError):  # With no quota, the files are missing or say "max" or -1.
            quota, period = (int(word) for file in files for word in (CGROUP / file).read_text().split())
            limits.append(quota / period)
    return math.ceil(min(limit for limit in limits if limit > 0))
