"""How far one claim leads another, and the weights that best explain a team's rulings."""

from collections.abc import Iterable, Sequence

import numpy as np

from recalld.model.clock import DAY, micros
from recalld.v1.recalld_pb2 import Memory, Weights
from recalld.v1.storage_pb2 import TeamState

# With these, a verified claim beats any newer guess, and equals are a close call for a month.
DEFAULT_WEIGHTS = Weights(source=1.0, confidence=0.5, corroboration=0.4, recency=0.2)
CLOSE = 0.15
_SOURCES = {"verified": 1.0, "observed": 0.8, "inferred": 0.6, "synthetic": 0.4}
_RECENCY_HALF_LIFE = 30 * DAY

_SHARPNESS = 10.0  # A lead of CLOSE is taken to be right four times in five.
_PRIOR = 100.0  # How firmly the defaults hold: it takes several rulings to overturn one.
_STEPS = 1000


def weights_of(state: TeamState) -> Weights:
    return state.weights if state.HasField("weights") else DEFAULT_WEIGHTS


def lead(claim: Memory, other: Memory) -> Weights:
    """Each is from -1 to 1. To be newer at all is half of recency, and the rest comes with time."""
    ours, theirs = _moment(claim), _moment(other)
    recency = 1 - 0.5 * 2 ** (-abs(ours - theirs) / _RECENCY_HALF_LIFE)
    return Weights(
        source=_SOURCES[claim.source] - _SOURCES[other.source],
        confidence=claim.confidence - other.confidence,
        corroboration=0.5**other.notes.corroborations - 0.5**claim.notes.corroborations,
        recency=recency if (ours, claim.version) > (theirs, other.version) else -recency,
    )


def margin(state: TeamState, claim: Memory, other: Memory) -> float:
    pairs = zip(_values(weights_of(state)), _values(lead(claim, other)), strict=True)
    return round(sum(weight * value for weight, value in pairs), 9)


def fitted(leads: Iterable[Weights]) -> Weights:
    """Logistic regression on the winners' leads, held near the defaults and above zero."""
    wins = _SHARPNESS * np.array(list(map(_values, leads))).reshape(-1, 4)
    weights = default = np.array(_values(DEFAULT_WEIGHTS))
    curvature = np.abs(wins).T @ np.abs(wins).sum(axis=1) / 4 + _PRIOR  # A bound: no step is long.
    for _ in range(_STEPS):
        surprise = (1 - np.tanh(wins @ weights / 2)) / 2
        slope = wins.T @ surprise - _PRIOR * (weights - default)
        weights = np.maximum(weights + slope / curvature, 0)
    source, confidence, corroboration, recency = weights.round(3).tolist()
    return Weights(
        source=source, confidence=confidence, corroboration=corroboration, recency=recency
    )


def _values(weights: Weights) -> Sequence[float]:
    return weights.source, weights.confidence, weights.corroboration, weights.recency


def _moment(memory: Memory) -> int:
    return min(micros(memory.observed_at), micros(memory.recorded_at))  # None leads by postdating.
