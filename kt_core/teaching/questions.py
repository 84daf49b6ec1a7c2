"""How each question behaved, and which ones deserve a second look."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import logit

from kt_core.classroom import Classroom, owners
from kt_core.teaching.markbook import ratio

CHECK_KEY, CHECK_WORDING = "Check the key", "Check the wording"
FEWEST_STUDENTS = 8  # below this, a question gets no discrimination and no flag
FEWEST_PEERS = 4  # a shorter quiz is compared with all of the class's questions


def question_analysis(room: Classroom, trusted: Collection[str] = (), whole: Classroom | None = None) -> pd.DataFrame:
    """A row for each of `room.questions`, in that order.

    question, quiz, answers, students; facility (the mean credit); discrimination (the correlation of a student's
    credit with their marks on all other questions); stronger and weaker (the facility among the students above and
    below average on those others); flag and reason, both empty for a question that looks sound, or that
    the teacher has checked and named in `trusted`.

    If `room` is a part of the class `whole`, the flags are the whole class's: a key is as wrong in a small section.
    """
    count = len(room.questions)
    answers = np.bincount(room.question, minlength=count)
    facility = ratio(np.bincount(room.question, room.credit, count), answers)
    table = pd.DataFrame({"question": room.questions, "quiz": [source.quiz for source in room.sources]})
    table = table.assign(answers=answers, facility=facility).join(_against_the_rest(room))
    if whole is not None:
        judged = question_analysis(whole, trusted)
        flagged = (judged.flag != "") & (answers > 0)
        reason = judged.reason + " These figures are the whole class's."
        return table.assign(flag=judged.flag.where(flagged, ""), reason=reason.where(flagged, ""))
    table["flag"] = np.where(room.questions.isin(list(trusted)), "", _flags(room, table))
    table["reason"] = ""
    flagged = table.flag != ""
    table.loc[flagged, "reason"] = [_reason(row) for _, row in table[flagged].iterrows()]
    return table


def ease(right: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """The log odds of a right answer, kept finite by half an answer each way."""
    return logit((right + 0.5) / (answers + 1))


def _against_the_rest(room: Classroom) -> pd.DataFrame:
    """students, discrimination, stronger, weaker. A student's attempts at one question count once, as their mean."""
    count, shape = len(room.questions), (len(room.students), len(room.questions))
    # One sparse sum gathers both the credit (real part) and the number of attempts (imaginary part).
    attempts = sparse.coo_array((room.credit + 1j, (room.student, room.question)), shape).tocsr()
    student, question, credit = owners(attempts.indptr), attempts.indices, attempts.data.real / attempts.data.imag
    students = np.bincount(question, minlength=count)
    # Marks are taken relative to each question's mean, so a student who was set harder ones does not look weaker.
    lead = credit - ratio(np.bincount(question, credit, count), students)[question]
    rest = ratio(np.bincount(student, lead)[student] - lead, np.diff(attempts.indptr)[student] - 1)
    question, credit, rest = (column[~np.isnan(rest)] for column in (question, credit, rest))
    compared = np.bincount(question, minlength=count)

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(question, values, count)

    x, y = (values - ratio(total(values), compared)[question] for values in (credit, rest))
    spread = np.sqrt(total(x * x) * total(y * y))
    columns = {
        "discrimination": ratio(total(x * y), spread.round(9)).clip(-1, 1),
        "stronger": ratio(total(credit * (y > 0)), total(y > 0)),
        "weaker": ratio(total(credit * (y <= 0)), total(y <= 0)),
    }
    table = pd.DataFrame(columns)
    table[compared < FEWEST_STUDENTS] = np.nan
    return table.assign(students=students)[["students", *columns]]


def _flags(room: Classroom, table: pd.DataFrame) -> np.ndarray:
    # Over two standard errors below zero, on Fisher's scale.
    backwards = np.arctanh(table.discrimination.clip(-0.99, 0.99)) * np.sqrt((table.students - 3).clip(0)) < -2.2
    stumps_everyone = (table.facility <= 0.3) & (table.stronger <= 0.3) & _stands_out(table)
    key = (stumps_everyone & ~_hard_concept(room, table)) | (backwards & (table.facility < 0.5))
    return np.select([key, backwards], [CHECK_KEY, CHECK_WORDING], "")


def _stands_out(table: pd.DataFrame) -> pd.Series:
    """Far harder than its quiz's other questions, given how much those differ. Medians withstand a second bad key."""
    own = pd.Series(ease(table.facility * table.students, table.students)).where(table.students >= FEWEST_STUDENTS)
    below = own.groupby(table.quiz).transform("median") - own
    spread = below.abs().groupby(table.quiz).transform("median")
    long_enough = own.groupby(table.quiz).transform("count") > FEWEST_PEERS
    below = below.where(long_enough, own.median() - own)
    spread = spread.where(long_enough, (own.median() - own).abs().median())
    return below > np.maximum(1.8, 3 * spread)


def _hard_concept(room: Classroom, table: pd.DataFrame) -> np.ndarray:
    """Whether the quiz's other questions on one of its concepts went nearly as badly: then the key is not to blame."""
    tags = table[["quiz", "facility", "answers"]].iloc[owners(room.tag_start)].assign(concept=room.tag_concept)
    tags["right"] = (tags.facility * tags.answers).fillna(0)
    others = tags.groupby(["quiz", "concept"])[["right", "answers"]].transform("sum") - tags[["right", "answers"]]
    alike = ratio(others.right.to_numpy(), others.answers.to_numpy()) < tags.facility.to_numpy() + 0.2
    return np.logical_or.reduceat(alike, room.tag_start[:-1])


def _reason(row: pd.Series) -> str:
    if row.stronger < row.weaker and row.facility > 0.3:
        return (
            f"Students who did well on the other questions scored {row.stronger:.0%} on this one, "
            f"while the rest scored {row.weaker:.0%}."
        )
    return (
        f"The {row.students:,} students who answered scored {row.facility:.0%} on it, and those who did well on the "
        f"other questions scored {'only ' if row.stronger < 0.5 else ''}{row.stronger:.0%}."
    )
