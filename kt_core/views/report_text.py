"""What a student's report says, for the student or a parent. It draws on no other child's name or marks."""

from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from kt_core.classroom import UNTAGGED, Classroom
from kt_core.errors import counted, listed
from kt_core.teaching import Standing, practice, profile, ready_to_learn, root_gaps, to_practise
from kt_core.teaching.levels import DEVELOPING, SECURE
from kt_core.teaching.markbook import last_tries
from kt_core.teaching.standing import of_student
from kt_core.teaching.wording import marks, out_of, percent, quoted
from kt_core.views.charts import short_names, shorten

MOST_TOPICS = 16
MOST_QUIZZES = 16
MOST_STRENGTHS = 4
MOST_STEPS = 3
NAME_WIDTH = 70
QUIZ_WIDTH = 36
QUESTION_WIDTH = 80


def report_data(standing: Standing, student: str) -> dict[str, Any]:
    """One entry of the template's `reports`, but for the teacher's notes."""
    table = _topics(standing, student)
    steps = _steps(standing, student, set(table.concept))
    tested = table[table.answers > 0]
    shown = _most_telling(tested, [step["concept"] for step in steps])
    untested = table.concept[(table.answers == 0) & ~standing.untagged[table.index]]
    return {
        "student": student,
        "basis": basis(standing.room, standing.answers_of(student)),
        "strengths": _strengths(tested),
        "steps": steps,
        "topics": [
            {
                "name": _short(row.concept),
                "mastery": float(row.mastery),
                "level": row.level,
                "thin": bool(row.thin),
                "marks": marks(row.points, row.maximum) if row.maximum else "being checked",
                "because": row.because,
            }
            for row in shown.itertuples()
        ],
        "left_off": _left_off(len(tested) - len(shown), untested, _flagged(standing, student)),
        "quizzes": _quizzes(standing, student),
    }


def day(when: date) -> str:
    return f"{when.day} {when:%B %Y}"


def basis(room: Classroom, answers: slice = slice(None)) -> str:
    time = room.time[answers]
    count = f"Based on {counted(len(time), 'answer')}"
    if not room.dated or np.isnat(time).any():
        return count
    first, last = (day(end.item()) for end in (time.min(), time.max()))
    return f"{count}, on {first}" if first == last else f"{count}, from {first} to {last}"


def without_flagged(points: float, maximum: float, sound_points: float, sound_maximum: float) -> str:
    """What to say beside a total, if marks were lost on flagged questions."""
    lost = round((maximum - points) - (sound_maximum - sound_points), 9)
    if lost <= 0:
        return ""
    return f"{out_of(sound_points, sound_maximum)} without what is being checked" if sound_maximum else "being checked"


def _topics(standing: Standing, student: str) -> pd.DataFrame:
    """The rows of `profile` that have been taught, with marks that leave out flagged questions."""
    table = profile(standing, student)
    cells = of_student(standing.cells, standing.student_code(student))
    table.loc[cells.concept, ["points", "maximum"]] = cells[["sound_points", "sound_maximum"]].to_numpy()
    table.loc[table.thin, "because"] = ""  # it explains a level, and these show none
    return table[~table.untaught]


def _flagged(standing: Standing, student: str) -> int:
    own = standing.answers_of(student)
    return len(np.unique(standing.room.question[own][~standing.sound[own]]))


def _strengths(tested: pd.DataFrame) -> list[dict[str, str]]:
    """The secure topics or, for a student who has none yet, the nearest. Each needs half its marks or more."""
    tested = tested[(tested.maximum > 0) & (tested.points >= tested.maximum / 2)]
    good = tested[tested.level == SECURE]
    if good.empty:
        good = tested[tested.level == DEVELOPING].nlargest(2, "mastery")
    rows = good.sort_values(["thin", "mastery"], ascending=[True, False]).head(MOST_STRENGTHS).itertuples()
    return [
        {
            "title": _short(row.concept),
            "text": f"{'A good start' if row.thin else SECURE if row.level == SECURE else 'Coming along'}, "
            f"with {marks(row.points, row.maximum)}{f' ({row.because})' if row.because else ''}.",
        }
        for row in rows
    ]


def _steps(standing: Standing, student: str, taught: set[str]) -> list[dict[str, Any]]:
    """Root gaps first, then what is ready to learn, then whatever else is furthest from secure."""
    steps: dict[str, tuple[str, str]] = {}
    for gap in root_gaps(standing, student).head(MOST_STEPS).itertuples():
        later = listed(map(_short, gap.blocks[:2]), len(gap.blocks))
        why = f"It will also help with {later}." if later else "This is the place to put in some time."
        doubt = "The answers so far do not settle it. A few more will tell."
        steps[gap.concept] = ("Work on", why) if gap.firm else ("Check", doubt)
    for ready in ready_to_learn(standing, student).head(MOST_STEPS).itertuples():
        footing = "is in place" if ready.firm else "looks good so far"
        steps.setdefault(ready.concept, ("Ready for", f"What it builds on {footing}."))
    for concept in to_practise(standing, student):
        steps.setdefault(concept, ("Practise", "More practice will help to make it secure."))
    chosen = [(concept, step) for concept, step in steps.items() if concept in taught][:MOST_STEPS]
    return [
        {
            "concept": concept,
            "verb": verb,
            "title": _short(concept),
            "text": text,
            "questions": _to_try_again(standing, student, concept),
        }
        for concept, (verb, text) in chosen
    ]


def _to_try_again(standing: Standing, student: str, concept: str) -> list[str]:
    """Only questions that the student has met: any other may be in a quiz that they have yet to sit."""
    room = standing.room
    table = practice(standing, student, concept, top=len(room.questions))
    codes = room.questions.get_indexer(table.question[table.tried].head(2))
    return [shorten(quoted(room.sources[code]), QUESTION_WIDTH) for code in codes]


def _most_telling(tested: pd.DataFrame, named: list[str]) -> pd.DataFrame:
    """The topics in the next steps, then those with the most answers, put back in teaching order."""
    ranked = tested.assign(named=tested.concept.isin(named)).sort_values(["named", "answers"], ascending=False)
    return ranked.head(MOST_TOPICS).sort_index()


def _left_off(hidden: int, untested: pd.Series, flagged: int) -> str:
    notes = [f"Not shown, for lack of room: {counted(hidden, 'other topic')}."] if hidden else []
    if len(untested):
        notes.append(f"Not tested in these results: {listed(map(_short, untested[:3]), len(untested))}.")
    if flagged:
        notes.append(f"Left out of these marks, while the marking is checked: {counted(flagged, 'question')}.")
    return " ".join(notes)


def _quizzes(standing: Standing, student: str) -> list[dict[str, Any]]:
    """The markbook's totals. One that a flagged question lowers also has the total without that question."""
    labels, occasion = standing.timeline
    own = standing.answers_of(student)
    alone = standing.room.of_students([standing.student_code(student)])
    log = pd.DataFrame({"points": alone.points, "maximum": alone.maximum}, occasion[own])
    log["sound_points"] = alone.points * standing.sound[own]
    log["sound_maximum"] = alone.maximum * standing.sound[own]
    by_date = ~labels.isin(alone.quizzes)
    counts = (occasion[own] >= 0) & (last_tries(alone) | np.append(by_date, False)[occasion[own]])
    totals = log[counts].groupby(level=0).sum().round(9).tail(MOST_QUIZZES)
    names = short_names(labels[totals.index], QUIZ_WIDTH)
    return [
        {
            "name": names[labels[row.Index]],
            "share": row.points / row.maximum,
            "marks": out_of(row.points, row.maximum),
            "percent": percent(row.points / row.maximum),
            "remark": without_flagged(row.points, row.maximum, row.sound_points, row.sound_maximum),
        }
        for row in totals.itertuples()
    ]


def _short(concept: str) -> str:
    return "General questions" if concept == UNTAGGED else shorten(concept, NAME_WIDTH)
