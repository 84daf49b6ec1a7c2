"""Phrases that the advice, the pages and the reports share."""

from collections.abc import Sequence

from kt_core.classroom.names import question_number
from kt_core.errors import listed

NAMED = 3  # the most names that a sentence spells out


def marks(right: float, answers: int) -> str:
    """ "2 of 5 right"; part marks make it "2.5 of 5 right"."""
    digits = 2 if round(right, 1) % 1 == 0 else 1  # so that 5.96 of 6 does not pass for full marks
    return f"{round(right, digits):,.10g} of {answers:,} right" if answers else "no answers yet"


def some(names: Sequence[str]) -> str:
    return listed(names[:NAMED], len(names))


def question_title(name: str, quiz: str) -> str:
    """A question's name for use outside a table, where a bare number needs its quiz."""
    if question_number(name) is None:
        return name
    label = f"Question {name}" if name[0].isdigit() else name
    return f"{quiz}: {label}" if quiz else label
