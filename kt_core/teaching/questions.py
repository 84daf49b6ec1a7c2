"""How each question behaved, and which ones deserve a second look."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy.special import logit

from kt_core.classroom import Classroom, owners
from kt_core.teaching.keys import likelier_keys
from kt_core.teaching.markbook import ratio
from kt_core.teaching.strength import against_the_rest
from kt_core.teaching.wording import percent

CHECK_KEY, CHECK_WORDING = "Check the key", "Check the wording"
FEWEST_STUDENTS = 8  # below this, a question gets no discrimination and no flag
FEWEST_PEERS = 4  # a shorter quiz is compared with all of the class's questions
BY_HAND = 0.25  # a paper with part marks on this share of its questions was marked by a person, and has no key
STUMPED = 0.3  # the facility of a question that even the stronger students can only guess
FAR_HARDER = 1.8  # logits below the quiz's median
ALIKE = 0.2  # questions whose facilities are this close went equally badly
# Standard errors below zero, on Fisher's scale, at which a discrimination counts as backwards.
BACKWARDS_FOR_A_KEY = 2.2
BACKWARDS_FOR_WORDING = 3.0


def question_analysis(room: Classroom, trusted: Collection[str] = (), whole: Classroom | None = None) -> pd.DataFrame:
    """A row for each of `room.questions`, in that order.

    question, quiz, answers, students; facility (points over maximum); discrimination (the correlation of a student's
    credit with their marks on all other questions); stronger and weaker (the facility among the students above and
    below average on those others); flag and reason, both empty for a question that looks sound, or that
    the teacher has checked and named in `trusted`; likely_key, empty unless a key is flagged and choices are known.

    If `room` is a part of `whole`, the flags are the whole's: a key is as wrong in a small section.
    """
    count = len(room.questions)
    pairs = against_the_rest(room)
    table = pd.DataFrame({"question": room.questions, "quiz": [source.quiz for source in room.sources]})
    table["answers"] = np.bincount(room.question, minlength=count)
    table["facility"] = ratio(*(np.bincount(room.question, marks, count) for marks in (room.points, room.maximum)))
    table = table.join(_discrimination(pairs, count))
    if whole is None:
        verdicts = _verdicts(room, table, pairs)
    else:
        verdicts = question_analysis(whole)[["flag", "reason", "likely_key", "answers"]]
        verdicts.loc[verdicts.pop("answers") > table.answers, "reason"] += " These figures count everyone who sat it."
    verdicts.loc[(verdicts.flag == "") | (table.answers == 0) | room.questions.isin(list(trusted))] = ""
    return table.join(verdicts)


def ease(right: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """The log odds of a right answer, kept finite by half an answer each way."""
    return logit((right + 0.5) / (answers + 1))


def _discrimination(pairs: pd.DataFrame, count: int) -> pd.DataFrame:
    """students, discrimination, stronger, weaker, from the frame of `against_the_rest`."""
    students = np.bincount(pairs.question, minlength=count)
    question, credit, strength = (pairs[name].to_numpy() for name in ("question", "credit", "strength"))
    known = ~np.isnan(strength)

    def mean(values: np.ndarray, among: np.ndarray = known) -> np.ndarray:
        counted = question[among]
        return ratio(np.bincount(counted, values[among], count), np.bincount(counted, minlength=count))

    spread = np.sqrt(mean((credit - mean(credit)[question]) ** 2) * mean(strength**2))
    table = pd.DataFrame({"discrimination": ratio(mean(credit * strength), spread.round(9)).clip(-1, 1)})
    table["stronger"] = mean(credit, strength > 0)
    table["weaker"] = mean(credit, strength <= 0)
    table[np.bincount(question, known, count) < FEWEST_STUDENTS] = np.nan
    table.insert(0, "students", students)
    return table


def _verdicts(room: Classroom, table: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """flag, reason, likely_key. Where a question's choices are known, they alone can flag its key."""
    in_parts = np.bincount(room.question, (room.credit > 0) & (room.credit < 1), len(table)) > 0
    has_key = ~in_parts & (table.students >= FEWEST_STUDENTS)
    peers = _peers_facility(room, table)
    by_choices = likelier_keys(room, pairs, has_key.to_numpy(), peers).reindex(table.index)
    named = by_choices.likely_key.fillna("") != ""

    below_zero = -np.arctanh(table.discrimination.clip(-0.99, 0.99)) * np.sqrt((table.students - 3).clip(0))
    marked_in_parts = pd.Series(np.where(table.answers > 0, in_parts, np.nan))
    by_hand = marked_in_parts.groupby(table.quiz).transform("mean") >= BY_HAND
    stumps_everyone = (table.facility <= STUMPED) & (table.stronger <= STUMPED) & _stands_out(table)
    hard_concept = peers.on_concept < table.facility + ALIKE
    by_marks = (stumps_everyone & ~hard_concept) | ((below_zero > BACKWARDS_FOR_A_KEY) & (table.facility < 0.5))
    by_marks &= has_key & ~by_hand & by_choices.likely_key.isna()

    flag = np.select([named | by_marks, below_zero > BACKWARDS_FOR_WORDING], [CHECK_KEY, CHECK_WORDING], "")
    verdicts = pd.DataFrame({"flag": flag, "reason": "", "likely_key": by_choices.likely_key.fillna("")}, dtype="str")
    for code in np.flatnonzero(flag != ""):
        verdicts.loc[code, "reason"] = by_choices.reason[code] if named[code] else _reason(table.loc[code])
    return verdicts


def _stands_out(table: pd.DataFrame) -> pd.Series:
    """Far harder than its quiz's other questions, given how much those differ. Medians withstand a second bad key."""
    own = pd.Series(ease(table.facility * table.students, table.students)).where(table.students >= FEWEST_STUDENTS)
    by_quiz = own.groupby(table.quiz)
    below_quiz = by_quiz.transform("median") - own
    below_all = own.median() - own
    long_enough = by_quiz.transform("count") > FEWEST_PEERS
    spread = below_quiz.abs().groupby(table.quiz).transform("median").where(long_enough, below_all.abs().median())
    hard_quiz = (by_quiz.transform("count") > 2) & (below_quiz <= FAR_HARDER)
    return (below_quiz.where(long_enough, below_all) > np.maximum(FAR_HARDER, 3 * spread)) & ~hard_quiz


def _peers_facility(room: Classroom, table: pd.DataFrame) -> pd.DataFrame:
    """How the other questions of each one's quiz went. If they went nearly as badly, its key is not to blame.

    on_concept is their facility on the hardest of its concepts, or NaN if it shares none. on_quiz is over them all.
    """

    def others(rows: pd.DataFrame, alike: list[str]) -> np.ndarray:
        own = pd.DataFrame({"right": (rows.facility * rows.answers).fillna(0), "answers": rows.answers})
        rest = own.groupby([rows[name] for name in alike]).transform("sum") - own
        return ratio(rest.right.to_numpy(), rest.answers.to_numpy())

    tags = table.iloc[owners(room.tag_start)].assign(concept=room.tag_concept).reset_index(drop=True)
    on_concept = np.fmin.reduceat(others(tags, ["quiz", "concept"]), room.tag_start[:-1])
    return pd.DataFrame({"on_concept": on_concept, "on_quiz": others(table, ["quiz"])})


def _reason(row: pd.Series) -> str:
    if row.stronger < row.weaker and row.facility > STUMPED:
        return (
            f"Students who did well on the other questions scored {percent(row.stronger)} on this one, "
            f"while the rest scored {percent(row.weaker)}."
        )
    return (
        f"The {row.students:,} students who answered scored {percent(row.facility)} on it, and those who did well "
        f"on the other questions scored {'only ' if row.stronger < 0.5 else ''}{percent(row.stronger)}."
    )
