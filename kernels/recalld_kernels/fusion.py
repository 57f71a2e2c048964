"""One relevance from all the evidence on each candidate of a hybrid recall.

The constants were chosen on labelled conversations (docs/recall.md), and rounded: quality is flat
around each of them.
"""

import math

import numpy as np

from recalld_kernels import simd
from recalld_kernels.jit import FLAG, REAL, helper, inline, kernel, reads, writes
from recalld_kernels.layout import Integers, Reals, Records
from recalld_kernels.ranking import FOUND

# Each arm is scaled by its best candidate, but never by less than this: the best of a poor lot
# must not count as a full match.
_GOOD_COSINE = 0.4
_GOOD_KEYWORDS = 0.25
_CHANCE = 0.4  # What is left of keywords that nothing supports.

_NEIGHBOURS = (0.3, 0.15)  # Of the match of the turns one and two away.
_ALONE = 0.75  # A missing neighbour counts as this much of oneself, or chatter would bury facts.
_SESSION = 0.5  # Of the session's best match.
_COVERAGE = 0.25  # Of the best match of all, times the share of the query's words in the session.
_AUTHOR = 1.35
_PERIOD = 0.5
_IN_PERIOD, _IN_PERIOD_STRENGTH = 0.3, 0.45  # "What happened yesterday?" has nothing else to match.
_OUTSIDE = 0.6
PERIOD_EDGE = 2 * 86_400_000_000  # The lift halves here: events are often told a little late.

EVIDENCE = np.dtype(
    [
        ("keywords", np.float64),  # BM25, over the most that the query could score.
        ("words", np.int64),  # A bit for each word of the query that it holds.
        ("session", np.int64),  # 0 for none.
        ("by_named_author", np.bool_),
    ]
)


@inline
def _coverage(words: int, rarities: Reals) -> float:
    covered, words = 0.0, words & (1 << len(rarities)) - 1
    while words:
        covered += rarities[simd.lowest_bit(words)]
        words &= words - 1
    return covered


@helper
def _with_neighbours(match: Reals, links: Integers) -> Reals:
    """An answer often shares no word with the turn that asked for it."""
    lifted = match.copy()
    for i in range(len(links)):
        for side in range(2):
            for distance in range(len(_NEIGHBOURS)):
                neighbour, lift = links[i, side, distance], _NEIGHBOURS[distance] * match[i]
                if neighbour >= 0:
                    lifted[neighbour] += lift
                else:
                    lifted[i] += _ALONE * lift
    return lifted


@helper
def _add_sessions(lifted: Reals, evidence: Records, match: Reals, rarities: Reals) -> None:
    """A memory with no session is a session by itself."""
    first = np.arange(len(match))  # The first candidate of each one's session.
    slots = np.full(2 * len(match) + 1, -1)
    best, words = match.copy(), np.zeros(len(match), np.int64)
    for i in range(len(match)):
        if evidence[i].session:
            slot = evidence[i].session % len(slots)
            while slots[slot] >= 0 and evidence[slots[slot]].session != evidence[i].session:
                slot = (slot + 1) % len(slots)
            first[i] = slots[slot] = i if slots[slot] < 0 else slots[slot]
        best[first[i]] = max(best[first[i]], match[i])
        words[first[i]] |= evidence[i].words
    top = match.max()
    for i in range(len(match)):
        lift = _SESSION * best[first[i]] + _COVERAGE * top * _coverage(words[first[i]], rarities)
        # Small talk does not become relevant by the company that it keeps.
        lifted[i] += lift * min(2.0 * lifted[i] / max(best[first[i]], 1e-300), 1.0)


@inline
def _closeness(observed: int, periods: Integers) -> float:
    closeness = 0.0
    for i in range(len(periods)):
        gap = max(periods[i, 0] - observed, observed + 1 - periods[i, 1])
        closeness = max(closeness, _OUTSIDE * math.exp2(-gap / PERIOD_EDGE) if gap > 0 else 1.0)
    return closeness


@kernel(
    writes(FOUND),
    reads(EVIDENCE),
    reads(np.int64, 3),
    reads(np.float64),
    reads(np.int64, 2),
    FLAG,
    REAL,
    brief=True,
)
def fuse(
    found: Records,
    evidence: Records,
    links: Integers,
    rarities: Reals,
    periods: Integers,
    only_when: bool,
    faith: float,
) -> Reals:
    """Relevance from 0 to 1. Context sets the order, and the best direct match sets the scale.

    `links` is [candidate, earlier or later, distance] for the first candidates: the position of a
    neighbouring turn, or -1. `rarities` are the query's words', adding to at most 1. `periods` is
    [period, start or stop], and with `only_when` to be in one is a match in itself. `faith`, up to
    1, is what a cosine is worth as a sign of relevance.
    """
    best_cosine, best_keywords, strength = _GOOD_COSINE, _GOOD_KEYWORDS, 0.0
    match = np.empty(len(found))
    for i in range(len(found)):
        cosine, keywords = min(max(found[i].cosine, 0.0), 1.0), evidence[i].keywords
        best_cosine, best_keywords = max(best_cosine, cosine), max(best_keywords, keywords)
        strength, match[i] = max(strength, 1.0 - (1.0 - faith * cosine) * (1.0 - keywords)), cosine
    for i in range(len(found)):
        # A word or two in common, in a text that is not alike at all, is mostly chance.
        alike = match[i] / best_cosine
        support = min(max(2.0 * alike, _coverage(evidence[i].words, rarities) ** 2), 1.0)
        match[i] = alike + evidence[i].keywords / best_keywords * (
            _CHANCE + (1 - _CHANCE) * support
        )

    lifted = _with_neighbours(match, links)
    _add_sessions(lifted, evidence, match, rarities)
    for i in range(len(found)):
        closeness = _closeness(found[i].observed, periods)
        lifted[i] *= (_AUTHOR if evidence[i].by_named_author else 1.0) * (1.0 + _PERIOD * closeness)
        lifted[i] += _IN_PERIOD * closeness
        found[i].keywords, found[i].lift = evidence[i].keywords, lifted[i] / max(match[i], 1e-6)
        strength = max(strength, _IN_PERIOD_STRENGTH * closeness * only_when)
    # Both arms and every lift add up in the leader. By the root, a match in one arm alone keeps
    # about the relevance that it would have had as the leader.
    top = max(lifted.max(), 1e-300)
    for i in range(len(found)):
        lifted[i] = strength * math.sqrt(lifted[i] / top)
    return lifted
