"""The calls of proto/recalld/v1/recalld.proto. gRPC and the embedded client are doors to these."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from threading import get_ident
from time import monotonic
from typing import Any

from google.protobuf.message import Message

from recalld.access.checks import authorize, authorize_act
from recalld.access.journal import announce, detail_of
from recalld.access.keys import KEYLESS, OWNER, PEER, Caller, Grant
from recalld.access.needs import NEEDS, Need
from recalld.embedding import Embedder
from recalld.lifecycle import passes
from recalld.model import limits, wire
from recalld.model.budgets import Budgets
from recalld.model.clock import Clock, Deadline, PacedDeadline
from recalld.model.errors import AccessDeniedError, UnauthenticatedError
from recalld.node.node import Node
from recalld.service.admission import Admission
from recalld.service.calls import CALLS, SURVEYS
from recalld.service.lanes import Turn
from recalld.service.meter import Meter
from recalld.service.status import status_of
from recalld.v1.recalld_pb2 import Act

_STREAMED = frozenset(name for name, method in wire.METHODS.items() if not method.is_unary)
_LONG = frozenset({"load", "batch", "admin"})  # The lanes whose calls give way between steps.


class Service:
    def __init__(self, node: Node) -> None:
        self.node = node
        passes.schedule(node)
        self.meter = Meter(NEEDS)
        self._admission = Admission(node.rate_of)
        self._started = monotonic()

    @staticmethod
    def of_store(
        path: Path, embedder: Embedder, clock: Clock, budgets: Budgets | None = None
    ) -> Service:
        return Service(Node(path, embedder, clock, budgets or Budgets()))

    def call(self, caller: Caller, name: str, request: Any, deadline: Deadline) -> Message:
        """The one way in, where each call is checked, admitted, timed and recorded."""
        if (need := NEEDS.get(name)) is None:
            raise AccessDeniedError(f'no key allows the call "{name[:80]}".')
        if caller is OWNER:
            if need.is_act(request):
                return self._act(caller, KEYLESS, need, name, request, deadline)
            return self._run(caller, KEYLESS, name, request, deadline)
        began, tally = monotonic(), self.meter.tallies[name]
        try:
            return self._admit(caller, need, name, request, deadline, (get_ident(), began))
        except Exception as error:
            tally.failures[wire.status_of(error).name] += 1
            raise
        finally:
            tally.add(monotonic() - began)

    def is_ready(self) -> bool:
        """For a load balancer."""
        return True

    def turn_away_stranger(self, caller: Caller, name: str) -> None:
        """Lets a door refuse a caller with no valid key before it reads the request."""
        try:
            self.node.keys.grant_of(caller)
        except UnauthenticatedError as error:
            if tally := self.meter.tallies.get(name):
                tally.failures[wire.status_of(error).name] += 1
                tally.add(0.0)
            raise

    def _admit(
        self, caller: Caller, need: Need, name: str, request: Any, deadline: Deadline, turn: Turn
    ) -> Message:
        keys, admission = self.node.keys, self._admission
        grant, first = keys.grant_of(caller), request
        if name in _STREAMED:
            first, request = peeked(name, request)
            request = self._checking(caller, need, name, request)
        teams, is_act = need.teams(first), need.is_act(first) and grant is not PEER
        try:
            authorize(grant, need, name, first, teams)
            if is_act:
                authorize_act(grant, name, first, self.node.policy_of)
        except AccessDeniedError as error:
            if is_act:  # Not stored, or any key could push the real acts out.
                announce(_act_of(caller, grant, name, teams, wire.status_of(error).name))
            raise
        lane = admission.enter(teams, grant.key, need.lane, turn, deadline)
        try:
            keys.grant_of(caller)  # It may have been revoked during the wait.
            if need.lane in _LONG:
                deadline = PacedDeadline(deadline.at, pause=partial(admission.give_way, lane, turn))
            if is_act:
                return self._act(caller, grant, need, name, request, deadline)
            return self._run(caller, grant, name, request, deadline)
        finally:
            admission.leave(lane, turn)

    def _checking(
        self, caller: Caller, need: Need, name: str, stream: Iterator[Any]
    ) -> Iterator[Any]:
        """Checks the messages after the first, which alone names the teams."""
        yield from islice(stream, 1)
        for request in stream:
            authorize(self.node.keys.grant_of(caller), need, name, request, ())
            yield request
        self.node.keys.grant_of(caller)

    def _act(
        self, caller: Caller, grant: Grant, need: Need, name: str, request: Any, deadline: Deadline
    ) -> Message:
        teams = need.teams(request)
        act = _act_of(caller, grant, name, teams, "CANCELLED")
        try:
            response = self._run(caller, grant, name, request, deadline)
            act.outcome, act.detail = "OK", detail_of(name, request, response)
            return response
        except Exception as error:
            act.outcome = wire.status_of(error).name
            raise
        finally:
            self._admission.forget_quotas(teams)
            self.node.journal.record(act)

    def _run(
        self, caller: Caller, grant: Grant, name: str, request: Any, deadline: Deadline
    ) -> Message:
        if run := CALLS.get(name):
            return run(self.node, request, deadline)
        if name == "GetStatus":
            return status_of(self.node, self._admission, self.meter, monotonic() - self._started)
        return SURVEYS[name](self.node, grant.sees)


def peeked(name: str, requests: Iterable[Any]) -> tuple[Any, Iterator[Any]]:
    """A stream's first message, and the whole stream."""
    rest = iter(requests)
    head = list(islice(rest, 1))
    return head[0] if head else wire.METHODS[name].request(), chain(head, rest)


def _act_of(caller: Caller, grant: Grant, name: str, teams: Sequence[str], outcome: str) -> Act:
    names = [team[: limits.NAME_LENGTH] for team in teams]
    return Act(call=name, key=grant.key, peer=caller.peer, teams=names, outcome=outcome)
