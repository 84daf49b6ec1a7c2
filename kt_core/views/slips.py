"""Feedback slips: each student's marks on one quiz, what went well and what to practise, several to a page."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from kt_core.classroom import limits
from kt_core.classroom.mentions import NameFinder
from kt_core.errors import DataError, listed
from kt_core.records.mark_sheet import MarkSheet
from kt_core.teaching import quiz
from kt_core.teaching.wording import figure, marks, out_of, percent
from kt_core.views.charts import shorten
from kt_core.views.mark_grid import MARK_COLOURS, kind_of_mark
from kt_core.views.printing import Printer
from kt_core.views.report_text import day, without_flagged

MOST_STUDENTS = 500
MOST_QUESTIONS = 200
MOST_POINTS = 3  # under each of "Went well" and "To practise"
MOST_NAMED = 6  # questions in one sentence
WENT_WELL = 0.75  # the share of a concept's marks
CONCEPT_WIDTH = 44
QUESTION_WIDTH = 70


def slips_pdf(
    sheet: MarkSheet,
    heading: str = "",
    flagged: Collection[int] = (),
    untaught: Collection[str] = (),
    resources: Mapping[str, Sequence[str]] | None = None,
    names: NameFinder | None = None,
) -> bytes:
    """A slip for each student with marks. `flagged` holds columns, and `resources` the course's for each concept."""
    slips = slips_data(sheet, flagged, untaught, resources or {})
    if not slips:
        raise DataError("Nobody has marks on this quiz yet.")
    shared = {"heading": heading, "date": day(sheet.day) if sheet.day else "", "title": shorten(sheet.title, 70)}
    try:
        return Printer("slips.typ", names or NameFinder.of(sheet.names)).pdf(
            {"colours": MARK_COLOURS, "slips": [shared | slip for slip in slips]}
        )
    except DataError as error:
        raise DataError(f"The slips cannot be printed: {error}") from error


def slips_data(
    sheet: MarkSheet, flagged: Collection[int], untaught: Collection[str], resources: Mapping[str, Sequence[str]]
) -> list[dict[str, Any]]:
    totals = quiz.totals(sheet)
    totals = totals[totals.maximum > 0]
    limits.require_within(len(totals), MOST_STUDENTS, "students", "The slips", "Download the workbook instead")
    limits.require_within(len(sheet.questions), MOST_QUESTIONS, "questions", "The slips", "Print reports instead")
    headings = quiz.headings(sheet)
    by_student: dict[int, list[Any]] = {row: [] for row in totals.index}
    for cell in sheet.counted.sort_values("column").itertuples():
        by_student[cell.row].append(cell)
    slips = []
    for total in totals.itertuples():
        own = by_student[total.Index]
        sound = [cell for cell in own if cell.column not in flagged]
        taught = [cell for cell in sound if not set(sheet.concepts[cell.column]) & set(untaught)]
        sound_marks = sum(cell.points for cell in sound), sum(cell.maximum for cell in sound)
        slips.append(
            {
                "student": total.student,
                "marks": marks(total.points, total.maximum),
                "percent": percent(total.share),
                "grade": total.grade,
                "remark": without_flagged(total.points, total.maximum, *sound_marks),
                "questions": [_question(headings[cell.column], cell, cell.column in flagged) for cell in own],
                "concepts": _concepts(sheet, sound, untaught),
                "well": _went_well(sheet, headings, sound),
                "practise": _to_practise(sheet, headings, taught, resources),
            }
        )
    return slips


def _question(heading: str, cell: Any, flagged: bool) -> dict[str, str]:
    kind = "checking" if flagged else kind_of_mark(cell.points, cell.maximum)
    return {"heading": heading, "marks": f"{figure(cell.points)}/{figure(cell.maximum)}", "kind": kind}


def _concepts(sheet: MarkSheet, cells: list[Any], untaught: Collection[str]) -> list[dict[str, Any]]:
    return [
        {
            "name": shorten(concept, CONCEPT_WIDTH),
            "marks": out_of(sum(cell.points for cell in own), sum(cell.maximum for cell in own)),
            "share": min(_share(own), 1),
            "untaught": concept in untaught,
        }
        for concept, own in _on_concepts(sheet, cells).items()
    ]


def _went_well(sheet: MarkSheet, headings: list[str], cells: list[Any]) -> list[dict[str, str]]:
    good = {concept: own for concept, own in _on_concepts(sheet, cells).items() if _share(own) >= WENT_WELL}
    best = sorted(good, key=lambda concept: -sum(cell.points for cell in good[concept]))[:MOST_POINTS]
    if best:
        return [{"title": shorten(concept, CONCEPT_WIDTH), "text": ""} for concept in best]
    full = [cell for cell in cells if cell.points >= cell.maximum]
    some = [cell for cell in cells if cell.points > 0]
    if some:
        return [{"title": "", "text": f"{'Full marks' if full else 'Marks'} on {_named(headings, full or some)}."}]
    return []


def _to_practise(
    sheet: MarkSheet, headings: list[str], cells: list[Any], resources: Mapping[str, Sequence[str]]
) -> list[dict[str, str]]:
    weak = {concept: own for concept, own in _on_concepts(sheet, cells).items() if _share(own) < WENT_WELL}
    points = []
    for concept in sorted(weak, key=lambda concept: -_lost(weak[concept]))[:MOST_POINTS]:
        missed = [cell for cell in weak[concept] if cell.points < cell.maximum]
        further = "".join(f" More: {shorten(text, 90)}" for text in resources.get(concept, ())[:1])
        points.append(
            {"title": shorten(concept, CONCEPT_WIDTH), "text": f"Redo {_to_redo(sheet, headings, missed)}{further}"}
        )
    others = [cell for cell in cells if cell.points < cell.maximum and not (points and sheet.concepts[cell.column])]
    if others and len(points) < MOST_POINTS:
        points.append({"title": "", "text": f"Look again at {_named(headings, others)}."})
    return points


def _on_concepts(sheet: MarkSheet, cells: list[Any]) -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = {}
    for cell in cells:
        for concept in sheet.concepts[cell.column]:
            found.setdefault(concept, []).append(cell)
    return found


def _share(cells: list[Any]) -> float:
    return sum(cell.points for cell in cells) / sum(cell.maximum for cell in cells)


def _lost(cells: list[Any]) -> float:
    return sum(cell.maximum - cell.points for cell in cells)


def _to_redo(sheet: MarkSheet, headings: list[str], missed: list[Any]) -> str:
    """The question that lost the most is quoted, since a student may not have an online quiz to look at."""
    worst = max(missed, key=lambda cell: cell.maximum - cell.points)
    wording = shorten(quiz.wording(sheet.questions[worst.column], headings[worst.column]), QUESTION_WIDTH)
    if not wording:
        return f"{_named(headings, missed)}."
    others = [cell for cell in missed if cell is not worst]
    return f"{_named(headings, [worst])}, “{wording}”" + (f", then {_named(headings, others)}." if others else ".")


def _named(headings: list[str], cells: list[Any]) -> str:
    named = [headings[cell.column] for cell in cells[:MOST_NAMED]]
    return listed([f"Q{name}" if name[0].isdigit() else name for name in named], len(cells))
