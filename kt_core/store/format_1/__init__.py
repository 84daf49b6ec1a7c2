"""Reads what the first release wrote. A class becomes a class in a course of its own, with all its history."""

from kt_core.store.format_1.conversion import converted
from kt_core.store.format_1.database import course_ids, load, name_only, saved_results
from kt_core.store.format_1.rows import ANSWER, TABLES, OldClass

__all__ = ["ANSWER", "TABLES", "OldClass", "converted", "course_ids", "load", "name_only", "saved_results"]
