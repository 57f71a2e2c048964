"""An open data folder and the teams in it."""

import shutil
import threading
from contextlib import ExitStack
from pathlib import Path

from recalld.embedding import Embedder
from recalld.model import limits
from recalld.model.clock import Clock, WatchedClock
from recalld.model.errors import UnavailableError
from recalld.node.chore import Chore
from recalld.node.merger import Merger
from recalld.node.space import Space
from recalld.node.team import Team
from recalld.storage.database import Database
from recalld.storage.folder import DataFolder
from recalld.storage.ledger import stored_team, stored_teams
from recalld.v1.storage_pb2 import TeamState

_TRACE_DELAY = 2.0  # Seconds.


class Node:
    def __init__(self, path: Path, embedder: Embedder, clock: Clock) -> None:
        self.clock = clock
        self.watched_clock = WatchedClock(clock)  # For writes. It would slow a recall.
        self.space = Space(embedder)
        self._teams: dict[str, Team] = {}
        self.recalls = 0  # Moves while anyone is recalling. Not exact: it has no lock.
        self._opening: dict[str, threading.Lock] = {}  # One slow team holds up no other.
        with ExitStack() as stack:
            try:
                self.folder = DataFolder(path)
            except OSError as error:
                raise UnavailableError(f'cannot open the data folder "{path}": {error}') from error
            stack.callback(self.folder.release)
            self._database = Database(self.folder.database, create=self.folder.is_new)
            stack.callback(self._database.close)
            if self.folder.is_new:
                self.folder.mark_created()
            self._delete_orphans()
            stack.callback(self._save_traces)
            stack.callback(Chore("recalld-traces", _TRACE_DELAY, self._save_traces).stop)
            self.merger = Merger()
            stack.callback(self.merger.stop)
            stack.callback(self.stop_merging)
            for state in self.stored():
                if state.unpurged:
                    self.team(state.name)  # The merger finishes its erasure.
            self.close = stack.pop_all().close

    def stored(self) -> list[TeamState]:
        return list(stored_teams(self._database))

    def find(self, name: str) -> Team | None:
        """For reading: it keeps nothing in memory for a name that was never written."""
        if team := self._teams.get(name):
            return team
        limits.check_team(name)
        return self.team(name) if stored_team(self._database, name) else None

    def team(self, name: str) -> Team:
        if name not in self._teams:
            limits.check_team(name)
            with self._opening.setdefault(name, threading.Lock()):
                if name not in self._teams:
                    team = Team(name, self._database, self.folder.segments, self.watched_clock)
                    self._teams[name] = team
                    self.merger.attend_to(team)
        return self._teams[name]

    def stop_merging(self) -> None:
        for team in list(self._teams.values()):
            team.index.close()

    def _save_traces(self) -> None:
        for team in list(self._teams.values()):
            team.traces.save()

    def _delete_orphans(self) -> None:
        """A crash while a team is dropped can leave its segments."""
        owned = {state.uid.hex() for state in self.stored()}
        for path in self.folder.segments.glob("[0-9a-f]" * 16):
            if path.name not in owned:
                shutil.rmtree(path)
