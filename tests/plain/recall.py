"""What recall means: score every memory, and sort."""

from datetime import timedelta
from typing import NamedTuple

import numpy as np

from recalld import Decay
from recalld.model.memory import DECAY_OF_KIND, TRUST_OF_SOURCE


class Scored(NamedTuple):
    score: float
    cosine: float
    memory: dict


def unit(vectors):
    vectors = np.asarray(vectors, np.float64)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def freshness(memory, now, decay):
    if decay is False or memory["pinned"] or memory["kind"] == "constraint":
        return 1.0
    asked = Decay() if decay is True else decay
    microseconds, floor = DECAY_OF_KIND[memory["kind"]]
    half_life = asked.half_life or timedelta(microseconds=microseconds)
    floor = floor if asked.floor is None else asked.floor
    age = max(now - memory["observed_at"], timedelta(0))
    return floor + (1 - floor) * 2 ** -(age / half_life)


def trust(memory):
    return TRUST_OF_SOURCE[memory["source"]] * (0.8 + 0.2 * memory["confidence"])


def weight(memory, now, decay):
    is_overdue = memory["due_at"] is not None and memory["due_at"] <= now
    return freshness(memory, now, decay) * trust(memory) * (0.7 if is_overdue else 1.0)


def ranking(memories, query, now, decay=True):
    """The best first. Ties go to the higher cosine, then to the newer memory."""
    scored = []
    for memory in memories:
        cosine = max(unit(part) @ unit(query) for part in np.atleast_2d(memory["vector"]))
        score = max(cosine, 0.0) * weight(memory, now, decay)
        scored.append(Scored(score, cosine, memory))
    return sorted(
        scored,
        key=lambda each: (*each[:2], each.memory["observed_at"], each.memory["written"]),
        reverse=True,
    )
