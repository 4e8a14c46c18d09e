"""Keeps glibc from holding on to memory that the bot has freed. Other C libraries need no telling."""

import ctypes
import platform

M_ARENA_MAX = -8  # From malloc.h.

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_among_threads() -> None:
    """Each thread would get a heap of its own, whose free room no other can use."""
    if _glibc:
        _glibc.mallopt(M_ARENA_MAX, 1)


def return_free_room() -> None:
    """What one large batch needed would otherwise stay with the process for good."""
    if _glibc:
        _glibc.malloc_trim(0)
