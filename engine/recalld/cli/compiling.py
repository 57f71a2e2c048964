"""The first start's pause, explained. Importing this imports Numba."""

from contextlib import AbstractContextManager

from numba.core import event

from recalld.cli.output import note


class _Announcer(event.Listener):  # type: ignore[misc]
    announced = False

    def on_start(self, _: object) -> None:
        if not self.announced:
            self.announced = True
            note("Compiling kernels for this processor. Later starts skip this.")

    def on_end(self, _: object) -> None:
        pass


def announce_compiling() -> AbstractContextManager[None]:
    """Numba sends this event only for a function that it did not find in its cache."""
    return event.install_listener("numba:compile", _Announcer())  # type: ignore[no-any-return]
