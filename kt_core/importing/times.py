"""A column of times. The order of day and month is settled once for the whole column."""

import datetime as dt
import re
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kt_core.errors import excerpt
from kt_core.importing import dates
from kt_core.importing.cells import Texts, cast, number, plain_numbers, says_nothing
from kt_core.importing.roles import Role
from kt_core.importing.table import Table
from kt_core.importing.upload import Undecided

_PARTS = r"(?s)^(?P<day>.*?)(?:(?P<clock>\d{1,2}:\d\d(?::\d\d)?)(?:[.,](?P<fraction>\d{1,9}))?(?P<after>.*))?$"
_BATCH = 500_000  # rows whose parts are in memory at once
_NOT_WHEN_SAT = re.compile(r"export|print|generated|download|updated|birth", re.IGNORECASE)
_THOUSANDS = re.compile(r"-?\d{1,3}(?:[,. '\u202f]\d{3})+")
# A number means a date where all of them lie from 2000 to 2050 on one of these clocks: (name, 1970, microseconds).
_CALENDARS = (("a spreadsheet's day numbers", 25569, 86400e6), ("Unix seconds", 0, 1e6), ("Unix milliseconds", 0, 1e3))
_YEAR_2000, _YEAR_2050 = 946684800e6, 2524608000e6


def read_times(table: Table, column: int | None, clock: int | None = None, strict: bool = False) -> np.ndarray | None:
    """datetime64, in UTC where a zone is given, or floats for a clock with no calendar. None for no times at all.

    `clock` is a separate column with the time of day. A cell that cannot be read is a problem if `strict`, and
    otherwise a remark: a quiz's marks are worth having even where its month names are in an unknown language.
    """
    if column is None or not len(table):
        return None
    table.column_roles.set(column, Role.DATE)
    cells = table.cells(column)
    if clock is not None:
        cells = pc.binary_join_element_wise(cells, table.cells(clock), " ")
    times = _numeric(table, column, cells)
    if times is None:
        times = _iso(cells)
    if times is None:
        times, unread = _spelt_out(table, cells)
        if strict:
            table.reject(unread, column, "is not a date", "Write it as 2026-10-12 09:30, or leave it blank")
        elif (unread := unread & table.kept).any():
            example = excerpt(cells[int(unread.argmax())].as_py())
            table.assume(f"Times such as {example} could not be read, so those answers have no date.", "date")
    return None if np.isnan(times).all() else times


def finish_column(table: Table, names: Sequence[str], among: Iterable[int]) -> int | None:
    """The column with one of these keys or, in another language, the last that holds dates."""
    among = list(among)
    if (column := table.find(*names, among=among)) is not None:
        return column
    return next((column for column in reversed(among) if table.mostly(column, dates.is_day)), None)


def date_in(table: Table, texts: Iterable[str], day_first: bool | None = None) -> dt.date | None:
    """The first date in these titles or cells. `day_first` is the order that the program that wrote them uses."""
    for text in texts:
        first, second = dates.day_readings(text)
        if (first or second) and not _NOT_WHEN_SAT.search(text):
            if first and second and first != second:
                day_first = _settled_order(table, text.strip(), day_first is not False)
                return first if day_first else second
            return first or second
    return None


def _numeric(table: Table, column: int, cells: pa.ChunkedArray) -> np.ndarray | None:
    numbers = plain_numbers(cells)
    if numbers is None and table.mostly(column, lambda text: number(text) >= 0 or _THOUSANDS.fullmatch(text)):
        texts = Texts.of(cells)
        grouped = all(_THOUSANDS.fullmatch(text) or not re.search("[,.]", text) for text in texts.values)
        numbers = texts.numbers(lambda text: number(re.sub(r"[,. '\u202f]", "", text) if grouped else text))
        unread = np.isnan(numbers) & ~texts.where(says_nothing)
        table.reject(unread, column, "is not a number like the other times", "Correct it or leave it blank")
    if numbers is None or np.isnan(numbers).all():
        return numbers
    for name, origin, microseconds in _CALENDARS:
        low, high = ((float(end(numbers)) - origin) * microseconds for end in (np.nanmin, np.nanmax))
        if low >= _YEAR_2000 and high < _YEAR_2050:
            table.assume(f"The numbers under {excerpt(table.header[column])} were read as {name}.")
            step = 1e6 if origin else 1e3  # a day number carries rounding errors below a second
            return (np.round((numbers - origin) * (microseconds / step)) * step).astype("datetime64[us]")
    return numbers


def _iso(cells: pa.ChunkedArray) -> np.ndarray | None:
    for zone in (None, "UTC"):
        if (times := cast(cells, pa.timestamp("us", zone))) is not None:
            return times.to_numpy()
    return None


def _spelt_out(table: Table, cells: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
    """The times, and the rows that could not be read. A million times have few distinct days and times of day."""
    days, clocks, halves = zip(
        *(_split(cells[start : start + _BATCH]) for start in range(0, len(cells), _BATCH)), strict=True
    )
    day, seconds = Texts.end_to_end(days), np.concatenate(clocks)
    del days, clocks
    dayless = day.where(says_nothing)
    given = ~(dayless & (seconds == 0))
    if dayless.all():
        return np.where(given, seconds, np.nan), np.isnan(seconds)
    times = _days(table, day, any(halves))[day.codes]
    times += np.rint(np.multiply(seconds, 1e6, out=seconds), out=seconds).astype("timedelta64[us]")
    return times, given & np.isnat(times)


def _split(cells: pa.ChunkedArray) -> tuple[Texts, np.ndarray, bool]:
    """The days, the seconds from midnight in UTC, and whether the clock has AM and PM."""
    parts = pc.extract_regex(cells, _PARTS)
    day, clock, after = (Texts.of(pc.struct_field(parts, name)) for name in ("day", "clock", "after"))
    fraction = pc.binary_join_element_wise("0", pc.struct_field(parts, "fraction"), ".").cast(pa.float64()).to_numpy()
    seconds = clock.numbers(dates.seconds)
    half = np.sign(after.numbers(dates.half_of_day) + day.numbers(dates.half_of_day))
    seconds = np.where((half != 0) & (seconds < 13 * 3600), seconds % 43200 + 43200 * (half > 0), seconds)
    return day, seconds + fraction - after.numbers(dates.zone_seconds), bool(half.any())


def _days(table: Table, day: Texts, twelve_hour: bool) -> np.ndarray:
    """The date of each of `day.values`."""
    first, second = np.array([dates.day_readings(text) for text in day.values], "datetime64[us]").T
    if np.array_equal(first, second, equal_nan=True):
        return first
    if table.options.day_first is None and (lead := np.isnat(second).sum() - np.isnat(first).sum()):
        return first if lead > 0 else second
    read = ~(np.isnat(first) | np.isnat(second))
    example = day.values[int((read & (first != second)).argmax())].strip(" T,")
    orders = [np.argsort(days[read], kind="stable") for days in (first, second)]
    if table.options.day_first is None and (orders[0] != orders[1]).any():
        raise Undecided(
            f"{table.problems.source}: {excerpt(example)} could have the day or the month first, and the order of the "
            "answers depends on which. Say which it is (--first), or write the dates as 2026-10-12.",
            "day_first",
            {"Day first": True, "Month first": False},
        )
    # Answers are given within days of each other more often than on the same day of different months.
    spans = [np.ptp(days[read]) if read.any() else 0 for days in (first, second)]
    american = spans[1] < spans[0] if spans[0] != spans[1] else twelve_hour
    return first if _settled_order(table, example, not american) else second


def _settled_order(table: Table, example: str, likely_day_first: bool) -> bool:
    day_first = likely_day_first if table.options.day_first is None else table.options.day_first
    table.assume(f"{excerpt(example)} was read with the {'day' if day_first else 'month'} first.", "day_first")
    return day_first
