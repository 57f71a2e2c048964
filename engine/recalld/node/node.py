"""An open data folder and the teams in it."""

import shutil
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from operator import attrgetter
from pathlib import Path

from recalld.access.journal import Journal
from recalld.access.keys import Keyring
from recalld.cache.l1 import L1
from recalld.cache.l2 import EmbeddingStore
from recalld.distilling.chat import Chat
from recalld.embedding import Embedder
from recalld.model import limits
from recalld.model.budgets import Budgets
from recalld.model.clock import Clock, WatchedClock
from recalld.model.errors import ConflictError, MovedError, RecalldError, UnavailableError
from recalld.node import merger, reembedding
from recalld.node.chore import Chore
from recalld.node.log import LocalLog
from recalld.node.residence import Residence
from recalld.node.space import Space
from recalld.node.standby import folder_of
from recalld.node.team import Home, Team
from recalld.node.worker import Worker
from recalld.storage.database import Database
from recalld.storage.erasures import ErasureLedger
from recalld.storage.folder import DataFolder
from recalld.storage.ledger import stored_team, stored_teams
from recalld.storage.snapshots import Snapshots
from recalld.v1.recalld_pb2 import Policy
from recalld.v1.storage_pb2 import TeamState

_HOUSEKEEPING = 0.5  # Seconds.


class Node:
    def __init__(
        self, path: Path, embedder: Embedder, clock: Clock, budgets: Budgets, cluster: str = ""
    ) -> None:
        """`cluster` is the id of the one whose cache the folder is."""
        self.clock = clock
        self.watched_clock = WatchedClock(clock)  # For writes. It would slow a recall.
        self.space = Space(embedder)
        self.recalls = 0  # Moves while anyone is recalling. Not exact: it has no lock.
        self.is_stopping = False
        self.chat: Chat | None = None  # The LLM that a lifecycle may ask.
        self._budgets = budgets
        self._teams: dict[str, Team] = {}  # One that has left RAM stays here, and is small.
        self._teams_lock = threading.Lock()
        self._residence = Residence(budgets)
        with ExitStack() as stack:
            try:
                self.folder = folder = DataFolder(path, cluster)
            except OSError as error:
                raise UnavailableError(f'cannot open the data folder "{path}": {error}') from error
            stack.callback(folder.release)
            self.database = database = Database(folder.database, create=folder.is_new)
            stack.callback(database.close)
            if folder.is_new:
                folder.mark_created()
            self.keys, self.journal = Keyring(database, clock), Journal(database, clock)
            l1, l2 = L1(budgets.l1), EmbeddingStore(folder.embeddings, budgets.l2_embeddings)
            stack.callback(l2.close)
            self.home = Home(database, folder.segments, self.watched_clock, l1, l2, self._on_load)
            stack.callback(self._put_away)
            self.erasures = ErasureLedger(folder.erasures)
            self.snapshots = Snapshots(database, folder)
            stack.callback(self.snapshots.close)
            self.merger = Worker("merging", merger.step)
            stack.callback(self.merger.stop)
            self.reembedder = Worker("reembedding", partial(reembedding.step, self.space))
            stack.callback(self.reembedder.stop)
            stack.callback(self.stop_merging)
            self._take_stock()
            stack.callback(Chore("recalld-housekeeping", _HOUSEKEEPING, self.keep_house).stop)
            self._closers = stack.pop_all()

    def close(self) -> None:
        self.is_stopping = True
        self._closers.close()

    def repeat(self, name: str, seconds: float, job: Callable[[], None]) -> None:
        """Have a thread run the job until the node closes. A long one must heed `is_stopping`."""
        self._closers.callback(Chore(name, seconds, job).stop)

    def stored(self) -> list[TeamState]:
        return list(stored_teams(self.database))

    def tended(self) -> list[TeamState]:
        """The teams whose background work is this node's."""
        return self.stored()

    def known_teams(self) -> list[Team]:
        return list(self._teams.values())

    def policy_of(self, name: str) -> Policy:
        """Without bringing the team into RAM."""
        limits.check_team(name)
        return (stored_team(self.database, name) or TeamState()).policy

    def rate_of(self, name: str) -> int:
        """The calls a second that this node allows the team. 0: any."""
        return self.policy_of(name).max_rate

    def find(self, name: str) -> Team | None:
        """For reading: it keeps nothing in memory for a name that was never written."""
        if team := self._in_use(name):
            return team
        limits.check_team(name)
        return self.team(name) if stored_team(self.database, name) else None

    def existing(self, name: str) -> Team:
        if (team := self.find(name)) is None or not team.exists:
            raise ConflictError(f'there is no team "{name}".')
        return team

    def team(self, name: str) -> Team:
        if name not in self._teams:
            limits.check_team(name)
            with self._teams_lock:
                if name not in self._teams:
                    self._teams[name] = Team(name, self.home, LocalLog(self.database))
        team = self._teams[name]
        team.used = time.monotonic()
        return team

    def cache_sizes(self) -> dict[str, tuple[int, int]]:
        """Each cache's bytes and budget."""
        l1, l2 = self.home.l1, self.home.l2
        return {
            **dict.fromkeys(("l1_records", "l1_embeddings", "l1_candidates"), (l1.size, l1.budget)),
            "l1_index": (self._residence.ram_bytes, self._budgets.l1_index),
            "l2_embeddings": (l2.size, l2.budget),
            "l2_segments": (self._residence.disk_bytes, self._budgets.l2_segments),
            "database": self.database.cache_size(),
        }

    def write_failure(self) -> str:
        return self.database.refusal()

    def keep_house(self) -> None:
        self._residence.sweep(self._give_back_disk)
        self.home.l2.save()
        self.snapshots.end_abandoned()
        for team in list(self._teams.values()):
            team.traces.save()
            with suppress(MovedError):  # They are kept for the next time.
                team.usage.save_if_due()
            if team.take_news():  # A single write does not wake the merger.
                self.merger.attend_to(team)
                if team.log.leads and (view := team.loaded_view):
                    self.resume_work(view.state)

    def resume_work(self, state: TeamState) -> None:
        """Take up an erasure or a reembedding that is unfinished."""
        if state.unpurged:
            self.merger.attend_to(self.team(state.name))
        if reembedding.is_filling(state):
            self.reembedder.attend_to(self.team(state.name))

    def stop_merging(self) -> None:
        self.is_stopping = True
        for team in list(self._teams.values()):
            team.stop_merging()

    def _in_use(self, name: str) -> Team | None:
        if team := self._teams.get(name):
            team.used = time.monotonic()
        return team

    def _give_back_disk(self, name: str) -> None:
        self.team(name).delete_segments()

    def _on_load(self, team: Team) -> None:
        self._residence.arrived(team)
        self.merger.attend_to(team)

    def _put_away(self) -> None:
        for team in list(self._teams.values()):
            with suppress(RecalldError):  # Neither is needed, and the disk may be full.
                team.traces.save()
                team.usage.leave_ram()  # The team may be too busy to.
                team.unload()

    def _take_stock(self) -> None:
        states = sorted(stored_teams(self.database), key=attrgetter("recorded"))
        segments = self.folder.segments
        folders = {state.name: folder_of(segments, state) for state in states}
        others = {folder_of(segments, s, other=True) for s in states if s.HasField("other")}
        for path in {*segments.glob("[0-9a-f]" * 16 + "*")} - {*folders.values(), *others}:
            shutil.rmtree(path)  # A crash while a team or a space is dropped can leave them.
        self._residence.survey(folders.items())
        for state in states:
            self.resume_work(state)
