"""The marks that count now: the uploads', less those replaced, with the teacher's corrections laid over them."""

import numpy as np
import pandas as pd

from kt_core.classroom.choices import plainly
from kt_core.classroom.runs import repeated
from kt_core.records import replacing, roster
from kt_core.records.ledger import Ledger, derived
from kt_core.records.replacing import STANDING

UPLOADED = ("logs", "students", "questions", "absences")
TABLES = (*UPLOADED, "marks", "sittings")


@derived(*UPLOADED)
def every_answer(ledger: Ledger) -> pd.DataFrame:
    """Those since replaced included. The columns are as in `replacing.every_answer`."""
    return replacing.every_answer(ledger, list(ledger.logs))


@derived(*UPLOADED)
def uploaded(ledger: Ledger) -> pd.DataFrame:
    """step, student, question, paper (0 for none), sat_in, points, maximum, choice and time, as the files give them."""
    answers = every_answer(ledger)
    stands = answers.replaced_by.to_numpy() == STANDING
    answers = answers.drop(columns="replaced_by")
    return answers if stands.all() else answers[stands].reset_index(drop=True)


@derived(*UPLOADED)
def untyped(ledger: Ledger) -> pd.DataFrame:
    """`uploaded`, marked again where a key was corrected."""
    return _marked_again(ledger, uploaded(ledger))


@derived(*TABLES)
def standing(ledger: Ledger) -> pd.DataFrame:
    """`untyped`, with the marks that were `typed`.

    Questions that are left out are still among them.
    """
    answers = untyped(ledger)
    answers = pd.DataFrame({**answers, "typed": repeated(np.False_, len(answers))}, copy=False)
    return _with_typed(ledger, answers) if ledger.marks else answers


def counting(ledger: Ledger) -> pd.DataFrame:
    """The standing answers to the questions that are not left out."""
    answers = standing(ledger)
    left_out = [asked.id for asked in ledger.questions if asked.left_out]
    return answers[~answers.question.isin(left_out)] if left_out else answers


def credit(answers: pd.DataFrame) -> np.ndarray:
    """A mark above a corrected maximum is full credit."""
    return np.minimum(answers.points.to_numpy() / answers.maximum.to_numpy(), 1)


def _marked_again(ledger: Ledger, answers: pd.DataFrame) -> pd.DataFrame:
    corrected = [asked for asked in ledger.questions if asked.accepted]
    if not corrected:
        return answers
    points = answers.points.to_numpy().copy()
    chosen = answers[answers.choice.notna() & answers.question.isin([asked.id for asked in corrected])]
    for question, own in chosen.groupby("question"):
        accepted = set(map(plainly, ledger.questions[question].accepted))
        points[own.index] = np.where([plainly(choice) in accepted for choice in own.choice], own.maximum, 0)
    return answers.assign(points=points)


def _with_typed(ledger: Ledger, answers: pd.DataFrame) -> pd.DataFrame:
    typed = _typed(ledger)
    key = ["student", "question"]
    rivals = answers[answers.question.isin(typed.question)].sort_values("time", kind="stable", na_position="first")
    last_tries = rivals.drop_duplicates(key, keep="last")[key].reset_index(names="row")
    typed = typed.merge(last_tries, on=key, how="left")
    corrections = typed[typed.row.notna()]
    rows = corrections.row.to_numpy(int)
    answers = answers.copy()
    answers.loc[rows, "points"] = corrections.points.to_numpy()
    answers.loc[rows, "typed"] = True
    cleared = pd.MultiIndex.from_frame(rivals[key]).isin(pd.MultiIndex.from_frame(typed[typed.absent][key]))
    answers.loc[rivals.index[cleared], "points"] = np.nan
    new = typed[typed.row.isna()].assign(typed=True, time=np.nan, choice=None)
    answers = pd.concat([answers, new[answers.columns].astype(answers.dtypes)], ignore_index=True)
    return answers[answers.points.notna()].reset_index(drop=True)


def _typed(ledger: Ledger) -> pd.DataFrame:
    """`step` is the first in which any mark was typed for that class and paper."""
    head = roster.heads(ledger)
    paper = replacing.paper_of(ledger)
    began: dict[tuple[int, int], int] = {}
    for step, mark, _ in ledger.marks.versions:
        if mark.question in ledger.questions:
            began.setdefault((mark.class_id, paper[mark.question]), step)
    rows = [
        (
            began[mark.class_id, paper[mark.question]],
            head[mark.student],
            mark.question,
            paper[mark.question],
            mark.class_id,
            np.nan if mark.points is None else mark.points,
            ledger.questions[mark.question].maximum,
            mark.absent,
        )
        for mark in ledger.marks
    ]
    columns = ["step", "student", "question", "paper", "sat_in", "points", "maximum", "absent"]
    return pd.DataFrame(rows, columns=columns).drop_duplicates(["student", "question"], keep="last")
