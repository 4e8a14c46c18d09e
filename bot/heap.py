"""Keeps glibc from holding on to memory that the bot has freed. Other C libraries need no telling."""

import asyncio
import ctypes
import platform

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8  # From malloc.h.
PR_SET_THP_DISABLE = 41  # From linux/prctl.h.
TRIM_SECONDS = 5


def keep_small(loop: asyncio.AbstractEventLoop) -> None:
    """For as long as the loop runs. Call it before any thread starts."""
    if platform.libc_ver()[0] != "glibc":
        return
    glibc = ctypes.CDLL(None)
    # Each thread would get a heap of its own, whose free room no other can use.
    glibc.mallopt(M_ARENA_MAX, 1)
    # Between trims, a batch reuses the last one's pages, which is quicker than getting them anew.
    glibc.mallopt(M_MMAP_THRESHOLD, 4 * 2**20)
    glibc.mallopt(M_TRIM_THRESHOLD, 16 * 2**20)
    # With huge pages, an array that is mostly untouched takes 2 MB more in some starts.
    glibc.prctl(PR_SET_THP_DISABLE, *map(ctypes.c_ulong, (1, 0, 0, 0)))

    def trim() -> None:
        """What one large batch needed would otherwise stay with the process for good."""
        glibc.malloc_trim(0)
        loop.call_later(TRIM_SECONDS, trim)

    trim()
