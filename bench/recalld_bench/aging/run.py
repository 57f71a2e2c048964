"""The three parts of `recalld bench aging`, as one result."""

from collections.abc import Callable
from pathlib import Path

from recalld_bench.aging.checkpoints import run_checkpoints
from recalld_bench.aging.drift import run_drift
from recalld_bench.aging.exams import compare
from recalld_bench.aging.life import draw_life, rows_needed
from recalld_bench.aging.replay import POLICIES
from recalld_bench.aging.results import BASELINE_DAY, AgingResult
from recalld_bench.corpus import Corpus
from recalld_bench.errors import MissingRequirementError

_PROBES = 1000


def run_aging(
    corpus: Corpus,
    days: list[int],
    per_day: int,
    seed: int,
    agent_run: Path | None,
    announce: Callable[[str], None],
) -> AgingResult:
    if (needed := rows_needed(max(days), per_day)) >= len(corpus.texts):
        raise MissingRequirementError(
            f"That takes up to {needed:,} texts, and the corpus has {len(corpus.texts):,}. "
            "Lower --days or --per-day."
        )
    checkpoints = run_checkpoints(agent_run) if agent_run else {}  # A bad file fails at once.
    life = draw_life(corpus, sorted({BASELINE_DAY, *days}), per_day, _PROBES, seed)
    milestones = compare(life, POLICIES, announce)
    return AgingResult(per_day, seed, milestones, run_drift(corpus.vectors, seed), checkpoints)
