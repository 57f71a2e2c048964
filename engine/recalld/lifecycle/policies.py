"""A team's lifecycle and its agents': defaults, presets, and what may be set."""

from datetime import timedelta

from recalld.model import limits
from recalld.model.clock import micros
from recalld.model.errors import InvalidArgumentError
from recalld.model.validation import check_duration
from recalld.v1.recalld_pb2 import Lifecycle, Lifecycles
from recalld.v1.storage_pb2 import TeamState

STRATEGIES = ("utility", "recency", "frequency", "confidence")
PRESETS = {
    "default": Lifecycle(),
    "ephemeral": Lifecycle(archive_after=timedelta(days=7), delete_after=timedelta(days=30)),
    "yearly": Lifecycle(archive_after=timedelta(days=365), delete_after=timedelta(0)),
}
_DEFAULT = Lifecycle(
    episodic_sessions=200,
    episodic_idle=timedelta(days=7),
    working_claims=10_000,
    working_idle=timedelta(days=90),
    archive_after=timedelta(0),
    delete_after=timedelta(0),
    dedupe=False,
    distil=False,
    llm=False,
    keep=0,
    prune_by=STRATEGIES[0],
    topics=False,
    novelty=0,
    novelty_sessions=3,
)


def layered(*layers: Lifecycle) -> Lifecycle:
    """Each field from the last layer that sets it."""
    return Lifecycle(**{f.name: value for layer in layers for f, value in layer.ListFields()})


def of_agent(state: TeamState, agent: str, *once: Lifecycle) -> Lifecycle:
    own = [state.agent_lifecycles[agent]] if agent in state.agent_lifecycles else []
    return layered(_DEFAULT, state.lifecycle, *own, *once)


def all_of(state: TeamState, *once: Lifecycle) -> Lifecycles:
    agents = {agent: of_agent(state, agent, *once) for agent in state.agent_lifecycles}
    return Lifecycles(team=of_agent(state, "", *once), agents=agents)


def change(state: TeamState, agent: str, preset: str, given: Lifecycle) -> None:
    own = state.agent_lifecycles[agent] if agent else state.lifecycle
    if preset:
        limits.check_choice("preset", preset, PRESETS)
    own.CopyFrom(layered(PRESETS[preset] if preset else own, given))
    if agent and not own.ListFields():
        del state.agent_lifecycles[agent]
    limits.check_range("the number of agents", len(state.agent_lifecycles), 0, limits.LIFECYCLES)
    check(lifecycles := all_of(state))
    state.has_novelty = any(each.novelty for each in (lifecycles.team, *lifecycles.agents.values()))


def check(lifecycles: Lifecycles) -> None:
    for each in (lifecycles.team, *lifecycles.agents.values()):
        for name in ("episodic_idle", "working_idle", "archive_after", "delete_after"):
            if name.endswith("idle") or micros(getattr(each, name)):
                check_duration(name, getattr(each, name))
        limits.check_choice("prune_by", each.prune_by, STRATEGIES)
        limits.check_range("novelty", each.novelty, 0, 1)
        limits.check_range("novelty_sessions", each.novelty_sessions, 1, limits.NOVELTY_SESSIONS)
        if (deletes := micros(each.delete_after)) and not 0 < micros(each.archive_after) < deletes:
            raise InvalidArgumentError(
                "delete_after needs a shorter archive_after, so that nothing is deleted before it "
                "could be restored."
            )
