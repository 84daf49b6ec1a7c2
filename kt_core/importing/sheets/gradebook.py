"""A row for each student and a column for each question: the roles of its rows and columns, and then its marks."""

import re
from dataclasses import replace

import numpy as np

from kt_core.classroom.names import fold
from kt_core.errors import excerpt, listed
from kt_core.importing import students
from kt_core.importing.cells import MARKED_OPTION, Texts, combinations, mark, signs
from kt_core.importing.concept_lists import concept_splitter
from kt_core.importing.marks import Marks, by_version
from kt_core.importing.roles import Role
from kt_core.importing.sheets import keys, rows
from kt_core.importing.sheets.columns import find_columns
from kt_core.importing.sheets.identity import find_identity
from kt_core.importing.sheets.questions import Question, questions_of
from kt_core.importing.sheets.sample import Sample
from kt_core.importing.sheets.totals import Totals
from kt_core.importing.table import Table
from kt_core.importing.times import date_in, read_times
from kt_core.importing.titles import quiz_name
from kt_core.importing.upload import Undecided

_REASONS = {
    Role.MAXIMUM: "the maxima",
    Role.KEY: "the key",
    Role.CONCEPT: "the topics",
    Role.DATE: "the dates",
    Role.QUIZ: "the quizzes' names",
    Role.TOTAL: "a summary row",
    Role.IGNORED: "not a student",
}
_AWAY = re.compile("absent|absence|abs$|away|krank|fehlt|ausente|assente|afwezig")


class Gradebook:
    TITLE = "Gradebook"

    def __init__(self, table: Table) -> None:
        """Gives each row and column of the table its role."""
        find_identity(table)
        rows.label_rows(table)
        self.sample = sample = Sample(table)
        lines = rows.Rows(sample)
        lines.find()
        self.stated = keys.stated_in(sample)
        find_columns(sample, self.stated)
        lines.check(has_maxima=bool((self.stated.maxima >= 0).any()))
        self.stated = keys.stated_in(sample)
        points, maxima = self._sampled_marks()
        if not Totals(sample, points, maxima).check():
            self._doubt_options(points, maxima)
        self.breaks = [row + 1 for row, doubt in table.row_roles.doubts.items() if doubt == rows.ANOTHER_TABLE]
        if self.breaks:  # nothing else is worth asking
            table.row_roles.doubts.clear()

    @property
    def numbered(self) -> bool:
        """A sheet that numbers no question may only hold the totals of others."""
        roles = self.sample.table.column_roles
        heads = {column: self.sample.headings[column] for column in roles.having(Role.QUESTION, Role.CHOICE)}
        return any(own.numbered and not (own.bare and column in roles.doubts) for column, own in heads.items())

    @property
    def answered(self) -> bool:
        asked = self.sample.table.column_roles.having(Role.QUESTION, Role.CHOICE)
        return bool(self.sample.filled[self.sample.having(Role.STUDENT)][:, asked].any())

    def _sampled_marks(self) -> tuple[np.ndarray, np.ndarray]:
        """[students, columns] of points, and each column's maximum. Options count where nothing else marks them."""
        sample, pupils = self.sample, self.sample.having(Role.STUDENT)
        points, maxima = sample.points[pupils], self.stated.maxima.copy()
        points[:, sample.table.column_roles.having(Role.CHOICE)] = np.nan
        for own in questions_of(sample, self.stated):
            if own.marks is None and own.choices is not None:
                key = Texts.across([own.key]) if own.keys is None else sample.cells.at(np.s_[:, [own.keys]]).at(pupils)
                choices = keys.chosen(sample.cells.at(np.s_[:, [own.choices]]).at(pupils))
                maxima[own.choices] = np.nan_to_num(own.maximum, nan=1)
                points[:, own.choices] = keys.marked(choices, key)[:, 0] * maxima[own.choices]
        return points, maxima

    def _doubt_options(self, points: np.ndarray, maxima: np.ndarray) -> None:
        """Marks with no maximum, no total and never a 0 may be the numbers of the options that were chosen."""
        table = self.sample.table
        asked = [column for column in table.column_roles.having(Role.QUESTION) if np.isnan(maxima[column])]
        given = points[:, asked][~np.isnan(points[:, asked])]
        options = len(asked) > 2 and len(given) >= 20 and np.isin(given, range(1, 7)).all() and given.max() > 2
        for column in asked if options or (table.keys[0] == "timestamp" and (given > 1).any()) else ():
            if self.sample.headings[column].aspect is None and column not in table.column_roles.doubts:
                table.column_roles.set(column, Role.QUESTION, "could hold marks, or the answers that were given")

    def read(self, table: Table) -> Marks:
        asked, roles = questions_of(self.sample, self.stated), table.column_roles
        if self.breaks:
            table.problems.add(
                "another table starts here, with other questions", "Give each its own sheet", self.breaks
            )
            table.problems.raise_if_any()
        for role, reason in _REASONS.items():
            own = [row for row in table.row_roles.having(role) if row not in self.sample.place or self._filled(row)]
            table.leave_out(np.isin(table.rows, np.array(own, int) + 1), reason)
        who = _who(table)
        self._reject_unread_maxima(table, asked)
        points, maximum, choice, key = _marks(table, asked)
        quizzes = [own.quiz for own in asked]
        names, topics = [own.label for own in asked], [own.concepts for own in asked]
        titles = [" ".join(filter(None, line)) for line in self.titles]
        days = [date_in(table, [own.date]) for own in asked] if any(own.date for own in asked) else []
        total = [
            self.stated.maxima[c] for c in roles.having(Role.TOTAL) if fold(self.sample.headings[c].label) == "total"
        ]
        return Marks(
            who=_with_namesakes(table, who, points),
            question=Texts.across(names) if any(quizzes) else Texts.questions(names),
            points=points,
            maximum=maximum,
            time=read_times(table, roles.first(Role.DATE)),
            date=np.array([days], "datetime64[us]") if any(days) else date_in(table, titles),
            quiz=Texts.across(quizzes) if any(quizzes) else _quiz(table),
            choice=choice,
            key=key,
            skills=Texts.across(topics) if any(topics) else None,
            split_skills=concept_splitter(topics),
            total=total[0] if len(total) == 1 else np.nan,
            typed_in=[]
            if all(own.keys for own in asked)
            else [own.column for own in asked],  # a scanner gives penalties
            titles=self.titles,
        )

    @property
    def titles(self) -> list[list[str]]:
        table = self.sample.table
        if table.upright is not table.grid:
            return table.upright.titles
        return [line for row, line in enumerate(table.above) if table.row_roles[row] == Role.IGNORED]

    def _filled(self, row: int) -> bool:
        return bool(self.sample.filled[self.sample.place[row]].any())

    def _reject_unread_maxima(self, table: Table, asked: list[Question]) -> None:
        stated = self.sample.stated(Role.MAXIMUM)
        for own in asked:
            if re.search(r"\d|^#", stated[own.column]) and np.isnan(own.maximum):
                row = np.array(table.row_roles.having(Role.MAXIMUM)[:1]) + 1
                table.problem(f"{excerpt(stated[own.column])} is not a maximum", "Type a number", row, own.column)


def _quiz(table: Table) -> Texts | None:
    version = table.find("keyversion", "testversion", "version", "booklet")
    version = None if version in table.column_roles.chosen else version
    quiz = table.texts(table.column_roles.first(Role.QUIZ))
    if version is not None and quiz.blank.all() and len(set(table.sample(version))) > 1:
        quiz = quiz.renamed(lambda _: quiz_name(table.name))
    quiz = by_version(table, quiz, version)
    return None if quiz.blank.all() else quiz


def _who(table: Table) -> students.Who:
    who = replace(students.by_roles(table), one_row_each=True)
    if who.name and not any(map(table.sample, who.columns)):
        raise table.refusal(f"there are no names under {excerpt(table.header[who.name[0]])}", "Fill in the rows")
    if who.columns or table.options.anonymous:
        return who
    raise Undecided(
        f"{table.problems.source}: no column says which student a row is. Choose one on the upload page or with "
        "--column A=student, or have the students numbered by their rows with --anonymous.",
        "anonymous",
        {"Number the students by their rows": True},
    )


def _marks(table: Table, asked: list[Question]) -> tuple[np.ndarray, np.ndarray, Texts | None, Texts | None]:
    """[rows, questions] of points and maxima and, where there are any, of choices and keys."""
    stated = np.array([[own.maximum for own in asked]])
    by_hand = [place for place, own in enumerate(asked) if own.marks is not None]
    cells = table.block([own.column for own in asked])
    away = _spelt_across(cells, len(by_hand) == len(asked))
    table.leave_out(away & ~(cells.numbers() >= 0).any(axis=1) if away.any() else away, "no marks")
    points, maximum = _typed_marks(table, [asked[place] for place in by_hand], cells.at(np.s_[:, by_hand]), away)
    if all(own.choices is None for own in asked) and not any(map(MARKED_OPTION.fullmatch, cells.values)):
        return points, maximum, None, None
    options = cells.renamed(lambda text: match[1] if (match := MARKED_OPTION.fullmatch(text)) else "")
    choices = [
        options.at(np.s_[:, place]) if own.choices is None else keys.chosen(table.texts(own.choices))
        for place, own in enumerate(asked)
    ]
    key = Texts.beside([table.texts(own.keys).renamed(lambda text, own=own: own.key or text) for own in asked])  # type: ignore[misc]
    unkeyed = [
        place
        for place, own in enumerate(asked)
        if own.marks is None and key.blank[table.kept, place].all() and not choices[place].blank[table.kept].all()
    ]
    if unkeyed:
        raise keys.key_needed(table, [asked[p].label for p in unkeyed], [choices[p].at(table.kept) for p in unkeyed])
    choice, worth = Texts.beside(choices), np.nan_to_num(stated, nan=1).repeat(len(table), axis=0)
    earned = keys.marked(choice, key) * worth
    earned[:, by_hand], worth[:, by_hand] = points, maximum
    return earned, worth, choice, key


def _spelt_across(cells: Texts, all_marks: bool) -> np.ndarray:
    """The rows with a word such as ABSENT typed a letter to a cell, whose N is no "no" and whose B is no option."""
    letters = cells.where(lambda text: len(text) == 1 and text.isalpha())
    away = np.zeros(len(letters), bool)
    foreign = cells.where(lambda text: text.lower() in "sklhw" and text)
    numeric = all_marks and (cells.numbers() >= 0).sum() > letters.sum()
    for row in np.flatnonzero((letters.sum(axis=1) > 2) & (foreign.any(axis=1) | numeric)).tolist():
        word = "".join(cells.at(np.s_[row, letters[row]]).tolist()).lower()
        away[row] = bool(_AWAY.search(word)) or (numeric and len(set(word) - set("aynx")) > 1)
    return away


def _typed_marks(table: Table, asked: list[Question], cells: Texts, away: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if not asked:
        return np.empty((len(table), 0)), np.empty((1, 0))
    columns, kept = [own.column for own in asked], table.kept & ~away
    also = signs(cells.at(kept).used())
    points, in_cells = table.marks(columns, also=also)
    if away.any():
        points = np.where(away[:, None] & cells.where(str.isalpha), np.nan, points)
    maximum = np.array([[own.maximum for own in asked]])
    if any(own.maxima is not None for own in asked):
        in_columns = Texts.beside([table.texts(own.maxima) for own in asked]).numbers()
        maximum = np.where(np.isnan(in_columns), maximum, in_columns)
    _reject_two_meanings(table, columns, cells, np.fmax(points, maximum), "x" in also)
    if (in_cells >= 0).any():
        # "75%" under "Q1 (4)" is 3 marks, and a tick there is 4.
        rescaled = (maximum > 0) & cells.where(lambda text: "/" not in text and " of " not in text) & (in_cells > 0)
        points = np.where(rescaled, points * maximum / np.where(rescaled, in_cells, 1), points)
        return points, np.where(rescaled | np.isnan(in_cells), maximum, in_cells)
    return _with_shares(table, asked, points, maximum)


def _with_shares(
    table: Table, asked: list[Question], points: np.ndarray, maximum: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A workbook holds 60% as 0.6."""
    given = points[table.kept]
    small = ~(given > 1).any(axis=0) & (given > 0).any(axis=0)
    fine = (given % 0.5 > 0).any(axis=0) if small.any() else small
    if np.isnan(maximum).all():
        if (given > 1).any() or not fine.any():
            return points, maximum
        table.assume("The marks all lie from 0 to 1, so they were read as shares of each question.", "maxima")
        return points, np.ones((1, 1))
    larger = (maximum > 1).any(axis=0) & (given > 0).any(axis=0)
    every = not (larger & ~small).any() and ((given[:, larger] >= 0).sum() >= 12 or (given[:, larger] % 1 > 0).any())
    shares = larger & small & (fine | every)
    if shares.any() and table.options.shares is None:
        names = [excerpt(own.label, 30) for own, share in zip(asked, shares, strict=True) if share]
        raise Undecided(
            f"{table.problems.source}: no number under {listed(names[:5], len(names))} is above 1, though the maximum "
            "is. They could be marks, or percentages as a workbook holds them. Say which on the upload page, or with "
            "--numbers shares or --numbers marks.",
            "shares",
            {"Percentages: 1 is full marks": True, "Marks: 1 is one mark": False},
        )
    return (np.where(shares, points * maximum, points) if table.options.shares else points), maximum


def _reject_two_meanings(table: Table, columns: list[int], cells: Texts, reach: np.ndarray, crosses_ok: bool) -> None:
    """`reach` is the least that each cell's question is out of."""
    if not {"x", "X", "1/2"} & set(cells.values):
        return
    kept = table.kept[:, None]
    crosses, halves = cells.where(lambda text: text in ("x", "X") and not crosses_ok), cells.where("1/2".__eq__)
    fractions = cells.where(lambda text: mark(text).maximum > 0) & ~halves
    plain = (kept & (cells.numbers() >= 0)).any(axis=0) & ~(kept & fractions).any(axis=0)
    halves &= plain & (kept & (reach > 1)).any(axis=0)
    for place, column in enumerate(columns):
        remedy = "Type 1 for right, 0 for wrong, or leave the cell blank for no answer"
        table.reject(crosses[:, place], column, "could mean right, wrong or absent", remedy)
        table.reject(halves[:, place], column, "could mean half a mark or 1 out of 2", "Type 0.5 or 1")


def _with_namesakes(table: Table, who: students.Who, points: np.ndarray) -> students.Who:
    """One name on two rows is two children or two attempts. An id, a class, a date or a quiz would say which."""
    if who.id is not None or who.email is not None or not who.name:
        return who
    occasion = [table.texts(table.column_roles.first(role)) for role in (Role.DATE, Role.QUIZ)]
    attempt = table.texts(table.find("attempt", "attemptnumber", "attemptno"))
    codes, found = combinations(students.told_apart(table, who).renamed(fold), *occasion, attempt)
    counts = np.bincount(codes[table.kept & (~np.isnan(points)).any(axis=1)], minlength=len(found))
    twice = [excerpt(own[0].title()) for own, count in zip(found, counts, strict=True) if own[0] and count > 1]
    if twice and table.options.namesakes is None:
        raise Undecided(
            f"{table.problems.source}: there are several rows for {listed(twice[:5], len(twice))}. Say whether they "
            "are different students or one student's attempts, on the upload page or with --namesakes, or add an ID "
            "column.",
            "namesakes",
            {"Different students with one name": True, "One student's attempts": False},
        )
    return replace(who, namesakes=bool(twice and table.options.namesakes))
