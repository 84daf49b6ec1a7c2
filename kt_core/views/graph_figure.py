"""The coloured prerequisite graph as a plotly figure, for a notebook."""

import textwrap

import pandas as pd
import plotly.graph_objects as go

from kt_core.classroom import Classroom
from kt_core.teaching.levels import USUAL, Thresholds
from kt_core.teaching.standing import Standing
from kt_core.teaching.wording import percent
from kt_core.views import cells, layout
from kt_core.views.charts import plain, styled
from kt_core.views.scale import INK, MUTED

_ROW = 90  # pixels
_LETTERS = 22  # on a line of a label
_CLEARANCE = 28  # pixels between an arrow's tip and the middle of its concept


def mastery_graph(
    room: Classroom, mastery: pd.DataFrame, student: str | None = None, thresholds: Thresholds = USUAL
) -> go.Figure:
    """Every concept, coloured by one student's mastery or by the class's mean. `mastery` is `model.mastery(room)`."""
    if student is None:
        described = cells.of_class(room, mastery, thresholds)
    else:
        described = cells.of_student(Standing(room, mastery, thresholds), student)
    places, routes = layout.arrange(room.graph)
    figure = go.Figure()
    for route in routes.values():
        across, down = zip(*(places[point] for point in route), strict=True)
        tip = {"symbol": "arrow", "angleref": "previous", "size": [0] * (len(route) - 1) + [11], "standoff": _CLEARANCE}
        figure.add_scatter(x=across, y=down, mode="lines+markers", marker=tip, line_color=MUTED, hoverinfo="skip")
    for concept, cell in described.iterrows():
        name = "<br>".join(map(plain, textwrap.wrap(concept, _LETTERS)))
        x, y = places[concept]
        text = f"{name}<br><b>{cell.symbol} {percent(cell.mastery)}</b>"
        hover = cell.tip.replace("\n", "<br>")
        figure.add_annotation(
            x=x, y=y, text=text, hovertext=hover, bgcolor=cell.fill, font_color=INK, borderpad=5, showarrow=False
        )
    columns, rows = zip(*places.values(), strict=True)
    figure.update_xaxes(visible=False, range=[min(columns) - 0.6, max(columns) + 0.6])
    figure.update_yaxes(visible=False, range=[max(rows) + 0.5, -0.5])
    return styled(figure.update_layout(showlegend=False, plot_bgcolor="rgba(0,0,0,0)"), _ROW * (max(rows) + 1) + 40)
