"""More vectors than the corpus has, drawn from a Gaussian mixture fitted to it."""

from dataclasses import dataclass

import faiss
import numpy as np

from recalld_bench.corpus import Vectors
from recalld_bench.workload import K

# Chosen on WordNet, so that a real query's tenth neighbour is about as near among drawn rows as
# among real ones. With larger cells it is too far; smaller ones yield near-copies.
_ROWS_IN_A_CELL = 24
_RANK = 16
_KMEANS_ITERATIONS = 4


@dataclass(frozen=True)
class _Cell:
    """A k-means cell: its main directions, each scaled by its spread, and noise for the rest."""

    size: int
    mean: Vectors
    directions: Vectors
    noise: float

    @classmethod
    def fit(cls, members: Vectors) -> _Cell:
        mean = members.mean(axis=0)
        centred = (members - mean) / np.float32(np.sqrt(len(members)))
        _, spreads, directions = np.linalg.svd(centred, full_matrices=False)
        noise = float(np.sqrt(np.sum(spreads[_RANK:] ** 2) / len(mean)))
        return cls(len(members), mean, spreads[:_RANK, None] * directions[:_RANK], noise)

    def draw(self, count: int, rng: np.random.Generator) -> Vectors:
        weights = rng.standard_normal((count, len(self.directions)), dtype=np.float32)
        noise = self.noise * rng.standard_normal((count, len(self.mean)), dtype=np.float32)
        vectors: Vectors = self.mean + weights @ self.directions + noise
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors


def draw_like(real: Vectors, count: int) -> Vectors:
    """Unit vectors in random order, so that the first rows are a fair sample of them all."""
    cells = _fit_cells(real)
    rng = np.random.default_rng(0)
    sizes = np.array([cell.size for cell in cells])
    shares = rng.multinomial(count, sizes / sizes.sum())
    places = np.split(rng.permutation(count), np.cumsum(shares)[:-1])
    drawn = np.empty((count, real.shape[1]), np.float32)
    for cell, rows in zip(cells, places, strict=True):
        drawn[rows] = cell.draw(len(rows), rng)
    return drawn


def tenth_neighbour_cosine(vectors: Vectors, queries: Vectors) -> float:
    """The mean over the queries: a measure of how crowded the space is around them."""
    cosines, _ = faiss.knn(queries, vectors, K, faiss.METRIC_INNER_PRODUCT)
    return float(cosines[:, -1].mean())


def _fit_cells(real: Vectors) -> list[_Cell]:
    cell_count = len(real) // _ROWS_IN_A_CELL
    kmeans = faiss.Kmeans(
        real.shape[1], cell_count, niter=_KMEANS_ITERATIONS, min_points_per_centroid=1
    )
    kmeans.train(real)
    _, cell_of_row = kmeans.assign(real)
    groups = (real[cell_of_row == cell] for cell in range(cell_count))
    # A cell of one row has no spread, and would yield only copies.
    return [_Cell.fit(members) for members in groups if len(members) > 1]
