"""Clients that race on one team, and note in its history all that they ask and are told."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from random import Random

from recalld import ConflictError, DeadlineExceededError, Team, UnavailableError
from recalld_bench.cluster.history import ABSENT, FORGOTTEN, Call
from recalld_bench.soak.model import vectors
from recalld_bench.soak.rig import require

_VECTOR = vectors(1, 0)[0]
_GUARDS_A_SECOND = 4


class Caller:
    def __init__(self, name: str, team: Team, history: list[Call], seed: int, *, by_owner: bool):
        """A client that was given one address is always answered by the owner."""
        self.name, self.team, self.by_owner, self._history = name, team, by_owner, history
        self.counter = ""  # The id of the memory that all compete to raise.
        self.wrote_at = 0.0  # When its last acknowledged write began.
        self._random, self._numbers = Random(f"{seed} {team.name} {name}"), count()
        self._notes: list[str] = []

    def step(self) -> None:
        steps = self._raise_counter, self._add_note, self._forget_note, self._race, self.look
        self._random.choices(steps, (4, 2, 1, 1, 2))[0]()

    def look(self) -> None:
        """At the counter, or at what someone has just written or forgotten."""
        recent = [call.id for call in self._history[-30:] if call.verb == "write"]
        self._read(self._random.choice([*recent, *[self.counter] * (len(recent) + 1)]))

    def audit(self) -> None:
        """Read every id that was ever written, and try the latest guards again."""
        began, calls = time.monotonic(), self._history.copy()
        found = {memory.id: (memory.version, memory.text) for memory in self.team.list()}
        ended = time.monotonic()
        for id in {call.id for call in calls if call.verb == "write"} | found.keys():
            version, text = found.get(id, (ABSENT, ""))
            self._history.append(
                Call("read", self.name, id, version, text, 0, "done", began, ended, self.by_owner)
            )
        for key in [call.id for call in calls if call.verb == "guard"][-30:]:
            self._guard(key)

    def _raise_counter(self) -> None:
        if (read := self._read(self.counter)).answer == "done":
            self._write(read.id, int(read.version) + 1, if_version=int(read.version))
            self._read(read.id)

    def _add_note(self) -> None:
        """With no condition, so that a second application would make a second version."""
        if self._write(id := self._new_text(), 1).answer == "done":
            self._notes.append(id)
            self._read(id)

    def _forget_note(self) -> None:
        if self._notes:
            id = self._notes.pop(self._random.randrange(len(self._notes)))
            with self._noted(Call("write", self.name, id, FORGOTTEN)):
                forgotten = self.team.forget(id)
                require(forgotten == 1, f'lost, or forgotten twice: "{id}" in {self.team.name}')
            self._read(id)

    def _race(self) -> None:
        self._guard(f"guard {int(time.monotonic() * _GUARDS_A_SECOND)}")

    def _guard(self, key: str) -> None:
        with self._noted(Call("guard", self.name, key)) as call:
            if not self.team.once(key):
                call.answer = "refused"

    def _write(self, id: str, version: int, if_version: int | None = None) -> Call:
        with self._noted(Call("write", self.name, id, version, self._new_text())) as call:
            written = self.team.remember(call.text, vector=_VECTOR, id=id, if_version=if_version)
            call.sequence, self.wrote_at = written.sequence, call.began
            require(written.version == version, f"applied twice, as {written.version}: {call}")
        return call

    def _read(self, id: str) -> Call:
        with self._noted(Call("read", self.name, id, by_owner=self.by_owner)) as call:
            if memory := self.team.get(id):
                call.version, call.text = memory.version, memory.text
        return call

    def _new_text(self) -> str:
        return f"{self.name}-{next(self._numbers)}"

    @contextmanager
    def _noted(self, call: Call) -> Iterator[Call]:
        call.began = time.monotonic()
        self._history.append(call)
        try:
            yield call
        except (UnavailableError, DeadlineExceededError) as error:
            call.error = str(error)
            return
        except ConflictError as error:
            call.answer, call.error = "refused", str(error)
        call.ended = time.monotonic()
        if call.answer == "unknown":
            call.answer = "done"
