"""A lesson on paper: the starter, a sheet for each student and the answers; the recheck; and the list of groups."""

import io
from collections.abc import Collection, Sequence
from datetime import date
from typing import Any

import pandas as pd
from PIL import Image

from kt_core.classroom.mentions import NameFinder
from kt_core.errors import DataError
from kt_core.importing.pictures import Picture
from kt_core.records.rows import Asked
from kt_core.teaching import Bank, Plan, Standing, group_members, group_reasons, sheet, starter
from kt_core.teaching.bank import Item
from kt_core.teaching.groups import group_title
from kt_core.teaching.plan import slips
from kt_core.teaching.sheets import Part
from kt_core.teaching.wording import counted_marks
from kt_core.views.printing import Printer, Verbatim
from kt_core.views.report_text import day

MOST_PRINTED = 500  # students


def lesson_pdf(
    bank: Bank, plan: Plan, heading: str = "", kept_back: Collection[int] = (), names: NameFinder | None = None
) -> bytes:
    """`kept_back` are the recheck's questions, which are printed only where a concept has too few others."""
    room = bank.standing.room
    _require_few(bank.standing)
    opening = plan.concept or next(filter(None, plan.groups.values()), None)
    first = None if opening is None else starter(bank, opening, kept_back)
    used = [] if first is None else first.questions
    in_order = sorted(room.students, key=lambda student: (plan.members.get(student, float("inf")), student))
    sheets = {student: sheet(bank, student, plan.concept_of(student), used, kept_back) for student in in_order}
    parts = [*filter(None, [first]), *(part for own in sheets.values() for part in own)]

    # Sheets differ, so a question has one number on all of them, and the answers need name nobody.
    printed = dict.fromkeys((part.concept, code) for part in parts for code in part.questions)
    by_concept = sorted(printed, key=lambda pair: room.concepts.get_loc(pair[0]))
    number = {code: place for place, code in enumerate(dict.fromkeys(code for _, code in by_concept))}

    def described(part: Part) -> dict[str, Any]:
        return {
            "concept": part.concept,
            "questions": [number[code] for code in part.questions],
            "redo": [bank.title(code) for code in part.redo],
            "links": part.links,
        }

    data = {
        "questions": [_question(bank.item(code)) for code in number],
        "starter": None if first is None else described(first) | {"slips": _slips(bank, first, kept_back)},
        "sheets": [
            {
                "student": student,
                "group": group_title(plan.members[student]) if student in plan.members else "",
                "parts": [described(part) for part in own],
            }
            for student, own in sheets.items()
        ],
        "lacking": list(dict.fromkeys(part.concept for part in parts if not bank.on(part.concept).worded.any())),
    }
    return _print("lesson.typ", "The sheets", data, heading, names or NameFinder.of(room.students))


def recheck_pdf(items: Sequence[Item], asked: Sequence[Asked], title: str, heading: str, names: NameFinder) -> bytes:
    """The paper, and then its answers. `asked` has each item's label and maximum."""
    questions = [
        _question(item) | {"label": own.label, "marks": counted_marks(own.maximum)}
        for item, own in zip(items, asked, strict=True)
    ]
    return _print("recheck.typ", "The recheck", {"title": title, "questions": questions}, heading, names)


def groups_pdf(standing: Standing, groups: pd.DataFrame, heading: str = "") -> bytes:
    """For the teacher alone, so it hides no name: each group with its concept, its reason and its students."""
    _require_few(standing)
    rolls = group_members(standing, groups).groupby("group").student.agg(list)
    cards = [
        {
            "title": group_title(row.group),
            "concept": "" if pd.isna(row.concept) else row.concept,
            "reason": row.reason,
            "students": [Verbatim(student) for student in rolls[row.group]],
        }
        for row in group_reasons(standing, groups).itertuples()
    ]
    return _print("groups.typ", "The groups", {"groups": cards}, heading, NameFinder.of([]))


def _require_few(standing: Standing) -> None:
    if len(standing.room.students) > MOST_PRINTED:
        raise DataError(f"Trellis prints for {MOST_PRINTED} students at most. Filter to a section first.")


def _print(template: str, what: str, data: dict[str, Any], heading: str, names: NameFinder) -> bytes:
    try:
        return Printer(template, names).pdf(data | {"heading": heading, "date": Verbatim(day(date.today()))})
    except DataError as error:
        raise DataError(f"{what} cannot be printed: {error}") from error


def _question(item: Item) -> dict[str, Any]:
    picture = "" if item.picture is None else Verbatim(_as_svg(item.picture))
    return item._asdict() | {"picture": picture}


def _as_svg(picture: Picture) -> str:
    """Typst's inputs are text, and it cannot decode base64 except inside an SVG."""
    width, height = Image.open(io.BytesIO(picture.content)).size
    size = f'width="{width}" height="{height}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}><image {size} href="{picture.address}"/></svg>'


def _slips(bank: Bank, part: Part, kept_back: Collection[int]) -> list[dict[str, str]]:
    """The class's commonest wrong answer, to talk over, if it is to a question that is not coming up."""
    table = slips(bank.standing, part.concept)
    codes = bank.standing.room.questions.get_indexer(table.question)
    for code, choice in zip(codes, table.choice, strict=True):
        is_a_letter = len(choice) == 1 and choice.isalpha()
        if code not in kept_back and not is_a_letter and (text := bank.item(code).text):
            return [{"text": text, "choice": choice}]
    return []
