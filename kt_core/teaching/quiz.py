"""One quiz's arithmetic, from its mark sheet: each student's total, each question's mean, the marks on each concept."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from kt_core.records.mark_sheet import MarkSheet
from kt_core.records.rows import Asked
from kt_core.teaching.markbook import ratio, total
from kt_core.teaching.wording import question_title

LONGEST_HEADING = 8  # characters; a longer label gives way to the question's number


def totals(sheet: MarkSheet) -> pd.DataFrame:
    """student, points, maximum, share, blanks, absent, grade: a row for each student.

    A total is out of the questions that have a mark. Only a student with no blanks has a grade.
    """
    count = len(sheet.names)
    row = sheet.counted.row.to_numpy()
    table = pd.DataFrame({"student": pd.Index(sheet.names, dtype="str")})
    table["points"] = total(row, sheet.counted.points.to_numpy(), count)
    table["maximum"] = total(row, sheet.counted.maximum.to_numpy(), count)
    table["share"] = ratio(table.points.to_numpy(), table.maximum.to_numpy())
    table["blanks"] = sheet.counts.sum() - np.bincount(row, minlength=count)
    table["absent"] = (table.maximum == 0) & table.index.isin(sheet.absent.row)
    grades = np.array(["", *(boundary.grade for boundary in sheet.boundaries[::-1])], object)
    reached = np.searchsorted([boundary.points for boundary in sheet.boundaries[::-1]], table.points, "right")
    table["grade"] = np.where((table.blanks == 0) & (table.maximum > 0), grades[reached], "")
    return table


def by_question(sheet: MarkSheet) -> pd.DataFrame:
    """heading, maximum, students, points, possible, mean, facility: a row for each question, even if left out."""
    count = len(sheet.questions)
    column = sheet.cells.column.to_numpy()
    students = np.bincount(column, minlength=count)
    points = total(column, sheet.cells.points.to_numpy(), count)
    possible = total(column, sheet.cells.maximum.to_numpy(), count)
    return pd.DataFrame(
        {
            "heading": pd.Index(headings(sheet), dtype="str"),
            "maximum": sheet.maxima,
            "students": students,
            "points": points,
            "possible": possible,
            "mean": ratio(points, students),
            "facility": ratio(points, possible),
        }
    )


def by_concept(sheet: MarkSheet) -> pd.DataFrame:
    """concept, questions (their columns), points, maximum, lost, share: the most marks lost first.

    A question with two concepts counts in both.
    """
    sums = sheet.counted.groupby("column")[["points", "maximum"]].sum()
    tagged = _tags(sheet).join(sums, on="column", how="inner").groupby("concept", sort=False)
    table = tagged[["points", "maximum"]].sum().round(9)
    table.insert(0, "questions", tagged.column.agg(tuple))
    table["lost"] = (table.maximum - table.points).round(9)
    table["share"] = table.points / table.maximum
    return table.sort_values("lost", ascending=False, kind="stable").reset_index()


def by_student_and_concept(sheet: MarkSheet) -> pd.DataFrame:
    """row, concept, points, maximum, with each student's concepts in the paper's order."""
    cells = sheet.counted[["row", "column", "points", "maximum"]].merge(_tags(sheet), on="column")
    cells = cells.sort_values(["row", "column"], kind="stable")
    return cells.groupby(["row", "concept"], sort=False)[["points", "maximum"]].sum().round(9).reset_index()


def by_class(sheets: Mapping[str, MarkSheet]) -> pd.DataFrame:
    """class, students, mean, median, share: a row for each class's sheet of one paper, over those who sat it."""
    rows = []
    for name, sheet in sheets.items():
        sat = totals(sheet).query("maximum > 0")
        share = sat.points.sum() / sat.maximum.sum() if len(sat) else np.nan
        rows.append((name, len(sat), sat.points.mean(), sat.points.median(), share))
    return pd.DataFrame(rows, columns=["class", "students", "mean", "median", "share"])


def paper_maximum(sheet: MarkSheet) -> float:
    return round(float(sheet.maxima[sheet.counts].sum()), 9)


def headings(sheet: MarkSheet) -> list[str]:
    """A short name for each question, as the head of its column."""
    numbers = [f"Q{number}" for number in range(1, len(sheet.questions) + 1)]
    labels = [asked.label for asked in sheet.questions]
    short = [label if len(label) <= LONGEST_HEADING else number for label, number in zip(labels, numbers, strict=True)]
    return short if len(set(short)) == len(short) else numbers


def wording(asked: Asked, heading: str) -> str:
    """What the question asks, or "" where its heading says all that is known."""
    return asked.text or ("" if asked.label == heading else asked.label)


def titles(sheet: MarkSheet) -> list[str]:
    """ "Question 3", or "Q3: Expand 2(x + 1)"."""
    return [
        f"{heading}: {words}" if (words := wording(asked, heading)) else question_title(heading, "")
        for asked, heading in zip(sheet.questions, headings(sheet), strict=True)
    ]


def _tags(sheet: MarkSheet) -> pd.DataFrame:
    rows = [(column, concept) for column, concepts in enumerate(sheet.concepts) for concept in concepts]
    return pd.DataFrame(rows, columns=["column", "concept"]).astype({"column": int, "concept": "str"})
