"""A comparison of classes as it is shown: in words, as a chart, a table and a workbook."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd
import plotly.graph_objects as go

from kt_core.errors import listed
from kt_core.teaching.classes import BEHIND, CAUGHT_UP, COULD_BE_CHANCE, WEAK_EVERYWHERE, ClassComparison
from kt_core.teaching.wording import marks, percent, whole_percent
from kt_core.views.charts import plain, short_names, styled
from kt_core.views.scale import SERIES
from kt_core.views.xlsx import Book

MEANINGS = {
    WEAK_EVERYWHERE: "Every class is weak here, so look at how the course teaches it.",
    BEHIND: "One class is further back here than its other work would lead you to expect.",
    CAUGHT_UP: "It was behind, but not in the latest quiz.",
    COULD_BE_CHANCE: "A class looks behind, but a gap of this size could be chance.",
}
_HEADINGS = {
    "concept": "Concept",
    "class": "Class",
    "students": "Students",
    "questions": "Shared questions",
    "points": "Marks",
    "maximum": "Out of",
    "marks": "Share of the marks",
    "mastery": "Mastery",
    "gap": "Lead, beyond the class's general standing",
    "finding": "Finding",
}
_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "x", "star", "cross")
_ROW = 28  # pixels


class Finding(NamedTuple):
    concept: str
    kind: str
    detail: str  # the marks behind it


def findings(comparison: ClassComparison, kinds: Sequence[str]) -> list[Finding]:
    """In the order of `kinds`."""
    cells = comparison.cells
    return [
        Finding(str(concept), kind, _detail(kind, rows))
        for kind in kinds
        for concept, rows in cells[cells.finding == kind].groupby("concept", sort=False)
    ]


def standings(comparison: ClassComparison) -> str:
    """Each class's general standing, or "" if there is no question that all of them sat."""
    if comparison.classes.empty:
        return ""
    return f"On the questions that every class sat, {_shares(comparison.classes)}."


def table(comparison: ClassComparison) -> pd.DataFrame:
    """A row a concept, with each class's marks and mastery as shares."""
    wide = comparison.cells.pivot(index="concept", columns="class", values=["marks", "mastery"])
    columns = {
        f"{name}: {measure}": wide[measure, name]
        for name in comparison.cells["class"].unique()
        for measure in ("marks", "mastery")
    }
    concepts = comparison.concepts
    about_one = concepts.finding.isin([BEHIND, CAUGHT_UP, COULD_BE_CHANCE])
    finding = concepts.finding.mask(about_one, concepts.finding + ": " + concepts.classes.map(listed))
    return concepts[["concept"]].assign(finding=finding).join(pd.DataFrame(columns), on="concept")


def workbook(comparison: ClassComparison) -> bytes:
    book = Book()
    overview = table(comparison)
    book.table("Concepts", overview.rename(columns=_HEADINGS), shares=overview.columns[2:].tolist())
    for title, rows in ("Marks behind them", comparison.cells), ("Classes", comparison.classes):
        shares = [_HEADINGS[name] for name in ("marks", "mastery", "gap")]
        book.table(title, rows.rename(columns=_HEADINGS), shares)
    book.table("What the findings mean", pd.DataFrame(MEANINGS.items(), columns=["Finding", "Meaning"]))
    return book.content()


def chart(comparison: ClassComparison, measure: str, concepts: list[str]) -> go.Figure:
    """A row for each of `concepts`, with a mark for each class's "marks" or "mastery"."""
    cells = comparison.cells[comparison.cells.concept.isin(concepts)]
    row_of = {concept: row for row, concept in enumerate(concepts)}
    figure = go.Figure()
    for place, (name, rows) in enumerate(cells.groupby("class")):
        figure.add_scatter(
            x=whole_percent(rows[measure]),
            y=rows.concept.map(row_of),
            name=plain(name, 30),
            mode="markers",
            marker={"size": 12, "symbol": _SYMBOLS[place % len(_SYMBOLS)], "color": SERIES[place % len(SERIES)]},
            text=list(map(marks, rows.points, rows.maximum)),
            hovertemplate="%{fullData.name}: %{x}%<br>%{text}<extra></extra>",
        )
    labels = short_names(concepts, 34)
    ticks = [plain(labels[concept]) for concept in concepts]
    figure.update_yaxes(
        tickvals=list(row_of.values()), ticktext=ticks, range=[len(concepts) - 0.5, -0.5], zeroline=False
    )
    figure.update_xaxes(range=[-2, 102], ticksuffix="%", showgrid=True, zeroline=False)
    return styled(figure, height=80 + _ROW * len(concepts))


def _detail(kind: str, cells: pd.DataFrame) -> str:
    if kind == WEAK_EVERYWHERE:
        return f"{_shares(cells)} of the marks."
    expected = (cells.marks - cells.gap).clip(upper=1)
    return " ".join(
        f"{name} scored {percent(share)}, where its other work suggests {percent(usual)}."
        for name, share, usual in zip(cells["class"], cells.marks, expected, strict=True)
    )


def _shares(rows: pd.DataFrame) -> str:
    return listed(f"{name} scored {percent(share)}" for name, share in zip(rows["class"], rows.marks, strict=True))
