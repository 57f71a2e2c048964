"""One relevance from all the evidence on each candidate.

The constants were chosen on labelled conversations (docs/recall.md), and rounded: quality is flat
around each of them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recalld.model.clock import DAY
from recalld_kernels.layout import Integers, Reals

# Each arm is scaled by its best candidate, but never by less than this: the best of a poor lot
# must not count as a full match.
_GOOD_COSINE = 0.4
_GOOD_KEYWORDS = 0.3

_NEIGHBOURS = np.array([0.3, 0.15])  # Of the match of the turns one and two away.
_SESSION = 0.5  # Of the session's best match, and of its coverage of the query's words.
_AUTHOR = 1.3
_PERIOD = 0.6
PERIOD_EDGE = 2 * DAY  # The lift halves at this distance: events are often told a little late.


class Evidence(NamedTuple):
    """Arrays by candidate, unless they say otherwise."""

    cosine: Reals
    keywords: Reals  # BM25, over the most that the query could score.
    words_held: NDArray[np.bool_]  # [candidate, query word]
    rarities: Reals  # [query word], adding to at most 1.
    identifiers: Reals  # The share of the query's identifiers that it holds.
    by_named_author: NDArray[np.bool_]
    observed: Integers
    periods: list[tuple[int, int]]  # That the query names.
    sessions: Integers  # 0 for none.
    seeds: Integers  # The candidates that an arm brought.
    neighbours: Integers  # [seed, earlier or later, distance]: a candidate, or -1.


def fuse(evidence: Evidence) -> Reals:
    """Relevance from 0 to 1. Context sets the order, and the best direct match sets the scale."""
    cosine, keywords = evidence.cosine.clip(0.0, 1.0), evidence.keywords
    match = cosine / max(cosine.max(), _GOOD_COSINE) + keywords / max(
        keywords.max(), _GOOD_KEYWORDS
    )
    lifted = match + _from_neighbours(evidence, match) + _SESSION * _from_session(evidence, match)
    lifted[evidence.by_named_author] *= _AUTHOR
    if evidence.periods:
        observed = evidence.observed
        gaps = [np.maximum(start - observed, observed - stop) for start, stop in evidence.periods]
        lifted *= 1 + _PERIOD * np.exp2(-np.min(gaps, axis=0).clip(0) / PERIOD_EDGE)
    strength = (cosine + keywords - cosine * keywords).max()
    relevance: Reals = lifted * (strength / (lifted.max() or 1.0))
    return relevance


def _from_neighbours(evidence: Evidence, match: Reals) -> Reals:
    """An answer often shares no word with the question that the turn before it asked."""
    given = np.broadcast_to(
        match[evidence.seeds, None, None] * _NEIGHBOURS, evidence.neighbours.shape
    )
    return np.bincount(evidence.neighbours.ravel() + 1, given.ravel(), len(match) + 1)[1:]


def _from_session(evidence: Evidence, match: Reals) -> Reals:
    """A memory with no session is a session by itself."""
    alone = 2 * np.arange(len(match))  # Even, where sessions are odd.
    keys = np.where(evidence.sessions == 0, alone, evidence.sessions)
    _, session = np.unique(keys, return_inverse=True)
    best = np.zeros(len(match))
    np.maximum.at(best, session, match)
    held = np.zeros_like(evidence.words_held)
    holders, words = evidence.words_held.nonzero()
    held[session[holders], words] = True
    lift: Reals = (best + match.max() * (held @ evidence.rarities))[session]
    return lift
