"""The columns of a segment that do not come from its vectors: terms, words and turns."""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recalld.index.segment import Segment, table_of
from recalld.index.terms import postings_of
from recalld.model.change import fingerprint
from recalld.text.words import Analyzer, author_word
from recalld.v1.recalld_pb2 import Memory
from recalld_kernels.layout import TURN, Bytes, Indices, Integers, Records
from recalld_kernels.terms import merge_terms

Listing = tuple[Bytes, Indices, Indices, Indices]  # Terms, their starts, listed rows, their starts.

_LONGEST = np.iinfo(np.uint16).max


class Facts(NamedTuple):
    terms: Listing
    words: Listing
    lengths: NDArray[np.uint16]
    turns: Records  # In any order.


def facts_of(memories: Sequence[Memory], analyzer: Analyzer) -> Facts:
    """For rows in the memories' order, each with `parts` of them."""
    postings = postings_of(memories)
    terms = sorted(postings)
    lists = [postings[term] for term in terms]
    listed = np.fromiter(chain.from_iterable(lists), np.uint32)

    *first_rows, row_count = accumulate([memory.parts for memory in memories], initial=0)
    texts = [analyzer.words(f"{memory.text} {memory.key}") for memory in memories]
    lengths = np.zeros(row_count, np.uint16)
    lengths[first_rows] = [min(len(words), _LONGEST) for words in texts]
    turns = []
    for memory, row, words in zip(memories, first_rows, texts, strict=True):
        if agent := memory.agent:
            words.append(author_word(agent))
        if session := memory.session:
            key = int.from_bytes(fingerprint(memory.user, session)[:8], signed=True) | 1  # Never 0.
            turns.append((key, memory.ordinal, row))
    return Facts(
        (*packed(terms), listed, _starts(lists)),
        _word_listing(texts, first_rows),
        lengths,
        np.array(turns, TURN),
    )


def merged_facts(sources: Sequence[Segment], destinations: Integers) -> Facts:
    """`destinations` has the new number of each row of each source in turn, or -1 to drop it."""
    kept = destinations >= 0
    lengths = np.empty(kept.sum(), np.uint16)
    lengths[destinations[kept]] = np.concatenate([s.columns.lengths for s in sources])[kept]
    turns, start = [np.empty(0, TURN)], 0
    for source in sources:
        if len(own := source.columns.turns):
            rows = destinations[start:][own["row"]]
            turns.append(own[rows >= 0])
            turns[-1]["row"] = rows[rows >= 0]
        start += source.size
    table = table_of(sources)
    terms, words = (merge_terms(table, destinations, of_words) for of_words in (False, True))
    return Facts(terms, words, lengths, np.concatenate(turns))


def _word_listing(texts: list[list[str]], rows: list[int]) -> Listing:
    occurrences = list(chain.from_iterable(texts))
    words = sorted(set(occurrences))  # Code points sort as their UTF-8 does.
    number_of = dict(zip(words, range(len(words)), strict=True))
    numbers = np.fromiter(map(number_of.__getitem__, occurrences), np.int64, len(occurrences))
    pairs = numbers << 32 | np.repeat(rows, list(map(len, texts)))
    pairs.sort()
    starts = pairs.searchsorted(np.arange(len(words) + 1) << 32).astype(np.uint32)
    return *packed(list(map(str.encode, words))), pairs.astype(np.uint32), starts


def packed(terms: list[bytes]) -> tuple[Bytes, Indices]:
    return np.frombuffer(b"".join(terms), np.uint8), _starts(terms)


def _starts(items: Sequence[bytes] | Sequence[list[int]]) -> Indices:
    return np.fromiter(accumulate(map(len, items), initial=0), np.uint32)
