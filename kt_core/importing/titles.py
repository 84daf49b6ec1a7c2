"""What a paper is called, and which class sat it, from a sheet's title, the sheet's name or the file's."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from kt_core.classroom import limits
from kt_core.importing.dates import find_day

# What browsers and quiz tools add to a quiz's name when they make a file name of it.
_FILE_NAME_EXTRAS = re.compile(
    r"(\.(csv|tsv|txt|xlsx?|xlsm|ods|gz|zip|download)| ?\((\d+(-\d+)?|responses)\)|-grades|_scores|"
    r"( quiz)? student analysis report| - copy| - attempt details)$",
    re.IGNORECASE,
)
# "8B", "10X2" and "Year 9 Set 2", but not "3D shapes" or "Paper 1H".
_CLASS = (
    r"(?:(?i:class|klasse|form) )?(?:[5-9]|1[0-3])[A-Za-z]{1,2}\d?(?:/\w{1,4})?|(?i:(?:year \d\d? )?(?:set|period) \d)"
)
_CLASS_PLACES = (re.compile(rf"^({_CLASS})(?![^\W_])"), re.compile(rf"(?:[,(_]|\s[-–])\s*({_CLASS})\)?$"))
_SAYS_NOTHING = re.compile(
    r"(sheet|tabelle|feuil|hoja|foglio|blad|table|book|page|data|marks?|markbook|gradebook|grades|scores|results|qla)?"
    r" ?\d*|.*:.*",
    re.IGNORECASE,
)


class Title(NamedTuple):
    paper: str
    class_name: str


def quiz_name(file_name: str) -> str:
    name = file_name.strip()
    while (shorter := _FILE_NAME_EXTRAS.sub("", name).strip()) not in (name, ""):
        name = shorter
    return name[: limits.NAME_LENGTH - 10] or "Quiz"


def title_of(inside: Iterable[str], file_name: str) -> Title:
    """The first name that says something, less its class and date. Those `inside` the file come before its own."""
    titles = [_split(text[: limits.NAME_LENGTH]) for text in (*inside, quiz_name(file_name))]
    papers = (title.paper for title in titles if not _SAYS_NOTHING.fullmatch(title.paper))
    classes = (title.class_name for title in titles if title.class_name)
    return Title(next(papers, quiz_name(file_name)), next(classes, ""))


def is_class_name(text: str) -> bool:
    return bool(re.fullmatch(_CLASS, text))


def without_date(text: str) -> str:
    day = find_day(text)
    return _trimmed(text.replace(day[0], "") if day else text)


def _split(text: str) -> Title:
    text = without_date(text)
    for place in _CLASS_PLACES:
        if (match := place.search(text)) and not re.fullmatch(r"\d+th", match[1]):
            return Title(_trimmed(place.sub("", text)), match[1])
    return Title(text, "")


def _trimmed(text: str) -> str:
    return " ".join(text.replace("()", "").split()).strip(" ,:;_-–—|")
