"""The texts and vectors that teams are filled from, and the built-in ones."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recalld_bench.corpus import Vectors

QUERY_COUNT = 1_000

_QUERY_LENGTH = 2_000  # Characters. A corpus may hold whole documents, which nobody asks with.
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_ROWS_IN_A_TOPIC = 50
_TOPIC_WORDS, _COMMON_WORDS, _VOCABULARY = 4, 8, 20_000
# As in real embeddings, a few dozen directions hold most of the variance, and topics overlap.
_DIRECTIONS = 64
_SPREAD_IN_A_TOPIC, _NOISE = 0.9, 0.4
_STEP = 50_000  # Bounds the temporary arrays.


@dataclass(frozen=True)
class Pool:
    """Unit vectors, of no dimensions if the server is to embed. The queries are not stored."""

    texts: list[str]
    vectors: Vectors
    query_texts: list[str]
    query_vectors: Vectors
    origin: str

    @classmethod
    def split(cls, texts: list[str], vectors: Vectors, queries: int, origin: str) -> Pool:
        asked = [text.strip()[:_QUERY_LENGTH] for text in texts[:queries]]
        return cls(texts[queries:], vectors[queries:], asked, vectors[:queries], origin)


def coined_word(number: int) -> str:
    """A different one for each number. Digits would be searched for as an identifier or a date."""
    word, number = "", number + len(_SYLLABLES)
    while number:
        number, digit = divmod(number, len(_SYLLABLES))
        word += _SYLLABLES[digit]
    return word


def normalized(vectors: Vectors) -> Vectors:
    unit: Vectors = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return unit


def zipf_shares(count: int, skew: float) -> NDArray[np.float64]:
    weights = np.arange(1.0, count + 1) ** -skew
    return np.asarray(weights / weights.sum())


def made_up_pool(rows: int, dimension: int) -> Pool:
    """Rows on one topic share words, and lie near each other."""
    rng, count = np.random.default_rng(0), rows + QUERY_COUNT
    topic_count = count // _ROWS_IN_A_TOPIC
    topics = rng.integers(topic_count, size=count)

    def gaussian(*shape: int) -> Vectors:
        return rng.standard_normal(shape, dtype=np.float32)

    strengths = np.sqrt(zipf_shares(_DIRECTIONS, 0.5), dtype=np.float32)
    directions = strengths[:, None] * gaussian(_DIRECTIONS, dimension)
    centres, vectors = gaussian(topic_count, _DIRECTIONS), np.empty((count, dimension), np.float32)
    for start in range(0, count, _STEP):
        some = topics[start : start + _STEP]
        latent = centres[some] + _SPREAD_IN_A_TOPIC * gaussian(len(some), _DIRECTIONS)
        noise = _NOISE * gaussian(len(some), dimension)
        vectors[start : start + _STEP] = normalized(latent @ directions + noise)

    words = [coined_word(number) for number in range(_VOCABULARY)]
    own = topics[:, None] * 10 + rng.integers(10, size=(count, _TOPIC_WORDS))
    common = rng.choice(_VOCABULARY, (count, _COMMON_WORDS), p=zipf_shares(_VOCABULARY, 1))
    numbers = np.hstack([_VOCABULARY - 1 - own % _VOCABULARY, common]).tolist()
    texts = [" ".join([words[number] for number in row]) for row in numbers]
    return Pool.split(texts, vectors, QUERY_COUNT, "Made-up texts and vectors, in topics.")
