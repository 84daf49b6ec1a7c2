"""Whether a reteach worked, for the group and for each student, and whether the gain has lasted."""

from collections.abc import Callable, Collection
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import pandas as pd

from kt_core.classroom import Classroom, Lesson
from kt_core.errors import counted
from kt_core.teaching import sequence
from kt_core.teaching.gain import Comparison, Gain
from kt_core.teaching.levels import USUAL, Thresholds
from kt_core.teaching.mixture import NODES
from kt_core.teaching.questions import ease
from kt_core.teaching.sequence import RECHECK_DAYS
from kt_core.teaching.wording import marks

WORKED = "Worked"
NOT_YET = "Not yet"
CANNOT_TELL = "Cannot tell"
WAITING = "No marks yet"
LASTED = "Lasted"
FADED = "Faded"

# Chosen on the tuning seeds of benchmarks/verdicts.py.
SURE_OF_A_GAIN = 1.65  # standard deviations above no gain
USEFUL_GAIN = 1.0  # logits, as from 30% to 54%
SURE_OF_LESS = 1.0  # standard deviations below a useful gain

MOST_CELLS = 20_000_000  # in the regression's tables, which have a column for each question
STUDENT_COLUMNS = ["student", "outcome", "points", "maximum", "expected"]
_NEW_QUESTIONS = 2.0  # how many times the sceptic's doubt must exceed the usual, for the questions to be its cause


class Verdict(NamedTuple):
    """`reason` and `later_reason` give the marks in a sentence, and name no student."""

    lesson: Lesson
    outcome: str  # WORKED, NOT_YET, CANNOT_TELL or WAITING
    reason: str
    students: pd.DataFrame  # STUDENT_COLUMNS; expected is the marks forecast without the lesson
    later: str = ""  # once it has worked: LASTED, FADED, CANNOT_TELL or WAITING
    later_reason: str = ""
    later_from: date | None = None  # the first day on which answers count towards `later`

    def wants_questions(self, today: date) -> bool:
        """Whether a few more questions, set now, would tell the teacher something."""
        due = self.later in (WAITING, CANNOT_TELL) and self.later_from is not None and today >= self.later_from
        return due or self.outcome in (WAITING, CANNOT_TELL)

    def renamed(self, new: Callable[[str], str]) -> "Verdict":
        """With its concept and students under other names, and no trace of their former order."""
        students = _by_need(self.students.assign(student=self.students.student.map(new)))
        lesson = self.lesson._replace(concept=new(self.lesson.concept), students=tuple(students.student))
        return self._replace(lesson=lesson, students=students)


def judge(course: Classroom, lesson: Lesson, thresholds: Thresholds = USUAL, flagged: Collection[int] = ()) -> Verdict:
    """Compares the students' marks since the lesson with what they were forecast to get without it.

    `course` should hold every class that sat the questions. `flagged` has the codes of questions to leave out.
    """
    log = _answers(course, lesson, flagged)
    nobody = pd.DataFrame(columns=STUDENT_COLUMNS[2:], dtype=float).assign(outcome="")
    if not log.retaught.any():
        reason = "They have answered nothing on it since the lesson."
        return Verdict(lesson, WAITING, reason, _with_absent(course, lesson, nobody))

    if (len(log) + NODES * log.student.nunique()) * log.question.nunique() > MOST_CELLS:
        reason = f"{counted(len(log), 'answer')} on one concept are more than Trellis can judge. Split the course."
        return Verdict(lesson, CANNOT_TELL, reason, _with_absent(course, lesson, nobody))

    # The first weeks' answers are the recheck, and later ones show whether the gain lasted.
    first_day = log.day[log.retaught].min()
    later = log.retaught & (log.day >= first_day + pd.Timedelta(days=RECHECK_DAYS))
    verdict = _verdict(course, lesson, log[~later], thresholds)
    since = None
    if verdict.outcome != NOT_YET and later.any():
        since = _verdict(course, lesson, log[later | ~log.retaught], thresholds)
    if verdict.outcome == CANNOT_TELL and since is not None:
        if since.outcome == NOT_YET:
            return since._replace(reason=f"The recheck could not tell, but later marks can. {since.reason}")
        verdict = _verdict(course, lesson, log, thresholds)
    if verdict.outcome != WORKED or pd.isna(first_day):
        return verdict

    verdict = verdict._replace(later=WAITING, later_from=first_day.date() + timedelta(days=RECHECK_DAYS))
    if since is None:
        return verdict
    outcome = {WORKED: LASTED, NOT_YET: FADED, CANNOT_TELL: CANNOT_TELL}[since.outcome]
    return verdict._replace(later=outcome, later_reason=since.reason)


def _answers(course: Classroom, lesson: Lesson, flagged: Collection[int]) -> pd.DataFrame:
    """The log that `Comparison` takes, with each answer's day, indexed by its position in `course`."""
    rows = sequence.answers_on(course, [lesson.concept])
    rows = rows[~np.isin(course.question[rows], list(flagged))]
    day = sequence.days(course, rows)
    names = ("student", "question", "sat_in", "points", "maximum", "credit")
    log = pd.DataFrame({name: getattr(course, name)[rows] for name in names}, rows)
    log["day"] = day
    log["week"] = (day - np.datetime64(lesson.day)) / np.timedelta64(7, "D")
    log["after"] = sequence.after(course, rows, lesson)
    log["retaught"] = log.after & _attended(course, log, lesson)
    # An answer on the day itself, in no quiz, may have come before the lesson or after it.
    log = log[(log.week != 0) | (course.quiz[rows] >= 0)]
    for other in _other_lessons(course, lesson):
        if other.day > lesson.day:  # from then on, their marks are that lesson's to answer for
            log = log[~(_had_apart(course, log, other) & log.retaught)]
    return log


def _attended(course: Classroom, log: pd.DataFrame, lesson: Lesson) -> np.ndarray:
    return course.students.isin(lesson.students)[log.student]


def _other_lessons(course: Classroom, lesson: Lesson) -> list[Lesson]:
    return [other for other in course.background.lessons if other.concept == lesson.concept and other != lesson]


def _had_apart(course: Classroom, log: pd.DataFrame, other: Lesson) -> pd.Series:
    """The answers that followed another lesson. Two lessons with no answer of a student's between them are one."""
    followed = sequence.after(course, log.index.to_numpy(), other) & _attended(course, log, other)
    return followed & (log.retaught != followed).groupby(log.student).transform("any")


def _leads(course: Classroom, lesson: Lesson) -> np.ndarray:
    """[students]: how far ahead of others each was, in log odds, on other concepts before the lesson."""
    used = np.ones(len(course.credit), bool)
    used[sequence.answers_on(course, [lesson.concept])] = False
    if course.dated:
        used &= ~(course.time.astype("datetime64[D]") > np.datetime64(lesson.day))
    question = course.question[used]
    usual = np.bincount(question, course.credit[used])[question] / np.bincount(question)[question]
    answers, right, expected = (
        np.bincount(course.student[used], values, len(course.students)) for values in (None, course.credit[used], usual)
    )
    return ease(right, answers) - ease(expected, answers)


def _verdict(course: Classroom, lesson: Lesson, log: pd.DataFrame, thresholds: Thresholds) -> Verdict:
    """A gain must convince the sceptic. The lack of one need not: the cost of that mistake is one more look."""
    others = [_had_apart(course, log, other).to_numpy() for other in _other_lessons(course, lesson)]
    usual, sceptic = Comparison(course, log, others, _leads(course, lesson)).gains()
    students = usual.students
    points, maximum, expected = students[["points", "maximum", "expected"]].sum()

    no_room = expected >= thresholds.secure * maximum and points >= thresholds.secure * maximum
    if sceptic.logits >= SURE_OF_A_GAIN * sceptic.doubt and points > expected:
        outcome = WORKED
    elif usual.logits + SURE_OF_LESS * usual.doubt < USEFUL_GAIN and not no_room:
        outcome = NOT_YET
    else:
        outcome = CANNOT_TELL

    reason = f"They got {marks(points, maximum)}, against about {expected:,.0f} forecast without the lesson."
    if outcome == CANNOT_TELL:
        reason += f" {_doubt(log, usual, sceptic, no_room)}"
    students = students.assign(outcome=_own_outcomes(students, sceptic.students, thresholds))
    return Verdict(lesson, outcome, reason, _with_absent(course, lesson, students))


def _doubt(log: pd.DataFrame, usual: Gain, sceptic: Gain, no_room: bool) -> str:
    if log.retaught.all():
        return "Nobody has marks on it from before the lesson, so that forecast is a guess."
    if no_room:
        return "The questions left them little room to do better."
    if (
        sceptic.doubt > _NEW_QUESTIONS * usual.doubt
        or not log.question[~log.retaught].isin(log.question[log.retaught]).any()
    ):
        return "But the questions were new, so they may just be easier or harder."
    return f"On {counted(int(log.retaught.sum()), 'answer')}, that difference could be chance."


def _own_outcomes(usual: pd.DataFrame, sceptic: pd.DataFrame, thresholds: Thresholds) -> np.ndarray:
    """A student's own marks must bear out their verdict, however the group did."""
    share = usual.points / usual.maximum
    ahead = usual.points - usual.expected >= 0.5
    worked = ahead & (share >= thresholds.developing) & (sceptic.logits >= SURE_OF_A_GAIN * sceptic.doubt)
    not_yet = (share < thresholds.developing) | (~ahead & (share < thresholds.secure))
    return np.select([worked, not_yet], [WORKED, NOT_YET], CANNOT_TELL)


def _with_absent(course: Classroom, lesson: Lesson, judged: pd.DataFrame) -> pd.DataFrame:
    """A row for every student of the lesson."""
    names = pd.Index(lesson.students, dtype="str", name="student")
    table = judged.set_axis(course.students[judged.index.astype(int)]).reindex(names).reset_index()
    table = table.fillna({"outcome": WAITING, "points": 0, "maximum": 0})
    return _by_need(table[STUDENT_COLUMNS])


def _by_need(students: pd.DataFrame) -> pd.DataFrame:
    students = students.sort_values("student")
    rank = pd.Index([NOT_YET, CANNOT_TELL, WORKED, WAITING]).get_indexer(students.outcome)
    return students.iloc[np.argsort(rank, kind="stable")].reset_index(drop=True)
