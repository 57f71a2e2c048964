"""The keyword arm: BM25 for a query's words, under the reader's scope."""

import numpy as np
from numpy.typing import NDArray

from recalld.index import programs
from recalld.index.facts import packed
from recalld.index.view import View
from recalld.recall.plan import RUNNERS_UP, Plan
from recalld_kernels.bm25 import bm25, matches_at
from recalld_kernels.candidates import describe
from recalld_kernels.keywords import having_any, place_by, places_passing, strongest
from recalld_kernels.layout import Bytes, Indices, Integers, Reals, Records

_MOST_WORDS = 512


def places(view: View, program: programs.Program) -> Indices:
    return places_passing(view.table, np.frombuffer(program, np.uint8))


class Matches:
    """How well each row matches. Relevance is BM25 over the most that the query could score."""

    def __init__(self, view: View, plan: Plan) -> None:
        self._view, self._plan = view, plan
        self.visible = places(view, plan.visible)
        query = view.analyzer.query(plan.text)
        required = [word for identifier in query.identifiers for word in identifier]
        words = list(dict.fromkeys(required + query.words))[:_MOST_WORDS]
        self._authors = query.authors[:_MOST_WORDS]
        scores, held, matched, rarities, bits = bm25(view.table, self.visible, *_packed(words))
        self._matches = scores, held, matched
        self._most = np.float64(rarities.sum() or 1.0)
        self.rarities = rarities[bits > 0] / self._most  # By bit.
        bit_of = dict(zip(words, bits.tolist(), strict=True))
        wholes = ({bit_of.get(word, 0) for word in identifier} for identifier in query.identifiers)
        self._identifiers = np.array(list({sum(own) for own in wholes if 0 not in own}), np.int64)

    def best(self, allowed: Indices, k: int, least: float = 0.0) -> Integers:
        """The places of those that hold the most identifiers, then have the best scores."""
        matches = *self._matches, allowed, self._identifiers
        plan = self._plan
        return strongest(self._view.table, *matches, plan.decays, plan.now, k, least * self._most)

    def at(self, places: Integers) -> tuple[Reals, Indices]:
        """Their relevance, and the bits of the words that they hold."""
        scores, held = matches_at(*self._matches, places)
        return scores / self._most, held

    def in_order(self, found: Records, held: Indices, relevance: Reals, least: float) -> Integers:
        """Score the rows, and give the positions of those relevant enough, the best first."""
        return place_by(found, relevance, held, self._identifiers, least)

    def ranked(self, places: Integers) -> Records:
        """FOUND records, by their words alone."""
        view, plan = self._view, self._plan
        found, _ = describe(view.table, places, view.rotation, plan.vector, plan.decays, plan.now)
        relevance, held = self.at(places)
        found["keywords"] = relevance
        found = found.take(self.in_order(found, held, relevance, plan.least))
        found["cosine"] = np.nan
        return found

    def by_named_author(self, places: Integers) -> NDArray[np.bool_]:
        return having_any(self._view.table, places, *_packed(self._authors))


def by_keywords(view: View, plan: Plan) -> Records:
    matches = Matches(view, plan)
    return matches.ranked(matches.best(places(view, plan.program), plan.k + RUNNERS_UP, plan.least))


def _packed(words: list[str]) -> tuple[Bytes, Indices]:
    return packed(list(map(str.encode, words)))
