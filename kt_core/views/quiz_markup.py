"""The Quizzes page's tables of bars, as HTML styled by assets/quizzes.css. Every text of a user's is escaped here."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from html import escape

import numpy as np
import pandas as pd

from kt_core.errors import listed
from kt_core.records.mark_sheet import MarkSheet
from kt_core.teaching import quiz
from kt_core.teaching.wording import figure, out_of, percent
from kt_core.views.charts import shorten
from kt_core.views.mark_grid import MARK_COLOURS, kind_of_mark

MOST_ANSWERS = 12  # rows; the rarer answers share a last one
MOST_NAMED = 40
MOST_QUESTIONS_NAMED = 8


def choice_split(split: pd.DataFrame, names: bool) -> str:
    """From the frame of `teaching.choices.choice_split`."""
    widest = max(split.stronger.max(), split.weaker.max())
    rows = []
    for row in split.head(MOST_ANSWERS).itertuples():
        kind = kind_of_mark(row.credit, 1)
        answer = escape(shorten(row.choice, 90)) or "<i>No answer</i>"
        tick = {"full": " <b title='Earned the marks'>✓</b>", "part": " <small>part marks</small>", "none": ""}[kind]
        bars = [_bar(count / widest, f"{count:,}", kind) for count in (row.stronger, row.weaker)]
        rows.append([answer + tick, f"<b>{row.count:,}</b>", *bars, *[_who(row.students)] * names])
    if len(rare := split[MOST_ANSWERS:]):
        sums = [f"{rare[name].sum():,}" for name in ("count", "stronger", "weaker")]
        rows.append([f"<i>{len(rare):,} other answers</i>", *sums, *[_who(rare.students.sum())] * names])
    halves = [
        f"<span title='By their marks on the other questions'>{half} half</span>" for half in ("Stronger", "Weaker")
    ]
    return _table("split", ["Answer", "Students", *halves, *["Who"] * names], rows)


def mark_split(sheet: MarkSheet, column: int, names: bool) -> str:
    """How many students got each mark, for a question with no choices."""
    cells = sheet.cells[sheet.cells.column == column].sort_values("row")
    groups = sorted(cells.groupby(["points", "maximum"]).row.agg(list).items(), reverse=True)
    if len(groups) > MOST_ANSWERS:
        return ""
    rows = [
        [
            out_of(points, maximum),
            _bar(len(own) / len(cells), f"{len(own):,}", kind_of_mark(points, maximum)),
            *[_who([sheet.names[row] for row in own])] * names,
        ]
        for (points, maximum), own in groups
    ]
    return _table("split", ["Marks", "Students", *["Who"] * names], rows)


def marks_lost(concepts: pd.DataFrame, headings: Sequence[str], untaught: Collection[str]) -> str:
    """From the frame of `teaching.quiz.by_concept`."""
    rows = [
        [
            escape(shorten(row.concept, 70)) + " <small>not taught yet</small>" * (row.concept in untaught),
            _bar(row.lost / max(concepts.lost.max(), 1), out_of(row.lost, row.maximum) if row.lost else "none", "none"),
            percent(row.share),
            _small(listed([headings[own] for own in row.questions[:MOST_QUESTIONS_NAMED]], len(row.questions))),
        ]
        for row in concepts.itertuples()
    ]
    return _table("lost", ["Concept", "Marks lost", "Scored", "Questions"], rows)


def by_class(sheets: Mapping[str, MarkSheet], most: int) -> str:
    """A column a class: its totals, then its share of the marks on the first `most` concepts and questions."""
    totals = quiz.by_class(sheets)
    first = next(iter(sheets.values()))
    maximum = quiz.paper_maximum(first)
    rows = [
        ["Students", *(f"{count:,}" for count in totals.students)],
        ["Mean mark", *(_mark(mean, maximum) for mean in totals["mean"])],
        ["Median mark", *(_mark(median, maximum) for median in totals["median"])],
        ["<b>The whole paper</b>", *map(_share, totals.share)],
    ]
    on_concepts = pd.DataFrame({name: quiz.by_concept(own).set_index("concept").share for name, own in sheets.items()})
    on_questions = pd.DataFrame({name: quiz.by_question(own).facility for name, own in sheets.items()})
    for part, table in (("By concept", on_concepts), ("By question", on_questions.set_axis(quiz.titles(first)))):
        rows += [[f"<b>{part}</b>", *[""] * len(sheets)]] * (len(table) > 0)
        rows += [[escape(shorten(str(name), 70)), *map(_share, shares)] for name, shares in table[:most].iterrows()]
    return _table("classes", ["", *(escape(shorten(name, 30)) for name in sheets)], rows)


def _mark(points: float, maximum: float) -> str:
    return "" if np.isnan(points) else f"{figure(points)} of {figure(maximum)}"


def _share(share: float) -> str:
    return "" if np.isnan(share) else _bar(share, percent(share), "full")


def _bar(share: float, words: str, kind: str) -> str:
    fill = f"<i style='width:{min(share, 1):.1%};background:{MARK_COLOURS[kind]}'></i>"
    return f"<span class='bar'><span>{fill}</span>{words}</span>"


def _who(students: Sequence[str]) -> str:
    return _small(listed(students[:MOST_NAMED], len(students)))


def _small(text: str) -> str:
    return f"<small>{escape(text)}</small>"


def _table(kind: str, headings: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f"<div class='bars {kind}'><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
