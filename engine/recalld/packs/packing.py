"""From the candidates for a pack to the pack."""

from typing import NamedTuple

from recalld.model.clock import micros
from recalld.packs import wording
from recalld.packs.fitting import Line, fit
from recalld.packs.tokens import CountTokens
from recalld.packs.wording import CONSTRAINTS, HANDOFF, HITS, PINNED, PREFERENCES
from recalld.v1 import recalld_pb2 as pb

DEFAULT_BUDGET = 1000
# Between what unrelated queries and real evidence reach (docs/recall.md).
DEFAULT_MIN_RELEVANCE = 0.3

_PRIORITY = (PINNED, CONSTRAINTS, HANDOFF, PREFERENCES, HITS)


class _Entry(NamedTuple):
    part: str
    memory: pb.Memory
    hit: pb.Hit | None = None


def pack(candidates: pb.ContextCandidates, count: CountTokens) -> pb.ContextResponse:
    entries, preface = _entries(candidates), _preface(candidates)
    lines = preface + [_line(candidates, entry) for entry in entries]
    kept, text, tokens = fit(lines, candidates.budget, count)

    response = pb.ContextResponse(
        text=text,
        tokens=tokens,
        omitted=candidates.omitted,
        failures=candidates.failures,
        trace_id=candidates.trace_id,
        off=candidates.off,
        fallback=candidates.fallback,
    )
    packed = []
    for position, (part, memory, hit) in enumerate(entries, len(preface)):
        if position not in kept:
            response.omitted.append(omission(memory, part, "budget"))
            continue
        packed.append(memory)
        if hit:
            response.hits.append(hit)
        elif part != HANDOFF:
            response.standing.append(memory)
    if candidates.HasField("boot"):
        response.boot.CopyFrom(candidates.boot)
        _diagnose(response, packed, len(kept) == len(lines))
    return response


def _entries(candidates: pb.ContextCandidates) -> list[_Entry]:
    entries = [_Entry(part_of(memory), memory) for memory in candidates.standing]
    entries += [_Entry(HITS, hit.memory, hit) for hit in candidates.hits]
    if candidates.boot.HasField("handoff"):
        entries.append(_Entry(HANDOFF, candidates.boot.handoff))
    return sorted(entries, key=lambda entry: _PRIORITY.index(entry.part))


def _preface(candidates: pb.ContextCandidates) -> list[Line]:
    # A warning goes first: without it, a model takes what is missing for what is not known.
    fell_back = bool(candidates.fallback)
    texts = [wording.failure_line(failure.part, fell_back) for failure in candidates.failures]
    if candidates.HasField("boot"):
        gap = micros(candidates.boot.gap) if candidates.boot.HasField("gap") else None
        texts.append(wording.calendar_line(micros(candidates.now), gap))
    return [Line("", text) for text in texts]


def _line(candidates: pb.ContextCandidates, entry: _Entry) -> Line:
    part, memory, hit = entry
    flags = ["stale"] if part == HANDOFF and candidates.boot.handoff_stale else []
    heading = wording.HEADINGS[wording.SESSIONS if hit and candidates.HasField("boot") else part]
    return Line(heading, wording.entry_line(memory, micros(candidates.now), *flags))


def _diagnose(response: pb.ContextResponse, packed: list[pb.Memory], all_fit: bool) -> None:
    boot, ids = response.boot, {memory.id for memory in packed}
    if boot.handoff not in packed:
        boot.ClearField("handoff")
    hit_a_limit = any(omitted.reason == "limit" for omitted in response.omitted)
    boot.complete = all_fit and not hit_a_limit and not response.failures
    boot.contradicted.extend(
        memory.id
        for memory in packed
        if memory.notes.rivals or ids.intersection(memory.notes.in_tension_with)
    )


def part_of(standing: pb.Memory) -> str:
    if standing.pinned:
        return PINNED
    return CONSTRAINTS if standing.kind == "constraint" else PREFERENCES


def omission(memory: pb.Memory, part: str, reason: str) -> pb.Omission:
    return pb.Omission(part=part, reason=reason, id=memory.id, user=memory.user, count=1)
