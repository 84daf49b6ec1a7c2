"""A concept's spread over the class, and its trend over the quizzes."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kt_core.errors import counted
from kt_core.teaching.levels import LEVELS, SYMBOLS, Thresholds
from kt_core.teaching.wording import percent, whole_percent
from kt_core.views.charts import plain, short_names, styled
from kt_core.views.scale import ACCENT, LEVEL_COLOURS, MUTED

BAND = 5  # percentage points
MOST_NAMED = 8  # students in a tooltip
MOST_LABELLED = 12  # quizzes; beyond this the figures would overlap


def spread_chart(spread: pd.DataFrame, thresholds: Thresholds, height: int = 230) -> go.Figure:
    """How many students stand in each band of mastery, from the frame of `teaching.spread`."""
    band = (pd.Series(whole_percent(spread.mastery), spread.index).clip(upper=99) // BAND * BAND).astype(int)
    figure = go.Figure()
    for level in LEVELS[:3]:
        names = spread.student[spread.level == level].groupby(band).agg(list)
        figure.add_bar(
            x=names.index + BAND / 2,
            y=[len(own) for own in names],
            width=BAND - 0.6,
            name=f"{SYMBOLS[level]} {level}",
            marker={"color": LEVEL_COLOURS[level], "line": {"color": MUTED, "width": 0.5}},
            hovertext=[_roll_call(own) for own in names],
            hoverinfo="text",
        )
    for edge in (thresholds.developing, thresholds.secure):
        figure.add_vline(edge * 100, line={"color": MUTED, "width": 1, "dash": "dot"})
    figure.update_layout(barmode="stack", legend_traceorder="normal", showlegend=True)
    figure.update_xaxes(range=[0, 100], ticksuffix="%", dtick=20, title="Mastery")
    figure.update_yaxes(title="Students", dtick=1 if band.value_counts().max() <= 5 else None)
    return styled(figure, height)


def trend_chart(trend: pd.DataFrame, height: int = 230) -> go.Figure:
    """The class's marks on a concept, from the frame of `teaching.trend`."""
    place = np.arange(len(trend))
    few = len(trend) <= MOST_LABELLED
    line = go.Scatter(
        x=place,
        y=trend.marks * 100,
        mode="lines+markers+text" if few else "lines+markers",
        text=[percent(share) for share in trend.marks],
        textposition="top center",
        cliponaxis=False,
        line={"color": ACCENT, "width": 2.5},
        marker_size=9 if few else 6,
        hovertext=[
            f"{plain(row.quiz, 60)}<br>{percent(row.marks)} over {counted(row.answers, 'answer')} "
            f"from {counted(row.students, 'student')}"
            for row in trend.itertuples()
        ],
        hoverinfo="text",
    )
    every = slice(None, None, 1 + len(trend) // MOST_LABELLED)
    short = short_names(trend.quiz, 18 if len(trend) > 3 else 26)
    names = [plain(short[name]) for name in trend.quiz[every]]
    figure = go.Figure(line).update_xaxes(tickvals=place[every], ticktext=names, range=[-0.5, len(trend) - 0.5])
    return styled(figure.update_yaxes(range=[0, 105], ticksuffix="%", dtick=25, title="Marks"), height)


def _roll_call(names: list[str]) -> str:
    more = [f"and {len(names) - MOST_NAMED:,} more"] if len(names) > MOST_NAMED else []
    return "<br>".join([plain(name, 40) for name in names[:MOST_NAMED]] + more)
