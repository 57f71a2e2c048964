"""What a pack says, and how stored text is kept from passing for it.

Each part of the structure begins a line, and the frame and the labels begin with "<". Stored text
is left with neither a line break nor a "<", so it can only ever be the rest of its own line.
"""

from collections.abc import Sequence

import regex

from recalld.model.clock import DAY, HOUR, SECOND, micros, to_datetime
from recalld.v1.recalld_pb2 import Memory

OPENING, CLOSING = "<memory>", "</memory>"
PINNED, CONSTRAINTS, PREFERENCES, HITS = "pinned", "constraints", "preferences", "hits"
HANDOFF, SESSIONS = "handoff", "sessions"
HEADINGS = {
    PINNED: "Pinned:",
    CONSTRAINTS: "Constraints:",
    PREFERENCES: "Preferences:",
    HANDOFF: "Handoff from the last session:",
    SESSIONS: "Related past sessions:",
    HITS: "Possibly relevant, not authoritative:",
}

# Controls, line breaks and what is invisible, less the two joiners that emoji and Persian are
# spelled with; then "<" and the two forms that Unicode normalization turns into it.
_UNSAFE = r"[[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\U000e0100-\U000e01ef]--[\u200c\u200d]]<\ufe64\uff1c"
UNSAFE_IN_TEXT = regex.compile(f"[{_UNSAFE}]", regex.V1)
_UNSAFE_IN_LABEL = regex.compile(rf"[{_UNSAFE}>\ufe65\uff1e,\ufe50\uff0c]", regex.V1)
_ENTITIES = {"<": "&lt;", ">": "&gt;", ",": "&#44;"}

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_UNITS = {
    "year": 365 * DAY,
    "month": 30 * DAY,
    "day": DAY,
    "hour": HOUR,
    "minute": 60 * SECOND,
}


def entry_line(memory: Memory, now: int, *flags: str) -> str:
    """Its rivals are part of it, so that no budget can leave one side of a dispute alone."""
    notes, key = memory.notes, memory.key and f"key {_name(memory.key)}"
    marks = {
        "stale": notes.stale,
        "overdue for a check": notes.overdue,
        "rests on a retracted source": notes.undermined_by,
        f"in tension with {' and '.join(map(_name, notes.in_tension_with))}": notes.in_tension_with,
        f"disputed claim of {_agent(memory)}": notes.rivals,
    }
    flags += tuple(mark for mark, applies in marks.items() if applies)
    lines = [_labelled(memory, now, [f"id {_name(memory.id)}", key], flags)]
    lines += [_labelled(rival, now, [f"rival claim of {_agent(rival)}"]) for rival in notes.rivals]
    return "\n".join(lines)


def calendar_line(now: int, gap: int | None) -> str:
    moment = to_datetime(now)
    last = "There is no earlier session" if gap is None else f"Last session: {age_in_words(gap)}"
    return f"Now: {_WEEKDAYS[moment.weekday()]} {moment:%Y-%m-%d %H:%M} UTC. {last}."


def failure_line(part: str, fell_back: bool) -> str:
    """The cause stays out of the prompt: it may quote another server's reply."""
    if part == HITS and fell_back:
        return "Incomplete: related memories were sought by keywords alone."
    return f"Incomplete: {'related memories' if part == HITS else part} failed to load."


def _labelled(memory: Memory, now: int, names: Sequence[str], flags: Sequence[str] = ()) -> str:
    label = [*names, memory.source, age_in_words(now - micros(memory.observed_at)), *flags]
    text = UNSAFE_IN_TEXT.sub(_spelled_out, memory.text.strip())
    return f"<{', '.join(filter(None, label))}> {text}"


def _name(name: str) -> str:
    return _UNSAFE_IN_LABEL.sub(_spelled_out, name)


def _agent(memory: Memory) -> str:
    return f"agent {_name(memory.agent)}" if memory.agent else "an unnamed agent"


def _spelled_out(match: regex.Match[str]) -> str:
    return _ENTITIES.get(match[0]) or ascii(match[0])[1:-1]


def age_in_words(elapsed: int) -> str:
    for unit, length in _UNITS.items():
        # A unit is used from two of it, so that rounding down never halves an age.
        if (count := abs(elapsed) // length) >= 2:
            return f"{count} {unit}s ago" if elapsed > 0 else f"in {count} {unit}s"
    return "just now"
