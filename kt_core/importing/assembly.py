"""A layout's marks to a receipt, by one set of rules for every layout."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from kt_core.classroom import limits
from kt_core.classroom.names import fold
from kt_core.importing import headings, students
from kt_core.importing.cells import Texts, combinations
from kt_core.importing.marks import Marks, pick, spread
from kt_core.importing.maxima import settle_maxima
from kt_core.importing.people import Person, display_names
from kt_core.importing.receipt import Receipt
from kt_core.importing.table import Table
from kt_core.importing.titles import quiz_name, title_of

_ABSENCES = ("no marks", "nothing was handed in", "the attempt was not finished")
_BATCH = 1_000_000  # rows that are copied at once
_ESSAY = "\0"  # stands for any text too long to keep


def make_receipt(table: Table, marks: Marks, layout: str, sheets: Sequence[str]) -> Receipt:
    person, people = students.identify(table, marks.who, layout.split()[0])
    keep = _answered(table, marks, Texts(person, [someone.name for someone in people]))
    sheet = f" ({table.grid.sheet})" if len(sheets) > 1 else ""
    name = quiz_name(table.name) + sheet
    answers = _answers(table, marks, keep, name)
    maxima = settle_maxima(table, marks, answers, keep)
    student = Texts(pick(person, keep), [str(place) for place in range(len(people))])
    if not (worth := answers.maximum.to_numpy() > 0).all():
        answers, student = _without(answers, ~worth), student.at(worth)
    table.problems.raise_if_any()
    if answers.empty:
        raise table.refusal("no question is worth any marks", "Give each question its maximum")
    present = student.categorical()
    sat = [people[int(place)] for place in present.categories]
    answers.insert(0, "student", present.rename_categories(display_names(sat)))
    quizzes, first = answers.quiz.cat.categories, answers.time.min()
    named = [quizzes[0]] if marks.quiz is not None and len(quizzes) == 1 else []
    banners = [
        cells[0]
        for row in (table.above if marks.titles is None else marks.titles)
        if len(cells := list(filter(None, row))) == 1
    ]
    own_sheet = [table.grid.sheet] if len(sheets) > 1 else []
    title = title_of([*named, *own_sheet, *banners[:1]], table.name)
    return Receipt(
        source=table.name + sheet,
        layout=layout,
        answers=answers,
        people=tuple(sat),
        absent=_absent(table, person, people, sat),
        questions=_questions(marks, keep, name, answers),
        title=title.paper,
        class_name=title.class_name,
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


def _answered(table: Table, marks: Marks, name: Texts) -> np.ndarray:
    """Which of the points are answers: those of a named student to a named question, in a row that is kept."""
    marked, unasked = ~np.isnan(marks.points), spread(marks.question.blank, marks.points)
    has_mark, nameless, a_log = marked.any(axis=1), name.blank, marked.shape[1] == 1
    if a_log and marks.typed_in and (nameless & has_mark).any():
        if not marks.who.columns:
            raise table.refusal("no column says whose marks these are", "Give one the role of student or id")
        table.reject(nameless & has_mark, marks.who.columns[0], "is blank", "Fill in the student or delete the row")
    # Teachers add totals and averages to downloads too. In a log, "Average" with a question is somebody's nickname.
    summary = name.where(headings.is_summary)
    if a_log:
        table.leave_out(summary & unasked.all(axis=1), "a summary row")
    elif summary.any() and not marks.typed_in:  # a gradebook has sorted its rows out already
        sat = marks.time is not None and ~pd.isna(marks.time)
        table.leave_out(summary & table.texts(marks.who.email).blank & np.logical_not(sat), "a summary row")
    table.leave_out(nameless & has_mark, "no student is named")
    table.leave_out(~nameless & ~has_mark, "no marks")
    keep = marked & table.kept[:, None]
    if (lost := (keep & unasked).any(axis=1)).any():
        table.problems.add("a mark has no question", "Fill it in or delete the row", table.rows[lost])
    if (keep := keep & ~unasked).any():
        return keep
    table.problems.raise_if_any()
    if has_mark.any() and nameless[has_mark].all():
        raise table.refusal("no row says which student it is", "Collect names or emails, or type them in")
    raise table.refusal("there are no marked answers", "Give the file again once some work has been marked")


def _pick_texts(texts: Texts, keep: np.ndarray) -> Texts:
    return Texts(pick(texts.codes, keep), texts.values)


def _quiz(marks: Marks, name: str) -> Texts:
    unnamed = name if marks.one_quiz else ""
    spellings: dict[str, str] = {}
    return (marks.quiz or Texts.across([""])).renamed(lambda quiz: spellings.setdefault(fold(quiz), quiz) or unnamed)


def _answers(table: Table, marks: Marks, keep: np.ndarray, name: str) -> pd.DataFrame:
    rows = table.rows if keep.shape[1] == 1 and keep.all() else pd.Index(pick(table.rows.to_numpy(), keep))
    question, quiz = _pick_texts(marks.question, keep), _pick_texts(_quiz(marks, name), keep)
    for what, texts, longest in (("question", question, limits.QUESTION_LENGTH), ("quiz", quiz, limits.NAME_LENGTH)):
        if (long := texts.where(lambda text: len(text) > longest)).any():  # noqa: B023
            table.problems.add(f"a {what} is longer than {longest:,} characters", "Shorten it", rows[long].unique())
    columns = {
        "question": question.categorical(),
        "quiz": quiz.categorical(),
        "points": pick(marks.points, keep),
        "time": pick(_times(table, marks), keep),
        "choice": _sparse_column(_choices(marks, keep), keep, len(rows)),
        "class": _sparse_column(None if marks.who.section is None else table.texts(marks.who.section), keep, len(rows)),
    }
    return pd.DataFrame(columns, rows, copy=False)


def _choices(marks: Marks, keep: np.ndarray) -> Texts | None:
    """Options and short answers. A long answer that nobody else gave is an essay. Many make their question one."""
    if marks.choice is None:
        return None
    choice = marks.choice.renamed(lambda text: text if len(text) <= limits.NAME_LENGTH else _ESSAY * marks.essays)
    if not marks.essays:
        return choice
    codes, question = spread(choice.codes, keep), spread(marks.question.codes, keep)
    long = np.array([len(text) > 40 or len(text.split()) > 6 for text in choice.values])
    prose = keep & (long & (np.bincount(codes[keep], minlength=len(long)) == 1))[codes]
    prose |= keep & spread(choice.where(_ESSAY.__eq__), keep)
    count = len(marks.question.values)
    given, written = (
        np.bincount(question[own], minlength=count) for own in (keep & ~spread(choice.blank, keep), prose)
    )
    return Texts(codes, choice.values).without(prose | (4 * written > given)[question])


def _sparse_column(texts: Texts | None, keep: np.ndarray, count: int) -> pd.Categorical:
    if texts is None:
        return pd.Categorical.from_codes(np.full(count, -1, np.int8), pd.Index([], dtype="str"))
    return _pick_texts(texts, keep).categorical()


def _absent(table: Table, person: np.ndarray, people: list[Person], sat: list[Person]) -> tuple[Person, ...]:
    away = _left_out_for(table, _ABSENCES.__contains__)
    listed_only = (people[place] for place in pd.unique(person[away]).tolist())
    present = set(sat)
    return tuple(someone for someone in listed_only if someone.name and someone not in present)


def _questions(marks: Marks, keep: np.ndarray, name: str, answers: pd.DataFrame) -> pd.DataFrame:
    parts = [marks.question, _quiz(marks, name), *(own or Texts.across([""]) for own in (marks.key, marks.vendor_id))]
    found: dict[tuple[str, ...], None] = {}
    for start in range(0, len(keep), _BATCH):
        rows = slice(start, start + _BATCH)
        by_column = (Texts(spread(part.codes, keep)[rows].T[keep[rows].T], part.values) for part in parts)
        codes, asked = combinations(*by_column)
        found |= dict.fromkeys(asked[code] for code in pd.unique(codes))
    table = pd.DataFrame(list(found), columns=["question", "quiz", "key", "vendor_id"])
    grouped = table[table.question.isin(answers.question.cat.categories)].groupby(["question", "quiz"], sort=False)
    # Versions of one paper may have different keys.
    keys = table[table.key != ""].groupby(["question", "quiz"]).key.nunique()
    table = grouped.max()
    table.loc[table.index.isin(keys.index[keys > 1]), "key"] = ""
    return table.reset_index()


def _times(table: Table, marks: Marks) -> np.ndarray:
    if isinstance(marks.date, np.ndarray) and marks.time is None:
        return np.where(np.isnat(marks.date), np.datetime64(table.options.date or "NaT", "us"), marks.date)
    date = np.datetime64(
        table.options.date or (None if isinstance(marks.date, np.ndarray) else marks.date) or "NaT", "us"
    )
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


def _left_out_for(table: Table, test: Callable[[str], bool]) -> np.ndarray:
    """The rows that were left out for a reason that passes."""
    rows = np.flatnonzero(table.reason)
    return rows[np.array(list(map(test, table.reasons)))[table.reason[rows]]]


def _left_out(table: Table, person: np.ndarray, people: list[Person]) -> pd.DataFrame:
    out = _left_out_for(table, bool)
    columns = {
        "row": out + table.rows.start,
        "student": np.array([someone.name for someone in people], object)[person[out]],
        "reason": np.array(table.reasons, object)[table.reason[out]],
    }
    return pd.DataFrame(columns)
