"""When two spellings are one choice."""

import re

from kt_core.classroom.names import fold

_IDLE_SPACE = re.compile(r"(?<!\d) | (?!\d)")  # between digits a space has a meaning: 1 1/2 is not 11/2


def plainly(choice: str) -> str:
    """The form in which choices are compared, so that "3x+4" and "3X + 4" are one answer."""
    return _IDLE_SPACE.sub("", fold(choice))
