"""Gathering the candidates for a context pack: its standing memories, then hits worth reading."""

from collections.abc import Sequence

import numpy as np
import regex

from recalld.index import programs
from recalld.index.facts import packed
from recalld.index.view import View
from recalld.model import limits
from recalld.model.memory import is_comparable
from recalld.packs.packing import DEFAULT_MIN_RELEVANCE, omission
from recalld.packs.wording import HITS
from recalld.recall.notes import annotate
from recalld.recall.plan import KEYWORD, Plan
from recalld.recall.ranking import NOTHING_FOUND, ranking
from recalld.recall.respond import respond
from recalld.recall.standing import look_up
from recalld.recall.variety import put_first
from recalld.v1 import recalld_pb2 as pb
from recalld_kernels.layout import Records
from recalld_kernels.tension import tensions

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
        agent=request.agent,
        session=request.session,
        diversity=pb.Diversity(),
        now=request.now if given("now") else None,
        min_relevance=request.min_relevance if given("min_relevance") else DEFAULT_MIN_RELEVANCE,
    )


def gather(view: View, scope: programs.Program, plan: Plan) -> tuple[pb.ContextCandidates, Records]:
    """`scope` is the reader's, with no filter. A plan that lacks its vector has no hits.

    Also returns the hits as they were found, and after them the candidates that were not used.
    """
    standing, omitted = look_up(view.for_reading(scope), scope)
    annotate(view, standing, plan.now, plan.present)
    candidates = pb.ContextCandidates(standing=standing, omitted=omitted)
    can_search = len(plan.vector) or plan.mode == KEYWORD
    return candidates, _add_hits(view, plan, candidates) if can_search else NOTHING_FOUND


def mark_tensions(candidates: pb.ContextCandidates) -> None:
    """Over the whole pack, whose memories are all one user's or shared."""
    memories = [*candidates.standing, *(hit.memory for hit in candidates.hits)]
    texts = [memory.text.encode() if is_comparable(memory) else b"" for memory in memories]
    data, starts = packed(texts)
    spans = np.stack([starts[:-1], starts[1:], np.zeros(len(texts))], axis=1).astype(np.int64)
    for memory, others in zip(memories, tensions(data, spans).tolist(), strict=True):
        if others[0] >= 0 or memory.notes.in_tension_with:
            memory.notes.in_tension_with[:] = [memories[i].id for i in others if i >= 0]


def _add_hits(view: View, plan: Plan, candidates: pb.ContextCandidates) -> Records:
    view = view.for_reading(plan.program)
    # Left out inside the search, so that they take none of its k places.
    standing = candidates.standing
    others = programs.all_of([plan.program, programs.negated(programs.exactly(standing))])
    asked = plan.k
    for _ in range(_SEARCHES):
        found, count = ranking(view, plan._replace(program=others, k=asked))
        hits = respond(view, plan, found[:count]).hits
        useful, useless = _sift(hits, plan, standing)
        if len(useful) == plan.k or count < asked or asked == limits.K:
            break
        asked = min(plan.k + 2 * len(useless), limits.K)
    candidates.hits.extend(hits[position] for position in useful)
    candidates.omitted.extend(useless)
    return put_first(found, useful)


def _sift(
    found: Sequence[pb.Hit], plan: Plan, standing: Sequence[pb.Memory]
) -> tuple[list[int], list[pb.Omission]]:
    useful: list[int] = []
    useless: list[pb.Omission] = []
    said, query = {(memory.key, memory.text.strip()) for memory in standing}, _words(plan.text)
    for position, hit in enumerate(found):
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
            useful.append(position)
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
