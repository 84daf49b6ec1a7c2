"""Students' names inside other text, such as a quiz called "Ann Lee retake": finding them, and replacing them."""

from kt_core.classroom.mentions.finder import Mention, NameFinder
from kt_core.classroom.mentions.mask import Mask, replaced

__all__ = ["Mask", "Mention", "NameFinder", "replaced"]
