"""A progress bar on standard error, for work that the store reports on when asked."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from recalld.model.errors import RecalldError

POLL = 0.25  # Seconds.


@contextmanager
def progress_bar(title: str, ask: Callable[[], float | None]) -> Iterator[None]:
    """`ask` gives the share that is done, and is called from another thread."""
    from rich.console import Console
    from rich.progress import Progress

    console, done = Console(stderr=True), threading.Event()
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(title, total=1)

        def follow() -> None:
            while not done.wait(POLL):
                with suppress(RecalldError):  # The work itself reports it.
                    bar.update(task, completed=ask())

        (thread := threading.Thread(target=follow, daemon=True)).start()
        try:
            yield
        finally:
            done.set()
            thread.join()
