"""A table of practice: a row for each question or link."""

import pandas as pd

from kt_core.classroom import limits
from kt_core.classroom.names import question_number
from kt_core.importing import headings
from kt_core.importing.cells import MADE_A_DATE
from kt_core.importing.table import Table, open_table
from kt_core.importing.upload import ReadOptions, Source

_QUESTION = (*headings.keys("question text, text, wording, prompt"), *headings.QUESTION)
_ANSWER = headings.keys(
    "answer, answers, right answer, correct answer, solution, key, ans, mark scheme,"
    "antwort, lösung, réponse, respuesta, risposta"
)
_LINK = headings.keys("link, links, url, resource, resources, code, link or code, lien, enlace")


def read_practice(source: Source, concept: str = "", options: ReadOptions | None = None) -> pd.DataFrame:
    """concept, question, answer, link, with "" for a blank. `concept` serves a file that has no column for it."""
    remedy = 'Name the columns "concept", "question" and "answer", and "link" if you have any'
    table = open_table(source, options, [_has_answers, _has_practice], "there is no question or link column", remedy)
    question = _question_column(table)
    columns = {
        "concept": table.find(*headings.CONCEPT),
        "question": question,
        "answer": table.find(*_ANSWER),
        "link": table.find(*_LINK),
    }
    frame = pd.DataFrame({name: table.texts(column).tolist() for name, column in columns.items()}, table.rows)
    headings_again = [frame[name] == table.header[own] for name, own in columns.items() if own is not None]
    table.leave_out(pd.concat(headings_again, axis=1).all(axis=1).to_numpy(), "the header again")
    used = ((frame.question != "") | (frame.link != "")).to_numpy() & table.kept
    limits.require_within(int(used.sum()), limits.PRACTICE_ROWS, "rows", table.name, "Split it by unit")

    if columns["concept"] is not None:
        table.reject(used & (frame.concept == "").to_numpy(), columns["concept"], "is empty", "Give the row a concept")
    elif not concept:
        raise table.refusal('there is no "concept" column', remedy)
    else:
        frame["concept"] = concept
    if question is None and (frame.answer != "").any():
        raise table.refusal('there are answers, but no "question" column', remedy)
    if question is not None:
        unasked = (frame.question == "") & (frame.answer != "")
        table.reject(unasked.to_numpy(), question, "is empty, but the row has an answer", "Type the question")
        numbered = frame.question.map(question_number).notna().to_numpy()
        table.reject(numbered, question, "is only a number", "Give the question as a student would read it")
    if columns["answer"] is not None:
        dates = (frame.answer.map(MADE_A_DATE.fullmatch).notna() & frame.answer.str.contains("-")).to_numpy()
        remedy = "A spreadsheet makes a date of an answer such as 3/4. Format the column as text, and type it again"
        table.reject(dates, columns["answer"], "is a date", remedy)
    return table.finished(frame[used], "there is no question or link")


def _question_column(table: Table) -> int | None:
    """The wording, where another column numbers the questions."""
    worded = (column for column in table.columns if not table.mostly(column, question_number))
    column = table.find(*_QUESTION, among=worded)
    return table.find(*_QUESTION) if column is None else column


def _has_answers(table: Table) -> bool:
    return table.find(*_QUESTION) is not None and table.find(*_ANSWER) is not None


def _has_practice(table: Table) -> bool:
    return table.find(*_QUESTION, *_LINK) is not None
