"""One student through time: their mastery at any moment, the reasons for it, and the concept × time heatmap."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kt_core.classroom import Classroom
from kt_core.models import Model
from kt_core.teaching.levels import INFERRED, MEASURED, NOT_ASSESSED
from kt_core.teaching.standing import Standing
from kt_core.teaching.wording import out_of, whole_percent
from kt_core.views import cells
from kt_core.views.charts import plain, short_names, styled
from kt_core.views.scale import INK, colourscale

MOST_MOMENTS = 60
MOST_COLUMNS = 200
MOST_ROWS = 40
REASONS = {
    "start": "Starting point",
    "own": "Answers on this concept",
    "linked": "Answers on linked concepts",
    "other": "All other answers",
    "with_class": "The whole class's movement",
}
# Name, symbol, place in the row and stroke, for no marks, some and all.
_MARKS = ("Wrong", "x-thin", 0.17, 1.6), ("Part marks", "circle-open", 0, 1.3), ("Right", "circle", -0.17, 0)


@dataclass(frozen=True, eq=False)
class Journey:
    model: Model[Any]
    standing: Standing
    alone: Classroom  # this student's answers only
    now: pd.DataFrame  # their cells, the very ones in the class's heatmap

    @classmethod
    def of(cls, model: Model[Any], standing: Standing, student: str) -> "Journey":
        alone = standing.room.of_students([standing.student_code(student)])
        return cls(model, standing, alone, cells.of_student(standing, student))

    @property
    def student(self) -> str:
        return self.alone.students[0]

    @property
    def steps(self) -> int:
        return len(self.alone.credit)

    @property
    def weakest(self) -> str:
        """Of the concepts that the student has answered on."""
        answered = self.now[self.now.answers > 0]
        return answered.sort_values(["untaught", "mastery"], kind="stable").index[0]

    def moments(self) -> dict[int, str]:
        """Answers given so far -> a label. Each sitting's end or, with one sitting or very many, spaced answers."""
        ends = self._sitting_ends()
        if 1 < len(ends) <= MOST_MOMENTS:
            labels = pd.Series([self._when(step - 1) for step in ends], ends)
            alike = labels.groupby(labels)
            numbered = labels + " (" + (alike.cumcount() + 1).astype(str) + ")"
            return labels.where(alike.transform("size") == 1, numbered).to_dict()
        spaced = np.linspace(1, self.steps, min(self.steps, MOST_MOMENTS)).round().astype(int)
        return {step: f"Answer {step:,}" for step in spaced.tolist()}

    def cells_at(self, step: int) -> pd.DataFrame:
        if step == self.steps:
            return self.now
        then = self._until(step)
        past = Standing(then, self.model.mastery(then), self.standing.thresholds)
        past.assessed = self.standing.assessed  # these two are judged on the class, and not on one student
        past.questions = self.standing.questions
        given = np.ones(len(self.standing.room.credit), bool)
        given[self.standing.answers_of(self.student)][step:] = False
        return cells.of_student(past, self.student, among=self.standing.room.where(given))

    def explanation(self, step: int) -> pd.DataFrame:
        """A column for each of REASONS. They add up to the mastery."""
        parts = self.model.explain(self._until(step), self.student).set_index("concept")
        return parts.assign(other=parts.other - parts.with_class)

    def answers_on(self, concept: str, step: int) -> pd.DataFrame:
        """The answers behind a concept's mastery, latest first."""
        answer, tagged = self.alone.tagged
        rows = answer[(tagged == self.alone.concepts.get_loc(concept)) & (answer < step)][::-1]
        table = self.alone.answers().iloc[rows]
        marks = list(map(out_of, self.alone.points[rows], self.alone.maximum[rows]))
        known = table.filter(["choice", "quiz", "time"]).dropna(axis=1, how="all")
        return table[["question"]].assign(marks=marks).join(known)

    def timeline(self, selected: str) -> go.Figure:
        """A column an answer, up to the latest MOST_COLUMNS, with a mark on the concepts that it tested."""
        first, rows = max(0, self.steps - MOST_COLUMNS), self._timeline_rows(selected)
        history = self.model.history(self.alone, self.student).mastery.to_numpy()
        mastery = history.reshape(self.steps + 1, -1)[first + 1 :, rows].T
        short = short_names(self.alone.concepts, 34)
        names = [plain(short[name]) for name in self.alone.concepts[rows]]
        assessed = (self.now.basis.to_numpy()[rows] != NOT_ASSESSED)[:, None]
        measured = np.arange(first, self.steps) >= self._first_answers()[rows, None]
        figure = go.Figure(
            [
                self._shades(np.where(measured, mastery, np.nan), first, MEASURED),
                self._shades(np.where(assessed & ~measured, mastery, np.nan), first, INFERRED),
            ]
        )
        figure.add_traces([self._marks(rows, first, mastery, kind) for kind in range(len(_MARKS))])
        figure.update_yaxes(tickvals=list(range(len(rows))), ticktext=names, range=[len(rows) - 0.5, -0.5])
        figure.update_xaxes(range=[first + 0.5, self.steps + 0.5], **self._time_axis(first))
        figure.update_layout(yaxis_showgrid=False, yaxis_zeroline=False, showlegend=False)
        return styled(figure, height=70 + (27 if len(rows) <= 20 else 20) * len(rows)).update_layout(margin_t=4)

    def timeline_note(self) -> str:
        note = "Mastery after each answer, faint while it is only inferred. ● is right, ○ part marks and ✕ wrong."
        if self.steps > MOST_COLUMNS:
            note += f" These are the latest {MOST_COLUMNS} of {self.steps:,} answers."
        return note + " Only concepts answered lately are shown." * (len(self.alone.concepts) > MOST_ROWS)

    def _timeline_rows(self, selected: str) -> np.ndarray:
        """Every concept or, of many, the selected one and those answered last."""
        concepts = self.alone.concepts
        if len(concepts) <= MOST_ROWS:
            return np.arange(len(concepts))
        return np.sort(pd.unique(np.r_[concepts.get_loc(selected), self.alone.tagged[1][::-1]])[:MOST_ROWS])

    def _first_answers(self) -> np.ndarray:
        """[concepts]: the student's first answer on each, or `steps` if there is none."""
        first = np.full(len(self.alone.concepts), self.steps)
        np.minimum.at(first, self.alone.tagged[1], self.alone.tagged[0])
        return first

    def _shades(self, mastery: np.ndarray, first: int, basis: str) -> go.Heatmap:
        return go.Heatmap(
            z=mastery,
            x0=first + 1,
            ygap=3,
            zmin=0,
            zmax=1,
            colorscale=colourscale(self.standing.thresholds),
            opacity=1 if basis == MEASURED else 0.3,
            showscale=False,
            hoverongaps=False,
            hovertemplate=f"%{{y}}<br>%{{z:.0%}} after answer %{{x:d}} ({basis.lower()})<extra></extra>",
        )

    def _marks(self, rows: np.ndarray, first: int, mastery: np.ndarray, kind: int) -> go.Scatter:
        answer, concept = self.alone.tagged
        credit, (name, symbol, shift, stroke) = self.alone.credit[answer], _MARKS[kind]
        keep = (answer >= first) & np.isin(concept, rows) & ((credit > 0).astype(int) + (credit >= 1) == kind)
        answer, row = answer[keep], np.searchsorted(rows, concept[keep])
        return go.Scatter(
            x=answer + 1,
            y=row + shift,  # apart, so that close marks do not hide each other
            name=name,
            mode="markers",
            marker={
                "symbol": symbol,
                "size": 6 if self.steps <= MOST_COLUMNS // 2 else 4.5,
                "color": INK,
                "line": {"color": INK, "width": stroke},
            },
            text=[plain(name, 60) for name in self.alone.questions[self.alone.question[answer]]],
            customdata=mastery[row, answer - first],
            hovertemplate="%{text}<br>%{fullData.name}, and then %{customdata:.0%}<extra></extra>",
        )

    def _time_axis(self, first: int) -> dict[str, Any]:
        ends = self._sitting_ends()
        starts = np.r_[0, ends[:-1]][ends > first].clip(first)
        if not 1 < len(starts) <= 16:
            return {"tickprefix": "Answer ", "tickformat": "d"}
        labels = [plain(self._when(start)) for start in starts]
        return {"tickvals": (starts + ends[ends > first] + 1) / 2, "ticktext": labels}

    def _sitting_ends(self) -> np.ndarray:
        return np.r_[np.flatnonzero(self.alone.opens_sitting)[1:], self.steps]

    @cached_property
    def _quiz_names(self) -> dict[str, str]:
        return short_names(self.alone.quizzes, 24)

    def _when(self, answer: int) -> str:
        quiz, time = self.alone.quiz[answer], self.alone.time[answer]
        parts = [self._quiz_names[self.alone.quizzes[quiz]]] if quiz >= 0 else []
        if self.alone.dated and not np.isnat(time):
            parts.append(f"{time.item().day} {time.item():%b}")
        return ", ".join(parts) or f"Answer {answer + 1:,}"

    def _until(self, step: int) -> Classroom:
        return self.alone.where(np.arange(self.steps) < step)


def whole_parts(parts: pd.Series, total: float) -> dict[str, int]:
    """REASONS' labels -> whole percentage points that add up to `total` as it is shown.

    Each is rounded, and what is left over goes to those that rounding moved furthest. A part that is exactly
    nothing stays nothing.
    """
    exact = parts[list(REASONS)].to_numpy(float) * 100
    whole = np.rint(exact).astype(int)
    while spare := int(whole_percent(total)) - whole.sum():
        claim = (exact - whole) * np.sign(spare)
        whole[np.where(exact == 0, -np.inf, claim).argmax()] += np.sign(spare)
    return dict(zip(REASONS.values(), whole.tolist(), strict=True))
