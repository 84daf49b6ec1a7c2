"""Reruns the PDKT-C paper's comparison and sweeps on ecpe, junyi and a simulated set of its ASSIST shape.

python -m benchmarks.paper [--repeats 10] [--sweep-repeats 3] [--images docs/images]

Prints the tables, and draws the charts with Chromium.
"""

from pathlib import Path

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from benchmarks.browser import chromium
from benchmarks.public_data import load, parser, show
from kt_core import Classroom, compare
from kt_core.evaluation import SWEEPS, graph_verdict, summarise, sweep
from kt_core.simulation import ASSIST_SHAPE, simulate
from kt_core.views.model_charts import score_chart, sweep_chart

PAPERS_METRICS = ["auc", "accuracy", "mae", "rmse"]


def sheet(panels: dict[str, go.Figure], across: int) -> go.Figure:
    """Several sweep charts as one, with one legend."""
    down = -(-len(panels) // across)
    figure, named = make_subplots(down, across, subplot_titles=list(panels), vertical_spacing=0.3 / down), set()
    for position, panel in enumerate(panels.values()):
        for trace in panel.data:
            figure.add_trace(
                trace.update(showlegend=trace.name not in named), 1 + position // across, 1 + position % across
            )
            named.add(trace.name)
    figure.update_xaxes(type="category").update_annotations(font_size=13)
    legend = {"orientation": "h", "y": -0.04}
    return figure.update_layout(height=230 * down, legend=legend, margin={"l": 50, "r": 10, "t": 30, "b": 10})


def save(figure: go.Figure, path: Path) -> None:
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1100, "height": 600})
        page.set_content(figure.update_layout(template="plotly_white").to_html(config={"staticPlot": True}))
        page.locator(".js-plotly-plot").screenshot(path=path)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--repeats", type=int, default=10)
    arguments.add_argument("--sweep-repeats", type=int, default=3)
    arguments.add_argument("--junyi-students", type=int, default=2000, help="for the sweeps; the comparison has all")
    arguments.add_argument("--images", type=Path, default=Path("docs/images"))
    args = arguments.parse_args()
    rooms: dict[str, Classroom] = {name: load(args.data, name) for name in ("ecpe", "junyi")}
    rooms["simulated"] = simulate(ASSIST_SHAPE).room
    panels = {}
    for name, room in rooms.items():
        scores = compare(room, repeats=args.repeats)
        show(f"{name}: comparison", scores.drop(columns="repeat").groupby("model", sort=False).mean())
        save(score_chart(summarise(scores), PAPERS_METRICS), args.images / f"paper-{name}.png")
        swept = room.of_students(range(args.junyi_students)) if name == "junyi" else room
        for kind, title in SWEEPS.items():
            scores = sweep(swept, kind, args.sweep_repeats)
            means = pd.pivot_table(scores, ["auc", "new_concept_auc"], "model", "value", sort=False)
            show(f"{name}: {title}", means, 4)
            if kind == "graph":
                print(graph_verdict(scores))
            panels[kind, name] = sweep_chart(summarise(scores), "auc")
    ordered = {f"{name}: {title}": panels[kind, name] for kind, title in SWEEPS.items() for name in rooms}
    save(sheet(ordered, len(rooms)), args.images / "paper-sweeps.png")


if __name__ == "__main__":
    main()
