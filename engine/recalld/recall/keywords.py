"""The keyword arm: BM25 for a query's words, under the reader's scope."""

from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from recalld.index import programs
from recalld.index.view import View
from recalld.recall.plan import Plan
from recalld_kernels.candidates import describe
from recalld_kernels.keywords import bm25, having_any, place_by, places_passing, strongest
from recalld_kernels.layout import Bytes, Indices, Integers, Reals, Records

_MOST_WORDS = 512
_TRACKED = 31  # The kernel has a bit for each of this many words of a query.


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
        bit_of = {word: 1 << number for number, word in enumerate(words[:_TRACKED])}
        masks = {sum(bit_of.get(word, 0) for word in set(each)) for each in query.identifiers}
        self._identifiers = np.array(list(masks - {0}), np.int64)
        self._authors = query.authors[:_MOST_WORDS]

        self._scores, self.held, self._matched, rarities = bm25(
            view.table, self.visible, *_ranges(words, query.prefixes)
        )
        self._most = np.float64(rarities.sum() or 1.0)
        self.rarities = rarities[:_TRACKED] / self._most

    def best(self, allowed: Indices, k: int, least: float = 0.0) -> Integers:
        """The places of those that hold the most identifiers, then have the best scores."""
        matches = self._scores, self.held, self._matched, allowed, self._identifiers
        plan = self._plan
        return strongest(self._view.table, *matches, plan.decays, plan.now, k, least * self._most)

    def relevance(self, places: Integers) -> Reals:
        relevance: Reals = self._scores[places] / self._most
        return relevance

    def in_order(
        self, found: Records, places: Integers, relevance: Reals, least: float
    ) -> Integers:
        """Score the rows, and give the positions of those relevant enough, the best first."""
        return place_by(found, relevance, self.held[places], self._identifiers, least)

    def by_named_author(self, places: Integers) -> NDArray[np.bool_]:
        return having_any(self._view.table, places, *_ranges(self._authors, set()))


def by_keywords(view: View, plan: Plan) -> Records:
    matches = Matches(view, plan)
    best = matches.best(places(view, plan.program), plan.k, plan.least)
    found, _ = describe(view.table, best, view.rotation, plan.vector, plan.decays, plan.now)
    found = found.take(matches.in_order(found, best, matches.relevance(best), plan.least))
    found["cosine"] = np.nan
    return found


def _ranges(words: list[str], prefixes: set[str]) -> tuple[Bytes, Integers]:
    bounds: list[bytes] = []
    for word in words:
        low = word.encode()
        bounds += low, low + (b"\xff" if word in prefixes else b"\0")
    starts = np.fromiter(accumulate(map(len, bounds), initial=0), np.int64)
    return np.frombuffer(b"".join(bounds), np.uint8), starts
