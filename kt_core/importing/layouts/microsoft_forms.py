"""A Microsoft Forms quiz's workbook: "text", "Points - text" and "Feedback - text", with no maxima."""

from collections import defaultdict
from dataclasses import replace

from kt_core.importing import headings, students
from kt_core.importing.cells import Texts, number
from kt_core.importing.marks import Marks
from kt_core.importing.table import Table
from kt_core.importing.times import finish_column, read_times

TITLE = "Microsoft Forms quiz"

_NAME = 4  # after ID, start, completion and email, in every language


def fits(table: Table) -> bool:
    return bool(_points(table))


def read(table: Table) -> Marks:
    points = _points(table)
    response = {column: table.response_to(text, column) for column, text in points.items()}
    prefixed = table.matching(r".{1,30}? -( .*)?")
    details = [column for column in table.columns if column not in prefixed and column not in response.values()]
    # An unscored question's points are blank or 0, and "ID" numbers the response.
    scored = {
        own: any(number(text) > 0 for text in table.sample(column))
        for column, own in response.items()
        if own is not None
    }
    form = students.by_form_questions(table, scored | {column: False for column in details if column > min(points)})
    account = students.with_email(
        table,
        students.by_headings(table, details[: _NAME + 1] if min(points) > max(details, default=0) else details),
        details,
    )
    if not account.name and account.email == _NAME - 1 and _NAME in details:
        account = replace(account, name=(_NAME,))
    signed_in = any(table.sample(column) for column in account.name)
    email = account.email if account.email is not None and "@" in "".join(table.sample(account.email)) else form.email
    who = replace(form, name=account.name if signed_in else form.name, email=email)
    asked = [
        column for column in points if response[column] not in (*form.columns, form.section) or response[column] is None
    ]
    return Marks(
        who=who,
        question=Texts.questions([points[column] for column in asked]),
        points=table.marks(asked)[0],
        time=read_times(
            table, finish_column(table, ["completiontime"], details if table.has("completiontime") else details[:3])
        ),
    )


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
