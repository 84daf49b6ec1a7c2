"""The charts of the Models page: scores with intervals, ROC, calibration and training curves, and sweeps."""

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from kt_core.evaluation.metrics import METRICS
from kt_core.evaluation.trials import ROW_TITLES
from kt_core.views.charts import styled
from kt_core.views.scale import MUTED, SERIES

_COLOURS = dict(zip(ROW_TITLES, SERIES, strict=False))
_SYMBOLS = dict(zip(ROW_TITLES, ("circle", "square", "diamond", "triangle-up", "x", "star", "cross"), strict=False))
_AXES = {"roc": ("False positive rate", "True positive rate"), "calibration": ("Predicted", "Observed")}


def score_chart(summary: pd.DataFrame, metrics: list[str], across: int = 4) -> go.Figure:
    """A panel a metric, with each model's mean and 95% interval."""
    down, models = -(-len(metrics) // across), [ROW_TITLES[name] for name in summary.model.unique()]
    titles = [f"{METRICS[name][0]} {'↑' if METRICS[name][1] else '↓'}" for name in metrics]
    figure = make_subplots(down, across, shared_yaxes=True, subplot_titles=titles, horizontal_spacing=0.03)
    for position, metric in enumerate(metrics):
        for model, rows in summary[summary.metric == metric].groupby("model", sort=False):
            point = go.Scatter(x=rows["mean"], y=[ROW_TITLES[model]], error_x=_interval(rows, model), mode="markers")
            point.update(_look(model), hovertemplate="%{y}: %{x:.3f}<extra></extra>", showlegend=False)
            figure.add_trace(point, 1 + position // across, 1 + position % across)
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
        figure.data[-1].update(name=f"{ROW_TITLES[model]}, {part}", line_dash="dash" if part == "training" else "solid")
    return styled(figure.update_layout(xaxis_title="Epoch", yaxis_title="Log loss"))


def sweep_chart(summary: pd.DataFrame, metric: str) -> go.Figure:
    figure = go.Figure()
    for model, rows in summary[summary.metric == metric].groupby("model", sort=False):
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
    figure.update_layout(xaxis_type="category", yaxis_title=METRICS[metric][0], showlegend=True)
    return styled(figure.update_layout(scattermode="group", scattergap=0.8), height=360)


def _look(model: str) -> dict[str, object]:
    colour = _COLOURS.get(model, MUTED)
    marker = {"color": colour, "symbol": _SYMBOLS.get(model, "circle"), "size": 9}
    return {"name": ROW_TITLES[model], "marker": marker, "line": {"color": colour}}


def _interval(rows: pd.DataFrame, model: str) -> dict[str, object]:
    above, below = rows.high - rows["mean"], rows["mean"] - rows.low
    return {"array": above, "arrayminus": below, "width": 3, "thickness": 1.2, "color": _COLOURS.get(model, MUTED)}
