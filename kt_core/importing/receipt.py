"""What was read from a file, what was left out, and what was assumed."""

import datetime as dt
from dataclasses import dataclass

import pandas as pd

from kt_core.classroom import questions
from kt_core.errors import SHOWN_ROWS, counted, listed
from kt_core.importing.people import Person
from kt_core.importing.upload import ColumnForm


@dataclass(frozen=True)
class Assumption:
    text: str
    option: str = ""  # the field of `ReadOptions` that corrects it, if any


@dataclass(frozen=True, eq=False, repr=False)
class Receipt:
    """One file's answers.

    `answers` has a row an answer, indexed by its row in the file: student, question and quiz (categories), points,
    maximum, and time (datetime64, in UTC where the file gives a zone; or floats, for a clock with no calendar).
    Points lie from 0 to the maximum. A plain log has no quiz. `choice` and `class` are categories too, missing where
    the file does not say.
    """

    source: str
    layout: str
    answers: pd.DataFrame
    people: tuple[Person, ...]  # one for each of `answers.student.cat.categories`
    absent: tuple[Person, ...]  # listed, with no mark anywhere in the file
    questions: pd.DataFrame  # question, quiz, key, vendor_id: in the file's order, with "" for unknown
    title: str  # the paper's own name, without the class, the date or what a download adds
    class_name: str  # the class that the title, the sheet or the file is named after, or ""
    quiz: str  # the name to offer for the file's quiz, taken from the file's name when nothing in it gives one
    names_quizzes: bool  # whether `answers.quiz` comes from inside the file
    stamped: bool  # whether the times are the students' own, so that they tell one attempt from another
    date: dt.date | None  # of the first answer
    maxima: dict[str, float]  # by the question's name in `table()`
    skills: pd.DataFrame  # question, concept, quiz: the Q-matrix that the file carries
    left_out: pd.DataFrame  # row, student, reason
    assumptions: tuple[Assumption, ...]
    sheets: tuple[str, ...]  # the workbook's sheets that may hold marks; the one that was read comes first
    form: ColumnForm

    @property
    def whole_attempts(self) -> bool:
        """Whether it is one quiz's download, which gives each attempt in full, where a log may give a part."""
        return not self.names_quizzes and len(self.answers.quiz.cat.categories) == 1

    def table(self) -> pd.DataFrame:
        """student, question, credit."""
        answers = self.answers
        codes, asked = questions.identify(answers)
        question = pd.Categorical.from_codes(codes, questions.unique_names(asked))
        table = answers[["student"]].assign(question=question, credit=answers.points / answers.maximum)
        return table.reset_index(drop=True)

    def describe(self) -> str:
        """The counts, the rows left out and the assumptions, a line each."""
        counts = {"student": len(self.people), "question": len(self.maxima), "answer": len(self.answers)}
        summary = ", ".join(counted(count, noun) for noun, count in counts.items())
        return "\n".join([f"{self.source}: {self.layout}. {summary}.", *self.remarks()])

    def remarks(self) -> list[str]:
        lines = []
        for reason, rows in self.left_out.groupby("reason", sort=False):
            shown = rows.head(SHOWN_ROWS)
            places = (f"{row} ({name})" if name else str(row) for row, name, _ in shown.itertuples(index=False))
            lines.append(f"Left out {'row' if len(rows) == 1 else 'rows'} {listed(places, len(rows))}: {reason}.")
        return lines + [assumption.text for assumption in self.assumptions]
