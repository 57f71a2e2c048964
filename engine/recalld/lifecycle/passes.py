"""A pass over a team: survey it, decide, then write in small changes that each check again."""

import logging
import time
from collections.abc import Sequence
from dataclasses import replace

from recalld.claims.draft import Draft
from recalld.lifecycle import episodes, importance, moves, policies, pruning, survey, tiers, topics
from recalld.lifecycle.moves import DELETED, Move
from recalld.lifecycle.survey import Item, Survey, grouped
from recalld.lifecycle.work import Pass
from recalld.model.clock import HOUR, Deadline
from recalld.model.errors import RecalldError
from recalld.model.memory import ARCHIVE
from recalld.model.steps import in_steps
from recalld.node.node import Node
from recalld.node.team import Team
from recalld.v1.recalld_pb2 import Compaction, Lifecycle, Step

_EVERY = 6 * HOUR
_LOOK_EVERY = 600.0  # Seconds, of real time.
_LAST_PASS = b"last pass"

log = logging.getLogger(__name__)


def run(node: Node, team: Team, once: Lifecycle, dry_run: bool, deadline: Deadline) -> Compaction:
    work = Pass(node, team, deadline, dry_run, once, Compaction())
    policies.check(policies.all_of(team.index.view.state, once))
    with work.alone():
        usage, seen = team.usage, work.survey()  # A drop gives the team another log.
        episodes.distil(work, seen)  # Before its sources can be archived.
        decided = _decide(work, seen)
        for some in in_steps(decided):
            work.check()
            for move in some if dry_run else _carry_out(work, seen, some):
                item, target, reason, detail, _ = move
                names = {"id": item.id, "user": item.user, "source": item.tier}
                work.note(Step(**names, target=target, reason=reason, detail=detail))
        if any(work.lifecycle_of(seen, agent).topics for agent in {i.agent for i in seen.items}):
            topics.consolidate(work, _after(work, seen, decided))
        if not dry_run:
            hidden = {move.item for move in decided if move.hides}
            live = [i for i in seen.items if i.is_live and i.tier != ARCHIVE and i not in hidden]
            importance.settle(live, usage, seen.now)
            usage.keep(_LAST_PASS, seen.now.to_bytes(8, signed=True))
            node.merger.attend_to(team)
    return work.report


def schedule(node: Node) -> None:
    passed: dict[bytes, int] = {}

    def run_those_due() -> None:
        # After a jump, everything can look idle.
        for state in [] if node.watched_clock.jumps_of_the_last_day() else node.tended():
            if node.is_stopping or abs(node.clock() - passed.get(state.uid, 0)) < _EVERY:
                continue
            if state.HasField("other") and not state.other.model:
                continue  # A move is a write, and would end the way back to the caller's vectors.
            try:
                if team := node.find(state.name):
                    passed[state.uid] = _run_if_due(node, team)
            except RecalldError as error:
                log.warning('the pass over team "%s" stopped: %s', state.name, error)

    node.repeat("recalld-lifecycle", _LOOK_EVERY, run_those_due)


def _run_if_due(node: Node, team: Team) -> int:
    """Returns when its last pass was."""
    last, was_loaded = int.from_bytes(team.usage.kept(_LAST_PASS), signed=True), team.loaded_view
    if abs(node.clock() - last) >= _EVERY:
        last, used = node.clock(), team.used
        for failure in run(node, team, Lifecycle(), False, Deadline()).failures:
            log.warning('in the pass over team "%s": %s', team.name, failure)
        if not was_loaded and team.used == used:
            team.used = 0.0  # It leaves RAM again, and pushes out no team that is in use.
    elif not was_loaded:
        team.usage.leave_ram()
    return last


def _decide(work: Pass, seen: Survey) -> list[Move]:
    """At most one move for each memory. Hiding it goes before any other."""
    decided: dict[Item, Move] = {}
    deduped: list[Item] = []
    pools: dict[str, list[Item]] = {}  # By the agent whose `keep` holds. Empty for the team's.
    agents = seen.view.state.agent_lifecycles
    for own in grouped(seen.items, "agent"):
        work.check()
        lifecycle = work.lifecycle_of(seen, agent := own[0].agent)
        decided |= {move.item: move for move in tiers.moves_of_agent(seen, own, lifecycle)}
        shown = [item for item in own if item.is_live and _is_shown(item, decided)]
        deduped += shown if lifecycle.dedupe else ()
        has_own = agent in agents and agents[agent].HasField("keep")
        has_own &= not work.once.HasField("keep")
        pools.setdefault(agent if has_own else "", []).extend(shown)

    collapsed = list(pruning.duplicates(seen, deduped))
    decided |= {move.item: move for move in collapsed}
    for agent, pool in pools.items():
        if (lifecycle := work.lifecycle_of(seen, agent)).keep:
            pool = [item for item in pool if _is_shown(item, decided)]
            decided |= {m.item: m for m in pruning.surplus(seen, pool, lifecycle, work.team.usage)}
    # Duplicates go first, while the one that stays is still as it was surveyed.
    useful = (m for m in decided.values() if m.target != m.item.tier)
    return sorted(useful, key=lambda move: (move.into is None, move.item.ordinal))


def _after(work: Pass, seen: Survey, decided: Sequence[Move]) -> Survey:
    """The team as the moves have left it or, in a dry run, would."""
    if decided and not work.dry_run:
        return work.survey()
    targets = {move.item: move.target for move in decided}
    items = [replace(i, tier=targets[i]) if i in targets else i for i in seen.items]
    return replace(seen, items=[item for item in items if item.tier != DELETED])


def _is_shown(item: Item, decided: dict[Item, Move]) -> bool:
    return not decided[item].hides if item in decided else item.tier != ARCHIVE


def _carry_out(work: Pass, seen: Survey, some: Sequence[Move]) -> list[Move]:
    done: list[Move] = []

    def rule(draft: Draft) -> None:
        active = {move.item: move.item.active for move in some}
        survey.add_use(list(active), work.team.usage)
        unused = [move for move in some if not move.hides or move.item.active == active[move.item]]
        done.extend(
            moves.carry_out(draft, work.team.index.view, unused, seen.view.state.last_serial)
        )
        if any(move.target == DELETED for move in done):
            work.node.erasures.note_removals(draft.change)

    work.commit(seen, rule, reads_index=any(move.hides for move in some))
    time.sleep(0)
    return done
