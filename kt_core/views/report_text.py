"""What a student's report says, for the student or a parent. It draws on no other child's name or marks."""

from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from kt_core.classroom import UNTAGGED, Classroom
from kt_core.errors import counted, listed
from kt_core.teaching import Standing, practice, profile, ready_to_learn, root_gaps, to_practise
from kt_core.teaching.levels import DEVELOPING, SECURE
from kt_core.teaching.wording import marks, question_title
from kt_core.views.charts import short_names, shorten

MOST_TOPICS, MOST_QUIZZES, MOST_STRENGTHS, MOST_STEPS = 16, 8, 4, 3
NAME_WIDTH, QUESTION_WIDTH = 70, 80


def report_data(standing: Standing, student: str) -> dict[str, Any]:
    """One entry of the template's `reports`."""
    table = profile(standing, student)
    steps = _steps(standing, student)
    tested = table[table.answers > 0]
    shown = _most_telling(tested, [step["concept"] for step in steps])
    return {
        "name": student,
        "basis": basis(standing.room, standing.answers_of(student)),
        "strengths": _strengths(tested),
        "steps": steps,
        "topics": [
            {
                "name": _short(row.concept),
                "mastery": float(row.mastery),
                "level": row.level,
                "thin": bool(row.thin),
                "marks": marks(row.right, row.answers),
            }
            for row in shown.itertuples()
        ],
        "left_off": _left_off(len(tested) - len(shown), table.concept[(table.answers == 0) & ~standing.untagged]),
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


def _strengths(tested: pd.DataFrame) -> list[dict[str, str]]:
    """The secure topics or, for a student who has none yet, the nearest. Each needs half its marks or more."""
    tested = tested[tested.right >= tested.answers / 2]
    good = tested[tested.level == SECURE]
    if good.empty:
        good = tested[tested.level == DEVELOPING].nlargest(2, "mastery")
    rows = good.sort_values(["thin", "mastery"], ascending=[True, False]).head(MOST_STRENGTHS).itertuples()
    return [
        {
            "title": _short(row.concept),
            "text": f"{'A good start' if row.thin else SECURE if row.level == SECURE else 'Coming along'}, "
            f"with {marks(row.right, row.answers)}.",
        }
        for row in rows
    ]


def _steps(standing: Standing, student: str) -> list[dict[str, Any]]:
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
    return [
        {
            "concept": concept,
            "verb": verb,
            "title": _short(concept),
            "text": text,
            "questions": _to_try_again(standing, student, concept),
        }
        for concept, (verb, text) in list(steps.items())[:MOST_STEPS]
    ]


def _to_try_again(standing: Standing, student: str, concept: str) -> list[str]:
    """Only questions that the student has met: any other may be in a quiz that they have yet to sit."""
    table = practice(standing, student, concept, top=len(standing.room.questions))
    rows = table[table.tried].head(2).itertuples()
    return [shorten(question_title(row.question, row.quiz), QUESTION_WIDTH) for row in rows]


def _most_telling(tested: pd.DataFrame, named: list[str]) -> pd.DataFrame:
    """The topics in the next steps, then those with the most answers, put back in teaching order."""
    ranked = tested.assign(named=tested.concept.isin(named)).sort_values(["named", "answers"], ascending=False)
    return ranked.head(MOST_TOPICS).sort_index()


def _left_off(hidden: int, untested: pd.Series) -> str:
    notes = [f"Not shown, for lack of room: {counted(hidden, 'other topic')}."] if hidden else []
    if len(untested):
        notes.append(f"Not tested in these results: {listed(map(_short, untested[:3]), len(untested))}.")
    return " ".join(notes)


def _quizzes(standing: Standing, student: str) -> list[dict[str, Any]]:
    own, (labels, occasion) = standing.answers_of(student), standing.timeline
    shares = pd.Series(standing.room.credit[own]).groupby(occasion[own]).mean().drop(-1, errors="ignore")
    names = short_names(labels, 30)
    return [{"name": names[labels[code]], "share": share} for code, share in shares.tail(MOST_QUIZZES).items()]


def _short(concept: str) -> str:
    return "General questions" if concept == UNTAGGED else shorten(concept, NAME_WIDTH)
