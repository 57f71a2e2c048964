"""A team's lifecycle."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from typing import Literal, Unpack

from recalld.client import messages
from recalld.client.calls import Call, Filter, Pages, Script
from recalld.client.calls.memories import get, list_memories, remember
from recalld.client.calls.teams import stats
from recalld.client.fields import plain, read
from recalld.client.messages import build
from recalld.client.records import Written
from recalld.client.upkeep import Compaction, Finding, Policy, Preset, Settings, Usage
from recalld.model import limits
from recalld.model.change import fingerprint
from recalld.model.errors import ConflictError
from recalld.model.memory import MADE_BY
from recalld.v1 import recalld_pb2 as pb

_TOPICS = {f"metadata.{MADE_BY}": "topic"}


def policy(
    team: str,
    /,
    preset: Preset | None = None,
    *,
    agent: str | None = None,
    **settings: Unpack[Settings],
) -> Call[Policy]:
    """The team's lifecycle and its agents', after changing what is given. 0 turns a rule off."""
    if preset is None and not settings:
        return Call("GetLifecycle", build(pb.TeamRequest, team=team), partial(read, Policy))
    request = build(
        pb.LifecycleRequest, team=team, agent=agent, preset=preset, lifecycle=_lifecycle(settings)
    )
    return Call("SetLifecycle", request, partial(read, Policy))


def compact(
    team: str, /, *, dry_run: bool = False, **settings: Unpack[Settings]
) -> Call[Compaction]:
    """Run a pass now. `settings` hold for this pass alone, such as `dedupe=True`."""
    request = build(pb.CompactRequest, team=team, dry_run=dry_run, lifecycle=_lifecycle(settings))
    return Call("Compact", request, partial(read, Compaction))


def archive(
    team: str,
    /,
    id: str | None = None,
    *,
    user: str | None = None,
    all_users: bool = False,
    task: str | None = None,
    where: Filter | None = None,
) -> Call[int]:
    """Take memories out of the live index, in just the scope that is named. Return how many."""
    return _move(**locals())


def unarchive(
    team: str,
    /,
    id: str | None = None,
    *,
    user: str | None = None,
    all_users: bool = False,
    task: str | None = None,
    where: Filter | None = None,
    reason: Literal["idle", "duplicate", "pruned", "asked"] | None = None,
) -> Call[int]:
    """Bring back the scope's archived memories, or those that are named. Return how many."""
    return _move(restore=True, **locals())


def feedback(
    team: str,
    /,
    trace_id: str,
    *,
    used: Sequence[str],
    success: bool = True,
    user: str | None = None,
    all_users: bool = False,
) -> Call[bool]:
    """Say which memories of a recall or a pack were used. False if its trace is no longer kept."""
    messages.names("used", used)
    return Call("Feedback", build(pb.FeedbackRequest, **locals()), lambda found: found.taken)


def usage(team: str, /, id: str, *, user: str | None = None) -> Call[Usage | None]:
    """How a memory has been used, and its importance after that."""
    request = build(pb.GetRequest, **locals())
    return Call("GetUsage", request, lambda found: read(Usage, found) if found.importance else None)


def health(team: str, /) -> Call[list[Finding]]:
    """Each way in which a memory goes bad with age: how far it has, and the ids to look at."""
    return Call("GetTeamHealth", build(pb.TeamRequest, team=team), partial(plain, name="findings"))


def topics(team: str, /, *, user: str | None = None, all_users: bool = False) -> Pages:
    """The topics that passes have made. Their `evidence` is their members."""
    return list_memories(team, user=user, all_users=all_users, where=_TOPICS)


def publish(team: str, /, id: str, *, to: str, user: str | None = None) -> Script[Written]:
    """Copy a topic to another team, as a shared memory. An erasure here does not reach it."""
    topic = yield get(team, id, user=user)
    if topic is None or topic.metadata.get(MADE_BY) != "topic":
        raise ConflictError(f'team "{team}" has no topic "{id}".')
    ours, theirs = (yield stats(team)), (yield stats(to))
    # A team's first text names its model, so that one is embedded there.
    is_alike = theirs.model == ours.model and theirs.dimension in (0, ours.dimension)
    fields = {"kind": "summary", "source": "synthetic", "metadata": {"published_by": team}}
    name, vector = fingerprint(team, topic.user, id)[:12].hex(), topic.vector if is_alike else None
    written: Written = yield remember(to, topic.text, id=name, vector=vector, **fields)  # type: ignore[arg-type]
    return written


def _lifecycle(settings: Settings) -> pb.Lifecycle:
    fields: dict[str, object] = dict(settings)
    for name, value in settings.items():
        limits.check_choice("a setting", name, Settings.__annotations__)
        if Settings.__annotations__[name] is timedelta:
            fields[name] = messages.duration(name, timedelta(0) if value == 0 else value)  # type: ignore[arg-type]
    return build(pb.Lifecycle, **fields)


def _move(id: str | None, where: Filter | None, **fields: object) -> Call[int]:
    if id is not None:
        limits.check_name("the id", str(id))
    request = build(
        pb.ArchiveRequest, id=id, where=messages.document("the filter", where), **fields
    )
    return Call("Archive", request, lambda response: int(response.count))
