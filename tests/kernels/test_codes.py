import numpy as np
import pytest

from recalld.index import columns, programs
from recalld.index.segment import table_of
from recalld_kernels.layout import BLOCK, MAX_WIDTH, WORD
from recalld_kernels.rotation import rotate_all, rotation_for
from recalld_kernels.search import search
from recalld_kernels.weights import SHELVES
from tests.data import scattered
from tests.kernels.segments import every_row, sealed_of, tail_of

DIMENSION, WORDS = 150, 3
VECTORS = scattered(37, DIMENSION) + 0.7 * scattered(1, DIMENSION, seed=1)  # Off the origin.
QUERY = scattered(1, DIMENSION, seed=2)[0]

# For a unit Gaussian, by width: the best uniform step and its mean squared error (Max, 1960).
STEPS = [1.596, 0.9957, 0.586, 0.3352, 0.1881, 0.1041, 0.0569, 0.0308]
DISTORTIONS = [0.3634, 0.1188, 0.03744, 0.01154, 0.003495, 0.00104, 0.000304, 0.0000877]


def rotated(vector):
    return rotate_all(vector[None], rotation_for(DIMENSION))[0].astype(np.float64)


def plain_encode(residual, width):
    middle, step = 2**width, STEPS[width] * np.sqrt(np.mean(residual**2))
    return np.floor(residual / step).clip(-middle, middle - 1) + 0.5


def plain_decode(segment):
    """(row, centroid, the values that its bit planes spell), in the order of serials."""
    stored = segment.columns
    signs = stored.signs.reshape(-1, 8 * WORDS, BLOCK).transpose(0, 2, 1).copy()
    signs = signs.view(np.int64).reshape(-1, WORDS)
    centroid = stored.centroids * np.float64(stored.lists["scale"].item())
    for number in stored.by_serial:
        row = stored.rows[number]
        first, width = int(row["plane"]), int(row["width"])
        planes = np.append(signs[number], stored.planes[first * WORDS : (first + width) * WORDS])
        bits = np.unpackbits(planes.view(np.uint8), bitorder="little").reshape(-1, WORDS * WORD)
        if width >= 4:  # The last four planes are [word, dimension, half of the word, bit].
            nibbles = bits[-4:].reshape(WORDS, 32, 2, 4)
            bits[-4:] = nibbles.transpose(3, 0, 2, 1).reshape(4, -1)[::-1]
        yield row, centroid, 2 ** np.arange(width, -1, -1) @ bits - (2**width - 0.5)


@pytest.fixture(scope="module", params=[tail_of, sealed_of])
def segments(request):
    """Each of mixed widths, and between them of every width."""
    segments = [request.param(VECTORS, mean) for mean in (0.5, 3.5, 5.5)]
    widths = {int(width) for segment in segments for width in segment.columns.rows["width"]}
    assert widths == set(range(MAX_WIDTH + 1))
    return segments


def test_encoding_matches_its_twin_at_every_width(segments):
    for segment in segments:
        for vector, (row, centroid, values) in zip(VECTORS, plain_decode(segment), strict=True):
            residual = rotated(vector) - centroid
            # Rounding may put a coordinate that lies on a border on its other side.
            assert np.abs(values - plain_encode(residual, int(row["width"]))).sum() <= 1
            scale = residual @ residual / (residual @ values)
            bias = centroid @ (residual - scale * values)
            noise = np.sqrt(np.mean((residual - scale * values) ** 2))
            stored = row["scale"], row["bias"], row["noise"]
            assert stored == pytest.approx((scale, bias, noise), abs=1e-6)


def test_a_search_reads_from_each_code_the_cosine_that_its_twin_does(segments):
    for segment in segments:
        expected = [
            rotated(QUERY) @ (centroid + row["scale"] * values) + row["bias"]
            for row, centroid, values in plain_decode(segment)
        ]
        np.testing.assert_allclose(every_row(segment, QUERY)["cosine"], expected, atol=1e-5)


def test_the_stated_error_of_a_cosine_is_its_true_deviation(segments):
    cosines = np.array([rotated(vector) @ rotated(QUERY) for vector in VECTORS])
    found = [every_row(segment, QUERY) for segment in segments]
    deviations = np.concatenate([(each["cosine"] - cosines) / each["error"] for each in found])
    assert 0.5 < deviations.std() < 1.3


def test_rows_of_mixed_widths_are_packed_with_no_padding(segments):
    for segment in segments:
        rows = segment.columns.rows
        assert rows["plane"].tolist() == [0, *rows["width"].cumsum()[:-1]]
        assert segment.columns.planes.nbytes * 8 == rows["width"].sum() * WORDS * WORD


@pytest.mark.parametrize("width", range(MAX_WIDTH + 1))
def test_a_code_is_as_close_as_theory_allows_for_its_width(width):
    rows = tail_of(VECTORS, width).columns.rows
    error = np.median(rows["noise"][rows["width"] == width] ** 2) * WORDS * WORD
    assert error == pytest.approx(DISTORTIONS[width] / (1 - DISTORTIONS[width]), rel=0.25)


def test_joining_segments_of_different_widths_moves_each_live_code_unchanged():
    sources = [tail_of(VECTORS[:11], 1.5), tail_of(VECTORS[11:], 5.5, serials=range(12, 38))]
    retired = np.array([1, 9, 12, 37])
    joined = columns.concatenated([source.without(retired) for source in sources])
    before = np.concatenate([every_row(source, QUERY) for source in sources])
    expected = np.delete(before, retired - 1)[["serial", "cosine"]]
    assert every_row(joined, QUERY)[["serial", "cosine"]].tolist() == expected.tolist()


@pytest.mark.parametrize("dimension", [1, 64, 4096])
def test_no_sum_overflows_for_a_row_whose_every_coordinate_is_as_large_as_the_querys(dimension):
    """Such a vector reaches the last entry of every table, and the largest 16-bit levels."""
    rotation = rotation_for(dimension)
    axes = rotate_all(np.eye(dimension, dtype=np.float32), rotation)
    flat = (axes @ np.ones(rotation.shape[1], np.float32)).astype(np.float32)
    others = scattered(40, dimension)
    segment = tail_of(np.vstack([flat, -flat, others]), MAX_WIDTH)
    assert every_row(segment, flat)["cosine"][:2] == pytest.approx([1, -1], abs=0.01)
    everything = np.frombuffer(programs.EVERYTHING, np.uint8)
    query = flat, everything, np.zeros((SHELVES, 2)), 0, 1, 0.95, 0.9
    assert 1 in search(table_of([segment]), rotation, *query)[0]["serial"]
