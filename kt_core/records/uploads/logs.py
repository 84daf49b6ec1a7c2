"""Adding a file of results: whose answers they are, to which questions, and how they stand to those before."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from kt_core.classroom import limits
from kt_core.classroom.runs import repeated
from kt_core.errors import counted
from kt_core.importing import Receipt
from kt_core.records import history, papers, replacing, room, roster, typed_marks
from kt_core.records.answers import NO_CHOICE, Answers
from kt_core.records.ledger import Ledger
from kt_core.records.replacing import NO_PAPER
from kt_core.records.rows import Absence, Log
from kt_core.records.uploads import copies, corrections, details, differences, enrolling, matching, placing
from kt_core.records.uploads.earlier import Earlier
from kt_core.records.uploads.overlap import Overlap
from kt_core.records.uploads.parts import Part, parts_of
from kt_core.records.uploads.preview import Interview, Preview
from kt_core.records.uploads.recognising import Placement, recognise

_COURSE_DETAILS = ("papers", "questions", "taggings", "students", "classes")


def add(before: Ledger, receipt: Receipt, interview: Interview, split: bool | None) -> Preview:
    """Returns `before` itself as the preview's ledger if the file changes nothing."""
    stored = sum(len(own) for own in before.answers.values())
    limits.require_within(stored + len(receipt.answers), limits.ROWS, "answers", receipt.source, "Start another course")
    parts = parts_of(receipt)
    ledger, matches = matching.match(before, receipt, interview, split)
    earlier = Earlier(ledger, parts, matches.students(ledger))
    parts, placements = recognise(earlier, parts)
    placements = placing.confirmed(ledger, parts, placements, interview)
    corrections.find_corrected_names(earlier, matches, parts, placements)
    corrections.find_namesakes(earlier, matches, parts, placements)
    ledger, enrolment = enrolling.enrol(ledger, matches, interview)
    ledger, placed = placing.place(ledger, parts, placements, interview)

    answers = _answers(receipt, parts, placed, enrolment.records, matches.sat_in(ledger, receipt, enrolment.records))
    log = Log(
        ledger.open_step,
        stamped=receipt.stamped,
        dated=parts[0].dated,
        whole_attempts=parts[0].sheet,
        replaces=True,
        retimed=any(placement.retimed for placement in placements),
    )
    answers, log = _with_inherited_dates(answers, log, parts, placements)
    own_papers = [ledger.questions[ids[0]].paper for ids in placed]
    rivals = _rivals(ledger, placed)
    absences = _absences(ledger.open_step, parts, own_papers, enrolment.records)
    with_answers = replace(ledger, answers={**ledger.answers, log.step: answers}).put(log, *absences)
    preview, log, gains_choices = _against_rivals(Overlap(with_answers, log, rivals), placements, interview)

    # The details are compared with what the course had before these answers.
    notes = list(enrolment.notes)
    if not log.older:
        for part, placement, ids in zip(parts, placements, placed, strict=True):
            if placement.paper or placement.original:
                ledger, changed = details.corrected(ledger, part, placement, ids)
                notes += changed
    ledger, changed = details.with_skills(ledger, receipt.skills, parts, placed, not log.older)
    notes += changed
    ledger = replace(ledger, answers=with_answers.answers, logs=preview.ledger.logs, absences=preview.ledger.absences)
    if ledger.marks and (overruled := typed_marks.corrections(ledger, log.step)):
        notes.append(f"What you typed stays in place of this file's, for {counted(len(overruled), 'mark')}.")

    changes_marks = preview.added or len(preview.changes) or len(preview.removed) or gains_choices
    changes_details = enrolment.has_news or history.differs(before, ledger, _COURSE_DETAILS)
    return replace(
        preview,
        ledger=ledger if changes_marks or changes_details else before,
        papers=tuple(papers.names(ledger)[paper] for paper in own_papers if paper is not None),
        classes=tuple(room.class_names(ledger)[own] for own in pd.unique(answers.sat_in).tolist()),
        new_students=_names(ledger, enrolment.new),
        notes=tuple(notes),
    )


def _names(ledger: Ledger, students: Sequence[int]) -> tuple[str, ...]:
    name = roster.names(ledger) if students else {}
    return tuple(name[student] for student in students)


def _against_rivals(
    overlap: Overlap, placements: Sequence[Placement], interview: Interview
) -> tuple[Preview, Log, bool]:
    """What the marks come to, how the file stands to the earlier ones, and whether it tells more of their choices."""
    if not overlap.rivals or overlap.pairs[0].empty:
        # It has no copy yet. If two of its students are merged with others later, it may turn out to be one.
        log = overlap.log
        log = log._replace(replaces=log.whole_attempts or (log.stamped and log.dated))
        return Preview(overlap.ledger.put(log), added=len(overlap.ledger.answers[log.step])), log, False
    recognised = any(placement.original for placement in placements)
    ledger, log = copies.settle(overlap, recognised, interview)
    settled = overlap.decided(ledger, log)
    return replace(differences.difference(settled), ledger=ledger), log, differences.gains_choices(settled)


def _answers(
    receipt: Receipt, parts: Sequence[Part], placed: Sequence[Sequence[int]], records: Sequence[int], sat_in: np.ndarray
) -> Answers:
    answers = receipt.answers
    question = np.empty(len(answers), np.int32)
    for part, ids in zip(parts, placed, strict=True):
        question[part.rows] = np.array(ids, np.int32)[part.column]
    person, points, maximum, time = parts[0].file
    choices = tuple(answers.choice.cat.categories)
    return Answers(
        student=np.array(records, np.int32)[person],
        question=question,
        sat_in=sat_in,
        choice=answers.choice.array.codes.astype(np.int32) if choices else repeated(np.int32(NO_CHOICE), len(answers)),
        points=points,
        maximum=maximum,
        time=repeated(np.nan, len(time)) if np.isnan(time).all() else time,
        choices=choices,
    )


def _with_inherited_dates(
    answers: Answers, log: Log, parts: Sequence[Part], placements: Sequence[Placement]
) -> tuple[Answers, Log]:
    """An undated copy of a quiz keeps the date that the quiz was given."""
    for part, placement in zip(parts, placements, strict=True):
        original = placement.original
        undated = not log.stamped and np.isnan(part.time).all()
        if undated and original and original.log.dated and not np.isnan(original.time).all():
            time = answers.time.copy()
            time[part.rows] = np.nanmin(original.time)
            answers = replace(answers, time=time)
            log = log._replace(dated=True)
    return answers, log


def _rivals(ledger: Ledger, placed: Sequence[Sequence[int]]) -> list[Log]:
    """The earlier uploads of these papers, if any has answers to these very questions."""
    own = {question for ids in placed for question in ids}
    if all(own.isdisjoint(answers.questions) for answers in ledger.answers.values()):
        return []
    return replacing.logs_of(ledger, {ledger.questions[ids[0]].paper or NO_PAPER for ids in placed})


def _absences(
    step: int, parts: Sequence[Part], own_papers: Sequence[int | None], records: Sequence[int]
) -> list[Absence]:
    """Whoever a sheet lists and gives no mark on a paper."""
    return [
        Absence(step, records[person], paper)
        for part, paper in zip(parts, own_papers, strict=True)
        if part.sheet and paper is not None
        for person in np.setdiff1d(np.arange(len(records)), part.person).tolist()
    ]
