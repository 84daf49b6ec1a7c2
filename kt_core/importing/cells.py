"""What one cell says, and columns of cells held as codes, so that each distinct value is looked at once."""

from __future__ import annotations

import html
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kt_core.classroom.names import unaccented
from kt_core.importing import headings
from kt_core.importing.people import distinguished
from kt_core.spreadsheet import unguard

NUMBER = r"\d{1,9}(?:[.,]\d{1,20})?"
MADE_A_DATE = re.compile(r"\d{4}-\d\d-\d\d( 00:00:00)?|\d\d?[-. ]+[A-Z][a-z]{2}|[A-Z][a-z]{2}-\d\d")  # of "7/10"

MARKED_OPTION = re.compile(r"(\w{1,3}) ?\((?:(c|correct|✓)|w|wrong|incorrect|✗)\)", re.IGNORECASE)  # "B (C)"

_LARGEST = 1e30  # no mark, id or time is larger, and sums of smaller numbers cannot overflow
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff]")
_NUMBER = re.compile(r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
_SIGNS_IN_NUMBERS = str.maketrans("−－．，٫", "--.,.")
_FRACTION = re.compile(r"(.*?)\s*(?:/|out of| of )\s*([^/]+)")
_HALF = re.compile(r"(\d*) ?½|(\d+) 1/2")
_POINTS = re.compile(rf"({NUMBER}) ?(?:marks?|points?|pts?|pkt|punkte?)\.?", re.IGNORECASE)
_INLINE_TAGS = "a|b|i|u|s|em|strong|span|font|sub|sup|code|small|mark|o:p"
_BLOCK_TAGS = "p|div|br|hr|li|ul|ol|h[1-6]|table|thead|tbody|tr|td|th|img|pre|blockquote|link|script|iframe"
# Only real tags, with real attributes: "a<b and b>c" is mathematics.
_TAG = rf"""</?(?:({_INLINE_TAGS})|{_BLOCK_TAGS})(?:\s+[\w:-]+=(?:"[^"]*"|'[^']*'|[^\s"'<>]+))*\s*/?>"""

_TICKS = frozenset("✓✔☑✅√○◯〇")
_PAIRS = ("ox", "+-", "ci", "rw", "rf")  # right and wrong, in a sheet that has no other letter or sign
_RIGHT = {*_TICKS, *headings.keys("true, yes, y, correct, right, wahr, richtig, ja, vrai, oui, verdadero, sí")}
_WRONG = {*"✗✘✕✖×❌", *headings.keys("false, no, n, incorrect, wrong, falsch, nein, faux, non, falso")}
_NO_MARK = {"", "?", "na", "n/a", "#n/a", "nan", "null", "none", "a", "ab", "abs", "absent", "ex", "excused", "missing"}


def tidy(text: str) -> str:
    """A cell as its author meant it: trimmed, in one Unicode spelling, and without a guard against formulas."""
    if text.isalnum() and text.isascii():
        return text
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).replace("\xa0", " ")
    if text.startswith('="') and text[2:-1].isdigit() and text.endswith('"'):  # how an export keeps leading zeros
        return text[2:-1]
    return unguard(text.strip()).strip()


def without_html(text: str) -> str:
    text = re.sub(_TAG, lambda tag: "" if tag[1] else " ", re.sub(r"(?i)<sup>", "^", text), flags=re.IGNORECASE)
    return " ".join(html.unescape(text).split())


def number(text: str) -> float:
    """NaN for anything but a finite number. Marks are small, so a comma is always the decimal mark."""
    if text.endswith(("½", "/2")) and (half := _HALF.fullmatch(text)):
        return number(half[1] or half[2] or "0") + 0.5
    if not text.isascii():
        text = "".join(str(unicodedata.decimal(c, c)) for c in text).translate(_SIGNS_IN_NUMBERS)
    value = float(text.replace(",", ".")) if len(text) < 40 and _NUMBER.fullmatch(text) else math.nan
    return value if abs(value) < _LARGEST else math.nan


class Mark(NamedTuple):
    """NaN stands for what the cell does not say."""

    points: float = math.nan
    maximum: float = math.nan
    understood: bool = True


def mark(text: str) -> Mark:
    """Reads "2", "1,5", "2 / 3", "50%", a tick or a word for right or wrong, and the usual ways to say "no mark"."""
    if not math.isnan(points := number(with_unit[1] if (with_unit := _POINTS.fullmatch(text)) else text)):
        return Mark(points)
    word = unaccented(text).strip(".-–— \ufe0e\ufe0f")
    if word in _NO_MARK:
        return Mark()
    if word in _RIGHT or word in _WRONG:
        return Mark(float(word in _RIGHT), 1)
    if option := MARKED_OPTION.fullmatch(text):
        return Mark(float(bool(option[2])), 1)
    if text.endswith("%") and not math.isnan(points := number(text[:-1].strip())):
        return Mark(points, 100)
    if len(text) < 40 and (fraction := _FRACTION.fullmatch(text)) and (maximum := number(fraction[2])) >= 0:
        points = number(fraction[1])
        return Mark(points, maximum, not math.isnan(points) or not fraction[1].strip("-–—"))
    return Mark(understood=False)


def signs(texts: Iterable[str]) -> dict[str, float]:
    """The credit of the signs that mean right or wrong only beside the others of their sheet."""
    used = {text.lower().rstrip("\ufe0e\ufe0f") for text in texts}
    if used & _TICKS:
        return {"x": 0, "△": 0.5}
    single = {text for text in used if len(text) == 1}
    return next(({pair[0]: 1, pair[1]: 0} for pair in _PAIRS if single == set(pair)), {})


def says_nothing(text: str) -> bool:
    """Whether it is a blank, a dash, "n/a" or the like."""
    said = mark(text)
    return said.understood and math.isnan(said.points)


def plain_numbers(cells: pa.ChunkedArray) -> np.ndarray | None:
    """The fast way through a column of nothing but ordinary numbers and blanks. None for any other."""
    numbers = cast(cells, pa.float64())
    if numbers is None or not pc.all(pc.is_finite(numbers), min_count=0).as_py():
        return None
    return numbers.to_numpy()


def cast(cells: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray | None:
    try:
        return pa.chunked_array(
            [pc.if_else(pc.equal(chunk, ""), None, chunk).cast(kind) for chunk in cells.chunks], kind
        )
    except pa.ArrowInvalid:
        return None


@dataclass(frozen=True, eq=False)
class Texts:
    """An array of any shape whose items are `values[codes]`."""

    codes: np.ndarray
    values: list[str]

    @classmethod
    def of(cls, cells: pa.ChunkedArray) -> Texts:
        chunks = cells.dictionary_encode().chunks
        if not chunks:
            return cls(np.empty(0, np.int32), [])
        codes = np.concatenate([chunk.indices.to_numpy() for chunk in chunks])
        texts = cls(codes, chunks[-1].dictionary.to_pylist()).renamed(tidy)
        # One blank makes a data frame write a whole column of ids as 7.0, 8.0...
        floats = all(re.fullmatch(r"(\d+\.0)?", text) for text in texts.values)
        return texts.renamed(lambda text: text[:-2]) if floats else texts

    @classmethod
    def end_to_end(cls, parts: Sequence[Texts]) -> Texts:
        starts = np.cumsum([0, *(len(part.values) for part in parts)]).tolist()
        codes = np.concatenate([part.codes + start for part, start in zip(parts, starts, strict=False)])
        return cls(codes, [value for part in parts for value in part.values]).renamed(str)

    @classmethod
    def beside(cls, columns: Sequence[Texts]) -> Texts:
        """[rows, columns]."""
        texts = cls.end_to_end(columns)
        return cls(texts.codes.reshape(len(columns), -1).T, texts.values)

    @classmethod
    def across(cls, labels: Sequence[str]) -> Texts:
        """One row, with a label for each column of marks."""
        return cls(np.arange(len(labels), dtype=np.int32)[None], list(labels)).renamed(str)

    @classmethod
    def questions(cls, labels: Sequence[str]) -> Texts:
        """Like `across`, but two columns with the same wording stay two questions."""
        return cls.across(distinguished(label or f"Q{place}" for place, label in enumerate(labels, 1)))

    @property
    def blank(self) -> np.ndarray:
        return self.where(lambda text: not text)

    def where(self, test: Callable[[str], object]) -> np.ndarray:
        return np.array([bool(test(value)) for value in self.values], bool)[self.codes]

    def numbers(self, parse: Callable[[str], float] = number) -> np.ndarray:
        return np.array([parse(value) for value in self.values], float)[self.codes]

    def renamed(self, rename: Callable[[str], str]) -> Texts:
        merged: dict[str, int] = {}
        recode = np.array([merged.setdefault(rename(value), len(merged)) for value in self.values], np.int32)
        return Texts(self.codes if len(merged) == len(recode) else recode[self.codes], list(merged))

    def joined(self, other: Texts, join: Callable[[str, str], str]) -> Texts:
        codes, pairs = combinations(self, other)
        values = [join(*pair) for pair in pairs]
        return Texts(codes, values).renamed(str)

    def counted_within(self, groups: np.ndarray) -> Texts:
        """With " (2)", " (3)"... after each text that comes again in its group."""
        items = pd.DataFrame({"group": np.broadcast_to(groups, self.codes.shape).ravel(), "code": self.codes.ravel()})
        repeat = items.groupby(["group", "code"]).cumcount().to_numpy().reshape(self.codes.shape) * ~self.blank
        suffixes = ["", *(f" ({count + 2})" for count in range(repeat.max(initial=0)))]
        return self.joined(Texts(repeat, suffixes), str.__add__)

    def without(self, where: np.ndarray) -> Texts:
        """Blank in these places."""
        return Texts(np.where(where, len(self.values), self.codes), [*self.values, ""])

    def at(self, where: object) -> Texts:
        return Texts(self.codes[where], self.values)  # type: ignore[call-overload]

    def tolist(self) -> list[str]:
        return [self.values[code] for code in self.codes.ravel().tolist()]

    def used(self) -> list[str]:
        return [self.values[code] for code in pd.unique(self.codes.ravel()).tolist()]

    def categorical(self) -> pd.Categorical:
        """The values in use, in order of appearance, with blanks missing."""
        used = [code for code in pd.unique(self.codes).tolist() if self.values[code]]
        recode = np.full(len(self.values), -1, np.int32)
        recode[used] = np.arange(len(used))
        return pd.Categorical.from_codes(
            recode[self.codes], pd.Index([self.values[code] for code in used], dtype="str")
        )


def combinations(first: Texts, *others: Texts) -> tuple[np.ndarray, list[tuple[str, ...]]]:
    """A code for each item's combination of values, and the combinations."""
    codes = first.codes
    found: list[tuple[str, ...]] = [(value,) for value in first.values]
    for other in others:
        if (count := len(other.values)) == 1:
            found = [(*start, other.values[0]) for start in found]
            continue
        pairs = codes.astype(np.int64) * count + other.codes
        flat, distinct = pd.factorize(pairs.ravel())
        codes = flat.astype(np.int32).reshape(pairs.shape)
        found = [(*found[pair // count], other.values[pair % count]) for pair in distinct.tolist()]
    return codes, found
