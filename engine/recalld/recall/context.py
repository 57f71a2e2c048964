"""Gathering the candidates for a context pack: its standing memories, then hits worth reading."""

from collections.abc import Sequence

import regex

from recalld.index import programs
from recalld.index.view import View
from recalld.model import limits
from recalld.packs.packing import DEFAULT_MIN_RELEVANCE, omission
from recalld.packs.wording import HITS
from recalld.recall.plan import Plan
from recalld.recall.respond import respond
from recalld.recall.standing import look_up
from recalld.v1 import recalld_pb2 as pb

_SEARCHES = 4  # Useless hits are replaced, but a team of bare vectors is not read to its end.
_WORD = regex.compile(r"\w+")  # Unlike that of `re`, this one takes combining marks.
_SHORT_WORD_BYTES = 8  # "thanks", or two Chinese characters; three can be a sentence.


def recall_request(request: pb.ContextRequest) -> pb.RecallRequest:
    given = request.HasField
    return pb.RecallRequest(
        text=request.text,
        vector=request.vector,
        k=request.k if given("k") else None,
        scope=pb.Scope(user=request.user, task=request.task, where=request.where),
        diversity=pb.Diversity(),
        now=request.now if given("now") else None,
        min_relevance=request.min_relevance if given("min_relevance") else DEFAULT_MIN_RELEVANCE,
    )


def gather(view: View, scope: programs.Program, plan: Plan | None) -> pb.ContextCandidates:
    """`scope` is the reader's, with no filter. Without a plan there are no hits."""
    standing, omitted = look_up(view, scope)
    hits, useless = _useful_hits(view, plan, standing) if plan and view.segments else ([], [])
    return pb.ContextCandidates(standing=standing, hits=hits, omitted=omitted + useless)


def _useful_hits(
    view: View, plan: Plan, standing: Sequence[pb.Memory]
) -> tuple[list[pb.Hit], list[pb.Omission]]:
    # Left out inside the search, so that they take none of its k places.
    others = programs.all_of([plan.program, programs.negated(_exactly(standing))])
    asked = plan.k
    for _ in range(_SEARCHES):
        found = respond(view, plan._replace(program=others, k=asked), with_vectors=False).hits
        useful, useless = _sift(found, plan, standing)
        if len(useful) == plan.k or len(found) < asked or asked == limits.K:
            break
        asked = min(plan.k + 2 * len(useless), limits.K)
    return useful, useless


def _exactly(memories: Sequence[pb.Memory]) -> programs.Program:
    return programs.any_of(
        programs.all_of(
            [
                programs.named("user", user),
                programs.named("id", *(memory.id for memory in memories if memory.user == user)),
            ]
        )
        for user in {memory.user for memory in memories}
    )


def _sift(
    found: Sequence[pb.Hit], plan: Plan, standing: Sequence[pb.Memory]
) -> tuple[list[pb.Hit], list[pb.Omission]]:
    useful: list[pb.Hit] = []
    useless: list[pb.Omission] = []
    said, query = {(memory.key, memory.text.strip()) for memory in standing}, _words(plan.text)
    for hit in found:
        if len(useful) == plan.k:
            break
        if not (text := hit.memory.text.strip()):
            useless.append(omission(hit.memory, HITS, "no_text"))
        elif (hit.memory.key, text) in said:
            useless.append(omission(hit.memory, HITS, "repeat"))
        elif not hit.memory.key and _is_thin(text, query):  # A key says what a bare value is about.
            useless.append(omission(hit.memory, HITS, "thin"))
        else:
            said.add((hit.memory.key, text))
            useful.append(hit)
    return useful, useless


def _is_thin(text: str, query: list[str]) -> bool:
    """Chat logs are full of what scores well and tells nothing: "ok", and the question itself."""
    words = _words(text)
    if words and words == query:
        return text.endswith(("?", "\uff1f", "\u061f"))
    if len(words) == 1:
        return len(words[0].encode()) <= _SHORT_WORD_BYTES and words[0] not in query
    return not words


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())
