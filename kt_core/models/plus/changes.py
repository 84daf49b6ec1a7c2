"""How each class moved on each concept from one sitting to the next, and on what evidence."""

import numpy as np
import pandas as pd
from numpy import ndarray

from kt_core.classroom import Classroom
from kt_core.models.base import CHANGE_COLUMNS, State
from kt_core.models.outline import Outline
from kt_core.models.plus.belief import chance, softness
from kt_core.models.plus.kernel import Dynamics
from kt_core.models.plus.standings import Standings

EVIDENCE = ("questions", "lesson", "pitch", "lasting", "time", "none")  # the strongest first
SURE = 2.0  # standard deviations
LEAST_CHANGE = 0.05  # of mastery
ENOUGH_DAYS = 7  # for time to be evidence


def change_state(standings: Standings, unknowns: ndarray, variance: ndarray, h: Dynamics) -> State:
    """`variance` is that of each step's logit, for students who are as they were."""
    layout = standings.layout
    steps = layout.steps
    standing = standings.to_standing @ unknowns
    flattening = softness(h.general + h.graph + h.own + h.form + standings.claims.spreads.new_question)
    mastery = chance(standing / flattening, h)  # the mean over a class
    change = mastery[steps] - mastery[steps - 1]
    logits = standing[steps] - standing[steps - 1]
    middle = (standing[steps] + standing[steps - 1]) / 2
    half = np.maximum(np.abs(logits) / 2, 0.01)
    mastery_a_logit = (chance((middle + half) / flattening, h) - chance((middle - half) / flattening, h)) / (2 * half)
    students = layout.sittings.students[layout.node_sitting]
    of_form = h.form / students[steps] + h.form / students[steps - 1]  # a few students may have had a good day
    doubt = mastery_a_logit * np.sqrt(variance + of_form)

    evidence = _evidence(standings, unknowns, logits)
    whole_class = layout.sittings.present[layout.node_sitting[steps]] >= 0.5
    enough = (evidence < EVIDENCE.index("time")) & (whole_class | (evidence == EVIDENCE.index("lesson")))
    real = enough & (np.abs(change) >= np.maximum(SURE * doubt, LEAST_CHANGE))
    return {
        "change_node": steps,
        "change": change,
        "change_doubt": doubt,
        "change_evidence": evidence,
        "change_real": real,
    }


def _evidence(standings: Standings, unknowns: ndarray, logits: ndarray) -> ndarray:
    """[steps]: a position in EVIDENCE."""
    layout = standings.layout
    steps = layout.steps
    known = layout.node_means(layout.set_before | standings.measured[layout.item_question])[steps] >= 0.5
    # Another class measures the paper, but not a step that both classes took.
    shared = unknowns[standings.block["step"]][standings.shared_step]
    walked = np.diff(unknowns[standings.block["node"]])[steps - 1]
    apart = (np.bincount(standings.shared_step)[standings.shared_step] > 1) & (np.abs(shared) < np.abs(logits) / 2)
    lesson = np.abs(logits - walked) > np.abs(walked)
    pitch = layout.node_means(np.append(standings.pitch, 0)[layout.paper[layout.item_question]])
    against_pitch = (pitch[steps] - pitch[steps - 1]) * logits < 0  # they rose on a harder paper, or the reverse
    lasting = np.isin(steps + 1, steps)
    days = layout.sittings.days_between(layout.node_sitting[steps - 1], layout.node_sitting[steps])
    reasons = [known | (apart & ~lesson), lesson, against_pitch, lasting, days >= ENOUGH_DAYS]
    return np.select(reasons, range(len(reasons)), len(reasons))


def change_table(state: State, outline: Outline, room: Classroom) -> pd.DataFrame:
    """As `Model.changes` gives it, for the classes and concepts that are in `room`."""
    node = state["change_node"]
    sitting = state["node_sitting"][node]
    day = np.where(state["sitting_dated"], state["sitting_day"], np.nan)[sitting]
    columns = (
        outline.classes[state["node_class"][node]],
        outline.concepts[state["node_concept"][node]],
        outline.quizzes.insert(len(outline.quizzes), None)[state["sitting_quiz"][sitting]],
        pd.to_datetime(day, unit="D"),
        state["change"],
        state["change_doubt"],
        np.array(EVIDENCE)[state["change_evidence"]],
        state["change_real"],
    )
    table = pd.DataFrame(dict(zip(CHANGE_COLUMNS, columns, strict=True)))
    wanted = table["class"].isin(room.classes[np.unique(room.student_class)]) & table.concept.isin(room.concepts)
    return table[wanted].reset_index(drop=True)
