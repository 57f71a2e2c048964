"""Living a life in one store, through the SDK, under one policy.

- A recall is the default hybrid one, for five hits. The agents never search the archive, so only a
  repeat or an update brings back what was pruned.
- The store's own schedule stands still while its clock jumps, so a pass is called for every
  seventh day and before each exam. A pruning pass keeps a third of all memories so far.
"""

import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import get_args

import recalld
from recalld.client.upkeep import Strategy
from recalld_bench.aging.life import Day, Life, Question, Write
from recalld_bench.aging.results import DEFAULTS, NO_UPKEEP

TEAM = "aging"
STRATEGIES: dict[str, Strategy] = {name: name for name in get_args(Strategy)}
POLICIES = (NO_UPKEEP, DEFAULTS, *STRATEGIES)

_HITS = 5
_PASS_EVERY = 7
_START = datetime(2025, 1, 1, tzinfo=UTC)
_WORKING_HOURS = timedelta(hours=16)


class SimulatedClock:
    def __init__(self, days_gone: int) -> None:
        self.now = _START + timedelta(days=days_gone)

    def __call__(self) -> datetime:
        return self.now


def room(memories: int) -> int:
    return max(memories // 3, 1)


def ask(
    team: recalld.Team, question: Question, agent: str | None = None, session: str | None = None
) -> recalld.Hits:
    return team.recall(
        question.text, vector=question.vector, k=_HITS, agent=agent, session=session, cache=False
    )


def is_answered(question: Question, hits: recalld.Hits) -> bool:
    """An earlier version is no answer."""
    return any((hit.id, hit.text) == (question.answer.id, question.answer.text) for hit in hits)


def replay(life: Life, policy: str, folder: Path) -> dict[int, Path]:
    """Returns a copy of the store for each exam, since an exam's recalls would count as use."""
    copies, days_gone = {}, 0
    for exam_day in sorted(life.exams):
        clock = SimulatedClock(days_gone)
        with recalld.open(folder / "store", clock=clock) as db:
            team = db.team(TEAM)
            for number, day in enumerate(life.days[days_gone:exam_day], days_gone + 1):
                _live(team, day, clock)
                clock.now = SimulatedClock(number).now
                if number % _PASS_EVERY == 0 or number == exam_day:
                    _keep_up(team, policy, day)
        copies[exam_day] = shutil.copytree(folder / "store", folder / f"day {exam_day}")
        days_gone = exam_day
    return copies


def _keep_up(team: recalld.Team, policy: str, day: Day) -> None:
    if policy in STRATEGIES:
        team.policy(keep=room(day.memories), prune_by=STRATEGIES[policy])
    if policy != NO_UPKEEP:
        team.compact()


def _live(team: recalld.Team, day: Day, clock: SimulatedClock) -> None:
    pause = _WORKING_HOURS / sum(map(len, day.sessions.values()))
    for agent, steps in day.sessions.items():
        session = team.open_session(f"{agent} {clock.now:%F}", agent=agent).id
        for step in steps:
            clock.now += pause
            if isinstance(step, Write):
                _write(team, step, agent, session)
            else:
                _give_feedback(team, step, ask(team, step, agent=agent, session=session))
        team.close_session(session)


def _write(team: recalld.Team, write: Write, agent: str, session: str) -> None:
    note = write.note
    team.remember(
        note.text,
        vector=note.vector,
        id=None if write.is_repeat else note.id,  # The store must see a repeat for itself.
        key=note.key,
        event="observation" if note.is_event else None,
        agent=agent,
        session=session,
        source=note.source,
        confidence=note.confidence,
        importance=note.importance,
    )


def _give_feedback(team: recalld.Team, question: Question, hits: recalld.Hits) -> None:
    found = is_answered(question, hits)
    used = {question.answer.id} if found else set()
    if question.credits_top_hit and hits:
        used.add(hits[0].id)
    if question.gets_feedback:
        team.feedback(hits.trace_id, used=sorted(used), success=found and question.succeeds)
