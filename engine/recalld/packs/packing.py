"""From the candidates for a pack to the pack."""

from recalld.model.clock import micros
from recalld.packs import wording
from recalld.packs.fitting import Line, fit
from recalld.packs.tokens import CountTokens
from recalld.v1 import recalld_pb2 as pb

DEFAULT_BUDGET = 1000
DEFAULT_MIN_RELEVANCE = (
    0.3  # Between what unrelated queries and real evidence reach (docs/recall.md).
)


def pack(candidates: pb.ContextCandidates, count: CountTokens) -> pb.ContextResponse:
    now = micros(candidates.now)
    entries = [(part_of(memory), memory) for memory in candidates.standing]
    entries += [(wording.HITS, hit.memory) for hit in candidates.hits]
    # A warning goes first: without it, a model takes what is missing for what is not known.
    warnings = [Line("", wording.failure_line(failure.part)) for failure in candidates.failures]
    lines = [Line(wording.HEADINGS[part], wording.entry_line(m, now)) for part, m in entries]
    kept, text, tokens = fit(warnings + lines, candidates.budget, count)

    response = pb.ContextResponse(
        text=text, tokens=tokens, omitted=candidates.omitted, failures=candidates.failures
    )
    for position, (part, memory) in enumerate(entries):
        if len(warnings) + position not in kept:
            response.omitted.append(omission(memory, part, "budget"))
        elif part == wording.HITS:
            response.hits.append(candidates.hits[position - len(candidates.standing)])
        else:
            response.standing.append(memory)
    return response


def part_of(standing: pb.Memory) -> str:
    if standing.pinned:
        return wording.PINNED
    return wording.CONSTRAINTS if standing.kind == "constraint" else wording.PREFERENCES


def omission(memory: pb.Memory, part: str, reason: str) -> pb.Omission:
    return pb.Omission(part=part, reason=reason, id=memory.id, user=memory.user, count=1)
