"""Which teams stay in RAM, and whose segments stay on disk."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from recalld.index.files import heap_bytes
from recalld.model.budgets import Budgets
from recalld.node.reembedding import phase_of
from recalld.node.team import Team

_LEFT_FULL = 0.95  # Of a budget, so that teams leave a few at a time.
_IN_USE = 1.0  # Seconds. A team that would be back at once stays, whatever the budget.


class Residence:
    """Only the housekeeping thread calls `sweep`."""

    def __init__(self, budgets: Budgets) -> None:
        self._budgets = budgets
        self.ram_bytes = self.disk_bytes = 0
        self._sizes: dict[Team, tuple[int, int]] = {}  # Of those in RAM: (a view's mark, bytes).
        self._stored: dict[str, int] = {}  # The bytes of the others, the longest away first.

    def arrived(self, team: Team) -> None:
        self._sizes[team] = (0, 0)
        self._stored.pop(team.name, None)

    def survey(self, folders: Iterable[tuple[str, Path]]) -> None:
        """Learn what earlier runs left, given each team's folder, the longest unchanged first."""
        self._stored = {name: _size(path) for name, path in folders}

    def sweep(self, give_back_disk: Callable[[str], None]) -> None:
        teams = list(self._sizes)
        self.ram_bytes = sum(map(self._heap_bytes, teams))
        budget, now = self._budgets.l1_index, time.monotonic()
        room = budget * _LEFT_FULL if self.ram_bytes > budget else budget
        for team in sorted(teams, key=lambda team: team.used):
            away = now - team.used
            if away < self._budgets.idle.total_seconds() and (
                self.ram_bytes <= room or away < _IN_USE
            ):
                break
            self._let_go(team)

        self.disk_bytes = sum(self._stored.copy().values())
        for name in list(self._stored):
            if self.disk_bytes <= self._budgets.l2_segments:
                break
            self.disk_bytes -= self._stored.pop(name, 0)
            give_back_disk(name)

    def _let_go(self, team: Team) -> None:
        if (view := team.loaded_view) and phase_of(view.state) == "filling":
            return  # Each step of that would load it again.
        size = self._heap_bytes(team)
        team.unload()
        del self._sizes[team]
        if team.loaded_view:  # It is at work, or already back.
            self.arrived(team)
        else:
            self.ram_bytes -= size
            self._stored[team.name] = _size(team.folder)

    def _heap_bytes(self, team: Team) -> int:
        if not (view := team.loaded_view):
            return 0
        if self._sizes[team][0] != (mark := hash((id(view), view.state.sequence))):
            self._sizes[team] = mark, sum(map(heap_bytes, view.segments))
        return self._sizes[team][1] + view.bygones.heap_bytes


def _size(folder: Path) -> int:
    with suppress(FileNotFoundError):  # The team is back, and has merged.
        return sum(path.stat().st_size for path in folder.glob("*"))
    return 0
