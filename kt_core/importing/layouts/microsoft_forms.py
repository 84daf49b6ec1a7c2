"""A Microsoft Forms quiz's workbook: "text", "Points - text" and "Feedback - text", with no maxima."""

from collections import defaultdict
from dataclasses import replace

from kt_core.importing import headings, students
from kt_core.importing.cells import Texts, number
from kt_core.importing.marks import Marks
from kt_core.importing.table import Table
from kt_core.importing.times import finish_column, read_times

TITLE = "Microsoft Forms quiz"

_DONE = "completiontime"
_DETAILS = {*headings.NAMES, *headings.STUDENT_ID, *headings.PLAIN_ID, *headings.EMAIL, *headings.SECTION, "date"}


def fits(table: Table) -> bool:
    return bool(_points(table))


def read(table: Table) -> Marks:
    points = _points(table)
    response = {column: table.response_to(text, column) for column, text in points.items()}
    of_questions = {*table.matching(r".{1,30}? -( .*)?"), *response.values()}
    details = [column for column in table.columns if table.header[column] and column not in of_questions]
    # A question that is not scored has blank or zero points, or no column for them.
    scored = {column: False for column in details if column > min(points)}
    for column, own in response.items():
        if own is not None:
            scored[own] = any(number(text) > 0 for text in table.sample(column))
    typed, account = students.by_form_questions(table, scored), _account(table, details)
    about_them = {*typed.columns, typed.section} - {None}
    about_them |= {own for own in scored if not scored[own] and table.keys[own].rstrip("0123456789") in _DETAILS}
    asked = [column for column in points if response[column] not in about_them]
    return Marks(
        who=replace(
            typed, name=account.name or typed.name, email=typed.email if account.email is None else account.email
        ),
        question=Texts.questions([points[column] for column in asked]),
        points=table.marks(asked)[0],
        time=read_times(table, finish_column(table, [_DONE], details if table.has(_DONE) else details[:3])),
        choice=table.choices([response[column] for column in asked]) if asked else None,
        essays=True,
    )


def _account(table: Table, details: list[int]) -> students.Who:
    """Who was signed in. "ID" only numbers the response, and an open form has no name and "anonymous" for an email."""
    fixed = details[:5] if table.find("email") not in details[5:] else details
    email = next((column for column in fixed if any("@" in text for text in table.sample(column))), None)
    name = students.by_headings(table, fixed).name or tuple(fixed[4:5])  # the fifth column, in every language
    return students.Who(tuple(column for column in name if table.sample(column)), email=email)


def _points(table: Table) -> dict[int, str]:
    """Each points column's question. The prefix is translated, so the cells decide which one it is."""
    by_word: dict[str, dict[int, str]] = defaultdict(dict)
    for column, match in table.matching(r"(\D{1,30}?) - (.*)").items():
        by_word[headings.key(match[1])][column] = match[2]
    for word, columns in sorted(by_word.items(), key=lambda item: item[0] != "points"):
        if any(table.response_to(text, column) is not None for column, text in columns.items()) and (
            word == "points" or any(table.mostly(column, lambda text: number(text) >= 0) for column in columns)
        ):
            return columns
    return {}
