"""The service of a cluster's node. It takes any call, and runs it here or passes it to the owner.

The call has been checked and admitted by then. It is passed on once at most.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from time import monotonic, sleep
from typing import Any, NamedTuple

from google.protobuf.message import Message

from recalld.access.keys import OWNER, PEER, READ, Caller, Grant
from recalld.access.needs import NEEDS
from recalld.cluster.calls import CALLS
from recalld.cluster.copy import Copy
from recalld.cluster.directory import Owner
from recalld.cluster.lease import steady
from recalld.cluster.node import Member
from recalld.model.clock import Deadline
from recalld.model.errors import MovedError, UnavailableError
from recalld.model.parsing import id_for
from recalld.model.trips import OWNER_ONLY, REPLICA_READS, UNREPEATABLE, Trip
from recalld.service import Service, peeked
from recalld.v1 import recalld_pb2 as pb

_SENT_ONCE = UNREPEATABLE | {"Load"}  # A load's messages are gone once they have been read.
_PATIENCE = 7.0  # Seconds past a lease, for a team to have an owner again.
_PAUSE = 0.025
_OWNERS_KEPT = 100_000


class _Call(NamedTuple):
    caller: Caller
    grant: Grant
    name: str
    request: Any
    deadline: Deadline


class Router(Service):
    node: Member

    def __init__(self, node: Member) -> None:
        super().__init__(node)
        self._owners: dict[str, Owner] = {}  # Each is trusted until it refuses a call.
        node.repeat("recalld-quotas", 1.0, self._admission.review_quotas)

    def is_ready(self) -> bool:
        return self.node.lease.is_held()

    def _run(
        self, caller: Caller, grant: Grant, name: str, request: Any, deadline: Deadline
    ) -> Message:
        first = request
        if name == "Load":
            first, request = peeked(name, request)
        teams = NEEDS[name].teams(first) if name != "Doctor" else [request.team]
        call = _Call(caller, grant, name, request, deadline)
        if name == "RecallBatch" and len(set(teams)) > 1:
            return self._recall_apart(call)
        if name == "Doctor" and not request.team:
            return self._examine_each(call)
        if not teams or name == "Follow":
            if caller is not OWNER:  # Which makes the first key, before the node has joined.
                self._check_standing(caller)
            return self._run_here(call)
        if hasattr(first, "request_id") and not first.request_id:
            first.request_id = id_for(name, os.urandom(16).hex())  # This node may send it twice.
        team = teams[0]
        if name not in _SENT_ONCE:
            return self._patiently(call, team, lambda: self._go(call, team, self._way(call, team)))
        if name == "Split" and grant is not PEER:
            self._bring_together(call)
        return self._go(call, team, self._patiently(call, team, lambda: self._way(call, team)))

    def _check_standing(self, caller: Caller) -> None:
        """A key may have been revoked while this node had no lease, and so did not hear of it."""
        self.node.lease.check()
        self.node.keys.grant_of(caller)

    def _patiently[Result](self, call: _Call, team: str, attempt: Callable[[], Result]) -> Result:
        give_up = 0.0
        while True:
            try:
                return attempt()
            except MovedError:
                self._owners.pop(team, None)
                now = monotonic()
                give_up = give_up or now + self.node.lease.seconds + _PATIENCE
                if call.grant is PEER or now > give_up or self.node.is_stopping:
                    raise
                if call.caller.trip:  # It knows other nodes, which may still have their leases.
                    self.node.lease.check()
                call.deadline.check()
                sleep(_PAUSE)

    def _way(self, call: _Call, team: str) -> Copy | Owner | None:
        """The copy here that can answer, or the owner elsewhere, or None for a missing team."""
        node = self.node
        self._check_standing(call.caller)
        if copy := node.copies.open.get(team):
            if copy.log.leads:
                return copy
            if replica := self._as_replica(call, copy):
                return replica
        is_sure = call.grant is PEER or call.name in _SENT_ONCE
        if owner := None if is_sure else self._owners.get(team):
            return owner
        may_write = NEEDS[call.name].role > READ and not getattr(call.request, "dry_run", False)
        owner = node.directory.owner_of(team, create=may_write)
        if owner is None or owner.name == node.lease.name:
            return owner and node.copies.lead(team)
        if call.grant is PEER:
            raise MovedError(f'this node does not own team "{team}".')
        if len(self._owners) >= _OWNERS_KEPT:
            self._owners.clear()
        self._owners[team] = owner
        return owner

    def _as_replica(self, call: _Call, copy: Copy) -> Copy | None:
        trip = call.caller.trip
        if not (trip and trip.after != OWNER_ONLY and call.name in REPLICA_READS):
            return None
        if not copy.is_replica or copy.team.state.has_novelty:  # Only the owner knows what is new.
            return None
        if copy.log.position >= trip.after and steady() < copy.fresh_until:
            return copy
        with suppress(UnavailableError):
            if (copy := self.node.copies.follow(copy.team.name)).log.position >= trip.after:
                return copy
        return None

    def _go(self, call: _Call, team: str, way: Copy | Owner | None) -> Message:
        began, trip = monotonic(), call.caller.trip
        if isinstance(way, Owner):
            onward = Trip(OWNER_ONLY, call.deadline)
            response: Message = self.node.peers.send(way.address, call.name, call.request, onward)
            whereabouts = onward.whereabouts
        else:
            response = self._run_here(call)
            if way and way.team.has_left and call.name in REPLICA_READS:
                raise MovedError(f'team "{team}" left this node during the call.')
            whereabouts = self._whereabouts(way) if trip else None
        if trip and whereabouts is not None:
            trip.whereabouts, whereabouts.seconds = whereabouts, monotonic() - began
        return response

    def _run_here(self, call: _Call) -> Message:
        if run := CALLS.get(call.name):
            return run(self.node, call.request, call.deadline)
        return super()._run(call.caller, call.grant, call.name, call.request, call.deadline)

    def _whereabouts(self, copy: Copy | None) -> pb.Whereabouts:
        if copy is None:
            return pb.Whereabouts()
        lease = self.node.lease
        owner = lease.addresses.get(copy.rows.owner or "") if copy.is_replica else lease.address
        whereabouts = pb.Whereabouts(position=copy.log.position, owner=owner)
        if copy.rows.replicas:
            whereabouts.replicas.extend(filter(None, map(lease.addresses.get, copy.rows.replicas)))
        return whereabouts

    def _recall_apart(self, call: _Call) -> pb.RecallBatchResponse:
        requests = call.request.requests
        answers = {
            team: iter(self._also(call, "RecallBatch", _batch_of(team, requests)).responses)
            for team in {each.team for each in requests}
        }
        return pb.RecallBatchResponse(responses=(next(answers[each.team]) for each in requests))

    def _examine_each(self, call: _Call) -> pb.Diagnosis:
        whole = pb.Diagnosis()
        for name in sorted(state.name for state in self.node.stored()):
            request = pb.DoctorRequest(team=name, rebuild=call.request.rebuild)
            part = self._also(call, "Doctor", request)
            part.teams, part.records = part.teams + whole.teams, part.records + whole.records
            whole.MergeFrom(part)
        return whole

    def _bring_together(self, call: _Call) -> None:
        """A split holds both teams' locks, so one node must own both."""
        directory, request = self.node.directory, call.request
        owner = directory.owner_of(request.team, create=False)
        if owner and directory.owner_of(request.into, create=True) != owner:
            self._also(call, "Place", pb.PlaceRequest(team=request.into, owner=owner.name))
            self._also(call, "GetStats", pb.TeamRequest(team=request.into))  # It opens it there.

    def _also(self, call: _Call, name: str, request: Any) -> Any:
        caller = call.caller._replace(trip=None)
        return self._run(caller, call.grant, name, request, call.deadline)


def _batch_of(team: str, requests: Any) -> pb.RecallBatchRequest:
    return pb.RecallBatchRequest(requests=[each for each in requests if each.team == team])
