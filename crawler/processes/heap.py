"""How glibc's allocator holds memory. Other systems lack these calls, and are left as they are."""

import ctypes

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_SETTINGS = {
    # Each thread would get a heap, which keeps the most that the thread ever used.
    _M_ARENA_MAX: 2,
    # A batch's memory would go back to the system, and cost page faults again in the next.
    _M_TRIM_THRESHOLD: 16 * 2**20,
    _M_MMAP_THRESHOLD: 2 * 2**20,
}


def configure_heap() -> None:
    if configure := getattr(ctypes.CDLL(None), "mallopt", None):
        for setting in _SETTINGS.items():
            configure(*setting)


def return_freed_memory() -> None:
    """glibc keeps what a large page's tree took, 25 times its size, for as long as we live."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
