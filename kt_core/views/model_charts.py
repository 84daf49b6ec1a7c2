"""The charts of the Models page: scores with intervals, ROC, calibration and training curves, and sweeps."""

import math

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from kt_core.evaluation.baselines import BASELINES
from kt_core.evaluation.metrics import QUIZ_METRICS
from kt_core.evaluation.trials import title_of
from kt_core.models import TITLES
from kt_core.views.charts import plain, styled
from kt_core.views.scale import MUTED, SERIES

_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "star", "cross", "triangle-down", "hexagon")
_NARROWEST = 0.02
_AXES = {"roc": ("False positive rate", "True positive rate"), "calibration": ("Predicted", "Observed")}


def score_chart(summary: pd.DataFrame) -> go.Figure:
    """A panel a metric, with each model's mean and 95% interval."""
    metrics = [name for name in summary.metric.unique() if name != "seconds"]
    across = 4 if len(metrics) <= 8 else 3
    down = math.ceil(len(metrics) / across)
    titles = [f"{QUIZ_METRICS[name][0]} {'↑' if QUIZ_METRICS[name][1] else '↓'}" for name in metrics]
    figure = make_subplots(down, across, shared_yaxes=True, subplot_titles=titles, horizontal_spacing=0.03)
    for position, metric in enumerate(metrics):
        row, column = divmod(position, across)
        panel = summary[summary.metric == metric]
        for model, rows in panel.groupby("model", sort=False):
            point = go.Scatter(
                x=rows["mean"], y=[plain(title_of(model))], error_x=_interval(rows, model), mode="markers"
            )
            point.update(_look(model), hovertemplate="%{y}: %{x:.3f}<extra></extra>", showlegend=False)
            figure.add_trace(point, row + 1, column + 1)
        figure.update_xaxes(range=_span(panel), row=row + 1, col=column + 1)
    models = [plain(title_of(name)) for name in summary.model.unique()]
    figure.update_yaxes(categoryorder="array", categoryarray=models[::-1]).update_annotations(font_size=13)
    return styled(figure.update_xaxes(nticks=5, showgrid=True), height=down * (90 + 24 * len(models)))


def curve_chart(curves: pd.DataFrame, kind: str) -> go.Figure:
    """The "roc" or "calibration" curve of each model, averaged over the repeats, beside the diagonal."""
    figure = go.Figure(go.Scatter(x=[0, 1], y=[0, 1], mode="lines", line={"color": MUTED, "dash": "dot", "width": 1}))
    figure.update_traces(showlegend=False, hoverinfo="skip")
    for model, rows in curves[curves.curve == kind].groupby("model", sort=False):
        mean = rows.groupby(rows.groupby("repeat").cumcount())[["x", "y"]].mean()
        figure.add_scatter(x=mean.x, y=mean.y, mode="lines" if kind == "roc" else "lines+markers", **_look(model))
    figure.update_traces(xhoverformat=".2f", yhoverformat=".2f")
    return styled(figure.update_layout(xaxis_title=_AXES[kind][0], yaxis_title=_AXES[kind][1]), height=380)


def training_chart(curves: pd.DataFrame) -> go.Figure:
    """The networks' loss by epoch in the first repeat: solid on held-out students, dashed on the others."""
    figure, first = go.Figure(), curves[curves.repeat == curves.repeat.min()]
    for (model, part), rows in first[~first.curve.isin(_AXES)].groupby(["model", "curve"], sort=False):
        figure.add_scatter(x=rows.x, y=rows.y, mode="lines", yhoverformat=".4f", **_look(model))
        figure.data[-1].update(
            name=f"{plain(title_of(model))}, {part}", line_dash="dash" if part == "training" else "solid"
        )
    return styled(figure.update_layout(xaxis_title="Epoch", yaxis_title="Log loss"))


def sweep_chart(summary: pd.DataFrame, metric: str) -> go.Figure:
    figure = go.Figure()
    summary = summary[summary.metric == metric]
    if len(summary):
        figure.update_yaxes(range=_span(summary))
    for model, rows in summary.groupby("model", sort=False):
        named = rows.value.dtype.kind == "O"
        values = rows.value if named else rows.value.map("{:g}".format)
        figure.add_scatter(
            x=values,
            y=rows["mean"],
            error_y=_interval(rows, model),
            mode="markers" if named else "lines+markers",
            offsetgroup=model,
            yhoverformat=".3f",
            **_look(model),
        )
    figure.update_layout(xaxis_type="category", yaxis_title=QUIZ_METRICS[metric][0], showlegend=True)
    return styled(figure.update_layout(scattermode="group", scattergap=0.8), height=360)


def _span(summary: pd.DataFrame) -> list[float]:
    """An axis that shows how the means differ. It holds their intervals too, unless those would flatten them."""
    lowest = summary["mean"].min()
    highest = summary["mean"].max()
    room = max(highest - lowest, _NARROWEST)
    low = max(lowest - 2 * room, summary.low.fillna(summary["mean"]).min())
    high = min(highest + 2 * room, summary.high.fillna(summary["mean"]).max())
    return [low - room / 8, high + room / 8]


def _place(model: str) -> int:
    """Fixes a model's colour and symbol, whichever others are drawn."""
    known = [*TITLES, *BASELINES, model]
    return known.index(model)


def _colour(model: str) -> str:
    return MUTED if model in BASELINES else SERIES[_place(model) % len(SERIES)]


def _look(model: str) -> dict[str, object]:
    marker = {"color": _colour(model), "symbol": _SYMBOLS[_place(model) % len(_SYMBOLS)], "size": 9}
    return {"name": plain(title_of(model)), "marker": marker, "line": {"color": _colour(model)}}


def _interval(rows: pd.DataFrame, model: str) -> dict[str, object]:
    above = rows.high - rows["mean"]
    below = rows["mean"] - rows.low
    return {"array": above, "arrayminus": below, "width": 3, "thickness": 1.2, "color": _colour(model)}
