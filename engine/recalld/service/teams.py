"""Calls about whole teams, and about the node."""

from collections.abc import Callable

from recalld.claims import switches, weighing
from recalld.claims.draft import Draft
from recalld.index import merging, programs, resharding
from recalld.index.view import DEFAULT_STALE_AFTER
from recalld.model import limits
from recalld.model.clock import HOUR, JUMP, SECOND, Deadline, set_micros, to_datetime
from recalld.model.errors import InvalidArgumentError, UnavailableError
from recalld.model.memory import ARCHIVE, TIERS
from recalld.model.validation import check_duration
from recalld.node.node import Node
from recalld.node.purging import purge
from recalld.text.words import DEFAULT_LANGUAGE, LANGUAGES
from recalld.v1 import recalld_pb2 as pb


def list_teams(node: Node, sees: Callable[[str], bool]) -> pb.ListTeamsResponse:
    return pb.ListTeamsResponse(teams=sorted(s.name for s in node.stored() if sees(s.name)))


def get_stats(
    node: Node, request: pb.TeamRequest | pb.SetPolicyRequest | pb.SwitchRequest, deadline: Deadline
) -> pb.TeamStats:
    stats = pb.TeamStats(
        team=request.team, shards=1, language=DEFAULT_LANGUAGE, weights=weighing.DEFAULT_WEIGHTS
    )
    set_micros(stats.stale_after, DEFAULT_STALE_AFTER)
    if (team := node.find(request.team)) is None:
        return stats
    view = team.index.view
    state = view.state
    unexpired = programs.unexpired(programs.EVERYTHING, node.clock())
    for tier in TIERS:
        stats.tiers[tier] = view.count(programs.all_of([unexpired, programs.named("tier", tier)]))
    stats.memories = sum(stats.tiers.values()) - stats.tiers[ARCHIVE]
    stats.vectors = sum(segment.size for segment in view.segments)
    stats.segments = len(view.segments)
    stats.code_bytes = sum(segment.code_bytes for segment in view.segments)
    stats.index_bytes = sum(segment.total_bytes for segment in view.segments)
    stats.dimension, stats.model, stats.sequence = state.dimension, state.model, state.sequence
    stats.shards, stats.memory_budget = merging.shard_count(view), state.policy.memory_budget
    if (progress := resharding.progress(team.index)) is not None:
        stats.reshard_progress = progress
    stats.max_memories, stats.max_rate = state.policy.max_memories, state.policy.max_rate
    stats.language = view.analyzer.language
    stats.agents_off[:], stats.tasks_off[:] = state.agents_off, state.tasks_off
    stats.weights.CopyFrom(weighing.weights_of(state))
    set_micros(stats.stale_after, view.stale_after)
    for name, (size, budget) in node.cache_sizes().items():
        hits, misses = team.cache.tallies[name]
        stats.caches.add(name=name, hits=hits, misses=misses, bytes=size, budget=budget)
    return stats


def check_policy(policy: pb.Policy) -> None:
    if policy.HasField("shards"):
        limits.check_range("shards", policy.shards, 1, limits.SHARDS)
    if policy.HasField("language"):
        limits.check_choice("language", policy.language, LANGUAGES)
    if policy.HasField("stale_after"):
        check_duration("stale_after", policy.stale_after)


def set_policy(node: Node, request: pb.SetPolicyRequest, deadline: Deadline) -> pb.TeamStats:
    check_policy(policy := request.policy)

    def rule(draft: Draft) -> None:
        if policy.HasField("shards"):
            resharding.note_start(draft.state, team.index.view)
        for field, _ in policy.ListFields():  # Else a duration would be merged with the old one.
            draft.state.policy.ClearField(field.name)
        draft.state.policy.MergeFrom(policy)

    team = node.team(request.team)
    team.commit(rule, "", deadline)
    team.follow_language()
    node.merger.attend_to(team)
    return get_stats(node, request, deadline)


def switch(node: Node, request: pb.SwitchRequest, deadline: Deadline) -> pb.TeamStats:
    agent, task = request.agent, request.task
    if bool(agent) == bool(task):
        raise InvalidArgumentError("switch takes either an agent or a task.")
    limits.check_length("the name", agent or task, limits.NAME_LENGTH)
    team = node.team(request.team)
    team.commit(lambda draft: switches.switch(draft.state, agent, task, request.on), "", deadline)
    return get_stats(node, request, deadline)


def optimize(node: Node, request: pb.TeamRequest, deadline: Deadline) -> pb.TeamStats:
    if team := node.find(request.team):
        try:
            purge(team)
            # One thorough merge takes in the tail; later writes must not keep the call open.
            for _ in team.index.view.parts():
                team.index.merge(merging.THOROUGH)
            while team.index.merge(merging.SETTLING):
                deadline.check()
        except OSError as error:
            raise UnavailableError(f"the index could not be written: {error}") from error
    return get_stats(node, request, deadline)


def drop_team(node: Node, request: pb.TeamRequest, deadline: Deadline) -> pb.DropTeamResponse:
    team = node.find(request.team)
    return pb.DropTeamResponse(existed=team is not None and team.drop(node.erasures.note_drop))


def get_health(node: Node, sees: Callable[[str], bool]) -> pb.Health:
    health, clock = pb.Health(), node.clock()
    for at, by, _ in node.watched_clock.jumps_of_the_last_day():
        jump = health.clock_jumps.add()
        set_micros(jump.at, at)
        jump.by.FromSeconds(round(by / SECOND))
        way, when = "forward" if by > 0 else "back", f"{to_datetime(at):%Y-%m-%d %H:%M} UTC"
        health.problems.append(f"The clock jumped {way} by {abs(by) / HOUR:.1f} hours, to {when}.")
    if failure := node.write_failure():
        health.problems.append(f"Writes are failing: {failure}")
    states = [state for state in node.stored() if sees(state.name)]
    if (lag := max((state.recorded for state in states), default=clock) - clock) > JUMP:
        health.problems.append(
            f"The clock is {lag / HOUR:.1f} hours behind the last write. Until it catches up, "
            "writes are stamped just after that one."
        )
    if unfinished := sum(state.unpurged > 0 for state in states):
        health.problems.append(f"Erased bytes are still on disk, in {unfinished} of the teams.")
    return health
