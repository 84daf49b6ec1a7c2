"""A Google Forms quiz's own CSV: "text", "text [Score]" and "text [Feedback]", with scores such as "1.00 / 2"."""

import re
from collections import defaultdict
from dataclasses import replace

from kt_core.importing import headings, students
from kt_core.importing.cells import NUMBER, Texts, mark
from kt_core.importing.marks import Marks
from kt_core.importing.table import Table
from kt_core.importing.times import finish_column, read_times

TITLE = "Google Forms quiz"

SCORE = re.compile(rf"(?:-?{NUMBER}|--) ?/ ?{NUMBER}")


def fits(table: Table) -> bool:
    return bool(_scores(table))


def read(table: Table) -> Marks:
    scores = _scores(table)
    response = {column: table.response_to(text, column) for column, text in scores.items()}
    scored = {column: any(mark(text).maximum > 0 for text in table.texts(column).values) for column in scores}
    who = students.by_form_questions(
        table, {own: scored[column] for column, own in response.items() if own is not None}
    )
    bracketed = table.matching(r".*\]")
    details = [column for column in table.columns if column not in bracketed and column not in response.values()]
    who = students.with_email(table, who, details)
    if not who.name:
        who = replace(who, name=students.by_headings(table, details).name)
    asked = [column for column in scores if scored[column] and response[column] not in who.name]
    points, maximum = table.marks(asked)
    return Marks(
        who=who,
        question=Texts.questions([scores[column] for column in asked]),
        points=points,
        maximum=maximum,
        time=read_times(table, finish_column(table, headings.TIME, details)),
        choice=table.choices([response[column] for column in asked]) if asked else None,
        essays=True,
    )


def _scores(table: Table) -> dict[int, str]:
    """Each score column's question. The word in brackets is translated, so the cells decide which word it is."""
    by_word: dict[str, dict[int, str]] = defaultdict(dict)
    for column, match in table.matching(r"(.*?) ?\[([^\[\]]+)\]").items():
        by_word[headings.key(match[2])][column] = match[1]
    # A grid question's responses have brackets too, but never as many columns as its scores and feedback.
    for word, columns in sorted(by_word.items(), key=lambda item: (item[0] != "score", -len(item[1])))[:3]:
        if any(table.response_to(text, column) is not None for column, text in columns.items()) and (
            word == "score" or 2 * sum(table.mostly(column, SCORE.fullmatch) for column in columns) > len(columns)
        ):
            return columns
    return {}
