import numpy as np
import pytest

from recalld import Decay
from recalld.model.memory import KINDS, TRUST_OF_SOURCE
from recalld_kernels.layout import MAX_WIDTH
from tests.data import DAY, QUERY, START, at_cosines, scattered
from tests.kernels.segments import every_row, sealed_of, search, segment_of, tail_of
from tests.plain.recall import freshness, trust


def nearest_serials(vectors, query, k):
    return (-vectors @ query).argsort()[:k] + 1


@pytest.mark.parametrize("build", [tail_of, sealed_of])
@pytest.mark.parametrize("dimension", [8, 64, 200, 4096])
def test_the_sign_scan_finds_a_row_in_any_lane_of_any_block(build, dimension):
    vectors = scattered(203, dimension)  # More than are refined at once, and a ragged last block.
    segment = build(vectors, MAX_WIDTH)
    found = [search([segment], vector, k=1) for vector in vectors]
    assert [each["serial"][each["cosine"].argmax()] for each in found] == list(range(1, 204))


def test_the_sign_scan_lets_through_nearly_all_of_the_true_neighbours():
    vectors = scattered(1000, 128)
    segment = sealed_of(vectors, MAX_WIDTH)
    kept = [
        np.isin(nearest_serials(vectors, query, 10), search([segment], query)["serial"])
        for query in scattered(40, 128, seed=1)
    ]
    assert np.mean(kept) >= 0.95


@pytest.mark.parametrize("width", range(MAX_WIDTH + 1))
def test_an_exact_search_keeps_every_true_neighbour_however_coarse_the_codes(width):
    vectors = scattered(200, 70)
    segment = tail_of(vectors, width)
    for query in scattered(10, 70, seed=1):
        found = search([segment], query, k=5, recall_target=1)
        assert set(nearest_serials(vectors, query, 5)) <= set(found["serial"])


@pytest.mark.parametrize(
    "decay", [True, False, Decay(3 * DAY), Decay(floor=0.0), Decay(30 * DAY, 0.5)], ids=str
)
def test_each_row_weighs_its_freshness_times_its_trust(decay):
    memories = [
        {"kind": kind, "source": source, "confidence": n / 3, "pinned": pinned}
        | {"observed_at": START - age * DAY, "vector": QUERY}
        for kind in KINDS
        for n, source in enumerate(TRUST_OF_SOURCE)
        for pinned in (False, True)
        for age in (-5, 0, 30, 700)
    ]
    expected = [freshness(memory, START, decay) * trust(memory) for memory in memories]
    found = every_row(segment_of(memories), QUERY, decay=decay)
    np.testing.assert_allclose(found["weight"], expected, rtol=2e-5)  # Trust has 16 bits.


def test_a_search_gathers_the_best_of_every_segment():
    vectors = at_cosines(np.linspace(0.99, 0.1, 90))
    segments = [tail_of(vectors[n::3], MAX_WIDTH, range(n + 1, 91, 3)) for n in range(3)]
    found = np.sort(search(segments, QUERY, k=6), order="cosine")[::-1]
    assert found["serial"][:6].tolist() == [1, 2, 3, 4, 5, 6]
