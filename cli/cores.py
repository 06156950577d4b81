"""How many cores this process may keep busy."""

import math
import os
from pathlib import Path

_CONTAINER_QUOTA = Path("/sys/fs/cgroup/cpu.max")


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    if _CONTAINER_QUOTA.exists():
        quota, period = _CONTAINER_QUOTA.read_text().split()
        if quota != "max":
            return min(cores or 1, math.ceil(int(quota) / int(period)))
    return cores or 1
