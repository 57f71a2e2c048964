"""A team's simulated life: all that it writes and asks, drawn before any store sees it.

The texts and vectors are real. The behaviour is assumed, and fitted to no real agent:

- Two agents each have a session a day. Of the writes, 45% are events, 35% new facts, 10% word for
  word repeats of a fact, and 10% updates of a keyed fact. A third of the facts have a key.
- There is a question for every two writes. Its subject is drawn by a hidden demand: a log-normal
  appeal (sigma 1.5), which lasts for half of the facts and falls as 1 / (1 + weeks) for the rest.
  An event starts at a fifth of a fact's appeal, and halves every 3 days.
- 3% of the facts are vital. They share 5% of the questions evenly, whatever their age.
- Repeats follow the square root of demand. Updates ignore it.
- Stated importance is a poor guess: 5 for a fact, 4 for an event and 8 if vital, plus half a point
  for each sigma of appeal, plus noise of sigma 1.5. Confidence, source and key say nothing of
  demand. Nothing is pinned or cited.
- A question is a partial cue: three words of its subject and two of a text that is never stored,
  with a vector mixed from the two, at a cosine of about 0.55 to the subject's.
- 70% of recalls get feedback. It names the answer if that was found, and one time in ten also the
  top hit, right or wrong. The task then succeeds 85% of the time, if the answer was found.
"""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from recalld.client.records import Source
from recalld_bench.corpus import Corpus, Vectors

AGENTS = ("planner", "builder")
LOOK_AHEAD = 30  # Days. What is "later asked for" is asked for within them.

_WRITES = {"event": 0.45, "fact": 0.35, "repeat": 0.1, "update": 0.1}
_SOURCES: tuple[Source, ...] = ("verified", "observed", "observed", "inferred")
_VITAL_FACTS, _VITAL_QUESTIONS = 0.03, 0.05
_APPEAL_SIGMA = _IMPORTANCE_NOISE = 1.5
_CUE_COSINE = 0.55


@dataclass(frozen=True)
class Note:
    """One version of a memory. A store is told all but `is_vital`."""

    id: str
    text: str
    vector: Vectors = field(compare=False)
    is_event: bool
    key: str | None
    source: Source
    confidence: float
    importance: int
    is_vital: bool


@dataclass(frozen=True)
class Write:
    note: Note
    is_repeat: bool = False


@dataclass(frozen=True)
class Question:
    answer: Note
    text: str
    vector: Vectors = field(compare=False)
    gets_feedback: bool
    credits_top_hit: bool
    succeeds: bool


@dataclass(frozen=True)
class Day:
    sessions: dict[str, list[Write | Question]]  # By agent.
    memories: int  # How many there are by its end.


@dataclass(frozen=True)
class Exam:
    """What a store is held to at the end of a day."""

    probes: list[Question]  # About facts that are still true, drawn evenly.
    later_asked: list[Note]  # Each once: those that are asked for later, as they stand now.
    by_demand: list[str]  # Every id, from the highest hidden demand down.


@dataclass(frozen=True)
class Life:
    days: list[Day]
    exams: dict[int, Exam]  # By day, from 1.


def rows_needed(last_day: int, per_day: int) -> int:
    """At most."""
    return (last_day + LOOK_AHEAD) * per_day


def draw_life(corpus: Corpus, exam_days: list[int], per_day: int, probes: int, seed: int) -> Life:
    world = _World(corpus, rows_needed(max(exam_days), per_day), seed)
    days, standing, exams = [], {}, {}
    for day in range(1, max(exam_days) + LOOK_AHEAD + 1):
        days.append(world.live(day, per_day))
        if day in exam_days:
            standing[day] = set(world.notes)
            exams[day] = world.exam(day, probes)
    for day, exam in exams.items():
        later = (step for d in days[day:][:LOOK_AHEAD] for s in d.sessions.values() for step in s)
        asked = dict.fromkeys(step.answer for step in later if isinstance(step, Question))
        exam.later_asked.extend(note for note in asked if note in standing[day])
    return Life(days[: max(exam_days)], exams)


class _World:
    def __init__(self, corpus: Corpus, most: int, seed: int) -> None:
        self.notes: list[Note] = []  # The current version of each. Its position is its id.
        self._corpus, self._seed = corpus, seed
        self._random = random = np.random.default_rng(seed)
        self._rows, self._unstored = np.split(random.permutation(len(corpus.texts)), [most])
        self._sigmas, self._lasts = random.standard_normal(most), random.random(most) < 0.5
        self._born = np.zeros(most)
        self._is_event, self._is_vital, self._has_key = np.zeros((3, most), np.bool_)

    def live(self, day: int, per_day: int) -> Day:
        sessions: dict[str, list[Write | Question]] = {agent: [] for agent in AGENTS}
        for turn in range(per_day):
            steps = sessions[AGENTS[turn * len(AGENTS) // per_day]]
            steps.append(self._write(day))
            if turn % 2:
                steps.append(
                    self._question(self.notes[self._pick(self._demand(day))], self._random)
                )
        return Day(sessions, len(self.notes))

    def exam(self, day: int, count: int) -> Exam:
        random = np.random.default_rng([self._seed, day])  # An exam must not change the life.
        facts = [note for note in self.notes if not note.is_event]
        probes = [self._question(facts[i], random) for i in random.integers(len(facts), size=count)]
        return Exam(probes, [], [self.notes[i].id for i in np.argsort(-self._demand(day))])

    def _write(self, day: int) -> Write:
        kind, count = self._random.choice(list(_WRITES), p=list(_WRITES.values())), len(self.notes)
        if kind == "repeat" and (is_fact := ~self._is_event[:count]).any():
            return Write(self.notes[self._pick(np.sqrt(self._demand(day)) * is_fact)], True)
        if kind == "update" and self._has_key.any():
            position = self._pick(self._has_key.astype(float))
            self.notes[position] = replace(self.notes[position], text=self._valued(position))
            return Write(self.notes[position])
        self.notes.append(self._new_note(count, day, is_event=kind == "event"))
        return Write(self.notes[-1])

    def _new_note(self, position: int, day: int, *, is_event: bool) -> Note:
        random, row = self._random, self._rows[position]
        is_vital = not is_event and random.random() < _VITAL_FACTS
        has_key = not is_event and random.random() < 1 / 3
        self._born[position], self._is_event[position] = day, is_event
        self._is_vital[position], self._has_key[position] = is_vital, has_key
        guess = (8 if is_vital else 4 if is_event else 5) + self._sigmas[position] / 2
        return Note(
            id=str(position),
            text=self._valued(position) if has_key else self._corpus.texts[row],
            vector=self._corpus.vectors[row],
            is_event=is_event,
            key=f"key{position}" if has_key else None,
            source=_SOURCES[random.integers(len(_SOURCES))],
            confidence=round(random.uniform(0.5, 1), 2),
            importance=min(max(round(random.normal(guess, _IMPORTANCE_NOISE)), 1), 10),
            is_vital=is_vital,
        )

    def _valued(self, position: int) -> str:
        return f"{self._corpus.texts[self._rows[position]]} = {self._random.integers(10**6)}"

    def _demand(self, day: int) -> NDArray[np.float64]:
        """Each memory's share of the day's questions."""
        known = slice(len(self.notes))
        age, is_vital = day - self._born[known], self._is_vital[known]
        of_facts = np.where(self._lasts[known], 1, 1 / (1 + age / 7))
        interest = np.where(self._is_event[known], np.exp2(-age / 3) / 5, of_facts)
        appeal = np.exp(_APPEAL_SIGMA * self._sigmas[known]) * interest * ~is_vital
        ordinary = (1 - _VITAL_QUESTIONS) * appeal / (appeal.sum() or 1)
        demand: NDArray[np.float64] = ordinary + _VITAL_QUESTIONS * is_vital / (is_vital.sum() or 1)
        return demand

    def _pick(self, weights: NDArray[np.float64]) -> int:
        return int(self._random.choice(len(weights), p=weights / weights.sum()))

    def _question(self, answer: Note, random: np.random.Generator) -> Question:
        texts, other = self._corpus.texts, random.choice(self._unstored)
        own = random.permutation(texts[self._rows[int(answer.id)]].split())[:3]
        stray = random.permutation(texts[other].split())[:2]
        vector = (
            _CUE_COSINE * answer.vector + (1 - _CUE_COSINE**2) ** 0.5 * self._corpus.vectors[other]
        )
        habits = (random.random(3) < (0.7, 0.1, 0.85)).tolist()
        return Question(answer, " ".join([*own, *stray]), vector.astype(np.float32), *habits)
