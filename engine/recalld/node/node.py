"""An open data folder and the teams in it."""

import shutil
import threading
from contextlib import ExitStack
from pathlib import Path

from recalld.model import limits
from recalld.model.errors import UnavailableError
from recalld.node.merger import Merger
from recalld.node.team import Team
from recalld.storage.database import Database
from recalld.storage.folder import DataFolder
from recalld.storage.ledger import stored_team, stored_teams


class Node:
    def __init__(self, path: Path) -> None:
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
            self.merger = Merger()
            stack.callback(self.merger.stop)
            stack.callback(self.stop_merging)
            self.close = stack.pop_all().close

    def names(self) -> list[str]:
        return sorted(state.name for state in stored_teams(self._database))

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
                    self._teams[name] = Team(name, self._database, self.folder.segments)
                    self.merger.attend_to(self._teams[name])
        return self._teams[name]

    def stop_merging(self) -> None:
        for team in list(self._teams.values()):
            team.index.close()

    def _delete_orphans(self) -> None:
        """A crash while a team is dropped can leave its segments."""
        owned = {state.uid.hex() for state in stored_teams(self._database)}
        for path in self.folder.segments.glob("[0-9a-f]" * 16):
            if path.name not in owned:
                shutil.rmtree(path)
