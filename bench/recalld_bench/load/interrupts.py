"""Ctrl-C and its kin, so that a run cleans up however it is ended."""

import signal
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from types import FrameType

_ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def endings_raised() -> AbstractContextManager[None]:
    """SIGTERM and SIGHUP unwind the stack, as Ctrl-C does."""
    return _handled_by(signal.default_int_handler)


@contextmanager
def endings_held(*, most: float = float("inf")) -> Iterator[None]:
    """Let the block finish first, unless more than `most` signals come."""
    held = []

    def hold(number: int, _: FrameType | None) -> None:
        held.append(number)
        if len(held) > most:
            raise KeyboardInterrupt

    try:
        with _handled_by(hold):
            yield
    finally:
        if held:
            raise KeyboardInterrupt


@contextmanager
def _handled_by(handler: Callable[[int, FrameType | None], None]) -> Iterator[None]:
    # Under nohup, a hang-up is to be ignored.
    heeded = [number for number in _ENDINGS if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, handler) for number in heeded}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)
