"""The teacher's word on a paper as a whole: its grade boundaries, and whether it was harder or easier than usual."""

from collections.abc import Sequence
from itertools import pairwise

from kt_core.classroom.names import fold
from kt_core.errors import DataError, excerpt
from kt_core.records import papers, questions
from kt_core.records.history import saying, undoable
from kt_core.records.ledger import Ledger
from kt_core.records.rows import Boundary

PITCHES = ("easier", "", "harder")
GRADE_LENGTH = 20


def boundaries(ledger: Ledger, paper: int | None) -> list[Boundary]:
    """The highest grade first."""
    return sorted((row for row in ledger.boundaries if row.paper == paper), key=lambda row: -row.points)


@undoable("Set grade boundaries")
def set_boundaries(ledger: Ledger, paper: int, given: Sequence[tuple[str, float]]) -> Ledger:
    """`given` has each grade, and the fewest marks that earn it. With none, the paper has no grades."""
    name = papers.existing(ledger, paper).name
    highest = sum(asked.maximum for asked in questions.on_paper(ledger, paper))
    new = [Boundary(paper, " ".join(grade.split()), float(points)) for grade, points in given]
    for row in new:
        if not 0 < len(row.grade) <= GRADE_LENGTH:
            raise DataError(f"Each boundary needs a grade, of up to {GRADE_LENGTH} characters.")
        if not 0 <= row.points <= highest:
            raise DataError(f"Grade {excerpt(row.grade)} needs a number of marks from 0 to {highest:g}.")
    if len({fold(row.grade) for row in new}) < len(new):
        raise DataError("A grade is listed twice. Give each grade one boundary.")
    for lower, upper in pairwise(sorted(new, key=lambda row: row.points)):
        if lower.points == upper.points:
            raise DataError(f"{excerpt(lower.grade)} and {excerpt(upper.grade)} both begin at {lower.points:g}.")
    grades = {row.grade for row in new}
    ledger = ledger.drop(*(row for row in boundaries(ledger, paper) if row.grade not in grades)).put(*new)
    return saying(ledger, f"{'Set' if new else 'Removed'} the grade boundaries of {excerpt(name)}")


@undoable("Said how hard a paper is")
def set_pitch(ledger: Ledger, paper: int, pitch: str) -> Ledger:
    own = papers.existing(ledger, paper)
    if pitch not in PITCHES:
        raise DataError(f'A paper is "harder" or "easier" than usual, or neither, and not {excerpt(pitch)}.')
    words = f"{pitch} than usual" if pitch else "as hard as usual"
    return saying(ledger.put(own._replace(pitch=pitch)), f"Marked {excerpt(own.name)} {words}")
