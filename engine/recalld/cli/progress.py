"""Progress bars on standard error, if that is a terminal."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from recalld.model.errors import RecalldError

POLL = 0.25  # Seconds.


@contextmanager
def counting_bar(title: str) -> Iterator[Callable[[float, float], None]]:
    """For work that tells how much is done, and of how much. Until it does, the bar pulses."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def progress_bar(title: str, ask: Callable[[], float | None]) -> Iterator[None]:
    """`ask` gives the share that is done, and is called from another thread."""
    done = threading.Event()
    with counting_bar(title) as show:

        def follow() -> None:
            while not done.wait(POLL):
                with suppress(RecalldError):  # The work itself reports it.
                    if (share := ask()) is not None:
                        show(share, 1)

        (thread := threading.Thread(target=follow, daemon=True)).start()
        try:
            yield
        finally:
            done.set()
            thread.join()
