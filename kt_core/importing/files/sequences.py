"""Researchers' files that hold each student's answers as lists, unrolled to a log with a row for each answer."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kt_core.classroom import limits
from kt_core.errors import DataError
from kt_core.importing.files.grid import Grid

# The lines that follow each student's first: in DKT's files, in AKT's, and in pyKT's data.txt.
_LINES = (("concept", "correct"), ("question", "concept", "correct"), ("question", "concept", "correct", "time", ""))
_FIRST_LINE = re.compile(r"\w*\d\w*(,\d+)?")
_CELLS = {"questions": "question", "concepts": "concept", "responses": "correct", "timestamps": "time"}
_NOTE = {"Each student's lists were unrolled, so a row's number here is an answer's place.": ""}


def from_lines(content: bytes, source: str) -> Grid | None:
    """None unless the file has a few lines for each student, the first of which counts their answers."""
    start = _tidied(content[:200_000].splitlines()[:20])
    titles = next((place for place, line in enumerate(start[:6]) if _FIRST_LINE.fullmatch(line)), 6)
    start = start[titles:] if titles < 6 else ["none"]
    names = next((names for names in _LINES if _is_a_student(start[: len(names) + 1], names)), None)
    if names is None:
        return None
    lines = _tidied(content.splitlines())[titles:]
    step = len(names) + 1
    if len(lines) % step:
        raise DataError(f"{source}: each student needs {step} lines, and the last has fewer. Download it again.")
    lists = {name: pa.array(lines[at::step]) for at, name in enumerate(names, 1) if name and lines[at] != "NA"}
    numbered = [str(place + 1) for place in range(len(lines) // step)]
    own_ids = [line.partition(",")[0] for line in lines[::step]]
    return _unrolled(pa.array(own_ids if names == _LINES[-1] else numbered), lists, source)


def from_cells(grid: Grid, source: str) -> Grid:
    """pyKT's tables have a row for each student, with lists in the cells. Any other grid stays as it is."""
    row = next((row for row, cells in enumerate(grid.head) if {"uid", "responses"} <= {*map(str.lower, cells)}), None)
    if row is None:
        return grid
    columns = {name.lower(): cells[row + 1 :].combine_chunks() for name, cells in zip(grid.head[row], grid.columns)}  # noqa: B905
    lists = {_CELLS.get(name, name): columns[name] for name in (*_CELLS, "selectmasks") if name in columns}
    return replace(_unrolled(columns["uid"], lists, source), sheet=grid.sheet)


def _tidied(lines: Iterable[bytes]) -> list[str]:
    commas = bytes.maketrans(b";\t", b",,")
    lists = (line.translate(commas, b'" ').strip(b",").decode(errors="replace") for line in lines)
    return [f"{text},".replace(".0,", ",")[:-1] for text in lists if text]  # a data frame writes 12 as 12.0


def _is_a_student(lines: list[str], names: tuple[str, ...]) -> bool:
    lists = dict(zip(names, (line.split(",") for line in lines[1:]), strict=False))
    marks = lists.get("correct", ["none"])
    counted = len(names) == len(_LINES[1]) or lines[0].split(",")[-1] == str(len(marks))
    numbers = all(re.fullmatch(r"NA|[-\d_,]+", line) for line in lines[1:]) and len(lines) > len(names)
    even = all(len(own) == len(marks) or own == ["NA"] for own in lists.values())
    longer = len(names) == len(_LINES[0]) or len(marks) > len(lines[0].split(","))  # or it is a plain table
    return counted and numbers and even and longer and set(marks) <= {"0", "1", "-1"}


def _unrolled(students: pa.Array, texts: Mapping[str, pa.Array], source: str) -> Grid:
    lists = {name: pc.split_pattern(pc.utf8_trim(own, " ,[]"), ",") for name, own in texts.items()}
    lengths = np.array([pc.list_value_length(own).to_numpy() for own in lists.values()])
    limits.require_within(int(lengths[0].sum()), limits.ROWS, "answers", source, "Split it by class or by term")
    if len(uneven := np.flatnonzero((lengths != lengths[0]).any(axis=0))):
        raise DataError(f"{source}: the lists of student {students[uneven[0]]} differ in length. Correct them.")
    columns = {"student id": students.take(pc.list_parent_indices(lists["correct"]))}
    columns |= {name: pc.utf8_trim_whitespace(own.flatten()) for name, own in lists.items()}
    if "question" in columns and "concept" in columns:
        columns["concept"] = pc.replace_substring(columns["concept"], "_", ";")
    # -1 pads a list, and masks the answers that a later window repeats.
    mask = columns.pop("selectmasks", columns["correct"])
    real = pc.and_(pc.not_equal(columns["correct"], "-1"), pc.not_equal(mask, "-1"))
    under_headings = [pa.chunked_array([[name], own.filter(real)], pa.string()) for name, own in columns.items()]
    return replace(Grid.of_columns(under_headings), notes=_NOTE)
