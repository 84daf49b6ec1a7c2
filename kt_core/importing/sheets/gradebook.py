"""A row for each student and a column for each question: the roles of its rows and columns, and then its marks."""

import re
from dataclasses import replace

import numpy as np

from kt_core.classroom.names import fold
from kt_core.errors import excerpt, listed
from kt_core.importing import students
from kt_core.importing.cells import Texts, combinations
from kt_core.importing.concept_lists import concept_splitter
from kt_core.importing.marks import Marks, by_version
from kt_core.importing.roles import Role
from kt_core.importing.sheets import keys, rows
from kt_core.importing.sheets.answers import answers_to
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
        points, maximum, choice, key = answers_to(table, asked)
        quizzes = [own.quiz for own in asked]
        names, topics = [own.label for own in asked], [own.concepts for own in asked]
        titles = [" ".join(filter(None, line)) for line in self.titles]
        days = [date_in(table, [own.date]) for own in asked] if any(own.date for own in asked) else []
        total = self.stated.maxima[[own for own in roles.having(Role.TOTAL) if table.keys[own].startswith("total")]]
        scanned = all(own.keys for own in asked)  # then a mark below 0 is a penalty, and no slip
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
            typed_in=[] if scanned else [own.column for own in asked],
            titles=self.titles,
        )

    @property
    def titles(self) -> list[list[str]]:
        table = self.sample.table
        if table.turned:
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
