"""Which model deserves trust on this class's own answers, and whether its prerequisite graph helps."""

from functools import partial

import streamlit as st

from kt_core import evaluation
from kt_core.dashboard.state import links, training
from kt_core.dashboard.state.experiments import Experiment
from kt_core.dashboard.state.view import mastery_view
from kt_core.dashboard.widgets import page, parts
from kt_core.dashboard.widgets.model_settings import settings_form
from kt_core.evaluation.metrics import METRICS
from kt_core.evaluation.sweeps import NEED_A_GRAPH
from kt_core.models import TITLES
from kt_core.views import model_charts
from kt_core.views.journey import Journey

HEADINGS = {name: title for name, (title, _) in METRICS.items()}
PROTOCOL_NOTES = {
    "students": "Each round fits on four fifths of the students, and predicts the others' answers one by one.",
    "quizzes": "Each round fits on the earlier quizzes, and forecasts the next from mastery alone.",
}

view = page.with_class("Models", "Test the models on this class's own answers.", filters=False, mastery=True)


def comparison() -> None:
    left, middle, right = st.columns([2, 5, 1])
    protocol = left.selectbox("Predict", evaluation.PROTOCOLS, format_func=evaluation.PROTOCOLS.__getitem__)
    models = middle.multiselect("Models", TITLES, list(TITLES), format_func=TITLES.__getitem__)
    repeats = right.number_input("Rounds", 1, 30, 10)
    st.caption(PROTOCOL_NOTES[protocol])
    if not models:
        parts.empty("Choose at least one model.")
    plan = partial(evaluation.comparison_plan, models, protocol)
    results = Experiment(view, "Comparing models", ("compare", models), plan, protocol, repeats).results("Compare")
    if results is None:
        return
    with st.card("Verdict"):
        st.markdown(parts.escape(evaluation.verdict(results.scores, protocol, len(view.room.students))))
    summary = evaluation.summarise(results.scores, protocol)
    with st.card("Scores", caption="Means with 95% intervals. The arrow points to the better side."):
        parts.chart(model_charts.score_chart(summary, [name for name in METRICS if name != "seconds"]), "scores")
    left, right = st.columns(2)
    with left.card("ROC"):
        parts.chart(model_charts.curve_chart(results.curves, "roc"), "roc")
    with right.card("Calibration"):
        parts.chart(model_charts.curve_chart(results.curves, "calibration"), "calibration")
    if (figure := model_charts.training_chart(results.curves)).data:
        with st.card("Training, in the first round"):
            parts.chart(figure, "training-curves")
    parts.table(results.scores, "comparison", column_config=HEADINGS)


def sweeps() -> None:
    left, middle, right = st.columns([4, 3, 1])
    kind = left.selectbox("Vary", evaluation.SWEEPS, format_func=evaluation.SWEEPS.__getitem__)
    metric = middle.selectbox("Show", METRICS, format_func=lambda name: METRICS[name][0])
    repeats = right.number_input("Rounds", 1, 30, 5, key="sweep-rounds")
    if kind in NEED_A_GRAPH and not view.room.graph.edges:
        parts.empty("This sweep varies how the prerequisites are used, and the class has none.", go="prerequisites")
    plan = partial(evaluation.sweep_plan, view.room, kind)
    results = Experiment(view, "Running the sweep", (kind,), plan, "students", repeats).results("Run the sweep")
    if results is None:
        return
    with st.card(evaluation.SWEEPS[kind], caption="On held-out students: means with 95% intervals."):
        if kind == "graph":
            st.markdown(parts.escape(evaluation.graph_verdict(results.scores)))
        parts.chart(model_charts.sweep_chart(evaluation.summarise(results.scores), metric), "sweep")
    parts.table(results.scores, f"sweep-{kind}", column_config=HEADINGS)


def side_by_side() -> None:
    student = links.pick("student", view.room.students)
    for side, column in enumerate(st.columns(2)):
        with column:
            name = st.selectbox(("One model", "Another")[side], TITLES, side, TITLES.__getitem__)
            job = training.fit(view, name)
            if parts.progress(job, f"Training {TITLES[name]}", f"side-{side}"):
                seen = mastery_view(view, job.result)
                journey = Journey.of(seen.model, seen.room, seen.mastery, student, seen.thresholds)
                parts.chart(journey.timeline(journey.weakest), f"timeline-{side}")
                st.caption(f"{journey.timeline_note()} {parts.escape(f'Trained on {seen.model.trained_on}.')}")
    parts.legend(view.thresholds)


def settings() -> None:
    chosen = training.chosen(view.id)
    name = st.selectbox("Settings of", TITLES, list(TITLES).index(chosen), TITLES.__getitem__, width=280)
    st.caption(f"This class uses {TITLES[chosen]}. Saved settings apply to its mastery, comparisons and sweeps.")
    settings_form(view.id, name)


PARTS = {"Comparison": comparison, "Sweeps": sweeps, "Side by side": side_by_side, "Settings": settings}
for tab, draw in zip(st.tabs(list(PARTS), key="models-tab", on_change="rerun"), PARTS.values(), strict=True):
    if tab.open:
        with tab:
            draw()
