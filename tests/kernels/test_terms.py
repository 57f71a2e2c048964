from collections import defaultdict
from itertools import pairwise

import numpy as np
import pytest

from recalld.index.segment import table_of
from recalld_kernels.terms import merge_terms
from tests.data import QUERY
from tests.kernels.segments import search, segment_of


def counting_to(last):
    """With terms that one row has, that a few have, and that are common enough for a bitmap."""
    documents = [{"n": n, "few": n % 40, "odd": n % 2} for n in range(1, last + 1)]
    return segment_of([{"vector": QUERY, "metadata": document} for document in documents])


def plain_postings(terms, term_starts, rows, row_starts, bitmap_words=None):
    postings = {}
    for term, span in zip(pairwise(term_starts), pairwise(row_starts), strict=True):
        listed = rows[slice(*span)]
        if len(listed) == bitmap_words:
            listed = np.flatnonzero(np.unpackbits(listed.view(np.uint8), bitorder="little"))
        postings[terms[slice(*term)].tobytes()] = sorted(listed.tolist())
    return postings


@pytest.mark.parametrize("sizes", [[1], [1, 1], [32, 33], [130, 1, 64]], ids=str)
def test_merged_terms_are_the_sorted_union_less_the_dropped_rows(sizes):
    segments = list(map(counting_to, sizes))
    shuffled = np.random.default_rng(0).permutation(sum(sizes))
    destinations = (shuffled - sum(sizes) // 3).clip(min=-1)

    expected = defaultdict(list)
    for segment, moves in zip(segments, np.split(destinations, np.cumsum(sizes)), strict=False):
        c = segment.columns
        held = plain_postings(c.terms, c.term_starts, c.postings, c.posting_starts, len(c.live))
        for term, rows in held.items():
            expected[term] += [int(moves[row]) for row in rows if moves[row] >= 0]

    merged = plain_postings(*merge_terms(table_of(segments), destinations, False))
    assert list(merged.items()) == sorted((t, sorted(rows)) for t, rows in expected.items() if rows)


@pytest.mark.parametrize("size", [2, 31, 32, 33, 130])
def test_a_filter_passes_no_retired_row_and_none_past_the_end(size):
    segment = counting_to(size).without(np.array([1]))
    where = {"$or": [{"metadata.odd": {"$ne": 0}}, {"metadata.few": {"$lt": 5}}]}
    found = search([segment], QUERY, k=200, where=where)
    assert sorted(found["serial"]) == [n for n in range(2, size + 1) if n % 2 or n % 40 < 5]
