"""Following links one hop from the hits, in either direction and never from user to user."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from recalld.index import programs, terms
from recalld.index.view import View
from recalld.model.memory import ANY_LINK
from recalld.recall.keywords import Matches, places
from recalld.recall.plan import KEYWORD, SEMANTIC, Plan
from recalld.recall.ranking import ranking
from recalld.v1.recalld_pb2 import Hit, Memory
from recalld_kernels.layout import Records


def linked(view: View, plan: Plan, hits: Sequence[Memory], kinds: Collection[str]) -> Records:
    """The k of them that best match the query, however little. Scope and filter still hold."""
    reached = programs.any_of(_one_hop(hit, kinds) for hit in hits)
    program = programs.all_of([plan.program, reached, programs.negated(programs.exactly(hits))])
    plan = plan._replace(program=program, least=0.0)
    if plan.mode != KEYWORD:
        return ranking(view, plan._replace(mode=SEMANTIC, variety=None))[0][: plan.k]
    bitmap = places(view, programs.all_of([program, programs.FIRST_PARTS]))
    allowed = np.flatnonzero(np.unpackbits(bitmap.view(np.uint8), bitorder="little"))
    found = Matches(view, plan).ranked(allowed)[: plan.k]
    found["score"] *= plan.novelty
    return found


def name_link(hit: Hit, sources: Sequence[Memory], kinds: Collection[str]) -> None:
    """Say by which of the best hits it was reached."""
    for source in sources:
        for kind in _links(source, hit.memory):
            if kind in kinds or ANY_LINK in kinds:
                hit.via, hit.link = source.id, kind
                return


def _one_hop(hit: Memory, kinds: Collection[str]) -> programs.Program:
    def follows(kind: str) -> bool:
        return kind in kinds or ANY_LINK in kinds

    named = [relation.id for relation in hit.relations if follows(relation.type)]
    any_type = terms.relation_term(hit.id)
    typed = [programs.just(terms.relation_term(hit.id, kind)) for kind in kinds]
    naming = programs.within(*([(any_type, any_type + terms.END)] if ANY_LINK in kinds else typed))
    if follows("evidence"):
        named += hit.evidence
        naming = programs.any_of([naming, programs.named("evidence", hit.id)])
    entities = filter(None, hit.entities if follows("entities") else ())
    is_shared = not hit.user
    sides = [
        (programs.named("id", *named), programs.readable(hit.user, False, "")),
        (naming, programs.writable(hit.user, is_shared, "")),
        (programs.named("entities", *entities), programs.readable(hit.user, is_shared, "")),
    ]
    return programs.any_of(map(programs.all_of, sides))


def _links(one: Memory, other: Memory) -> Iterator[str]:
    for source, target in ((one, other), (other, one)):
        if target.user in ("", source.user):
            yield from (relation.type for relation in source.relations if relation.id == target.id)
            if target.id in source.evidence:
                yield "evidence"
            if any(set(source.entities).intersection(target.entities)):
                yield "entities"
