"""The memories that belong in every pack, found by lookup and not by similarity."""

from collections.abc import Iterator
from itertools import islice

from recalld.index import programs
from recalld.index.filters import filter_program
from recalld.index.view import View
from recalld.packs.packing import omission
from recalld.packs.wording import CONSTRAINTS, PINNED, PREFERENCES
from recalld.recall.usage import UsageLog, effective_importance
from recalld.v1 import recalld_pb2 as pb

MOST_IN_A_PART = 100
_WARMED = 1000

_PARTS = {
    PINNED: filter_program('{"pinned": true}'),
    CONSTRAINTS: filter_program('{"pinned": false, "kind": "constraint"}'),
    PREFERENCES: filter_program('{"pinned": false, "kind": "preference"}'),
}
_SHARED = programs.named("user", "")
_RANKS = [
    programs.all_of([filter_program(f'{{"importance": {importance}}}'), owner])
    for importance in range(10, 0, -1)
    for owner in (programs.negated(_SHARED), _SHARED)
]


def look_up(view: View, scope: programs.Program) -> tuple[list[pb.Memory], list[pb.Omission]]:
    standing, omitted = [], []
    for part, members in _PARTS.items():
        program = programs.all_of([scope, members])
        if not (total := view.count(program)):
            continue
        if total <= MOST_IN_A_PART:
            serials = view.serials(program).tolist()
        else:
            serials = list(islice(_by_priority(view, program), MOST_IN_A_PART))
        memories = view.ledger.memories(sorted(serials, reverse=True))
        for memory in sorted(memories, key=lambda own: (-own.importance, not own.user)):
            if memory.text.strip():
                standing.append(memory)
            else:
                omitted.append(omission(memory, part, "no_text"))
        if excess := total - len(serials):
            omitted.append(pb.Omission(part=part, reason="limit", count=excess))
    return standing, omitted


def by_earned_importance(candidates: pb.ContextCandidates, usage: UsageLog) -> None:
    """Lookup goes by the stated importance, and equals keep its order."""
    standing = [*candidates.standing]
    ranked = sorted(
        zip(effective_importance(usage, standing), standing, strict=True), key=lambda pair: -pair[0]
    )
    candidates.ClearField("standing")
    candidates.standing.extend(memory for _, memory in ranked)


def working_set(view: View, scope: programs.Program, request: pb.PrewarmRequest) -> list[int]:
    """The serials of the standing memories, and the latest of the user's, the agent's and all."""
    kinds = [programs.any_of(_PARTS.values()), programs.EVERYTHING]
    kinds += [
        programs.named(name, own) for name in ("user", "agent") if (own := getattr(request, name))
    ]
    each = (view.latest(programs.all_of([scope, kind]), _WARMED) for kind in kinds)
    return sorted(set().union(*each))


def _by_priority(view: View, program: programs.Program) -> Iterator[int]:
    """By importance, then the user's own before the shared, then the latest written."""
    for rank in _RANKS:
        yield from sorted(view.serials(programs.all_of([program, rank])).tolist(), reverse=True)
