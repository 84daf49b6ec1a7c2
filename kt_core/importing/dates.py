"""Days and times of day as exports and teachers write them, in several languages."""

import datetime as dt
import re
from contextlib import suppress

from kt_core.importing.people import unaccented

_MONTH_NAMES = """
january januar janner janvier enero janeiro gennaio januari gener ianuarie tammikuuta stycznia styczen ledna leden
  ocak января январь січня;
february februar fevrier febrero fevereiro febbraio februari febrer februarie helmikuuta lutego luty unora unor subat
  февраля февраль лютого;
march marz maerz mrz mars marzo marco maart mrt marts maret martie marcius maaliskuuta marca marzec brezna brezen mart
  марта березня;
april avril abril aprile aprilie aprilis huhtikuuta kwietnia kwiecien dubna duben nisan апреля апрель квітня;
may mai mayo maio maggio mei maj maig majus toukokuuta maja kvetna kveten mayis мая маи травня;
june juni juin junio junho giugno juny iunie junius kesakuuta czerwca czerwiec cervna cerven haziran июня июнь червня;
july juli juillet julio julho luglio juliol iulie julius heinakuuta lipca lipiec cervence cervenec temmuz июля июль
  липня;
august aout agosto augustus augusti agustus elokuuta sierpnia sierpien srpna srpen agustos августа серпня;
september septembre septiembre setiembre setembro settembre setembre septembrie szeptember syyskuuta wrzesnia wrzesien
  zari eylul сентября сентябрь вересня;
october oktober octobre octubre outubro ottobre octombrie lokakuuta pazdziernika rijna rijen ekim октября октябрь
  жовтня;
november novembre noviembre novembro noiembrie marraskuuta listopada listopadu kasim ноября ноябрь листопада;
december dezember decembre diciembre dezembro dicembre desember desembre decembrie joulukuuta grudnia grudzien
  prosince prosinec aralik декабря декабрь грудня;
"""
_ZONES = {
    -10: "hst", -9: "akst", -8: "pst akdt", -7: "mst pdt", -6: "cst mdt", -5: "est cdt", -4: "edt", 1: "bst cet mez",
    2: "cest mesz eet", 3: "eest oesz", 9: "jst", 10: "aest", 11: "aedt", 12: "nzst", 13: "nzdt",
}  # fmt: skip
_AFTERNOON = re.compile(r"(?<![a-z])p\.? ?m\b|nachm|午後|下午|오후")
_MORNING = re.compile(r"(?<![a-z])a\. ?m\b|(?<![a-z])am\b(?!\W*\d)|vorm|午前|上午|오전")

_Y, _D, _M = r"(?P<year>(?:19|2[01])\d\d)", r"(?P<day>\d\d?)", r"<(?P<month>\d\d?)>"
_ANY_YEAR = r"(?P<year>(?:19|2[01])?\d\d)"
_SPELLINGS = [
    re.compile(rf"(?<!\d){pattern}(?!\d)")
    for pattern in (
        rf"{_Y} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?{_D}",
        rf"{_M}\W{{0,2}}{_D}[a-z]{{0,2}}\W{{1,3}}{_Y}",
        rf"{_D}[^\d<]{{0,8}}{_M}[^\d<]{{0,6}}{_ANY_YEAR}",
        rf"{_Y}\W{{0,2}}{_M}\W{{0,2}}{_D}",
        rf"{_D}(?P<either>[-/.]) ?(?P<month>\d\d?)(?P=either) ?{_ANY_YEAR}",
    )
]


def _month_words() -> dict[str, int]:
    """Every name, and every abbreviation that fits one month only."""
    months: dict[str, set[int]] = {}
    for month, names in enumerate(_MONTH_NAMES.split(";"), 1):
        for name in names.split():
            for length in range(3, len(name) + 1):
                months.setdefault(name[:length], set()).add(month)
    return {word: found.pop() for word, found in months.items() if len(found) == 1} | {"mar": 3, "cerven": 6}


_MONTHS = _month_words()


def day_readings(text: str) -> tuple[dt.date | None, dt.date | None]:
    """The day that the text names if days come first, and if months do. They differ only for the likes of 03/04/26."""
    text = unaccented(text[:300]).replace("ı", "i")
    text = re.sub(r"[^\W\d_]{3,}", lambda word: f"<{_MONTHS[word[0]]}>" if word[0] in _MONTHS else word[0], text)
    for spelling in _SPELLINGS:
        if match := spelling.search(text):
            year, month, day = (int(match[part]) for part in ("year", "month", "day"))
            year += 0 if year > 99 else 2000 if year < 70 else 1900
            as_written = _date(year, month, day)
            either = match.groupdict().get("either", ".") != "."  # nobody puts the month first between dots
            return as_written, _date(year, day, month) if either else as_written
    return None, None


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
    if offset := re.search(r"([+\-−])(\d\d?):?(\d\d)?\)?$", text):
        return (1 if offset[1] == "+" else -1) * (int(offset[2]) * 3600 + int(offset[3] or 0) * 60)
    letters = set(text.lower().split())
    return next((hours * 3600 for hours, names in _ZONES.items() if letters & set(names.split())), 0)


def _date(year: int, month: int, day: int) -> dt.date | None:
    with suppress(ValueError):
        return dt.date(year, month, day)
    return None
