"""Embedding queries at an endpoint that may be dead or hung, without making each one find out."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait

from recalld.model.clock import Deadline
from recalld.model.deferred import Vectors
from recalld.model.errors import DeadlineExceededError, UnavailableError

# All in seconds.
_PATIENCE = 5.0
_PROBE_EVERY = 1.0
_PROBE_WAIT = 0.25  # Enough for the query that finds the endpoint back to gain from that.


class OutageWatch:
    """Once a query has failed, the next ones fail at once, bar a probe each second."""

    def __init__(self, embed: Callable[[Sequence[str], Deadline], list[Vectors]]) -> None:
        self._embed = embed
        self._cause = ""  # Of the outage, while there is one.
        self._next_probe = 0.0

    def embed(self, texts: Sequence[str], deadline: Deadline) -> list[Vectors]:
        patience = _PATIENCE
        if cause := self._cause:
            if time.monotonic() < self._next_probe:
                raise UnavailableError(cause)
            self._next_probe, patience = time.monotonic() + _PROBE_EVERY, _PROBE_WAIT
        # The caller keeps half its time for keywords. The request goes on without it, so that
        # one hurried caller neither hides an outage nor declares one.
        seconds = min(patience, deadline.left() / 2)
        outcome: Future[list[Vectors]] = Future()
        threading.Thread(
            target=self._ask, args=(texts, outcome), name="recalld-query", daemon=True
        ).start()
        if wait([outcome], seconds).done:
            return outcome.result()
        cause = cause or f"the embedding endpoint did not answer within {seconds:.2g} s."
        if seconds == _PATIENCE:
            self._note_outage(cause)
        raise UnavailableError(cause)

    def _ask(self, texts: Sequence[str], outcome: Future[list[Vectors]]) -> None:
        patience = Deadline.after(_PATIENCE)
        try:
            vectors = self._embed(texts, patience)
        except (UnavailableError, DeadlineExceededError) as error:
            self._note_outage(str(error))
            outcome.set_exception(UnavailableError(str(error)))
        except Exception as error:
            self._cause = ""  # A refusal is an answer, and every caller must hear of it.
            outcome.set_exception(error)
        else:
            if patience.left():
                self._cause = ""
            outcome.set_result(vectors)

    def _note_outage(self, cause: str) -> None:
        if not self._cause:
            self._next_probe = time.monotonic() + _PROBE_EVERY
        self._cause = cause
