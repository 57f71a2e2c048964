"""Times, in the usual spellings. Whatever can be read in two ways is refused."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from dateutil import parser

from recalld.importers.options import DateOrder, Options
from recalld.model.clock import SECOND, to_datetime
from recalld.model.errors import InvalidArgumentError

_NUMBER = re.compile(r"\d+(\.\d+)?([eE]\+?\d+)?")
_THREE_NUMBERS = re.compile(r"(?<![\d:./+-])(\d\d?)[./-] ?(\d\d?)[./-] ?(\d{4}|\d\d?)(?![\d:])")
_PLAIN_MONTH = re.compile(
    r"\d{4}[./-]\d|^\d{8}|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE
)
_ORDERS: dict[DateOrder, str] = {"dmy": "%d %m %Y", "mdy": "%m %d %Y", "ymd": "%Y %m %d"}
# dateutil reads GMT+2 as POSIX does, two hours behind. JavaScript adds a name in brackets.
_BEFORE_OR_AFTER_OFFSET = re.compile(r"(UTC|GMT) ?(?=[+-]\d)|(?<=\d{4}) \(.*\)$")
# A part that a text leaves out is taken from a default, which two of them show.
_DEFAULTS = [datetime.combine(day, time()) for day in (date(2000, 1, 1), date(2004, 3, 3))]
# Seconds from 1989 to 2128. Within that, the unit is plain, and 202403150930 is no count.
_EARLIEST, _LATEST = 6e8, 5e9


class Times:
    def __init__(self, options: Options) -> None:
        self._order = options.dates
        try:
            self.zone: tzinfo = UTC if options.zone is None else ZoneInfo(options.zone)
        except KeyError, ValueError, OSError:
            raise InvalidArgumentError(
                f'--zone takes a name such as UTC or Europe/Berlin, not "{options.zone}".'
            ) from None

    def read(self, value: Any) -> datetime:
        """With no zone, if the value has none."""
        text = " ".join(str(value).split())
        if _NUMBER.fullmatch(text):
            for per_second in (1, 1e3, 1e6, 1e9):
                if _EARLIEST <= (seconds := float(text) / per_second) < _LATEST:
                    return to_datetime(round(seconds * SECOND))
        try:
            if text.isdigit() and len(text) not in (8, 12, 14):
                raise ValueError
            if not text.isdigit():
                with suppress(ValueError):
                    return datetime.fromisoformat(text)
            return self._spelled(text)
        except InvalidArgumentError:
            raise
        except ValueError, ArithmeticError:
            raise InvalidArgumentError(
                f'"{text:.80}" is not a whole date, such as 2030-01-31 or 2030-01-31T09:00Z.'
            ) from None

    def in_zone(self, moment: datetime) -> datetime:
        early, late = (moment.replace(tzinfo=self.zone, fold=fold) for fold in (0, 1))
        if early.utcoffset() != late.utcoffset():
            raise InvalidArgumentError(
                f"{moment} came twice or never in {self.zone}, as clocks changed. Add its offset."
            )
        return early

    def _spelled(self, text: str) -> datetime:
        if len(text) > 100:
            raise ValueError
        plain = _THREE_NUMBERS.sub(self._iso_day, _BEFORE_OR_AFTER_OFFSET.sub("", text), count=1)
        named: list[str] = []

        def zone_of(name: str | None, offset: int | None) -> tzinfo | None:
            if offset is None:
                named.extend(filter(None, [name]))
                return None
            return timezone(timedelta(seconds=offset))

        moment, other = (parser.parse(plain, default=each, tzinfos=zone_of) for each in _DEFAULTS)
        if moment != other or not _PLAIN_MONTH.search(plain):
            raise ValueError
        if f"{moment.year:04}" not in plain:  # As in 15-Mar-24.
            if not self._order:
                raise InvalidArgumentError(
                    f'"{text}" has a year of two digits. Give --dates dmy, mdy or ymd.'
                )
            moment = parser.parse(
                plain, default=_DEFAULTS[0], tzinfos=zone_of, yearfirst=self._order == "ymd"
            )
        if not named:
            return moment
        for fold in (0, 1):  # A name such as CST or IST stands for several zones.
            if (local := moment.replace(tzinfo=self.zone, fold=fold)).tzname() == named[0]:
                return local
        raise InvalidArgumentError(
            f'"{text}" is in {named[0]}. Say which zone that is, as with --zone America/Chicago.'
        )

    def _iso_day(self, match: re.Match[str]) -> str:
        days = {}
        for order, pattern in _ORDERS.items():
            if self._order in (None, order):
                with suppress(ValueError):
                    pattern = pattern if len(match[3]) == 4 else pattern.replace("%Y", "%y")
                    day = datetime.strptime(" ".join(match.groups()), pattern)  # noqa: DTZ007
                    days[day.date().isoformat()] = order
        if len(days) > 1:
            readings = " or ".join(f"{day} (--dates {order})" for day, order in days.items())
            raise InvalidArgumentError(f'"{match[0]}" is ambiguous: {readings}.')
        if not days:
            how = f" in the order {self._order}" if self._order else ""
            raise InvalidArgumentError(f'"{match[0]}" is no date{how}.')
        return next(iter(days))
