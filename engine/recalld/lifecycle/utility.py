"""What a memory is worth keeping: the chance that it is used again, less what it costs to store.

The chance is a logistic model. Feedback gives it examples: each memory that was used, as it stood
just before, against a few that are drawn from the whole team.
"""

from collections.abc import Sequence

import numpy as np

from recalld.lifecycle.survey import Item
from recalld.model.clock import DAY
from recalld.recall.usage import UsageLog
from recalld_kernels.layout import Reals

# In the order of `features`. They decide until feedback says otherwise.
_PRIOR = np.array([-2.0, 0.4, 1.0, 0.8, 0.8, -0.2, 0.7, 2.5, 1.0, -0.8, 0.6, 0.4])
_FIRMNESS = 2.0
_EXAMPLES = 8192
_NAME = b"examples"
_COST = 0.05  # Of the mean chance, for a memory of the mean size.


def features(items: Sequence[Item], now: int) -> Reals:
    def days_since(name: str) -> Reals:
        return np.maximum(now - column(name), 0) / DAY

    def column(name: str) -> Reals:
        return np.array([getattr(item, name) for item in items], np.float64)

    return np.stack(
        [
            np.ones(len(items)),
            np.log1p(column("recalls")),
            np.log1p(column("useful")),
            np.exp2(-days_since("active") / 7),
            np.exp2(-days_since("last_useful") / 30),
            np.log1p(days_since("observed")),
            np.log1p(column("references")),
            (column("importance") - 5) / 5,
            column("trust") - 1,
            np.array([item.kind == "event" for item in items], np.float64),
            column("has_key"),
            np.log1p(column("corroborations")),
        ],
        axis=1,
    )


def learn(usage: UsageLog, used: Reals, weight: float, drawn: Reals) -> None:
    """An example is its features and then its weight, which is negative for one that was drawn."""
    weights = np.concatenate([np.full(len(used), weight), np.full(len(drawn), -1.0)])
    examples = np.column_stack([np.concatenate([used, drawn]), weights]).astype("<f2")
    row_bytes = examples.itemsize * (len(_PRIOR) + 1)
    usage.keep(_NAME, (usage.kept(_NAME) + examples.tobytes())[-_EXAMPLES * row_bytes :])


def of(items: Sequence[Item], usage: UsageLog, now: int) -> Reals:
    chance = _chance(features(items, now) @ _fitted(usage))
    sizes = np.array([item.size for item in items])
    worth: Reals = chance - _COST * chance.mean() * sizes / sizes.mean()
    return worth


def _fitted(usage: UsageLog) -> Reals:
    examples = np.frombuffer(usage.kept(_NAME), "<f2").reshape(-1, len(_PRIOR) + 1).astype(float)
    inputs, is_used, weights = examples[:, :-1], examples[:, -1] > 0, np.abs(examples[:, -1])
    # A bound on the curvature, in place of the curvature, makes every step an improvement.
    curvature = (inputs.T * weights) @ inputs / 4 + _FIRMNESS * np.eye(len(_PRIOR))
    model, inverse = _PRIOR.copy(), np.linalg.inv(curvature)
    for _ in range(100):
        surprise = weights * (is_used - _chance(inputs @ model))
        model += inverse @ (inputs.T @ surprise - _FIRMNESS * (model - _PRIOR))
    return model


def _chance(odds: Reals) -> Reals:
    chance: Reals = (1 + np.tanh(odds / 2)) / 2
    return chance
