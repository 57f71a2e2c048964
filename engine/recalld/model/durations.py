"""Lengths of time, as people type them."""

import re
from datetime import timedelta

from recalld.model.errors import InvalidArgumentError

UNITS = {
    "s": timedelta(seconds=1),
    "m": timedelta(minutes=1),
    "h": timedelta(hours=1),
    "d": timedelta(days=1),
    "w": timedelta(weeks=1),
}


def parse_duration(typed: str) -> timedelta:
    if typed == "0":
        return timedelta(0)
    # Nine digits of weeks would overflow a timedelta.
    if match := re.fullmatch(r"(\d{1,8}(?:\.\d+)?)([smhdw])", typed):
        return UNITS[match[2]] * float(match[1])
    raise InvalidArgumentError(f"{typed!r:.80} is not a duration such as 90s, 15m, 12h, 7d or 2w.")
