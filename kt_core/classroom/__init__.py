"""The validated, immutable core: answers, questions, the graph, names and limits."""

from kt_core.classroom.background import Background, KnownDifficulty, Lesson
from kt_core.classroom.building import UNTAGGED
from kt_core.classroom.room import RIGHT_ABOVE, Classroom, FilePath
from kt_core.classroom.runs import offsets, owners, ranges

__all__ = [
    "RIGHT_ABOVE",
    "UNTAGGED",
    "Background",
    "Classroom",
    "FilePath",
    "KnownDifficulty",
    "Lesson",
    "offsets",
    "owners",
    "ranges",
]
