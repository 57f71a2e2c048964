"""Which calls start now, which wait for a turn, and which are shed."""

import os
import threading
from collections.abc import Callable, Sequence
from math import inf
from time import monotonic, sleep, thread_time

from recalld.model import limits
from recalld.model.clock import Deadline
from recalld.model.errors import InvalidArgumentError, OverloadedError
from recalld.service.lanes import TICK, Lane, Turn

# Calls in flight. Once the node is crowded, only lanes that have few take more.
# A lane has more room than the gate has for stalled calls, so those cannot fill it.
LANE_ROOM, CROWD, FEW = 128, 192, 2
_WIDTH = min(max((os.process_cpu_count() or 1) // 2, 1), 4)
_WIDTHS = {"read": _WIDTH, "write": 2 * _WIDTH}  # Writes share an fsync. The other lanes have 1.
_COMPANY = 60.0  # Seconds. A team that has had the node to itself for longer takes no turns.
# A team presses if it has had a queue, or one long call, for this many seconds. While another team
# has lately called, it then rests for a multiple of each turn. Turns alone leave no core free.
_PRESSING, _LATELY, _LONGEST_REST = 0.05, 2.0, 0.05
# A queue beside a resting team's longer one may be that team's doing, and rests would prolong it.
_CATCHING_UP = 1.0
_REST, _LONG_CALLS_REST = 3, 6  # Tuned with `recalld bench neighbours`.
_LANES_KEPT = 20_000


class _Allowance:
    """A token bucket that holds a second's calls."""

    __slots__ = ("_at", "_tokens", "rate")

    def __init__(self, rate: int) -> None:
        self.rate = rate
        self._tokens, self._at = float(rate), 0.0

    def take(self, team: str, count: int, now: float) -> None:
        quota = f'team "{team}" has a quota of {self.rate:,} calls a second'
        if count > self.rate:
            raise InvalidArgumentError(f"{quota}, and each query counts. Send a smaller batch.")
        self._tokens = min(self._tokens + max(now - self._at, 0) * self.rate, self.rate)
        self._at = max(now, self._at)
        if self._tokens < count:
            raise OverloadedError(f"{quota}. Slow down, or raise its max_rate.")
        self._tokens -= count


class Admission:
    def __init__(self, rate_of: Callable[[str], int]) -> None:
        self._rate_of = rate_of
        self._lock = threading.Lock()  # Guards all that follows, and every lane.
        self.in_flight = 0
        self._lanes: dict[tuple[str, str], Lane] = {}
        self._allowances: dict[str, _Allowance | None] = {}
        self._last_team: str | None = None
        self._last_at = self._other_at = -inf  # Of its last call, and of the last of any other.
        self._rested = Lane("", 0), -inf  # The last lane to rest, and when.

    def enter(
        self, teams: Sequence[str], key: str, kind: str, turn: Turn, deadline: Deadline
    ) -> Lane:
        """Return when the call may run. It must then `leave`. `teams` has one for each query."""
        now = turn[1]
        with self._lock:
            if teams:
                team = teams[0]
                if team != self._last_team:
                    self._last_team, self._other_at = team, self._last_at
                self._last_at = now
                lane = self._lanes.get((team, kind)) or self._add_lane(team, kind)
            else:  # By key, so that one caller's flood cannot keep out the call that revokes it.
                lane = self._lanes.get(("", kind + key)) or self._add_lane("", kind + key)
            if lane.calls >= FEW and (lane.calls >= LANE_ROOM or self.in_flight >= CROWD):
                raise OverloadedError(
                    f"the server is busy, and {lane.calls} such calls are under way. Send fewer."
                )
            if kind != "admin" and teams and (len(teams) > 1 or self._allowances.get(team, True)):
                self._charge(teams, now)
            lane.calls += 1
            self.in_flight += 1
            if len(lane.holders) < lane.width or now - self._other_at > _COMPANY:
                lane.holders[turn] = 0.0
                return lane
        try:
            self._await_turn(lane, turn, deadline)
        except BaseException:
            self.leave(lane, turn)
            raise
        return lane

    def leave(self, lane: Lane, turn: Turn) -> None:
        with self._lock:
            lane.calls -= 1
            self.in_flight -= 1
            spent_before = lane.holders.pop(turn, 0.0)
            if lane.waiting:
                if not self._is_catching_up(lane):
                    self._rest_if_pressing(lane, lane.backed_up_at, spent_before, _REST)
                lane.pass_on()

    def give_way(self, lane: Lane, turn: Turn) -> None:
        """For a long call, between its steps: go to the back of the lane."""
        with self._lock:
            if monotonic() - self._neighbour_at(lane) > _COMPANY:
                return
            self._rest_if_pressing(lane, turn[1], lane.holders.pop(turn, 0.0), _LONG_CALLS_REST)
        self._await_turn(lane, turn, Deadline())

    def forget_quotas(self, teams: Sequence[str]) -> None:
        with self._lock:
            for team in teams:
                self._allowances.pop(team, None)

    def review_quotas(self) -> None:
        """For rates that can change with no call through this node."""
        kept = self._allowances.copy().items()
        self.forget_quotas([t for t, own in kept if self._rate_of(t) != (own.rate if own else 0)])

    def count_waiting(self) -> int:
        with self._lock:
            return sum(len(lane.waiting) for lane in self._lanes.values())

    def _neighbour_at(self, lane: Lane) -> float:
        """When another team last called."""
        return self._other_at if lane.team == self._last_team else self._last_at

    def _is_catching_up(self, lane: Lane) -> bool:
        (other, rested_at), now = self._rested, monotonic()
        is_beside_longer = other.team != lane.team and other.calls > lane.calls
        return (
            is_beside_longer
            and now - rested_at < _LATELY
            and now - lane.backed_up_at < _CATCHING_UP
        )

    def _rest_if_pressing(
        self, lane: Lane, since: float, spent_before: float, times: float
    ) -> None:
        """By processor time: a team whose calls are slowed by others must not rest for that."""
        now = monotonic()
        is_pressing = spent_before and now - since > _PRESSING
        if is_pressing and self._neighbour_at(lane) > max(since, now - _LATELY):
            rest = times * (thread_time() - spent_before)
            lane.rests_until = min(max(lane.rests_until, now) + rest, now + _LONGEST_REST)
            self._rested = lane, now

    def _await_turn(self, lane: Lane, turn: Turn, deadline: Deadline) -> None:
        (bell := threading.Lock()).acquire()
        with self._lock:
            if not lane.waiting:
                lane.backed_up_at = monotonic()
            lane.waiting.append(place := (turn, bell))
            lane.pass_on()
            ahead = len(lane.waiting)
        try:
            while not bell.acquire(timeout=TICK * ahead):  # Those far back look less often.
                deadline.check()
                with self._lock:
                    lane.relieve(monotonic())
                    ahead = lane.waiting.index(place) + 1 if place in lane.waiting else 0
            if (rest := lane.rests_until - monotonic()) > 0:
                sleep(rest)
            with self._lock:
                if turn in lane.holders:
                    lane.holders[turn] = thread_time()
        except BaseException:
            with self._lock:
                if place in lane.waiting:
                    lane.waiting.remove(place)
            raise

    def _charge(self, teams: Sequence[str], now: float) -> None:
        for team in set(teams):
            if team not in self._allowances:
                if len(self._allowances) >= _LANES_KEPT:  # Callers can make up any number of names.
                    self._allowances = {t: kept for t, kept in self._allowances.items() if kept}
                self._allowances[team] = _Allowance(rate) if (rate := self._rate_of(team)) else None
            if allowance := self._allowances[team]:
                allowance.take(team, teams.count(team), now)

    def _add_lane(self, team: str, kind: str) -> Lane:
        limits.check_length("the team's name", team, limits.NAME_LENGTH)
        if len(self._lanes) >= _LANES_KEPT:
            self._lanes = {name: lane for name, lane in self._lanes.items() if lane.calls}
        lane = self._lanes[team, kind] = Lane(team, _WIDTHS.get(kind, 1))
        return lane
