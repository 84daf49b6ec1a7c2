"""What a layout finds in a table, and how that becomes a receipt: one set of rules for every layout."""

import datetime as dt
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kt_core import limits, questions
from kt_core.errors import excerpt, listed
from kt_core.importing import headings, students
from kt_core.importing.cells import Texts, combinations, number
from kt_core.importing.people import Person, display_names
from kt_core.importing.receipt import Receipt, counted
from kt_core.importing.table import Table

# What browsers and quiz tools add to a quiz's name when they make a file name of it.
_FILE_NAME_EXTRAS = re.compile(
    r"(\.(csv|tsv|txt|xlsx?|xlsm|ods|gz|zip|download)| ?\(\d+(-\d+)?\)|-grades|_scores|"
    r"( quiz)? student analysis report| - copy)$",
    re.IGNORECASE,
)


@dataclass
class Marks:
    """`points` is [rows, columns], with NaN for no answer; a log has one column.

    Each other array has an item for each row, or broadcasts to that shape. A maximum is NaN where the file has none.
    """

    who: students.Who
    question: Texts
    points: np.ndarray
    maximum: np.ndarray | float = math.nan
    time: np.ndarray | None = None
    date: dt.date | None = None  # of the whole quiz, where the students have no times of their own
    quiz: Texts | None = None
    one_quiz: bool = True  # without `quiz`: whether the file is a quiz, as opposed to a log of practice
    skills: Texts | None = None
    split_skills: Callable[[str], Sequence[str]] = lambda text: [text]
    total: float = math.nan  # of the maxima, where the file gives only that
    typed_in: Sequence[int] = ()  # the columns of points, if typed by hand: there a mark out of range is a slip


def quiz_name(file_name: str) -> str:
    name = file_name.strip()
    while (shorter := _FILE_NAME_EXTRAS.sub("", name).strip()) not in (name, ""):
        name = shorter
    return name[: limits.NAME_LENGTH - 10] or "Quiz"


def make_receipt(table: Table, marks: Marks, layout: str, sheets: Sequence[str]) -> Receipt:
    person, people = students.identify(table, marks.who, layout.split()[0])
    has_mark = (~np.isnan(marks.points)).any(axis=1)
    nameless = np.array([not someone.name for someone in people], bool)[person]
    if marks.points.shape[1] == 1 and marks.typed_in:
        table.reject(nameless & has_mark, marks.who.columns[0], "is blank", "Fill in the student or delete the row")
    # Teachers add totals and averages to downloads too. In a log, "Average" with a question is somebody's nickname.
    summary = np.array([headings.key(someone.name) in headings.SUMMARY for someone in people], bool)[person]
    unasked = _spread(marks.question.blank, marks.points)
    table.leave_out(summary & (unasked.all(axis=1) | (marks.points.shape[1] > 1)), "a summary row")
    table.leave_out(nameless & has_mark, "no student is named")
    table.leave_out(~nameless & ~has_mark, "no marks")
    keep = ~np.isnan(marks.points) & table.kept[:, None]
    if (unasked := keep & unasked).any():
        table.problems.add("a mark has no question", "Fill it in or delete the row", table.rows[unasked.any(axis=1)])
        keep &= ~unasked
    if not keep.any():
        table.problems.raise_if_any()
        if has_mark.any() and nameless[has_mark].all():
            raise table.refusal("no row says which student it is", "Collect names or emails, or type them in")
        raise table.refusal("there are no marked answers", "Give the file again once some work has been marked")
    name = quiz_name(table.name) + (f" ({table.grid.sheet})" if len(sheets) > 1 else "")
    answers = _answers(table, marks, keep, name)
    maxima = _settle_maxima(table, marks, answers, keep)
    student = Texts(_pick(person, keep), [str(place) for place in range(len(people))])
    if not (worth := answers.maximum.to_numpy() > 0).all():
        answers, student = _without(answers, ~worth), student.at(worth)
    table.problems.raise_if_any()
    if answers.empty:
        raise table.refusal("no question is worth any marks", "Give each question its maximum")
    present = student.categorical()
    sat = [people[int(place)] for place in present.categories]
    answers.insert(0, "student", present.rename_categories(display_names(sat)))
    quizzes, first = answers.quiz.cat.categories, answers.time.min()
    return Receipt(
        source=table.name,
        layout=layout,
        answers=answers,
        people=tuple(sat),
        quiz=quizzes[0] if len(quizzes) == 1 else name,
        names_quizzes=marks.quiz is not None and len(quizzes) > 0,
        stamped=marks.time is not None,
        date=first.date() if isinstance(first, pd.Timestamp) else None,
        maxima=maxima,
        skills=_skills(marks, keep, name),
        left_out=_left_out(table, person, people),
        assumptions=tuple(table.assumptions),
        sheets=tuple(sheets),
        form=table.form(),
    )


def _spread(values: np.ndarray | float, keep: np.ndarray) -> np.ndarray:
    array = np.asarray(values)
    return np.broadcast_to(array[:, None] if array.ndim == 1 else array, keep.shape)


def _pick(values: np.ndarray | float, keep: np.ndarray) -> np.ndarray:
    """An item for each answer, row by row. A large log that loses no row is not copied."""
    return _spread(values, keep).reshape(-1) if keep.all() else _spread(values, keep)[keep]


def _pick_texts(texts: Texts, keep: np.ndarray) -> Texts:
    return Texts(_pick(texts.codes, keep), texts.values)


def _quiz(marks: Marks, name: str) -> Texts:
    unnamed = name if marks.one_quiz else ""
    return (marks.quiz or Texts.across([""])).renamed(lambda quiz: quiz or unnamed)


def _answers(table: Table, marks: Marks, keep: np.ndarray, name: str) -> pd.DataFrame:
    rows = table.rows if keep.shape[1] == 1 and keep.all() else pd.Index(_pick(table.rows.to_numpy(), keep))
    question, quiz = _pick_texts(marks.question, keep), _pick_texts(_quiz(marks, name), keep)
    for what, texts, longest in (("question", question, limits.QUESTION_LENGTH), ("quiz", quiz, limits.NAME_LENGTH)):
        if (long := texts.where(lambda text: len(text) > longest)).any():  # noqa: B023
            table.problems.add(f"a {what} is longer than {longest:,} characters", "Shorten it", rows[long].unique())
    columns = {
        "question": question.categorical(),
        "quiz": quiz.categorical(),
        "points": _pick(marks.points, keep),
        "time": _pick(_times(table, marks), keep),
    }
    return pd.DataFrame(columns, rows, copy=False)


def _times(table: Table, marks: Marks) -> np.ndarray:
    date = np.datetime64(table.options.date or marks.date or "NaT", "us")
    if marks.time is not None:
        return (
            np.where(np.isnat(marks.time), date, marks.time)
            if marks.time.dtype.kind == "M" and not np.isnat(date)
            else marks.time
        )
    if not np.isnat(date):
        table.assume(f"The answers are dated {date.astype('datetime64[D]')}.", "date")
    elif marks.one_quiz:
        table.assume("The file has no date.", "date")
    return np.full((1, 1), date)


def _settle_maxima(table: Table, marks: Marks, answers: pd.DataFrame, keep: np.ndarray) -> dict[str, float]:
    """Adds each answer's maximum to `answers`, brings its points within range, and returns each question's."""
    codes, asked = questions.identify(answers)
    names = questions.unique_names(asked)
    points, maximum = answers.points.to_numpy(), _pick(marks.maximum, keep).astype(float)
    chosen = np.array([table.options.maxima.get(name, math.nan) for name in names], float)
    if (chosen < 0).any() or np.isinf(chosen).any():
        raise table.refusal("a maximum must be a number from 0 up", "Correct it")
    if (chosen >= 0).any():
        np.copyto(maximum, chosen[codes], where=(chosen >= 0)[codes])
    if (unknown := np.isnan(maximum)).any():
        guessed = _guess_maxima(table, marks, names, codes[unknown], np.fmax(points, maximum), codes)
        maximum[unknown] = guessed[codes[unknown]]
    answers["points"] = _within_range(table, marks, keep, points, maximum)
    answers["maximum"] = pd.Series(maximum, answers.index, copy=False)
    highest = _highest(maximum, codes, len(names))
    if worthless := [excerpt(name) for name, most in zip(names, highest, strict=True) if most == 0]:
        table.assume(f"Worth 0, and so left out: {listed(worthless[:5], len(worthless))}.", "maxima")
    return {name: most for name, most in zip(names, highest.tolist(), strict=True) if most > 0}


def _highest(values: np.ndarray, codes: np.ndarray, count: int) -> np.ndarray:
    highest = np.zeros(count)
    np.maximum.at(highest, codes, values)
    return highest


def _guess_maxima(
    table: Table, marks: Marks, names: list[str], wanted: np.ndarray, seen: np.ndarray, codes: np.ndarray
) -> np.ndarray:
    """The highest mark seen. Where that is 0 the question is hard, unless the total shows that it is worth nothing."""
    guessed = _highest(seen, codes, len(names))
    spare = marks.total - guessed.sum()
    unknown = np.flatnonzero(np.bincount(wanted))
    if len(unscored := unknown[guessed[unknown] == 0]) and not math.isclose(spare, 0, abs_tol=0.01):
        guessed[unscored] = spare if spare > 0 and len(unscored) == 1 else 1
        shown = listed((excerpt(names[code], 30) for code in unscored[:5]), len(unscored))
        table.assume(f"Nobody scored on {shown}. A maximum of 0 leaves a question out.", "maxima")
    shown = listed((f"{excerpt(names[code], 30)} {guessed[code]:g}" for code in unknown[:12]), len(unknown))
    text = f"With no maximum in the file, the highest mark seen was used: {shown}."
    if math.isclose(guessed.sum(), marks.total, abs_tol=0.01):
        text += f" The maxima add up to the quiz's total of {marks.total:g}."
    elif not math.isnan(marks.total):
        text += f" The maxima add up to {guessed.sum():g} but the quiz is out of {marks.total:g}, so check them."
    table.assume(text, "maxima")
    return guessed


def _within_range(table: Table, marks: Marks, keep: np.ndarray, points: np.ndarray, maximum: np.ndarray) -> np.ndarray:
    # An export rounds, so 0.67 out of 0.666… is full marks and not worth a remark.
    low, high = points < 0, (points > maximum) & (maximum > 0)
    if not (low.any() or high.any() or (maximum < 0).any()):
        return points
    outside = np.zeros(keep.shape, bool)
    outside[keep] = low | (high & (points > maximum + 0.006)) | (maximum < 0)
    for place, column in enumerate(marks.typed_in):
        if outside[:, place].any():
            most = maximum[np.count_nonzero(keep.ravel()[: outside[:, place].argmax() * keep.shape[1] + place])]
            remedy = "Correct the mark, or give the question's maximum in the file"
            table.reject(outside[:, place], column, f"is not a mark from 0 to {most:g}", remedy)
    if count := int(outside.sum()):
        table.assume(f"Penalties count as 0 and extra credit as full marks, which changes {counted(count, 'mark')}.")
    return np.clip(points, 0, maximum)


def _without(answers: pd.DataFrame, dropped: np.ndarray) -> pd.DataFrame:
    left = answers[~dropped]
    return left.assign(**{name: left[name].cat.remove_unused_categories() for name in ("question", "quiz")})


def _skills(marks: Marks, keep: np.ndarray, name: str) -> pd.DataFrame:
    tags: dict[tuple[str, str, str | None], None] = {}
    if marks.skills is not None:
        keep = keep if marks.one_quiz else ~np.isnan(marks.points)  # a log may repeat a row to give a second skill
        codes, found = combinations(
            *(_pick_texts(texts, keep) for texts in (marks.question, marks.skills, _quiz(marks, name)))
        )
        for question, skills, quiz in (found[code] for code in pd.unique(codes)):
            tags |= {
                (question, skill, quiz or None): None for skill in marks.split_skills(skills) if skill and question
            }
    return pd.DataFrame(list(tags), columns=["question", "concept", "quiz"], dtype="str")


def _left_out(table: Table, person: np.ndarray, people: list[Person]) -> pd.DataFrame:
    out = np.flatnonzero(table.reason)
    columns = {
        "row": out + table.rows.start,
        "student": np.array([someone.name for someone in people], object)[person[out]],
        "reason": np.array(table.reasons, object)[table.reason[out]],
    }
    return pd.DataFrame(columns)


def only_value(table: Table, column: int | None) -> float:
    """The number that a column repeats on every row, such as the quiz's total. NaN if there are several."""
    values = {value for value in map(number, table.texts(column).values) if value > 0}
    return values.pop() if len(values) == 1 else math.nan
