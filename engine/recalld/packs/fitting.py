"""Choosing the lines whose whole text fits a budget, under any way of counting."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from recalld.packs.tokens import CountTokens
from recalld.packs.wording import CLOSING, OPENING

# Counts that add up settle in two rounds. The others let a wrong guess be put right, and their
# limit keeps the work at n log n however a counter behaves.
_ROUNDS = 8


class Line(NamedTuple):
    heading: str  # Printed before the first line that has it. May be empty.
    text: str


class Fit(NamedTuple):
    kept: set[int]  # Positions in the lines that were offered.
    text: str
    tokens: int


def fit(lines: Sequence[Line], budget: int, count: CountTokens) -> Fit:
    """Earlier lines have priority. One that does not fit is skipped, and later ones still tried.

    The counts of single lines only guide the search. What is returned has been counted whole.
    """
    overhead = count("")  # Such as the special tokens around every text.
    parts = {part for line in lines for part in line if part}
    costs = {part: count(part + "\n") - overhead for part in parts} | {"": 0}
    best = Fit(set(), "", 0)
    trial = waiting = [i for i, line in enumerate(lines) if costs[line.text] <= budget]
    for _ in range(_ROUNDS):
        best = _with_longest_prefix(best, trial, lines, budget, count)
        missed = next((i for i in trial if i not in best.kept), None)
        waiting = [i for i in waiting if i not in best.kept and i != missed]
        if not waiting:
            break
        room = budget - (best.tokens if best.kept else count(_render([])))
        trial = _likely_to_fit(lines, waiting, best.kept, costs, room) or [
            min(waiting, key=lambda i: costs[lines[i].text])
        ]
    return best


def _with_longest_prefix(
    start: Fit, trial: list[int], lines: Sequence[Line], budget: int, count: CountTokens
) -> Fit:
    best, fitting, too_many, size = start, 0, len(trial) + 1, len(trial)
    while size > fitting:
        kept = start.kept.union(trial[:size])
        text = _render(lines[i] for i in sorted(kept))
        if (tokens := count(text)) <= budget:
            best, fitting = Fit(kept, text, tokens), size
        else:
            too_many = size
        size = (fitting + too_many) // 2
    return best


def _likely_to_fit(
    lines: Sequence[Line], waiting: list[int], kept: set[int], costs: dict[str, int], room: int
) -> list[int]:
    headings, likely = {lines[i].heading for i in kept}, []
    for i in waiting:
        heading, text = lines[i]
        if (cost := costs[text] + (0 if heading in headings else costs[heading])) <= room:
            room -= cost
            headings.add(heading)
            likely.append(i)
    return likely


def _render(lines: Iterable[Line]) -> str:
    rows, current = [OPENING], ""
    for heading, text in lines:
        if heading != current:
            rows.append(current := heading)
        rows.append(text)
    return "\n".join([*rows, CLOSING])
