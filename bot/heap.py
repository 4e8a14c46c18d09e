"""Keeps glibc from holding on to memory that the bot has freed. Other C libraries need no telling."""

import asyncio
import ctypes
import platform

M_ARENA_MAX = -8  # From malloc.h.
TRIM_SECONDS = 5


def keep_small(loop: asyncio.AbstractEventLoop) -> None:
    """For as long as the loop runs. Call it before any thread starts."""
    if platform.libc_ver()[0] != "glibc":
        return
    glibc = ctypes.CDLL(None)
    # Each thread would get a heap of its own, whose free room no other can use.
    glibc.mallopt(M_ARENA_MAX, 1)

    def trim() -> None:
        """What one large batch needed would otherwise stay with the process for good."""
        glibc.malloc_trim(0)
        loop.call_later(TRIM_SECONDS, trim)

    trim()
