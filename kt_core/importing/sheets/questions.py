"""A sheet's questions, out of its columns and the rows that describe them."""

import math
import re
from collections import Counter
from dataclasses import dataclass

from kt_core.classroom.names import loosely
from kt_core.importing import dates, titles
from kt_core.importing.roles import Role
from kt_core.importing.sheets import header, keys, labels
from kt_core.importing.sheets.sample import Sample

_SIDES = {Role.QUESTION: "marks", Role.CHOICE: "choices", Role.KEY: "keys", Role.MAXIMUM: "maxima"}
_NO_TOPIC = re.compile(r"(part|section|bonus|extra)\b", re.IGNORECASE)


@dataclass
class Question:
    column: int  # of its marks or, with none, of its choices
    marks: int | None = None
    choices: int | None = None
    keys: int | None = None  # a column, as opposed to the one `key`
    maxima: int | None = None
    label: str = ""
    maximum: float = math.nan
    key: str = ""
    concepts: str = ""
    quiz: str = ""
    date: str = ""


def questions_of(sample: Sample, stated: keys.Stated) -> list[Question]:
    asked = _from_columns(sample)
    for own in asked:
        sides = [column for column in (own.marks, own.choices) if column is not None]
        own.maximum = next((stated.maxima[column] for column in sides if stated.maxima[column] >= 0), math.nan)
        own.key = next(filter(None, (stated.keys[column] for column in sides)), "")
    _name(sample, asked)
    _group(sample, asked)
    to_mark = [own for own in asked if own.marks is None]
    if to_mark and sample.table.options.key:
        for own, key in zip(to_mark, keys.given_keys(sample.table, [own.label for own in to_mark]), strict=True):
            own.key = key or own.key
    return asked


def _from_columns(sample: Sample) -> list[Question]:
    """Columns with one number are one question's sides. A key or maximum with none belongs to the column before it."""
    roles, found, seen = sample.table.column_roles, dict[tuple[str, int], Question](), Counter[tuple[str, str]]()
    for column in roles.having(Role.QUESTION) + roles.having(Role.CHOICE) + roles.having(Role.KEY, Role.MAXIMUM):
        name, side = sample.headings[column].question, _SIDES[roles[column] or Role.QUESTION]
        seen[name, side] += 1
        if side in ("marks", "choices"):
            own = found.setdefault((name, seen[name, side]), Question(column))
        else:
            before = sorted((own for own in found.values() if own.column < column), key=lambda own: own.column)
            own = found.get((name, seen[name, side])) or (before[-1] if before else Question(column))
        setattr(own, side, column)
    return sorted(found.values(), key=lambda own: own.column)


def _name(sample: Sample, asked: list[Question]) -> None:
    """Gives each its label and its concepts: "Q1 Ratio" is Q1, about Ratio, where most headings name a topic."""
    heads = [sample.headings[own.column] for own in asked]
    in_row = sample.stated(Role.CONCEPT, [own.column for own in asked])
    repeats = Counter((head.number, head.words) for head in heads)
    wordings = Counter(number for number, _ in repeats)
    topical = [_is_a_topic(head) and wordings[head.number] == 1 for head in heads]
    has_topics = 3 * sum(topical) >= 2 * sum(bool(head.words) for head in heads) and 2 * sum(topical) >= len(heads)
    for place, (own, head) in enumerate(zip(asked, heads, strict=True)):
        sided = head.aspect in (Role.QUESTION, Role.CHOICE) and (head.numbered or own.choices or own.maxima)
        own.label = head.stem if sided else head.label
        if head.aspect == Role.TOTAL and head.numbered and head.words in ("%", "percent"):
            own.label, own.maximum = head.stem, 100
        elif has_topics and topical[place]:
            own.label, own.concepts = head.numbered, head.words
        # A topic that is merged over a question's parts is saved with the first.
        wholes = {re.sub(r"(?<=\d)\D.*", "", other.number) for other in heads[max(place - 1, 0) : place + 1]}
        if not in_row[place] and place and head.number and len(wholes) == 1 and heads[place - 1].number != head.number:
            in_row[place] = in_row[place - 1]
        own.concepts = in_row[place] or own.concepts


def _is_a_topic(head: labels.Heading) -> bool:
    worded = re.fullmatch(r"[^\W\d_][^\d?=+…]{2,59}", head.words) and len(head.words.split()) <= 5
    return (
        bool(worded)
        and not labels.is_wording(head.words)
        and not _NO_TOPIC.match(head.words)
        and not (head.aspect in (Role.QUESTION, Role.CHOICE) and head.stem == head.numbered)
    )


def _group(sample: Sample, asked: list[Question]) -> None:
    """A row above tells repeated labels apart: "Q1" under "Test 2" is that quiz's, and so is the date beside it."""
    roles, width = sample.table.row_roles, len(sample.headings)
    names = [loosely(own.label) for own in asked]

    def over(row: int) -> list[str]:
        line = sample.line(row)
        line = ["" if labels.row_role(cell) == Role.DATE else cell for cell in line]
        return [header.spanned(line, width)[own.column] for own in asked]

    if len(set(names)) < len(names) and not roles.having(Role.QUIZ):
        above = [row for row in roles.having(Role.IGNORED, Role.HEADING) if row < sample.table.rows.start - 2]
        for row in reversed(above):
            if all(groups := over(row)) and len(set(zip(groups, names, strict=True))) == len(names):
                roles.set(row, Role.QUIZ)
                break
    quiz_row, date_row = roles.first(Role.QUIZ), roles.first(Role.DATE)
    if quiz_row is None and len(set(names)) < len(names):
        quiz_row = date_row
    for own, text in zip(asked, [] if quiz_row is None else over(quiz_row), strict=False):
        own.quiz = titles.without_date(text) or text
        own.date = text if dates.is_day(text) else ""
    for own, text in zip(asked, [] if date_row is None else over(date_row), strict=False):
        own.date = text if dates.is_day(text) else own.date
