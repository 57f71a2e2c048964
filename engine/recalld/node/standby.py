"""The index of a team's other space, built ahead so that a switch of models takes no time."""

import shutil
import threading
from pathlib import Path

from recalld.index.index import Index
from recalld.storage.database import Database
from recalld.storage.ledger import Ledger, MissingVersionError
from recalld.text.words import analyzer_for
from recalld.v1.storage_pb2 import OtherSpace, TeamState


def folder_of(segments: Path, state: TeamState, *, other: bool = False) -> Path:
    return segments / (state.uid.hex() + ("-1" if state.side != other else ""))


def swap_spaces(state: TeamState) -> None:
    serving = OtherSpace(
        dimension=state.dimension,
        model=state.model,
        chosen=state.chosen if state.HasField("chosen") else None,
        filled=state.last_serial,
        is_previous=not state.other.is_previous,
        was_filled=True,
    )
    state.dimension, state.model, state.side = (
        state.other.dimension,
        state.other.model,
        not state.side,
    )
    state.caution = 0  # It was measured on the other vectors.
    state.ClearField("chosen")
    if state.other.HasField("chosen"):
        state.chosen.CopyFrom(state.other.chosen)
    state.other.CopyFrom(serving)


class Standby:
    def __init__(self, database: Database, segments: Path) -> None:
        self._database, self._segments = database, segments
        self._index: Index | None = None
        self._serving: Path | None = None  # The folder that was last taken.
        self._lock = threading.Lock()

    def caught_up(self, state: TeamState) -> Index:
        """As far as the other space is filled. `state` is the serving one."""
        (swapped := TeamState()).CopyFrom(state)
        swap_spaces(swapped)
        swapped.last_serial = state.other.filled
        with self._lock:
            # From a state before a switch: a second index there would leave files that no erasure
            # knows of.
            if folder_of(self._segments, swapped) == self._serving:
                raise MissingVersionError
            self._index = self._matching(swapped)
            return self._index

    def take(self, state: TeamState) -> Index:
        """The index for a state that has just switched sides."""
        with self._lock:
            index, self._index = self._matching(state), None
            self._serving = folder_of(self._segments, state)
            return index

    def close(self) -> None:
        with self._lock:
            self._close()

    def discard(self, state: TeamState) -> None:
        with self._lock:
            self._close()
            shutil.rmtree(folder_of(self._segments, state, other=True), ignore_errors=True)

    def _matching(self, state: TeamState) -> Index:
        if index := self._index:
            view = index.view
            is_alike = view.analyzer is analyzer_for(state.policy.language)
            if is_alike and _space_of(view.state) == _space_of(state):
                index.reconcile(state)
                return index
            self._close()
        return Index(Ledger(self._database, state), state, folder_of(self._segments, state))

    def _close(self) -> None:
        if self._index:
            self._index.close()
            self._index = None


def _space_of(state: TeamState) -> tuple[bytes, bool, str]:
    return state.uid, state.side, state.model
