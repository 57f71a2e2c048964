"""Examining the copies that a life leaves: what they hold, what they find, and how fast."""

import logging
import random
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import numpy as np

import recalld
from recalld.model import clock
from recalld_bench.aging.life import Exam, Life, Note, Question
from recalld_bench.aging.replay import TEAM, SimulatedClock, ask, is_answered, replay, room
from recalld_bench.aging.results import Milestone, Standing
from recalld_bench.contender import scratch_folder, seconds_taken
from recalld_bench.measure import heap_frozen

_PASSES = 2
_TURN, _WARM_UP = 25, 5  # Recalls.


def compare(
    life: Life, policies: Iterable[str], announce: Callable[[str], None]
) -> dict[int, Milestone]:
    standings = {}
    for policy in policies:
        announce(f"Living {len(life.days)} days: {policy}")
        with _jumps_unlogged(), scratch_folder() as folder:
            standings[policy] = _examine(life, replay(life, policy, Path(folder)))
    return {
        day: Milestone(
            len(exam.by_demand),
            len(exam.later_asked),
            sum(note.is_vital for note in exam.later_asked),
            _kept(exam.later_asked, set(exam.by_demand[: room(len(exam.by_demand))])),
            {policy: own[day] for policy, own in standings.items()},
        )
        for day, exam in life.exams.items()
    }


def _examine(life: Life, copies: dict[int, Path]) -> dict[int, Standing]:
    with ExitStack() as stack:
        teams = {
            day: stack.enter_context(recalld.open(copy, clock=SimulatedClock(day))).team(TEAM)
            for day, copy in copies.items()
        }
        # Untimed, so that each store is loaded and warm before any is timed.
        recalls = {day: _recall(team, life.exams[day].probes) for day, team in teams.items()}
        with heap_frozen():
            p95s = _p95s_in_turns(teams, life.exams)
        standings = {}
        for day, team in teams.items():
            live, asked = {memory.id for memory in team.list()}, life.exams[day].later_asked
            vital = _kept((note for note in asked if note.is_vital), live)
            standings[day] = Standing(len(live), recalls[day], _kept(asked, live), vital, p95s[day])
        return standings


def _p95s_in_turns(teams: dict[int, recalld.Team], exams: dict[int, Exam]) -> dict[int, float]:
    """Short turns in shuffled order, so that a machine that drifts treats every age alike."""
    seconds: dict[int, list[float]] = {day: [] for day in teams}
    shuffler, probes = random.Random(0), min(len(exam.probes) for exam in exams.values())
    for start in [*range(0, probes, _TURN)] * _PASSES:
        for day in shuffler.sample(list(teams), len(teams)):
            turn = [exams[day].probes[(start + n) % probes] for n in range(-_WARM_UP, _TURN)]
            seconds[day] += [seconds_taken(partial(ask, teams[day], q)) for q in turn][_WARM_UP:]
    return {day: float(np.percentile(own, 95)) * 1000 for day, own in seconds.items()}


def _recall(team: recalld.Team, probes: list[Question]) -> float:
    return 100 * sum(is_answered(probe, ask(team, probe)) for probe in probes) / len(probes)


def _kept(notes: Iterable[Note], live: set[str]) -> float | None:
    outcomes = [note.id in live for note in notes]
    return 100 * sum(outcomes) / len(outcomes) if outcomes else None


@contextmanager
def _jumps_unlogged() -> Iterator[None]:
    level = clock.log.level
    clock.log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        clock.log.setLevel(level)
