"""What a pack says, and how stored text is kept from passing for it.

Each part of the structure begins a line, and the frame and the labels begin with "<". Stored text
is left with neither a line break nor a "<", so it can only ever be the rest of its own line.
"""

import regex

from recalld.model.clock import DAY, SECOND, micros
from recalld.v1.recalld_pb2 import Memory

OPENING, CLOSING = "<memory>", "</memory>"
PINNED, CONSTRAINTS, PREFERENCES, HITS = "pinned", "constraints", "preferences", "hits"
HEADINGS = {
    PINNED: "Pinned:",
    CONSTRAINTS: "Constraints:",
    PREFERENCES: "Preferences:",
    HITS: "Possibly relevant, not authoritative:",
}

# Controls, line breaks and what is invisible, less the two joiners that emoji and Persian are
# spelled with; then "<" and the two forms that Unicode normalization turns into it.
_UNSAFE = r"[[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\U000e0100-\U000e01ef]--[\u200c\u200d]]<\ufe64\uff1c"
_UNSAFE_IN_TEXT = regex.compile(f"[{_UNSAFE}]", regex.V1)
_UNSAFE_IN_LABEL = regex.compile(rf"[{_UNSAFE}>\ufe65\uff1e,\ufe50\uff0c]", regex.V1)
_ENTITIES = {"<": "&lt;", ">": "&gt;", ",": "&#44;"}

_UNITS = {
    "year": 365 * DAY,
    "month": 30 * DAY,
    "day": DAY,
    "hour": 3600 * SECOND,
    "minute": 60 * SECOND,
}


def entry_line(memory: Memory, now: int) -> str:
    id = _UNSAFE_IN_LABEL.sub(_spelled_out, memory.id)
    text = _UNSAFE_IN_TEXT.sub(_spelled_out, memory.text.strip())
    key = memory.key and f" key {_UNSAFE_IN_LABEL.sub(_spelled_out, memory.key)},"
    return f"<id {id},{key} {memory.source}, {_age(now - micros(memory.observed_at))}> {text}"


def failure_line(part: str) -> str:
    """The cause stays out of the prompt: it may quote another server's reply."""
    return f"Incomplete: {'related memories' if part == HITS else part} failed to load."


def _spelled_out(match: regex.Match[str]) -> str:
    return _ENTITIES.get(match[0]) or ascii(match[0])[1:-1]


def _age(elapsed: int) -> str:
    for unit, length in _UNITS.items():
        # A unit is used from two of it, so that rounding down never halves an age.
        if (count := abs(elapsed) // length) >= 2:
            return f"{count} {unit}s ago" if elapsed > 0 else f"in {count} {unit}s"
    return "just now"
