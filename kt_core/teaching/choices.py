"""What students chose or wrote: how a question's answers split, and the commonest wrong ones."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from kt_core.classroom import Classroom, owners
from kt_core.classroom.choices import plainly
from kt_core.teaching.wording import gave

FEWEST_ALIKE = 2  # students, before a wrong answer is a pattern and not one child's slip


def wrong_answers(
    room: Classroom, concept: str | None = None, students: Iterable[str] | None = None, top: int = 3
) -> pd.DataFrame:
    """question, quiz, choice, count, answered, students, text: the commonest wrong answers, at most one a question.

    count students gave it, of the `answered` who met the question, and text says so: "19 wrote 3x + 4". It looks at
    one concept's questions or all, and at the named students or all. Without choices the frame is empty.
    """
    keep = np.full(len(room.credit), len(room.choices) > 0)
    if concept is not None:
        tagged = owners(room.tag_start)[room.concepts[room.tag_concept] == concept]
        keep &= np.isin(room.question, tagged)
    if students is not None:
        keep &= np.isin(room.student, room.student_codes(students))
    table = commonest_wrong(room, keep).head(top)
    table.insert(1, "quiz", [room.sources[code].quiz for code in table.question])
    return table.assign(question=room.questions[table.question])


def commonest_wrong(room: Classroom, keep: np.ndarray) -> pd.DataFrame:
    """`wrong_answers` among the answers that `keep` marks, with each question as its code."""
    given = last_answers(room, keep)
    table = _tallied(room, given[(given.choice >= 0) & (given.credit == 0)])
    table = table[table["count"] >= FEWEST_ALIKE].drop_duplicates("question")
    return pd.DataFrame(
        {
            "question": table.question.to_numpy(),
            "choice": table.choice.to_numpy(),
            "count": table["count"].to_numpy(),
            "answered": given.question.value_counts()[table.question].to_numpy(),
            "students": table.students.to_numpy(),
            "text": list(map(gave, table["count"], table.choice)),
        }
    )


def choice_split(room: Classroom, pairs: pd.DataFrame, question: int, keep: np.ndarray | bool = True) -> pd.DataFrame:
    """choice, credit, count, stronger, weaker, students: one question's answers among `keep`, commonest first.

    stronger and weaker count the students above and below average on the other questions, by `pairs`, which is from
    `against_the_rest`. Students whose choice is not known come last, under the choice "".
    """
    given = last_answers(room, (room.question == question) & keep)
    if (given.choice < 0).all():
        given = given.iloc[:0]
    table = _tallied(room, given)
    own = pairs[pairs.question == question]
    stronger = set(room.students[own.student[own.strength > 0]])
    table["stronger"] = [len(stronger.intersection(names)) for names in table.students]
    table["weaker"] = table["count"] - table.stronger
    table = table.sort_values("choice", key=lambda choice: choice == "", kind="stable", ignore_index=True)
    return table[["choice", "credit", "count", "stronger", "weaker", "students"]]


def last_answers(room: Classroom, keep: np.ndarray) -> pd.DataFrame:
    """student, question, choice, credit, as codes: each student's last word on each question, among `keep`."""
    rows = np.flatnonzero(keep)
    table = pd.DataFrame({name: getattr(room, name)[rows] for name in ("student", "question", "choice", "credit")})
    return table.drop_duplicates(["student", "question"], keep="last")


def _tallied(room: Classroom, given: pd.DataFrame) -> pd.DataFrame:
    """question, credit, choice, count, students: a row for each distinct answer, commonest first.

    choice is its commonest spelling. Spellings that were marked differently stay apart, so that the teacher sees it.
    """
    written = pd.Index([*room.choices, ""], dtype="str")[given.choice]
    given = given.assign(written=written, form=written.map(plainly), name=room.students[given.student])
    given = given.assign(alike=given.groupby(["question", "choice"]).student.transform("size"))
    by_answer = given.sort_values("alike", ascending=False, kind="stable").groupby(["question", "form", "credit"])
    table = by_answer.agg(choice=("written", "first"), count=("student", "size"))
    table["students"] = [tuple(sorted(own)) for _, own in by_answer.name]
    return table.reset_index().sort_values("count", ascending=False, kind="stable", ignore_index=True)
