"""Which rows head a sheet's columns, and one heading for each column out of them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise

from kt_core.classroom.names import question_number
from kt_core.importing import headings
from kt_core.importing.cells import number
from kt_core.importing.files.grid import Grid
from kt_core.importing.roles import Role
from kt_core.importing.sheets import labels
from kt_core.importing.titles import is_class_name

_PART = re.compile(r"\(?(?:[a-h]|[ivx]{1,4})[).]?", re.IGNORECASE)
_IDENTITY = {*headings.NAMES, *headings.STUDENT_ID, *headings.EMAIL, *headings.PLAIN_ID}
_APART = 6  # rows between the questions' numbers and "Name"


def heading_rows(grid: Grid) -> list[int]:
    """The row that says who the students are and the row that numbers the questions, which are often one."""
    head = grid.head
    named = next((row for row in range(len(head)) if names_students(head, row)), None)
    if named is None:
        # Below the first full row, bare numbers that count up are some student's marks.
        full = fullest_row(grid)
        numbered = (row for row, cells in enumerate(head) if numbering(cells) > 1)
        rows = {next((row for row in numbered if lettered(head[row]) > 1 or _is_under_labels(head, row, full)), full)}
    elif lettered(head[named]) > 1:
        rows = {named}
    else:
        identity = [column for column, cell in enumerate(head[named]) if headings.key(cell) in _IDENTITY]
        above = range(named - 1, max(named - _APART, -1), -1)
        below = [row for row in range(named + 1, min(named + 3, len(head))) if _is_nobodys(head[row], identity)]
        near = [row for row in (*below, *above) if numbering(head[row]) > 1 or _parts(head[row], head[named])]
        near = [row for row in near if lettered(head[row]) or _is_of_questions(head[row])]
        best = max(near, key=lambda row: lettered(head[row]), default=named)
        rows = {named, best} if numbering(head[named]) < 2 or lettered(head[best]) else {named}
    first, last = min(rows), max(rows)
    if last + 1 < len(head) and _parts(head[last + 1], head[last]):
        rows.add(last + 1)
    if first and _parts(head[first], head[first - 1]):
        rows.add(first - 1)
    return sorted(rows)


def fullest_row(grid: Grid) -> int:
    """The first row that is nearly as full as any."""
    filled = [sum(map(bool, cells)) for cells in grid.head]
    most = max(filled)
    return next(row for row, count in enumerate(filled) if count >= most - (most > 2) * max(1, most // 5))


def _is_under_labels(head: list[list[str]], row: int, full: int) -> bool:
    return all(not any(cells[:1]) or labels.row_role(cells[0]) != Role.STUDENT for cells in head[full:row])


def numbering(cells: Sequence[str]) -> int:
    """How many of the cells number a question. Bare numbers do so only if they count up."""
    if labels.row_role(next(filter(None, cells), "")) not in (Role.STUDENT, Role.DATE):
        return 0
    bare = [own for own in map(labels.heading, cells) if own.bare]
    sure = lettered(cells)
    return sure + (len(bare) if counts_up(bare, bool(sure)) and len(bare) + sure > 2 else 0)


def counts_up(bare: Sequence[labels.Heading], with_gaps: bool) -> bool:
    """Whether they go 1, 2, 3 or 1.1, 1.2, 2.1, perhaps starting again. Lettered parts leave gaps between them."""
    places = [tuple(map(int, re.findall(r"\d+", own.numbered))) for own in bare]
    steps = list(pairwise(places))
    rising = sum(later > earlier and (with_gaps or later[0] - earlier[0] < 2) for earlier, later in steps)
    again = sum(later < earlier and later[0] == 1 for earlier, later in steps)
    gaps = sum(later > earlier for earlier, later in steps) - rising
    starts = not places or with_gaps or places[0][0] == 1 or rising > 1
    return starts and rising + again + gaps == len(steps) and again + 2 * gaps <= rising


def lettered(cells: Sequence[str]) -> int:
    found = [cell for cell in cells if labels.heading(cell).numbered and not labels.heading(cell).bare]
    classes = len(set(found)) < len(found) and all(map(is_class_name, found))  # "8A, 8A, 8B"
    return 0 if classes else len(found)


def names_students(head: list[list[str]], row: int) -> bool:
    """ "Name: | Ms Reed" is a title, if a much fuller row of headings follows it."""
    found = [cell for cell in head[row] if headings.key(cell) in _IDENTITY]
    if not found or lettered(head[row]) > 1:
        return bool(found)
    later = (cells for cells in head[row + 1 : row + _APART] if any(headings.key(cell) in _IDENTITY for cell in cells))
    return not any(sum(map(bool, cells)) > sum(map(bool, head[row])) for cells in later) and not (
        found[0].endswith(":") and sum(map(bool, head[row])) < 3
    )


def _is_of_questions(cells: list[str]) -> bool:
    """Under another label, such as "No.", bare numbers count the students of a sheet on its side."""
    label = next(filter(None, cells))
    return label[0].isdigit() or headings.key(label) in headings.QUESTION or is_class_name(label)


def _is_nobodys(cells: list[str], identity: list[int]) -> bool:
    return all(not cell or headings.key(cell) in headings.QUESTION for c in identity for cell in cells[c : c + 1])


def _parts(lower: list[str], upper: list[str]) -> bool:
    """Whether `lower` has the parts or the sides of the questions that `upper` spans: a, b, c or Answer, Mark."""
    spans = spanned(upper, len(lower))
    under = [column for column, cell in enumerate(lower) if cell and labels.heading(spans[column]).numbered]
    about_the_paper = labels.row_role(next(filter(None, upper), "")) != Role.STUDENT  # "Total marks | 40"
    if about_the_paper or len(under) < 2 or all(any(upper[column : column + 1]) for column in under):
        return False
    counts = Counter(lower[column] for column in under)
    sides = len(counts) > 1 and all(labels.heading(f"Q1 {cell}").stem == "Q1" for cell in counts)
    firsts = {lower[column].strip("().").lower() for column in under if any(upper[column : column + 1])}
    parts = sum(count for cell, count in counts.items() if _PART.fullmatch(cell) or cell.isdigit())
    return sides or (parts > len(under) / 2 and bool(firsts & {"a", "i", "1"}) and firsts.isdisjoint("bcd023456789"))


def spanned(cells: Sequence[str], width: int) -> list[str]:
    """A merged cell is saved in its first column, so each blank takes the text to its left."""
    padded: list[str] = [*cells, *[""] * (width - len(cells))]
    return list(accumulate(padded, _or_left))


def _or_left(left: str, cell: str) -> str:
    return cell or left


def composed(rows: Sequence[list[str]]) -> list[str]:
    """One heading for each column."""
    width = max(map(len, rows))
    header, *others = ([*cells, *[""] * (width - len(cells))] for cells in rows)
    for lower in others:
        counts = Counter(lower)
        pairs = zip(header, spanned(header, width), lower, strict=True)
        parts = _parts(lower, header)
        header = [_joined(upper, span, own, parts, counts[own] > 1) for upper, span, own in pairs]
    return header


def _joined(upper: str, span: str, lower: str, parts: bool, repeated: bool) -> str:
    if not lower or headings.key(lower) in _IDENTITY:
        return lower or upper
    if headings.key(upper) in _IDENTITY:
        return upper
    over = labels.heading(span)
    if parts and over.numbered and (_PART.fullmatch(lower) or lower.isdigit()):
        return over.numbered + (f".{lower}" if lower.isdigit() else lower) + (f" {over.words}" if over.words else "")
    if parts and over.numbered and labels.heading(f"Q1 {lower}").aspect:
        return f"{span} {lower}"
    if upper and labels.maximum_in(lower) >= 0 and (over.numbered or not lower.isdigit() or labels.is_sum(upper)):
        return f"{upper} ({labels.maximum_in(lower):g})"
    if question_number(upper) and not labels.heading(lower).numbered:
        return f"{upper} {lower}"
    return f"{span} {lower}".strip() if repeated and not number(lower) >= 0 and not question_number(lower) else lower
