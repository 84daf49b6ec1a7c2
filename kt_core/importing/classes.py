"""Several files to one class: the same student is one student, and a re-export never doubles a mark."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from kt_core.classroom import Classroom
from kt_core.classroom.names import fold, question_number
from kt_core.errors import DataError, counted, excerpt, listed
from kt_core.importing.attempts import is_older, is_reexport, pair_answers, rest_of_attempts
from kt_core.importing.graphs import read_prerequisites
from kt_core.importing.logs import Sheets, read_log, sheets_to_read
from kt_core.importing.marks import quiz_name
from kt_core.importing.people import Person, display_names, distinguished, match_people
from kt_core.importing.receipt import Assumption, Receipt
from kt_core.importing.tags import read_qmatrix
from kt_core.importing.upload import ReadOptions, Source, Upload

Read = TypeVar("Read")


@dataclass
class _Part:
    """One file's answers to one quiz, or to none. Students are places in the class's list of people."""

    receipt: Receipt
    whole_file: pd.DataFrame
    name_in_file: str
    quiz: str
    answers: pd.DataFrame


def read_classroom(
    logs: Sequence[Source],
    qmatrix: Source | None = None,
    prerequisites: Source | None = None,
    encoding: str | None = None,
) -> Classroom:
    """Reports the problems of all the files at once. What was assumed is in the class's `notes`."""
    faults = [] if logs else ["There is no file of answers. Give at least one."]

    # Nobody can be asked here, and keeping key versions apart is right whichever the answer is.
    options = ReadOptions(same_questions=False, encoding=encoding)

    def read(reader: Callable[[Source, ReadOptions], Read], source: Source | None) -> Read | None:
        try:
            return None if source is None else reader(source, options)
        except DataError as error:
            faults.append(str(error))
            return None

    receipts = [receipt for log in logs for receipt in read(_read_sheets, log) or ()]
    edges = read(read_prerequisites, prerequisites)
    tags = read(partial(read_qmatrix, known=set() if edges is None else {*edges.prerequisite, *edges.concept}), qmatrix)
    if faults:
        raise DataError("\n".join(faults))
    notes = [f"{receipt.source}: {line}" for receipt in receipts for line in receipt.remarks()]
    notes += [
        f"{frame.attrs['source']}: {line}"
        for frame in (tags, edges)
        if frame is not None
        for line in frame.attrs["notes"]
    ]
    responses, skills = (
        (receipts[0].responses(), receipts[0].skills) if len(receipts) == 1 else _combine(receipts, notes)
    )
    if responses.time.isna().all():
        responses = responses.drop(columns="time")
    room = Classroom.from_frames(responses, _tags(tags, skills, responses.quiz.cat.categories), edges)
    return replace(room, notes=(*notes, *room.notes))


def _read_sheets(source: Source, options: ReadOptions) -> list[Receipt]:
    upload = Upload.of(source)
    first = read_log(upload, options)
    quizzes, doubtful = sheets_to_read(upload) if len(first.sheets) > 1 else Sheets()
    first, *rest = [read_log(upload, replace(options, sheet=sheet)) for sheet in quizzes if sheet] or [first]
    if doubtful:
        note = f"Not read, since they number no question and may be totals: {listed(map(excerpt, doubtful))}."
        first = replace(first, assumptions=(*first.assumptions, Assumption(note)))
    return [first, *rest]


def _tags(tags: pd.DataFrame | None, skills: pd.DataFrame, quizzes: pd.Index) -> pd.DataFrame | None:
    """The Q-matrix, and the files' own skills for the questions that it leaves out."""
    if tags is None:
        return skills
    # A Q-matrix may name a quiz by its file.
    names = {fold(quiz) for quiz in quizzes}
    tags = tags.assign(quiz=[quiz if not quiz or fold(quiz) in names else quiz_name(quiz) for quiz in tags.quiz])
    tagged = {
        (fold(question), fold(quiz) if question_number(question) else "")
        for question, quiz in zip(tags.question, tags.quiz, strict=True)
    }
    covered = [
        not tagged.isdisjoint({(fold(question), ""), (fold(question), fold(quiz))})
        for question, quiz in zip(skills.question, skills.quiz.fillna(""), strict=True)
    ]
    merged = pd.concat([tags, skills[~np.array(covered, bool)]])
    merged.attrs = tags.attrs
    return merged


def _combine(receipts: list[Receipt], notes: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    people, codes = _people(receipts, notes)
    parts: list[_Part] = []
    for receipt, own in zip(receipts, codes, strict=True):
        answers = receipt.responses().assign(student=own[receipt.answers.student.cat.codes])
        earlier = list(parts)
        for quiz, group in answers.groupby("quiz", dropna=False, sort=False):
            name = quiz if isinstance(quiz, str) else ""
            part = _Part(receipt, answers, name, name, group)
            _settle(part, earlier, notes)
            parts.append(part)
    _share_one_clock(parts, notes)
    responses = pd.DataFrame(
        {
            "student": pd.Categorical.from_codes(
                np.concatenate([part.answers.student for part in parts]), display_names(people)
            ),
            "question": union_categoricals([part.answers.question for part in parts]),
            "quiz": pd.Categorical([part.quiz or None for part in parts]).repeat([len(part.answers) for part in parts]),
            "time": np.concatenate([part.answers.time for part in parts]),
            "correct": np.concatenate([part.answers.correct for part in parts]),
        }
    )
    skills = [
        part.receipt.skills[part.receipt.skills.quiz.fillna("") == part.name_in_file].assign(quiz=part.quiz)
        for part in parts
    ]
    return responses, pd.concat(skills)


def _people(receipts: list[Receipt], notes: list[str]) -> tuple[list[Person], list[np.ndarray]]:
    """The class's people, and for each file the place of each of its own."""
    people: list[Person] = []
    known: list[tuple[int, Person]] = []
    codes = []
    for receipt in receipts:
        places, strangers = [], []
        for person, place in zip(receipt.people, match_people(known, receipt.people), strict=True):
            if place is None:
                place = len(people)
                people.append(person)
                strangers.append(excerpt(person.name))
            elif person.named and not people[place].named:
                people[place] = person
            places.append(place)
        if known and 0 < len(strangers) < len(places):
            notes.append(f"{receipt.source}: Counted as new students: {listed(strangers[:8], len(strangers))}.")
        known += zip(places, receipt.people, strict=True)
        codes.append(np.array(places))
    return people, codes


def _settle(part: _Part, earlier: list[_Part], notes: list[str]) -> None:
    """Gives the part its quiz, and takes the answers that it repeats out of whichever export is the older."""
    joined = False
    for other in earlier:
        stamped = part.receipt.stamped and other.receipt.stamped
        both_named = part.receipt.names_quizzes and other.receipt.names_quizzes
        if both_named and fold(part.name_in_file) != fold(other.name_in_file):
            continue
        same_day = part.receipt.date == other.receipt.date
        if (both_named and part.quiz and (stamped or same_day)) or is_reexport(other.answers, part.answers, stamped):
            part.quiz, joined = other.quiz or part.quiz, True
            _drop_repeats(other, part, stamped, notes)
        elif not joined and part.name_in_file == other.name_in_file and _is_another_section(part, other):
            part.quiz, joined = other.quiz, True
    if part.quiz and not joined:
        part.quiz = distinguished([*dict.fromkeys(other.quiz for other in earlier), part.quiz])[-1]


def _drop_repeats(old: _Part, new: _Part, stamped: bool, notes: list[str]) -> None:
    before, after = pair_answers(old.answers, new.answers, stamped)
    if not len(before):
        return
    changed = int((~np.isclose(old.answers.correct.to_numpy()[before], new.answers.correct.to_numpy()[after])).sum())
    if older := is_older(new.whole_file, old.whole_file, stamped):
        old, new, before = new, old, after
    gone = np.isin(np.arange(len(old.answers)), before)
    rest = rest_of_attempts(old.answers, gone) & new.receipt.whole_attempts
    if older is None and (changed or rest.any()):
        raise DataError(
            f"{old.receipt.source} and {new.receipt.source} hold the same attempts with different marks, and nothing "
            "in them shows which was exported later. Give only the later one, or add both on the upload page."
        )
    notes.append(
        f"{new.receipt.source}: {counted(len(before), 'answer')} also in {old.receipt.source} counted once, "
        f"with this file's marks ({changed:,} differ)."
    )
    if rest.any():
        lost = counted(int(rest.sum()), "answer")
        notes.append(
            f"{old.receipt.source}: Left out {lost} that {new.receipt.source} no longer has in those attempts."
        )
    old.answers = old.answers[~(gone | rest)]


def _is_another_section(part: _Part, other: _Part) -> bool:
    """Files of one name, with the same questions and different students."""
    return (
        part.receipt.maxima.keys() == other.receipt.maxima.keys()
        and not part.answers.student.isin(other.answers.student).any()
    )


def _share_one_clock(parts: list[_Part], notes: list[str]) -> None:
    """Dates and plain numbers cannot be compared. Beside dates, numbers only order their own file."""
    dated = any(part.receipt.date for part in parts)
    for part in parts:
        numeric = part.answers.time.dtype.kind == "f"
        if dated and numeric:
            part.answers = part.answers.sort_values("time", kind="stable").assign(time=np.datetime64("NaT", "us"))
        elif not dated and not numeric:
            part.answers = part.answers.assign(time=np.nan)
    if undated := list(dict.fromkeys(part.receipt.source for part in parts if not part.receipt.date and dated)):
        notes.append(f"With no date, the answers in {listed(undated)} follow those of the file given before.")
