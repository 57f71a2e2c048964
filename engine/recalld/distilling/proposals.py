"""Summaries, claims and rules that a model proposes.

A reply only fills in the few fields that are read from it here, one by one. Each function raises
UnavailableError if the endpoint fails, and gives what is sound in a bad reply, or nothing.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from recalld.distilling import prompts
from recalld.distilling.chat import Chat
from recalld.distilling.prompts import Page, Request, paginate
from recalld.distilling.replies import objects_with, read_citations, read_list, read_text
from recalld.distilling.sources import derived, spread
from recalld.model import limits
from recalld.model.clock import micros
from recalld.text.words import fold
from recalld.v1.recalld_pb2 import Memory

_MOST_PAGES = 64  # Each is a call to pay for. A longer episode is sampled from end to end.
_STATEMENT_LENGTH = limits.TEXT_LENGTH // _MOST_PAGES // 4
_CLAIMS_PER_PAGE = 20
_ENTITIES_PER_CLAIM = 20
_UNSTATED_CONFIDENCE = 0.5
_FEWEST_SUPPORTERS = 2
_MOST_CONTRADICTED = 0.05


class _Statement(NamedTuple):
    text: str
    sources: list[Memory]
    fields: dict[str, Any]  # Unchecked.


def summarize(chat: Chat, episode: Sequence[Memory]) -> Memory | None:
    """A paragraph for each page of the episode."""
    parts = [
        statement
        for page in spread(paginate(episode), _MOST_PAGES)
        for statement in islice(_statements(chat, prompts.SUMMARY, page), 1)
    ]
    if not parts:
        return None
    text = "\n".join(dict.fromkeys(part.text for part in parts))
    sources = (memory for part in parts for memory in part.sources)
    return derived(text, sources, kind="summary", source="synthetic")


def extract(chat: Chat, episode: Sequence[Memory]) -> list[Memory]:
    """Oldest first, so that the last word on a key is written last."""
    statements = [
        statement
        for page in spread(paginate(episode), _MOST_PAGES)
        for statement in islice(_statements(chat, prompts.CLAIMS, page), _CLAIMS_PER_PAGE)
    ]
    places = {memory.id: place for place, memory in enumerate(episode)}
    claims = sorted(
        map(_claim, statements),
        key=lambda claim: (micros(claim.observed_at), places[claim.evidence[-1]]),
    )
    latest = {fold(claim.text): claim for claim in claims}
    return [claim for claim in claims if latest[fold(claim.text)] is claim]


def abstract(chat: Chat, observations: Sequence[Memory]) -> Memory | None:
    """The rule is drawn from one page, and then tested against every observation."""
    pages = paginate(observations)
    count = len({memory.id for page in pages for memory in page.memories})
    if count < _FEWEST_SUPPORTERS:
        return None
    if not (rule := next(_statements(chat, prompts.RULE, pages[0]), None)):
        return None
    supporting: list[Memory] = []
    contradicting: set[str] = set()
    for page in pages:
        if not (verdict := _verdict(chat, rule.text, page)):
            return None  # An untested page could hold any number of exceptions.
        supporting += verdict[0]
        contradicting.update(memory.id for memory in verdict[1])
        if len(contradicting) / count > _MOST_CONTRADICTED:
            return None
    sources = {memory.id: memory for memory in supporting if memory.id not in contradicting}
    if len(sources) < _FEWEST_SUPPORTERS:
        return None
    memory = derived(rule.text, sources.values(), kind="fact", source="synthetic")
    memory.confidence = len(sources) / count
    return memory


def _statements(chat: Chat, request: Request, page: Page) -> Iterator[_Statement]:
    for fields in objects_with("text", chat.ask(request.instructions, page.text, request.schema)):
        text = read_text(fields["text"], _STATEMENT_LENGTH)
        if text and (sources := read_citations(fields.get("evidence"), page)):
            yield _Statement(text, sources, fields)


def _claim(statement: _Statement) -> Memory:
    text, sources, fields = statement
    kind = "preference" if fields.get("kind") == "preference" else "fact"
    claim = derived(text, sources, kind=kind, source="inferred")
    # Under a bare subject such as "user", unrelated claims would supersede each other.
    if "." in (key := read_text(fields.get("key"), limits.NAME_LENGTH)).strip("."):
        claim.key = key
    stated: Any = fields.get("confidence")
    is_sound = type(stated) in (int, float) and 0 <= stated <= 1
    claim.confidence = stated if is_sound else _UNSTATED_CONFIDENCE
    # A name that its sources lack would link the claim to memories that have no bearing on it.
    said = fold(" ".join(f"{memory.agent} {memory.text}" for memory in sources))
    offered = read_list(fields.get("entities"))[:_ENTITIES_PER_CLAIM]
    names = dict.fromkeys(read_text(name, limits.NAME_LENGTH) for name in offered)
    claim.entities.extend(name for name in names if name and fold(name) in said)
    return claim


def _verdict(chat: Chat, rule: str, page: Page) -> tuple[list[Memory], list[Memory]] | None:
    """The memories for the rule and against it. None unless every exception can be read."""
    material = f"{prompts.quoted(rule=rule)}\n{page.text}"
    reply = chat.ask(prompts.VERDICT.instructions, material, prompts.VERDICT.schema)
    fields = next(objects_with("contradicting", reply), {})
    against = fields.get("contradicting")
    if not isinstance(against, list) or not all(read_citations([n], page) for n in against):
        return None
    return read_citations(fields.get("supporting"), page), read_citations(against, page)
