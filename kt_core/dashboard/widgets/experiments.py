"""The Models page's comparison and sweeps: their choices, their progress and their results."""

import pandas as pd
import streamlit as st

from kt_core import evaluation
from kt_core.dashboard.state import experiments
from kt_core.dashboard.state.experiments import Choices, Kind, Outcome
from kt_core.dashboard.state.view import ClassView
from kt_core.dashboard.widgets import page, parts
from kt_core.evaluation.metrics import METRICS, QUIZ_METRICS
from kt_core.evaluation.sweeps import NEED_A_GRAPH
from kt_core.evaluation.trials import title_of
from kt_core.models import TITLES
from kt_core.views import model_charts

MOST_ROUNDS = 30
_DOING: dict[Kind, str] = {"comparison": "Comparing models", "sweep": "Running the sweep"}
_HEADINGS = {name: title for name, (title, _) in QUIZ_METRICS.items()}
_PROTOCOL_NOTES = {
    "students": "Each round fits on four fifths of the students, and predicts the others' answers one by one.",
    "quizzes": "Each round fits on the earlier quizzes, and forecasts every mark of the next.",
}


def progress(view: ClassView) -> None:
    """Whatever is running, wherever it was started."""
    for kind, doing in _DOING.items():
        if (started := experiments.unfinished(view, kind)) is not None:
            choices, job = started
            if not parts.progress(job, doing, kind):
                st.caption(parts.escape(str(choices)))


def comparison(view: ClassView) -> None:
    last = _last_choices(view, "comparison") or Choices(10, models=tuple(TITLES))
    protocols = evaluation.PROTOCOLS
    with st.container(horizontal=True):
        protocol = st.selectbox(
            "Predict", protocols, list(protocols).index(last.protocol), protocols.__getitem__, width=180
        )
        installed = [name for name in last.models if name in TITLES]
        models = st.multiselect("Models", TITLES, installed, format_func=title_of)
        rounds = st.number_input("Rounds", 1, MOST_ROUNDS, last.rounds, width=130)
    st.caption(_PROTOCOL_NOTES[protocol])
    if models:
        _start_button(view, Choices(rounds, protocol, tuple(models)), "Compare")
    else:
        st.markdown("Choose at least one model.")
    if (outcome := experiments.latest(view, "comparison")) is not None:
        _show_comparison(view, outcome)


def sweeps(view: ClassView) -> None:
    last = _last_choices(view, "sweep") or Choices(5, sweep=next(iter(evaluation.SWEEPS)))
    kinds = evaluation.SWEEPS
    with st.container(horizontal=True):
        sweep = st.selectbox("Vary", kinds, list(kinds).index(last.sweep), kinds.__getitem__)
        metric = st.selectbox("Show", METRICS, format_func=_HEADINGS.__getitem__)
        rounds = st.number_input("Rounds", 1, MOST_ROUNDS, last.rounds, width=130)
    if sweep in NEED_A_GRAPH and not view.room.graph.edges:
        st.markdown("This sweep varies how the prerequisites are used, and the course has none.")
    else:
        _start_button(view, Choices(rounds, sweep=sweep), "Run the sweep")
    if (outcome := experiments.latest(view, "sweep")) is None:
        return
    scores = outcome.results.scores
    with st.card(kinds[outcome.choices.sweep], caption="On held-out students: means with 95% intervals."):
        _describe(outcome)
        if outcome.choices.sweep == "graph":
            st.markdown(parts.escape(evaluation.graph_verdict(scores)))
        parts.chart(model_charts.sweep_chart(evaluation.summarise(scores), metric), "sweep")
    _table(scores, f"sweep-{outcome.choices.sweep}")


def _last_choices(view: ClassView, kind: Kind) -> Choices | None:
    last = experiments.unfinished(view, kind) or experiments.latest(view, kind)
    return None if last is None else last[0]


def _start_button(view: ClassView, choices: Choices, label: str) -> None:
    """Left out where it would only start what is already there."""
    if (started := experiments.unfinished(view, choices.kind)) and started[0] == choices and started[1].running:
        return
    last = experiments.latest(view, choices.kind)
    if last is not None and last.choices == choices and last.finished and last.current:
        return
    if (obstacle := experiments.obstacle(view, choices.protocol)) is not None:
        st.info(parts.escape(obstacle), icon=":material/info:")
    elif st.button(label, type="primary", icon=":material/play_arrow:"):
        experiments.start(view, choices)
        st.rerun()


def _describe(outcome: Outcome) -> None:
    st.caption(parts.escape(str(outcome.choices)))
    if not outcome.finished:
        st.caption(f":orange-badge[Unfinished] After {outcome.results.scores.repeat.nunique()} of the rounds.")
    if not outcome.current:
        st.caption(":orange-badge[Out of date] The answers or the settings have changed since this ran.")


def _show_comparison(view: ClassView, outcome: Outcome) -> None:
    scores = outcome.results.scores
    curves = outcome.results.curves
    protocol = outcome.choices.protocol
    with st.card("Verdict"):
        st.markdown(parts.escape(evaluation.verdict(scores, protocol, len(view.workspace.course.students))))
        _describe(outcome)
        for name in outcome.choices.models:
            page.caution(view, name)
    with st.card("Scores", caption="Means with 95% intervals. The arrow points to the better side."):
        parts.chart(model_charts.score_chart(evaluation.summarise(scores, protocol)), "scores")
    left, right = st.columns(2)
    with left.card("ROC"):
        parts.chart(model_charts.curve_chart(curves, "roc"), "roc")
    with right.card("Calibration"):
        parts.chart(model_charts.curve_chart(curves, "calibration"), "calibration")
    if (figure := model_charts.training_chart(curves)).data:
        with st.card("Training, in the first round"):
            parts.chart(figure, "training-curves")
    _table(scores, "comparison")


def _table(scores: pd.DataFrame, stem: str) -> None:
    parts.table(scores.assign(model=scores.model.map(title_of)), stem, column_config=_HEADINGS)
