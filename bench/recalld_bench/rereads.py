"""Seeded changes to a text: those that a second reading makes, and real edits."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from random import Random

_GUTTERS = ("{:6}\t", "{}:", "{}: ", "{:4} | ", "{:6}→")
_STAMPS = (
    "%Y-%m-%dT%H:%M:%S.%fZ ",
    "%Y-%m-%d %H:%M:%S ",
    "[%H:%M:%S] ",
    "%b %d %H:%M:%S ",
    "[%d/%b/%Y:%H:%M:%S +0000] ",
)
_HEADERS = ("Fetched at %Y-%m-%dT%H:%M:%SZ", "Date: %a, %d %b %Y %H:%M:%S GMT", "%c")
_SPACINGS: tuple[Callable[[str], str], ...] = (
    lambda text: text.replace("\n", "\r\n") + "\r\n",
    lambda text: text.replace("\n", "  \n") + " ",
    lambda text: re.sub(r"(?m)^(?: {4})+", lambda run: "\t" * (len(run[0]) // 4), text) + "\n",
    lambda text: re.sub(r"\n\s*\n", "\n", text) + "\n",
    lambda text: re.sub(r"(?m)^", "    ", text),
    lambda text: text.strip() + "\n\n",
)


def _respaced(first: str, second: str, random: Random) -> tuple[str, str]:
    return first, random.choice(_SPACINGS)(second)


def _renumbered(first: str, second: str, random: Random) -> tuple[str, str]:
    def numbered(text: str, start: int) -> str:
        gutter = random.choice(_GUTTERS)
        return "\n".join(gutter.format(n) + line for n, line in enumerate(text.split("\n"), start))

    first = random.choice((first, numbered(first, 1)))
    return first, numbered(second, random.choice((1, random.randrange(2, 900))))


def _restamped(first: str, second: str, random: Random) -> tuple[str, str]:
    form = random.choice(_STAMPS + _HEADERS)

    def stamped(text: str) -> str:
        moment = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=random.uniform(0, 365))
        if form in _HEADERS:
            return f"{moment:{form}}\n{text}"
        lines = []
        for line in text.split("\n"):
            moment += timedelta(seconds=random.expovariate(2))
            lines.append(f"{moment:{form}}{line}")
        return "\n".join(lines)

    return stamped(first), stamped(second)


def _all_three(first: str, second: str, random: Random) -> tuple[str, str]:
    return _respaced(*_renumbered(*_restamped(first, second, random), random), random)


def _replace_one(pattern: str, change: Callable[[str], str], text: str, random: Random) -> str:
    if not (matches := list(re.finditer(pattern, text, re.MULTILINE))):
        return text
    match = random.choice(matches)
    return text[: match.start()] + change(match[0]) + text[match.end() :]


# Each takes the text at its two readings, and returns what a tool shows of them.
REREADS = {
    "white space": _respaced,
    "line numbers": _renumbered,
    "timestamps": _restamped,
    "all three": _all_three,
}

# Each returns the text unchanged if it has no place for the edit.
EDITS: dict[str, Callable[[str, Random], str]] = {
    "number": partial(_replace_one, r"[0-9]", lambda digit: str((int(digit) + 1) % 10)),
    "name": partial(_replace_one, r"[A-Za-z]{3,}", lambda name: name + "s"),
    "negation": partial(_replace_one, r"\b(?:is|if|does|can) ", lambda verb: verb + "not "),
    "operator": partial(_replace_one, r"==| [<>+] ", lambda _: " != "),
    "dropped line": partial(_replace_one, r"^ *\S.*\n", lambda _: ""),
    "swapped lines": partial(
        _replace_one, r"^ *\S.*\n *\S.*$", lambda two: "\n".join(two.split("\n")[::-1])
    ),
    "indentation": partial(_replace_one, r"^ {4,}\w+(?: =|\()", lambda line: line[4:]),
}
