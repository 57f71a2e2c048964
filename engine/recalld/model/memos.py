"""Remembered results of pure functions whose arguments hold users' words."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, cast

_clearers: list[Callable[[], None]] = []


def memo[Function: Callable[..., Any]](size: int) -> Callable[[Function], Function]:
    def remembering(function: Function) -> Function:
        cached = lru_cache(maxsize=size)(function)
        _clearers.append(cached.cache_clear)
        return cast(Function, cached)

    return remembering


def clear_memos() -> None:
    for clear in _clearers:
        clear()
