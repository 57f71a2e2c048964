"""One pass over one team: what its stages share."""

import json
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from recalld.claims.draft import Draft
from recalld.lifecycle import policies, survey
from recalld.lifecycle.survey import Item, Survey
from recalld.model.clock import Deadline
from recalld.model.errors import UnavailableError
from recalld.model.memory import MADE_BY
from recalld.model.vectors import parse_vectors, unit
from recalld.node.node import Node
from recalld.node.team import Team
from recalld.storage.tables import head_key
from recalld.v1.recalld_pb2 import Compaction, Lifecycle, Memory, Step
from recalld_kernels.layout import Reals

_LISTED = 1000


class OvertakenError(Exception):
    """What a step was made from has changed since the survey. The next pass takes it up."""


@dataclass(frozen=True)
class Pass:
    node: Node
    team: Team
    deadline: Deadline
    dry_run: bool
    once: Lifecycle
    report: Compaction

    def check(self) -> None:
        self.deadline.check()
        if self.node.is_stopping:
            raise UnavailableError("the store is closing. The next pass does the rest.")

    @contextmanager
    def alone(self) -> Iterator[None]:
        """The pass before may be waiting for an LLM, for longer than this one's caller will."""
        while not self.team.upkeep_lock.acquire(timeout=0.1):
            self.check()
        try:
            yield
        finally:
            self.team.upkeep_lock.release()

    def await_[Result](self, slow: Callable[[], Result]) -> Result:
        """For a call to an LLM, which may hang for minutes and must not hold up a stop."""
        outcome: Future[Result] = Future()

        def call() -> None:
            try:
                outcome.set_result(slow())
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=call, name="recalld-llm", daemon=True).start()
        while wait([outcome], timeout=0.1).not_done:
            self.check()
        return outcome.result()

    def survey(self) -> Survey:
        return survey.take(self.team.index.view, self.team.usage, self.node.clock(), self.check)

    def lifecycle_of(self, seen: Survey, agent: str) -> Lifecycle:
        return policies.of_agent(seen.view.state, agent, self.once)

    def commit(
        self,
        seen: Survey,
        rule: Callable[[Draft], None],
        sources: Sequence[Item] = (),
        *,
        reads_index: bool = False,
    ) -> None:
        """Only if the sources still stand, or a digest could bring back what was just forgotten."""

        def checked(draft: Draft) -> None:
            if (draft.state.uid, draft.state.side) != (seen.view.state.uid, seen.view.state.side):
                raise UnavailableError("the team was dropped or reembedded during the pass.")
            draft.read_ahead(keys := [head_key(item.user, item.id) for item in sources])
            for key, item in zip(keys, sources, strict=True):
                if not (head := draft.head(key)) or head.serial != item.serial:
                    raise OvertakenError
            rule(draft)

        self.check()
        self.team.commit(checked, "", self.deadline, reads_index=reads_index)

    def note(self, step: Step) -> None:
        self.report.counts[step.reason] += 1
        if self.report.counts[step.reason] <= _LISTED:
            self.report.steps.append(step)

    def note_made(self, memory: Memory, reason: str, detail: str) -> None:
        self.note(
            Step(id=memory.id, user=memory.user, target=memory.tier, reason=reason, detail=detail)
        )


def mark_as_made(memory: Memory, kind: str, like: Item) -> None:
    """It is as private as its sources, and of their task."""
    memory.user, memory.task, memory.metadata = like.user, like.task, json.dumps({MADE_BY: kind})


def directions(seen: Survey, items: Sequence[Item]) -> Reals:
    """A unit vector for each: the mean of its parts. Zeros for one that has gone."""
    dimension = seen.view.state.dimension
    stored = seen.view.ledger.surviving("vectors", [item.serial for item in items])
    means = np.zeros((len(items), dimension))
    for row, raw in enumerate(stored):
        if raw:
            means[row] = unit(parse_vectors(raw, dimension)).mean(axis=0)
    means /= np.maximum(np.linalg.norm(means, axis=1, keepdims=True), 1e-12)
    return means
