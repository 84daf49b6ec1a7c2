"""The few questions that will settle the most.

A student's grasp of the concepts is taken as jointly normal, with the doubt that the model leaves. A question is a
noisy look at its concepts: the noise is least when it tells students apart well and their chance is near a half.
The next question is the one that removes the most doubt about how they would do on all the concepts' questions.
"""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from kt_core.teaching.bank import Bank
from kt_core.teaching.standing import Standing

QUESTIONS_A_CONCEPT = 4
FEWEST_A_CONCEPT = 3
USUAL_LENGTH = 12  # questions; a recheck is longer only to give each concept its fewest
ON_DOUBTS = 2  # further questions, or one in a long recheck, on what the advice is least sure of

# Chosen on the training students of benchmarks/recheck.py.
SHARED = 0.45  # the correlation between the doubts about one student's concepts
USUAL_DISCRIMINATION = 0.35
STUDENTS_TO_TRUST = 20  # at which a question's own discrimination and the usual one weigh the same
STUDENTS_TO_KNOW = 8  # who must have answered for its difficulty to be known

WORDED = 3.0  # how much more a question is worth when it can be printed
KEYED = 1.3  # when its answer can be printed too, and Moodle can mark it
UNSEEN = 1.2  # and when this class cannot be remembering its answer


def recheck(bank: Bank, retaught: Mapping[str, Collection[str]]) -> list[int]:
    """Question codes: some on each concept for the students who were retaught it, then some on the advice's doubts."""
    each = int(np.clip(USUAL_LENGTH // max(len(retaught), 1), FEWEST_A_CONCEPT, QUESTIONS_A_CONCEPT))
    chosen: list[int] = []
    for concept, students in retaught.items():
        chosen += settling(bank, concept, students, each, chosen)
    spare = int(np.clip(USUAL_LENGTH - len(chosen), 1, ON_DOUBTS))
    doubts = least_sure(bank.standing).drop(list(retaught), errors="ignore").head(ON_DOUBTS)
    return chosen + choose_questions(bank, doubts, spare, apart_from=chosen)


def settling(
    bank: Bank,
    concept: str,
    students: Collection[str],
    count: int = QUESTIONS_A_CONCEPT,
    apart_from: Sequence[int] = (),
) -> list[int]:
    """The questions that would best show whether these students have gained on the concept."""
    return choose_questions(bank, pd.Series({concept: 1.0}), count, students, apart_from)


def least_sure(standing: Standing) -> pd.Series:
    """By concept, most first: how many students' levels could go either way, among those that advice rests on."""
    cells = standing.taught[~standing.untagged[standing.taught.concept]]
    doubt = (4 * cells.risk * (1 - cells.risk)).groupby(cells.concept).sum()
    return doubt.set_axis(standing.room.concepts[doubt.index]).sort_values(ascending=False, kind="stable")


def choose_questions(
    bank: Bank, weights: pd.Series, count: int, students: Collection[str] = (), apart_from: Sequence[int] = ()
) -> list[int]:
    """Up to `count` question codes, best first. `weights` says how much the doubt on each concept matters.

    Questions of known difficulty all come before any other. With no `students`, it is for the whole class.
    """
    room = bank.standing.room
    weight = weights.reindex(room.concepts, fill_value=0).to_numpy(float)
    pool = bank.questions[(room.tag_matrix @ weight > 0)[bank.questions.index]].drop(apart_from, errors="ignore")
    if pool.empty or count < 1:
        return []
    people = np.flatnonzero(room.students.isin(students))
    people = people if len(people) else np.arange(len(room.students))
    tags = room.tag_matrix[pool.index.to_numpy()]
    concepts = np.unique(tags.indices)
    looks = tags[:, concepts].toarray() / tags.sum(axis=1)[:, None]  # [questions, concepts]
    noise = 1 / _information(pool, bank.chances(pool.index)[people])
    doubt = bank.standing.doubt(np.ix_(people, concepts)).mean(axis=0)
    covariance = np.outer(doubt, doubt) * (SHARED + (1 - SHARED) * np.eye(len(concepts)))

    matters = looks.T * (looks @ weight[concepts]) @ looks  # [concepts, concepts], summed over the questions

    known = (pool.measured | (pool.students >= STUDENTS_TO_KNOW)).to_numpy()
    preference = (WORDED**pool.worded * KEYED ** (pool.worded & pool.keyed) * UNSEEN**~pool.met).to_numpy(float)
    left = np.ones(len(pool), bool)
    chosen = []
    for _ in range(min(count, len(pool))):
        reach = looks @ covariance  # [questions, concepts]: what each would move
        variance = (reach * looks).sum(axis=1) + noise
        removed = ((reach @ matters) * reach).sum(axis=1) / variance
        best = np.lexsort((removed * preference, known, left))[-1]
        covariance = covariance - np.outer(reach[best], reach[best]) / variance[best]
        left[best] = False
        chosen.append(int(pool.index[best]))
    return chosen


def _information(pool: pd.DataFrame, chances: np.ndarray) -> np.ndarray:
    """[questions]: the mean Fisher information, slope² × p × (1 - p), of an answer by these students.

    A question whose credit has correlation r with the rest gave r² / (1 - r²) at the facility that it had then.
    """
    trust = (pool.students / (pool.students + STUDENTS_TO_TRUST)).where(pool.discrimination.notna(), 0)
    correlation = (trust * pool.discrimination.fillna(0) + (1 - trust) * USUAL_DISCRIMINATION).clip(0.05, 0.9)
    facility = pool.facility.fillna(0.5).clip(0.1, 0.9)
    slope_squared = correlation**2 / (1 - correlation**2) / (facility * (1 - facility))
    return slope_squared.to_numpy() * (chances * (1 - chances)).mean(axis=0).clip(min=1e-6)
