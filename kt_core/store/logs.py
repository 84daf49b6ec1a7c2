"""Adds a file of answers to a ledger."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kt_core.classroom import limits
from kt_core.classroom.names import fold, loosely
from kt_core.importing import Receipt, is_older
from kt_core.store import marks, placing, qmatrices, roster, tags
from kt_core.store.ledger import ANSWER, Asked, Entry, Ledger, typed_name
from kt_core.store.placing import NEW_QUIZ, Choices, Outcome


def add(before: Ledger, entry: Entry, receipt: Receipt, choices: Choices) -> Outcome:
    answers, stored = receipt.answers, marks.standing(before)
    limits.require_within(len(stored) + len(answers), limits.ROWS, "answers", before.name, "Start another class")
    section = choices.section.strip() and typed_name(choices.section, "section")
    people = [person if person.section else replace(person, section=section) for person in receipt.people]
    ledger, students = roster.enrol(before, entry.step, people)
    records = _records(answers, students)
    one_quiz = answers.quiz.notna().all() and answers.quiz.nunique() == 1
    entry = entry._replace(
        stamped=receipt.stamped,
        dated=bool(answers.time.dtype.kind == "M" and answers.time.notna().any()),
        whole_attempts=receipt.whole_attempts,
    )
    new = receipt.responses().assign(
        student=marks.by_id(ledger, roster.heads(ledger), np.int32)[records["student"]], time=records["time"]
    )

    quizzes, settled = _quizzes(before, stored, new, entry, receipt, choices if one_quiz else None)
    ledger, records["question"] = _questions(ledger, answers, quizzes)
    old = stored[np.isin(stored.question, records["question"]) & stored.student.isin(new.student.unique())]
    replaces, doubtful = _replaces(ledger, old, new.assign(question=records["question"]), entry)
    seen = any(len(other) == len(records) and other.tobytes() == records.tobytes() for other in ledger.answers.values())
    replaces = choices.replaces if doubtful and choices.replaces is not None else replaces or seen
    ledger = replace(ledger, answers={**ledger.answers, entry.step: records})
    ledger = ledger.plus(uploads=[entry._replace(replaces=replaces)])

    added, unchanged, changes = _difference(ledger, stored)
    older = None
    if len(changes):
        older = (seen or _is_older(ledger, stored)) if choices.older is None else choices.older
    if older:
        ledger = ledger.having(uploads=[*before.uploads, ledger.uploads[-1]._replace(older=True)])
        added, changes = int((marks.standing(ledger).step == entry.step).sum()), changes[:0]

    fresh = ledger.questions[len(before.questions) :]
    waiting, meant = placing.waiting_numbers(ledger, fresh)
    takes_tags = meant if choices.takes_tags is None else choices.takes_tags and waiting > 0
    ledger = tags.place(ledger, fresh, lambda tag: takes_tags or not tags.is_bare(tag))
    ledger = _with_skills(ledger, entry, receipt, quizzes)

    settled = replace(
        settled,
        replaces=replaces if doubtful else None,
        older=older,
        takes_tags=takes_tags if waiting else None,
        section=section,
    )
    new_students, offered = len(ledger.students) - len(before.students), placing.quizzes_on_offer(before)
    undecided = len(changes) > 0 and older is None
    return Outcome(ledger, settled, added, unchanged, changes, new_students, waiting, offered, undecided)


def _records(answers: pd.DataFrame, students: list[int]) -> np.ndarray:
    records = np.zeros(len(answers), ANSWER)
    records["student"] = np.array(students)[answers.student.cat.codes]
    records["points"], records["maximum"] = answers.points, answers.maximum
    records["time"] = marks.as_clock(answers.time.to_numpy())
    return records


def _quizzes(
    ledger: Ledger, stored: pd.DataFrame, new: pd.DataFrame, entry: Entry, receipt: Receipt, choices: Choices | None
) -> tuple[dict[str, str], Choices]:
    """The class's name for each of the file's quizzes. With no `choices`, as for several, they go by their names."""
    if choices is None:
        own = {fold(quiz): quiz for quiz in ledger.quizzes}
        return {quiz: own.setdefault(fold(quiz), quiz) for quiz in receipt.answers.quiz.cat.categories}, Choices()
    in_file, quiz = receipt.answers.quiz.iloc[0], choices.quiz
    if quiz is None or quiz not in (*placing.quizzes_on_offer(ledger), NEW_QUIZ):
        quiz = placing.quiz_of_log(ledger, stored, new, entry, receipt)
    if quiz != NEW_QUIZ:
        return {in_file: quiz}, Choices(quiz)
    name = placing.free_name(typed_name(choices.name, "quiz") if choices.name else in_file, ledger.quizzes)
    return {in_file: name}, Choices(quiz, name)


def _questions(ledger: Ledger, answers: pd.DataFrame, quizzes: dict[str, str]) -> tuple[Ledger, np.ndarray]:
    """Adds the questions that are new, and returns each answer's."""
    labels = answers.question.cat.categories.tolist()
    names = ["", *(quizzes.get(quiz, quiz) for quiz in answers.quiz.cat.categories)]
    codes, pairs = pd.factorize(
        answers.question.cat.codes.to_numpy(np.int64) * len(names) + answers.quiz.cat.codes.to_numpy() + 1
    )
    asked = [(names[pair % len(names)], labels[pair // len(names)]) for pair in pairs.tolist()]
    # A later file of the same quiz may spell "Q. 1" as "q1". Two labels within one file are always two questions.
    ids = {(row.quiz, row.label): row.id for row in ledger.questions}
    in_file = set(asked)
    respelt = {(quiz, loosely(label)): own for (quiz, label), own in ids.items() if (quiz, label) not in in_file}
    new: list[Asked] = []
    for quiz, label in asked:
        if (quiz, label) not in ids:
            ids[quiz, label] = respelt.pop((quiz, loosely(label)), ledger.next_id + len(new))
            if ids[quiz, label] >= ledger.next_id:
                new.append(Asked(ids[quiz, label], quiz, label))
    return ledger.with_ids(len(new))[0].plus(questions=new), np.array([ids[pair] for pair in asked])[codes]


def _replaces(ledger: Ledger, old: pd.DataFrame, new: pd.DataFrame, entry: Entry) -> tuple[bool, bool]:
    """Whether the file's answers replace the same students' earlier ones, and whether that is open to doubt."""
    if old.empty:
        return entry.whole_attempts or (entry.stamped and entry.dated), False
    if entry.dated and placing.all_stamped(ledger, old, entry):
        return True, False
    same_day = entry.whole_attempts and placing.may_share_a_day(old, new)
    return same_day or placing.repeats(ledger, old, new, entry), True


def _with_skills(ledger: Ledger, entry: Entry, receipt: Receipt, quizzes: dict[str, str]) -> Ledger:
    if receipt.skills.empty:
        return ledger
    skills = qmatrices.waiting_tags(ledger, entry.step, receipt.skills)
    only = next(iter(quizzes.values())) if len(quizzes) == 1 else ""
    ledger = ledger.plus(tags=(tag._replace(quiz=quizzes.get(tag.quiz, only)) for tag in skills))
    own = set(np.unique(ledger.answers[entry.step]["question"]).tolist())
    return tags.place(ledger, [row for row in ledger.questions if row.id in own], lambda tag: tag.step == entry.step)


def _is_older(ledger: Ledger, stored: pd.DataFrame) -> bool | None:
    """Whether the last upload was exported before those whose marks it changes. None unless all of them agree."""
    entry, answers = ledger.uploads[-1], marks.every_answer(ledger)
    old = _replaced(ledger, stored)
    changed = ~np.isclose(old.correct, answers.correct.reindex(old.replaced_by), rtol=0)
    steps, verdicts = set(old.step[changed]), set()
    for rival in (rival for rival in ledger.logs if rival.step in steps):
        new, known = (marks.comparable(answers[answers.step == own.step], entry) for own in (entry, rival))
        verdicts.add(is_older(new, known, entry.stamped and rival.stamped))
    return None if len(verdicts) > 1 else next(iter(verdicts), False)


def _replaced(ledger: Ledger, stored: pd.DataFrame) -> pd.DataFrame:
    old = marks.every_answer(ledger).loc[stored.index]
    return old[old.replaced_by != marks.STANDING]


def _difference(ledger: Ledger, stored: pd.DataFrame) -> tuple[int, int, pd.DataFrame]:
    """How many of the last upload's answers are new, how many are the same, and the marks or dates that change."""
    entry = ledger.uploads[-1]
    count = len(ledger.answers[entry.step])
    if stored.empty or not entry.replaces:
        return count, 0, pd.DataFrame()
    old = _replaced(ledger, stored)
    new = marks.every_answer(ledger).reindex(old.replaced_by).set_axis(old.index)
    redated = (old.time // placing.DAY != new.time // placing.DAY) & new.time.notna() & entry.dated
    differs = ~np.isclose(old.correct, new.correct, rtol=0) | redated
    asked = {row.id: row for row in ledger.questions}
    changes = {
        "student": old.student[differs].map(roster.table(ledger).student),
        "question": old.question[differs].map(lambda own: asked[own].label),
        "before": _as_marks(old[differs], redated[differs]),
        "after": _as_marks(new[differs], redated[differs]),
    }
    paired = int(new.correct.notna().sum())
    return count - paired, int((~differs).sum()), pd.DataFrame(changes).reset_index(drop=True)


def _as_marks(answers: pd.DataFrame, with_date: pd.Series) -> pd.Series:
    text = answers.points.map("{:g}".format).astype("str") + " / " + answers.maximum.map("{:g}".format).astype("str")
    day = pd.Series(marks.as_dates(answers.time.to_numpy()), answers.index).dt.strftime(", %Y-%m-%d").fillna("")
    return (text + day.where(with_date, "")).where(answers.points.notna(), "no answer")
