"""Giving freed memory back to the system."""

import ctypes


def return_free_memory() -> None:
    """glibc keeps what training's many arrays took, and a later large array cannot use it."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(ctypes.c_size_t(0))
