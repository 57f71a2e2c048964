"""Which node of a cluster a call goes to, and where it goes if that one fails."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from random import choice, uniform
from typing import Any, NamedTuple

from recalld.client.attempts import Attempts, Route
from recalld.model.errors import InvalidArgumentError, MovedError, OverloadedError
from recalld.model.tls import Tls
from recalld.model.trips import OWNER_ONLY, REPLICA_READS, UNREPEATABLE, Trip

_AVOIDED = 2.0  # Seconds, after a node has failed.
_PATIENCE = 20.0  # From a call's first failure, if its timeout is longer.
_PAUSE = 0.05
_SAMPLES, _SAMPLES_LAST = 4, 60.0
# Times the nearest's distance, and seconds more. Such nodes share the reads.
_AS_NEAR = 1.5, 0.0003


class _Known(NamedTuple):
    """Of a team."""

    owner: str = ""
    replicas: Sequence[str] = ()
    position: int = 0  # The furthest that this client has seen or written.
    doubt: object = None  # Set by an answer that gave no position, until the owner gives one.


def plan_routes(
    address: str | Sequence[str], *options: *tuple[float | None, str | None, Tls | bool, bool]
) -> Route | Atlas:
    """To just that server or, given a list or commas, to any node of their cluster."""
    if isinstance(address, str) and ("," not in address or address.startswith("unix:")):
        return Route(address, *options)
    given = address.split(",") if isinstance(address, str) else address
    if not (addresses := [each.strip() for each in given if each.strip()]):
        raise InvalidArgumentError("give at least one address.")
    return Atlas(addresses, lambda each: Route(each, *options, is_one_of_many=True))


class Atlas:
    """What a client knows of its cluster."""

    def __init__(self, seeds: list[str], route_to: Callable[[str], Route]) -> None:
        self.seeds, self._route_to = seeds, route_to
        self.routes = {address: route_to(address) for address in seeds}
        self.teams: dict[str, _Known] = {}
        self.lock = threading.Lock()  # Held to change an entry of that.
        self.last_reached = ""
        self.avoided: dict[str, float] = {}  # Until then.
        self._distances: dict[str, tuple[float, deque[float]]] = {}

    def close(self) -> None:
        for route in self.routes.copy().values():
            route.closed = True

    def choose(self, candidates: Sequence[str]) -> str:
        """The nearest that has not just failed, or else any node that the client was given."""
        now = time.monotonic()
        usable = [a for a in candidates if a and self.avoided.get(a, 0.0) <= now and self._knows(a)]
        if len(usable) == 1:
            return usable[0]
        usable = usable or [a for a in self.seeds if self.avoided.get(a, 0.0) <= now]
        if not usable:
            return min(self.seeds, key=self.avoided.__getitem__)
        distances = [self._distance(address, now) for address in usable]
        near = min(distances) * _AS_NEAR[0] + _AS_NEAR[1]
        return choice(
            [a for a, distance in zip(usable, distances, strict=True) if distance <= near]
        )

    def measure(self, address: str, seconds: float) -> None:
        if measured := self._distances.get(address):
            measured[1].append(max(seconds, 0.0))

    def _distance(self, address: str, now: float) -> float:
        """The least of a few round trips, since the first has to connect. Until then, none."""
        since, samples = self._distances.get(address) or (-_SAMPLES_LAST, deque())
        if now - since >= _SAMPLES_LAST:
            self._distances[address] = now, (samples := deque(maxlen=4 * _SAMPLES))
        return min(samples) if len(samples) >= _SAMPLES else 0.0

    def _knows(self, address: str) -> bool:
        if address not in self.routes:
            try:
                self.routes.setdefault(address, self._route_to(address))
            except InvalidArgumentError:  # The key may not travel there.
                self.avoided[address] = float("inf")
                return False
        return True


class Itinerary:
    """One call. A write is tried again with the same request id, so it is applied once."""

    def __init__(self, atlas: Atlas, name: str, request: Any) -> None:
        self._atlas, self._name, self._team = atlas, name, _team_of(name, request)
        self._attempts = Attempts(atlas.routes[atlas.seeds[0]], name, request)
        self._written = [self._team, request.into] if name == "Split" else [self._team]
        self._give_up = 0.0

    def next_stop(self) -> tuple[Route, Trip]:
        self._known = known = self._atlas.teams.get(self._team) or _Known()
        is_read = self._name in REPLICA_READS and not known.doubt
        candidates = [known.owner, *known.replicas] if is_read else [known.owner]
        if self._name in UNREPEATABLE:
            candidates = [self._atlas.last_reached]
        self._address, self._began = self._atlas.choose(candidates), time.monotonic()
        self._trip = Trip(known.position if is_read else OWNER_ONLY, self._attempts.deadline)
        return self._atlas.routes[self._address], self._trip

    def arrived(self) -> None:
        atlas, found = self._atlas, self._trip.whereabouts
        atlas.last_reached = self._address
        with atlas.lock:
            known = atlas.teams.get(self._team) or _Known()
            if found is None:
                for team in self._written:
                    atlas.teams[team] = atlas.teams.get(team, _Known())._replace(doubt=object())
                return
            # Only a call that began after the doubt can settle it.
            doubt = None if known.doubt is self._known.doubt else known.doubt
            position = max(known.position, found.position)
            atlas.teams[self._team] = _Known(found.owner, found.replicas[:], position, doubt)
        atlas.measure(self._address, time.monotonic() - self._began - found.seconds)

    def pause_after(self, error: MovedError | OverloadedError) -> float:
        """Raises if there is to be no further stop."""
        if isinstance(error, OverloadedError):
            return self._attempts.pause_when_refused(error)
        now, atlas = time.monotonic(), self._atlas
        atlas.avoided[self._address] = now + _AVOIDED
        self._give_up = self._give_up or now + min(_PATIENCE, self._attempts.deadline.left())
        if self._name in UNREPEATABLE or now + _PAUSE >= self._give_up:
            raise error from None
        has_others = any(atlas.avoided.get(address, 0.0) <= now for address in atlas.seeds)
        return 0.0 if has_others else uniform(0.5, 1.0) * _PAUSE


def _team_of(name: str, request: Any) -> str:
    """Empty for a call about none."""
    if name == "RecallBatch":
        return str(request.requests[0].team) if request.requests else ""
    return getattr(request.recall if name == "WhyNot" else request, "team", "")
