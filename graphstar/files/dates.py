"""Reads dates as people and programs write them, and brings them to UTC.

The standard library parses ISO 8601 and the user's own pattern, and dateutil parses the rest. This
module adds what neither does: it finds out whether 03/04/2026 has its day first, reads Unix time
and spreadsheet serial numbers, and refuses a date whose year or zone would have to be guessed.
"""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import Any

from graphstar.errors import InputError
from graphstar.files.values import brief, native
from graphstar.interface import option

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_BLANKS = frozenset({"", "-", "n/a", "#n/a", "na", "nan", "nat", "none", "null", "\\n"})
_ZONE_HOURS = {
    **{"UTC": 0, "UT": 0, "GMT": 0, "Z": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3},
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"JST": 9, "KST": 9, "AEST": 10, "AEDT": 11},
}
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?)([/. -]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_CLOCK = re.compile(r"(?:,? (\d\d?):(\d\d)(?::(\d\d))?(?: ([AP])M)?)?")
# dateutil reads "GMT+2" as POSIX does, two hours behind, so only the offset is left to it.
_ZONE_NOISE = re.compile(r"(GMT|UTC)(?=[+-]\d)|\([^()]*\)$|\[[^][]*\]$")
_LONGEST_DATE = 100  # characters
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


class DayOrder:
    """Whether an input writes the day first, as far as its dates have shown.

    >>> order = DayOrder()
    >>> order.note("25/03/2026", day_first=True)
    >>> order.day_first
    True
    """

    def __init__(self) -> None:
        self.day_first: bool | None = None
        self._example: Any = None

    def note(self, value: Any, *, day_first: bool) -> None:
        """Record the order of an unambiguous date. Raises ``ValueError`` if it disagrees."""
        if self.day_first not in (None, day_first):
            raise ValueError(
                f"{brief(value)} and the earlier {brief(self._example)} order day and month "
                f"differently. Write all dates one way, and give it as {option('date_format')}"
            )
        self.day_first, self._example = day_first, value


def date_readings(
    value: Any, pattern: str | None = None
) -> tuple[datetime | None, datetime | None]:
    """A date read day first and read month first, in UTC; one with no zone is taken as UTC.

    The two are equal where order plays no part. An impossible reading is None, as both are for
    a blank. ``pattern`` is tried first, then ISO 8601. Raises ``ValueError`` for what is no date.
    """
    try:
        if type(value) is str:
            return _readings(value, pattern)
        if isinstance(known := native(value), date):
            return _readings(known.isoformat(), None)
        return _readings(str(known).removesuffix(".0"), pattern)
    except ValueError, OverflowError, re.error:
        remedy = f"It does not fit {pattern!r}; mend it or" if pattern else "Mend it, or give"
        raise ValueError(
            f"{brief(value)} cannot be read as a date. {remedy} {option('date_format')}"
        ) from None


def is_no_value(text: str) -> bool:
    """Whether a text is one of the ways in which exports write a missing value.

    >>> is_no_value("N/A")
    True
    """
    return text.strip().lower() in _BLANKS


@lru_cache(maxsize=4096)
def _readings(text: str, pattern: str | None) -> tuple[datetime | None, datetime | None]:
    text = text.strip()
    if is_no_value(text):
        return None, None
    if moment := _by_pattern(text, pattern) if pattern else _by_standard(text):
        moment = _in_utc(moment)
        return moment, moment
    return _by_wording(text)


def _in_utc(moment: datetime) -> datetime:
    if moment.tzinfo is None:
        return datetime.combine(moment, moment.time(), UTC)
    return moment.astimezone(UTC)


def _by_pattern(text: str, pattern: str) -> datetime:
    try:
        return datetime.strptime(text, pattern)
    except ValueError:
        return datetime.fromisoformat(text)


def _by_standard(text: str) -> datetime | None:
    if text[4:5] == "-" or not _NUMBER.fullmatch(text):
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            return None
    number, text = float(text), text.removesuffix(".0")
    if text.isdigit() and len(text) in (4, 8, 14):
        return datetime.strptime(text, {4: "%Y", 8: "%Y%m%d", 14: "%Y%m%d%H%M%S"}[len(text)])
    if 10_000 <= number < 100_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    for per_second in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / per_second < 1e11:
            return _EPOCH + timedelta(seconds=number / per_second)
    raise ValueError(text)


def _by_wording(text: str) -> tuple[datetime | None, datetime | None]:
    if len(text) > _LONGEST_DATE:
        raise ValueError(text)
    text = re.sub("[年月]", "-", _ZONE_NOISE.sub("", text)).replace("日", " ")
    if not (numbers := _YEAR_LAST.search(text)):
        moment = _in_utc(_by_dateutil(text))
        return moment, moment
    # dateutil would silently swap an impossible day and month, so it gets 1 January instead.
    first, second, year = int(numbers[1]), int(numbers[3]), numbers[4]
    if len(year) == 2:
        year = ("19" if year > "68" else "20") + year  # as strptime's %y does
    # Spreadsheets write every date this way. benchmarks/handwritten.py measures the shortcut.
    if not numbers.start() and (clock := _CLOCK.fullmatch(text, numbers.end())):
        hour, minute, seconds = int(clock[1] or 0), int(clock[2] or 0), int(clock[3] or 0)
        if clock[4] and hour <= 12:
            hour = hour % 12 + 12 * (clock[4] == "P")
        new_year = datetime(int(year), 1, 1, hour, minute, seconds, tzinfo=UTC)
    else:
        new_year = _by_dateutil(text.replace(numbers[0], f"{year}-01-01"))
    if first > 12 and second > 12:
        raise ValueError(text)
    return (
        _in_utc(new_year.replace(month=second, day=first)) if second <= 12 else None,
        _in_utc(new_year.replace(month=first, day=second)) if first <= 12 else None,
    )


def _by_dateutil(text: str) -> datetime:
    from dateutil.parser import parse

    # Without this default, a text with no year would be given the current one.
    moment = parse(text, default=datetime.min, tzinfos=_zone_offset)
    if moment.year < 1000:
        raise ValueError(text)
    return moment


def _zone_offset(name: str | None, offset: int | None) -> int:
    if offset is not None or name is None:
        return offset or 0
    if name not in _ZONE_HOURS:
        raise ValueError(name)
    return _ZONE_HOURS[name] * 3600


def parse_duration(text: str | timedelta) -> timedelta:
    """A positive span such as ``90s``, ``30m``, ``12h``, ``7d`` or ``2w``."""
    span = text if isinstance(text, timedelta) else _span(text)
    if span is None or span <= timedelta(0):
        raise InputError(f"{brief(text)} is not a duration. Write it like 30m, 12h, 7d or 2w.")
    return span


def _span(text: str) -> timedelta | None:
    match = re.fullmatch(r"(\d{1,8}(?:\.\d+)?) ?([smhdw])", text.strip())
    return timedelta(**{_UNITS[match[2]]: float(match[1])}) if match else None


def parse_moment(value: str | date | timedelta) -> datetime:
    """A moment in UTC, from a date that can be read only one way or a span ago such as ``7d``."""
    with suppress(ValueError, OverflowError):
        span = _span(value) if isinstance(value, str) else value
        if isinstance(span, timedelta):
            return datetime.now(UTC) - span
        moments = {moment for moment in date_readings(value) if moment}
        if len(moments) == 1:
            return moments.pop()
    raise InputError(
        f"{brief(value)} is not a clear date. Write it like 2026-03-04, 2026-03-04T12:00Z or 7d."
    )
