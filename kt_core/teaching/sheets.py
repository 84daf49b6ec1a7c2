"""What to hand out in a lesson: a starter for the class, and a practice sheet for each student."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from kt_core.teaching.bank import Bank
from kt_core.teaching.standing import Standing, of_student
from kt_core.teaching.student import JUST_RIGHT, ready_to_learn, to_practise

STARTER_LENGTH = 4  # questions
SHEET_LENGTH = 8
PART_LENGTH = 4
FEWEST = 2  # questions on a concept, short of which those kept for another use are taken too
MOST_PARTS = 3
MOST_TO_REDO = 3
LATELY = np.timedelta64(28, "D")  # before the class's last answer


class Part(NamedTuple):
    """The work on one concept. Questions are codes, easiest first."""

    concept: str
    questions: list[int]  # to print
    redo: list[int]  # past ones that lost marks, and whose wording Trellis lacks
    links: tuple[str, ...]


def starter(bank: Bank, concept: str, kept_back: Collection[int] = ()) -> Part:
    """The concept's questions that the class has nearest a 70% chance on. `kept_back` are the recheck's."""
    pool = _open_questions(bank, concept)
    chance = pd.Series(bank.chances(pool.index).mean(axis=0), pool.index)
    questions = _nearest(chance[pool.worded], STARTER_LENGTH, [kept_back])
    redo = _nearest(chance[~pool.worded & pool.met], MOST_TO_REDO, [kept_back])
    return _part(bank, concept, questions, redo)


def sheet(
    bank: Bank,
    student: str,
    group_concept: str | None = None,
    used: Collection[int] = (),
    kept_back: Collection[int] = (),
) -> list[Part]:
    """It begins at the student's root gap, and goes on to their group's concept and their other needs.

    Its questions are those nearest a 70% chance, among those that the student has not lately got right. The starter's
    (`used`) and the recheck's (`kept_back`) are taken only where a concept has too few others.
    """
    standing = bank.standing
    code = standing.student_code(student)
    last = _last_answers(standing, code)
    done = last.index[(last.credit == 1) & last.lately].tolist()
    parts: list[Part] = []
    room_left = SHEET_LENGTH
    for concept in _concepts(standing, student, group_concept):
        if any(part.concept == concept for part in parts):
            continue
        pool = _open_questions(bank, concept).drop(done, errors="ignore")
        chance = pd.Series(bank.chances(pool.index)[code], pool.index)
        questions = _nearest(chance[pool.worded], min(PART_LENGTH, room_left), [used, kept_back])
        missed = ~pool.worded & pool.index.isin(last.index[last.credit < 1])
        part = _part(bank, concept, questions, _nearest(chance[missed], MOST_TO_REDO, [kept_back]))
        if part.questions or part.redo or part.links or not parts:
            parts.append(part)
            done += part.questions + part.redo
            room_left -= len(part.questions)
        if len(parts) == MOST_PARTS or not room_left:
            break
    return parts


def _part(bank: Bank, concept: str, questions: list[int], redo: list[int]) -> Part:
    enough = len(questions) >= PART_LENGTH
    return Part(concept, questions, [] if enough else redo, bank.materials.links.get(concept, ()))


def _open_questions(bank: Bank, concept: str) -> pd.DataFrame:
    """A question from a paper that this class has not sat may be in a test that is still to come."""
    pool = bank.on(concept)
    return pool[pool.met | pool.spare]


def _nearest(chance: pd.Series, count: int, avoided: list[Collection[int]]) -> list[int]:
    """The questions nearest the right chance, easiest first. Each of `avoided` is a later resort than the last."""
    resort = np.zeros(len(chance), int)
    for turn, codes in enumerate(avoided, 1):
        resort[chance.index.isin(codes)] = turn
    order = np.lexsort((abs(chance - JUST_RIGHT), resort))
    best = chance.iloc[order[: min(count, max((resort == 0).sum(), FEWEST))]]
    return best.sort_values(ascending=False, kind="stable").index.tolist()


def _last_answers(standing: Standing, student: int) -> pd.DataFrame:
    """credit and lately, by question. An answer with no date counts as recent."""
    room = standing.room
    rows = slice(room.start[student], room.start[student + 1])
    table = pd.DataFrame({"credit": room.credit[rows], "lately": True}, room.question[rows])
    if room.dated:
        table["lately"] = ~(room.time[rows] < np.nanmax(room.time) - LATELY)
    return table[~table.index.duplicated(keep="last")]


def _concepts(standing: Standing, student: str, group_concept: str | None) -> Iterator[str]:
    """In the order of need, with repeats. A student with no need gets the concepts that they are least secure in."""
    code = standing.student_code(student)
    names = standing.room.concepts
    roots = names[of_student(standing.roots, code).concept].tolist()
    yield from roots[:1]
    if group_concept is not None and group_concept in names:
        yield group_concept
    yield from roots[1:]
    yield from to_practise(standing, student)
    yield from ready_to_learn(standing, student).concept
    yield from names[of_student(standing.taught, code).nsmallest(MOST_PARTS, "mastery").concept]
