"""The stretches of time that a query names, in English or as ISO dates.

Days are UTC's. Whoever uses a period should give it soft edges, since the asker's may differ.
"""

import calendar
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

_MOST = 4

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = [name[:3] for name in _MONTH_NAMES.split()]
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve"
_COUNTS = {word: count for count, word in enumerate(_NUMBER_WORDS.split(), 1)} | {
    "a": 1,
    "a couple of": 2,
    "couple of": 2,
    "a few": 3,
    "few": 3,
}
_DAYS_IN = {"day": 1, "week": 7, "month": 30.44, "year": 365.25}

_MONTH = rf"(?P<month>{'|'.join([*_MONTH_NAMES.split(), 'sept', *_MONTHS])})\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)\b"
_COUNT = rf"(?P<count>\d{{1,4}}|{'|'.join(sorted(_COUNTS, key=len, reverse=True))})"
_UNIT = r"(?P<unit>day|week|month|year)"
_OPEN_ENDED = r"(?<=since )|(?<=between )|(?<=\| and )"  # These stay in the text, for _in_context.
_DURING = rf"(?:{_OPEN_ENDED}|(?:in|during|early|late|mid|from|(?:start|end|middle) of)[ -])"


class Period(NamedTuple):
    first: date
    last: date


def _month(year: int, month: int) -> Period:
    return Period(date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1]))


def _year(year: int) -> Period:
    return Period(date(year, 1, 1), date(year, 12, 31))


def _days_back(today: date, first: float, last: float) -> Period:
    return Period(today - timedelta(round(first)), today - timedelta(round(last)))


def _on_calendar(
    today: date, month: str, year: str | None = None, day: str | None = None
) -> Period:
    """With no year, the latest such date that has begun."""
    number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
    to_come = (number, int(day or 1)) > (today.month, today.day)
    whole = _month(int(year) if year else today.year - to_come, number)
    return Period(*[whole.first.replace(day=int(day))] * 2) if day else whole


def _ago(today: date, count: str, unit: str) -> Period:
    """People round to the unit that they name."""
    units = _COUNTS.get(count) or int(count)
    slack = 0.0 if unit == "day" else 0.5
    return _days_back(today, (units + slack) * _DAYS_IN[unit], (units - slack) * _DAYS_IN[unit])


def _up_to_now(today: date, unit: str, count: str | None = None) -> Period:
    return _days_back(today, (_COUNTS.get(count or "a") or int(count or 1)) * _DAYS_IN[unit], 0)


def _this_or_last(today: date, which: str, unit: str) -> Period:
    back, weekday = int(which == "last"), today.weekday()
    if unit == "year":
        return _year(today.year - back)
    if unit == "month":
        within = today.replace(day=1) - timedelta(back)
        return _month(within.year, within.month)
    if unit == "week":
        return _days_back(today, weekday + 7 * back, weekday + 7 * back - 6)
    saturday = weekday - 5 if weekday >= 5 and not back else weekday + 2
    return _days_back(today, saturday, saturday - 1)


def _weekday(today: date, name: str) -> Period:
    back = (today.weekday() - _WEEKDAYS.index(name)) % 7 or 7
    return _days_back(today, back, back)


# The most specific first: each takes its words out of the text.
_READERS: dict[str, Callable[..., Period]] = {
    rf"{_YEAR}-(?P<month>\d\d)(?:-(?P<day>\d\d))?(?!\d)": _on_calendar,
    rf"(?!\d+ may [a-z]){_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?": _on_calendar,
    rf"{_MONTH} (?:the )?{_DAY}(?:,? ?{_YEAR})?": _on_calendar,
    rf"{_MONTH},? (?:of )?{_YEAR}": _on_calendar,
    rf"last {_MONTH}": lambda today, month: _on_calendar(
        today.replace(day=1) - timedelta(1), month
    ),
    rf"this (?!may [a-z]){_MONTH}": _on_calendar,
    rf"{_DURING}{_MONTH}": _on_calendar,  # Alone, "may" and "march" are more often verbs.
    rf"{_DURING}{_YEAR}": lambda _, year: _year(int(year)),
    rf"{_COUNT} {_UNIT}s? ago": _ago,
    rf"(?:past|(?<=the )last(?= \w+\b(?! of\b))|last(?= {_COUNT.replace('P<count>', ':')} ))"
    rf" (?:{_COUNT} )?{_UNIT}s?\b": _up_to_now,
    r"(?P<which>this|last) (?P<unit>weekend|week|month|year)\b(?! of\b)": _this_or_last,
    rf"(?:last|on|this|past) (?P<name>{'|'.join(_WEEKDAYS)})\b": _weekday,
    r"day before yesterday": lambda today: _days_back(today, 2, 2),
    r"(?:yesterday|last night)\b": lambda today: _days_back(today, 1, 1),
    r"(?:today|tonight|this (?:morning|afternoon|evening))\b": lambda today: Period(today, today),
}
_PATTERNS = [(re.compile(rf"\b{pattern}"), read) for pattern, read in _READERS.items()]
_ANY_HINT = re.compile(rf"\d|day|night|week|month|year|this |\b(?:{'|'.join(_MONTHS)})")


def periods_in(query: str, today: date) -> tuple[list[Period], str]:
    """Also returns what is left of the query."""
    text = " ".join(query.lower().split())
    periods: list[Period] = []
    for pattern, read in _PATTERNS if _ANY_HINT.search(text) else ():
        while len(periods) < _MOST and (match := pattern.search(text)):
            before = text[: match.start()]
            text = f"{before}|{text[match.end() :]}"
            with suppress(ValueError, OverflowError):  # No such date.
                periods += _in_context(read(today, **match.groupdict()), before, periods, today)
    return periods, text


def _in_context(period: Period, before: str, earlier: list[Period], today: date) -> list[Period]:
    if before.endswith("since "):
        return [Period(period.first, today)]
    if before.endswith("between | and ") and earlier:
        ends = (*earlier.pop(), *period)
        return [Period(min(ends), max(ends))]
    # Everything before or after a date is too much to favour.
    return [] if before.endswith(("before ", "after ", "until ")) else [period]
