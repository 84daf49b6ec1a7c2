"""Days and times of day as exports and teachers write them, in several languages."""

import datetime as dt
import re
from contextlib import suppress
from functools import cache
from itertools import product
from zoneinfo import ZoneInfo

from kt_core.classroom.names import remembered, unaccented

# Where two languages spell different months alike, the earlier wins.
_LANGUAGES = tuple("en de de_AT fr es pt it nl ca ro fi sv da nb pl cs hu tr id ru uk el".split())  # noqa: SIM905
# Places whose clocks' letters are known.
_ZONES = (
    "America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles", "America/Anchorage",
    "Pacific/Honolulu", "Europe/London", "Europe/Berlin", "Europe/Athens", "Asia/Tokyo", "Australia/Sydney",
    "Australia/Adelaide", "Australia/Perth", "Pacific/Auckland", "Africa/Johannesburg",
)  # fmt: skip
_AFTERNOON = re.compile(r"(?<![a-z])p\.? ?m\b|nachm|午後|下午|오후")
_MORNING = re.compile(r"(?<![a-z])a\. ?m\b|(?<![a-z])am\b(?!\W*\d)|vorm|午前|上午|오전")

_YEAR = r"(?P<year>(?:19|2[01])\d\d)"
_ANY_YEAR = r"(?P<year>(?:19|2[01])?\d\d)"
_DAY = r"(?P<day>\d\d?)"
_MONTH = r"(?<![^\W\d_])(?P<month>[^\W\d_]{3,})"
_OF = r"(?:(?:of|del?) |d')?"
_SPELLINGS = [
    re.compile(rf"(?<!\d){pattern}(?!\d)")
    for pattern in (
        rf"{_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?{_DAY}",
        rf"{_DAY}(?P<either>[-/.]) ?(?P<month>\d\d?)(?P=either) ?{_ANY_YEAR}",
        rf"{_DAY}(?:st|nd|rd|th|er)?[-./ ]{{0,2}}{_OF}{_MONTH}[-.,/ ]{{0,3}}{_OF}{_ANY_YEAR}",
        rf"{_MONTH}\W{{0,2}}{_DAY}[a-z]{{0,2}}\W{{1,3}}{_YEAR}",
        rf"{_YEAR}\W{{0,2}}{_MONTH}\W{{0,2}}{_DAY}",
    )
]


def find_day(text: str) -> re.Match[str] | None:
    # In "Test 1 Number, 25 May 2026", the date begins inside something that only looks like one.
    starts = [word.start() for word in re.finditer(r"\d+|[^\W\d_]+", text[:300])]
    found = [match for spelling in _SPELLINGS for start in starts if (match := spelling.match(text, start))]
    # The other languages take a while to load.
    tries = ((match, languages) for languages in (_LANGUAGES[:1], _LANGUAGES) for match in found)
    return next((match for match, languages in tries if _month(match["month"], languages)), None)


def day_readings(text: str) -> tuple[dt.date | None, dt.date | None]:
    """The day that the text names if days come first, and if months do. They differ only for the likes of 03/04/26."""
    if (match := find_day(text)) is None:
        return None, None
    year, month, day = int(match["year"]), _month(match["month"]), int(match["day"])
    year += 0 if year > 99 else 2000 if year < 70 else 1900
    as_written = _date(year, month, day)
    either = match.groupdict().get("either", ".") != "."  # nobody puts the month first between dots
    return as_written, _date(year, day, month) if either else as_written


@remembered
def _month(word: str, languages: tuple[str, ...] = _LANGUAGES) -> int:
    """0 for a word that is no month."""
    if word.isdecimal():
        return int(word)
    word = unaccented(word)
    for language in languages:
        months = {month for name, month in _month_names(language) if name.startswith(word)}
        if len(months) == 1:
            return months.pop()
    return 0


@cache
def _month_names(language: str) -> list[tuple[str, int]]:
    from babel.dates import get_month_names

    forms = product(("wide", "abbreviated"), ("format", "stand-alone"))
    names = (get_month_names(width, context, language) for width, context in forms)  # type: ignore[arg-type]
    return [(unaccented(name).split()[-1], month) for own in names for month, name in own.items()]


def is_day(text: str) -> bool:
    return any(day_readings(text))


def seconds(clock: str) -> float:
    """Since midnight, for "9:05" or "09:05:30". 0 for a blank, and NaN for a time that no day has."""
    hours, minutes, rest = [*map(int, clock.split(":")), 0][:3] if clock else (0, 0, 0)
    return hours * 3600 + minutes * 60 + rest if hours <= 24 and minutes < 60 and rest <= 60 else float("nan")


def half_of_day(text: str) -> float:
    """1 for PM, -1 for AM, and 0 for a 24-hour clock."""
    text = text.lower()
    return 1 if _AFTERNOON.search(text) else -1 if _MORNING.search(text) else 0


def zone_seconds(text: str) -> float:
    """How far ahead of UTC the zone after a time is. 0 where there is none, or its letters are not known."""
    if offset := re.search(r"([+−-])(\d\d?):?(\d\d)?(?!\d)", text):
        return (int(offset[2]) * 3600 + int(offset[3] or 0) * 60) * (1 if offset[1] == "+" else -1)
    return next((_zone_letters()[word] for word in text.upper().split() if word in _zone_letters()), 0)


@cache
def _zone_letters() -> dict[str | None, float]:
    moments = (dt.datetime(2026, month, 15, tzinfo=ZoneInfo(zone)) for zone in _ZONES for month in (1, 7))
    return {moment.tzname(): (moment.utcoffset() or dt.timedelta()).total_seconds() for moment in moments}


def _date(year: int, month: int, day: int) -> dt.date | None:
    with suppress(ValueError):
        return dt.date(year, month, day)
    return None
