"""Checks the three input frames, and returns them with standard columns and types.

A message names a frame by `frame.attrs["source"]` and a row by its index label, so a reader that sets the file's
name and line numbers gets errors that point into the file.
"""

from collections.abc import Collection

import networkx as nx
import numpy as np
import pandas as pd

from kt_core.classroom import limits
from kt_core.classroom.graph import find_cycle, spell_cycle
from kt_core.classroom.names import fold
from kt_core.classroom.spelling import told_apart, usual_spellings
from kt_core.errors import DataError, Problems, excerpt

_ROUNDING = 0.0051  # how far a credit written to two places can be from its points over its maximum


class Checker:
    """Reads one frame's columns, whatever their case, and gathers its problems."""

    def __init__(self, frame: pd.DataFrame, role: str, required: tuple[str | tuple[str, ...], ...]) -> None:
        """A tuple in `required` is a column's usual name, then the others that will do."""
        if not isinstance(frame, pd.DataFrame):
            raise DataError(f"{role}: expected a pandas DataFrame. For files, use Classroom.from_files.")
        self.problems = Problems(frame.attrs.get("source", role))
        limits.require_within(len(frame), limits.ROWS, "rows", self.problems.source, "Split it by class")
        self.frame = frame.set_axis([fold(str(name)) for name in frame.columns], axis=1)
        alternatives = [(names,) if isinstance(names, str) else names for names in required]
        remedy = f"Name the columns {', '.join(names[0] for names in alternatives)}"
        for names in alternatives:
            if not any(name in self.frame for name in names):
                self.problems.add(f'there is no "{names[0]}" column', remedy)
        self.problems.raise_if_any()

    def column(self, name: str) -> pd.Series:
        column = self.frame[name] if name in self.frame else pd.Series(np.nan, self.frame.index, np.float32)
        if isinstance(column, pd.DataFrame):
            raise DataError(f'{self.problems.source}: two columns are called "{name}". Remove or rename one.')
        return column

    def names(self, name: str, longest: int = limits.NAME_LENGTH) -> pd.Categorical:
        """Trimmed text, with blanks missing. Only the distinct values are looked at."""
        if name not in self.frame:
            return pd.Categorical.from_codes(np.full(len(self.frame), -1, np.int8), pd.Index([], dtype="str"))
        codes, values = pd.factorize(self.column(name))
        texts = [_text(value) for value in values]
        too_long = np.array([*(len(text) > longest for text in texts), False])
        self.reject(too_long[codes], name, f"is longer than {longest:,} characters", "Shorten it")
        merged, distinct = pd.factorize(pd.array([text or None for text in texts], dtype="str"))
        return pd.Categorical.from_codes(np.append(merged, -1).astype(np.int32)[codes], pd.Index(distinct))

    def numbers(self, name: str, highest: float, fault: str, remedy: str) -> np.ndarray:
        """Floats from 0 to `highest`, with blanks as NaN."""
        column = self.column(name)
        if column.dtype.kind in "biuf":
            values = column.to_numpy(float, na_value=np.nan)
            given = ~np.isnan(values)
        else:
            values = pd.to_numeric(column.astype(object), errors="coerce").to_numpy(float, na_value=np.nan)
            given = _filled(column)
        self.reject(given & ~((values >= 0) & (values <= highest)), name, fault, remedy)
        return values

    def times(self) -> np.ndarray:
        """datetime64 for dates (in UTC where they have a zone), floats for any other clock."""
        column = self.column("time")
        if column.dtype.kind in "iuf":
            clock = column.to_numpy(float, na_value=np.nan)
            self.reject(np.isinf(clock), "time", "is not a time", "Correct it or leave it blank")
            return clock
        if column.dtype.kind == "M":
            return (column.dt.tz_convert(None) if column.dt.tz else column).to_numpy("datetime64[us]")
        codes, distinct = pd.factorize(column)
        values = pd.Series([*np.asarray(distinct, object), None], dtype=object)
        given, numbers = _filled(values), pd.to_numeric(values, errors="coerce").to_numpy(float, na_value=np.nan)
        if np.isfinite(numbers[given]).all():
            return numbers[codes]
        dates = pd.to_datetime(values.astype("str").str.strip(), format="ISO8601", errors="coerce", utc=True)
        unread = given & dates.isna().to_numpy()
        self.reject(unread[codes], "time", "is not a date", "Write it as 2026-10-12 09:30, or pass datetimes")
        return dates.dt.tz_convert(None).to_numpy("datetime64[us]")[codes]

    def reject(self, bad: np.ndarray, name: str, fault: str, remedy: str) -> None:
        if bad.any():
            first = self.column(name).iloc[bad.argmax()]
            self.problems.add(f"{excerpt(first)} {fault}", remedy, self.frame.index[bad], name)

    def require(self, names: pd.Categorical, name: str, needed: np.ndarray) -> None:
        if (blank := needed & names.isna()).any():
            self.problems.add(
                f"the {name} is blank", "Fill it in or delete the row", self.frame.index[blank].unique(), name
            )

    def result(self, columns: dict[str, object], keep: np.ndarray) -> pd.DataFrame:
        self.problems.raise_if_any()
        table = pd.DataFrame(columns, self.frame.index, copy=False)
        table = table if keep.all() else table[keep]
        table.attrs["source"] = self.problems.source
        return table


def clean_responses(frame: pd.DataFrame) -> pd.DataFrame:
    """student, question, quiz, class and choice (categories), points, time and, where marks are given, maximum.

    With no maximum, points are out of 1. A row with no mark is no answer.
    """
    check = Checker(frame, "responses", ("student", "question", ("correct", "points")))
    student = check.names("student")
    question = check.names("question", limits.QUESTION_LENGTH)
    marks = _marks(check)
    marked = ~np.isnan(marks["points"])
    check.require(student, "student", marked)
    check.require(question, "question", marked)
    if not marked.any() and not check.problems.found:
        check.problems.add("there are no marked answers", "Give a row for each answer, with its credit")
    columns = {
        "student": student,
        "question": question,
        "quiz": check.names("quiz"),
        "class": check.names("class"),
        "choice": check.names("choice", limits.QUESTION_LENGTH),
        "time": check.times(),
    }
    _reject_namesakes(check, pd.DataFrame(columns, copy=False), marked)
    return check.result(columns | marks, marked)


def _marks(check: Checker) -> dict[str, np.ndarray]:
    """points, and maximum unless all that is given is `correct`."""
    credit = check.numbers("correct", 1, "is not a credit from 0 to 1", "Divide each mark by its question's maximum")
    if "correct" in check.frame and "maximum" not in check.frame:
        return {"points": credit}
    largest = float(np.finfo(float).max)
    points = check.numbers("points", largest, "is not a mark", "Give a number from 0 up, or leave it blank")
    maximum = check.numbers("maximum", largest, "is not a maximum", "Give a number above 0, or leave it blank for 1")
    maximum = np.where(np.isnan(maximum), 1.0, maximum)
    points = np.where(np.isnan(points), credit * maximum, points)
    check.reject((maximum == 0) & ~np.isnan(points), "maximum", "is not a maximum", "Give a number above 0")
    check.reject(points > maximum, "points", "is above its maximum", 'Correct it, or give its "maximum"')
    disagree = np.abs(points - credit * maximum) > _ROUNDING * maximum
    check.reject(disagree, "correct", "is not the points over the maximum", 'Leave out "correct" or "points"')
    return {"points": points, "maximum": maximum}


def _reject_namesakes(check: Checker, answers: pd.DataFrame, marked: np.ndarray) -> None:
    """A student may change class, but a name that answers one question of one quiz in two classes is two children."""
    if len(answers["class"].cat.categories) < 2:
        return
    answer = ["student", "quiz", "question"]
    distinct = answers[marked].drop_duplicates([*answer, "class"])
    twice = np.zeros(len(answers), bool)
    twice[distinct.index[distinct.duplicated(answer)]] = True
    check.reject(twice, "student", "sat the same questions in two classes", "Give each child a name of their own")


def clean_qmatrix(frame: pd.DataFrame | None) -> pd.DataFrame:
    """question, concept and quiz, a row a tag. A question with a blank concept is untagged."""
    frame = pd.DataFrame(columns=["question", "concept"]) if frame is None else frame
    check = Checker(frame, "qmatrix", ("question", "concept"))
    question, concept = check.names("question", limits.QUESTION_LENGTH), check.names("concept")
    check.require(question, "question", concept.notna())
    return check.result({"question": question, "concept": concept, "quiz": check.names("quiz")}, concept.notna())


def clean_prerequisites(frame: pd.DataFrame | None, apart: Collection[str] = ()) -> pd.DataFrame:
    """prerequisite, concept and weight, with no cycle. A row with one name declares a concept and no edge."""
    frame = pd.DataFrame(columns=["prerequisite", "concept"]) if frame is None else frame
    check = Checker(frame, "prerequisites", ("prerequisite", "concept"))
    before, after = check.names("prerequisite"), check.names("concept")
    weight = check.numbers("weight", 1e6, "is not a weight", "Give a number from 0 up, or leave it blank for 1")
    columns = {"prerequisite": before, "concept": after, "weight": np.nan_to_num(weight, nan=1.0)}
    usual = usual_spellings([*before.dropna(), *after.dropna()], {*apart, *told_apart(before, after)})
    graph = nx.DiGraph()
    for row, prerequisite, concept in zip(frame.index, before, after, strict=True):
        if isinstance(prerequisite, str) and isinstance(concept, str):
            graph.add_edge(usual[prerequisite], usual[concept], row=row)
    if cycle := find_cycle(graph):
        rows = [graph.edges[edge]["row"] for edge in nx.utils.pairwise(cycle, cyclic=True)]
        check.problems.add(f"the prerequisites form a cycle: {spell_cycle(cycle)}", "Remove one of these edges", rows)
    return check.result(columns, before.notna() | after.notna())


def _text(value: object) -> str:
    # One blank turns a column of whole numbers into floats; id 7 must not become "7.0".
    return str(int(value)) if isinstance(value, float | np.floating) and value.is_integer() else str(value).strip()


def _filled(column: pd.Series) -> np.ndarray:
    return (column.notna() & (column.astype("str").str.strip() != "")).to_numpy(bool)
