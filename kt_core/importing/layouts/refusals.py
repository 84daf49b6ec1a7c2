"""Downloads that have no mark for each question, and the download to fetch instead."""

import re
from collections.abc import Callable, Sequence

from kt_core.classroom.names import question_number
from kt_core.importing import dates, headings
from kt_core.importing.cells import number
from kt_core.importing.layouts import google_forms, moodle
from kt_core.importing.table import Table


def _is_linked_sheet(table: Table) -> bool:
    """In any language: a time, a total in one of the next columns, then bare responses.

    The total is "4 / 5" in a CSV. In a workbook it is a plain number, which a format dresses up.
    """
    if len(table.header) < 3 or dates.is_day(table.header[0]) or table.find(*headings.QUESTION) is not None:
        return False
    stamp = table.find("timestamp") or 0
    totals = [column for column in table.columns if table.keys[column] == "score"] or table.columns[1:3]
    totals = [column for column in totals if not question_number(table.header[column])]
    named = table.keys[stamp] in _STAMPS and any(table.keys[column] in _SCORES for column in totals)
    if named and (table.find(*headings.CONCEPT) is not None or min(totals) > stamp + 2 > 1):
        named = False  # a log, or a sheet of marks with its total at the end
    shaped = named or any(table.mostly(column, google_forms.SCORE.fullmatch) for column in totals)
    stamped = (shaped or _FORM_SHEET.match(table.grid.sheet)) and table.mostly(stamp, _is_a_moment)
    return bool(stamped)


def _is_a_moment(text: str) -> bool:
    return (":" in text and dates.is_day(text)) or 36526 < number(text) < 54789


_STAMPS = headings.keys("timestamp, zeitstempel, horodateur, marca temporal, carimbo de data/hora, tijdstempel")
_SCORES = headings.keys("score, total score, punktzahl, puntuación, pontuação, punteggio")
_FORM_SHEET = re.compile("form responses|formularantworten|réponses au formulaire|respuestas de formulario", re.I)
_GOOGLE = "In the form itself, choose Responses > Download responses (.csv)"
_MOODLE = "Download the Grades report (the quiz > Results > Grades), with marks for each question shown"
_GRADESCOPE = "Open one assignment and choose Review Grades > Download Grades"

# How to know it, what it is, and what to do.
_WRONG_DOWNLOADS: tuple[tuple[Callable[[Table], object], str, str], ...] = (
    (moodle.is_report, "a Moodle report with each attempt's total", _MOODLE),
    (lambda table: table.has("lastdownloadedfromthiscourse"), "Moodle's gradebook for the whole course", _MOODLE),
    (
        lambda table: any(table.has(key + "maxpoints") for key in table.keys[:40] if key),
        "Gradescope's totals for the whole course",
        _GRADESCOPE,
    ),
    (lambda table: table.has("totalscore", "maxpoints", "submissionid"), "a list of Gradescope's totals", _GRADESCOPE),
    (
        lambda table: table.has("sisloginid") and table.find("currentscore", "finalscore") is not None,
        "Canvas's gradebook for the whole course",
        "Open one quiz and download its Student Analysis report",
    ),
    (
        lambda table: table.has("starttime", "completiontime", "email", "name"),
        "a Microsoft form that gives no points",
        "Make it a quiz with points, then choose Responses > Open results in Excel",
    ),
    (
        lambda table: table.has("quizname", "earnedpoints", "possiblepoints") and not table.has("q1"),
        "ZipGrade's short export",
        "Export the quiz as a CSV in the full format, with student responses",
    ),
    (
        lambda table: table.has("rank", "player", "totalscorepoints"),
        "a Kahoot summary, whose points reward speed",
        "Give the whole report, with its raw report data sheet",
    ),
    (
        lambda table: table.matching(r".*\[total pts:.*"),
        "Blackboard's Grade Center",
        "Open the menu of the test's column and choose Download Results",
    ),
    (
        lambda table: table.has("anonstudentid", "attemptatstep"),
        "DataShop's export by transaction, which repeats each step",
        "Export by student-step",
    ),
    (_is_linked_sheet, "the Sheet linked to a Google form, with each student's answers and total", _GOOGLE),
)


def refuse(tables: Sequence[Table]) -> None:
    for fits, what, remedy in _WRONG_DOWNLOADS:
        for table in tables:
            if fits(table):
                raise table.refusal(f"this is {what}. It has no mark for each question", remedy)
