"""The lessons that a teacher has recorded, and the rechecks that were set for them."""

import datetime as dt
from collections.abc import Collection, Mapping, Sequence

from kt_core.classroom.questions import Question
from kt_core.errors import DataError, counted, excerpt
from kt_core.records import concepts, marks, paper_making, papers, plans, questions, roster
from kt_core.records.history import saying, undoable
from kt_core.records.ledger import Ledger
from kt_core.records.paper_making import Draft
from kt_core.records.rows import Reteach
from kt_core.records.wording import wording_of


@undoable("Recorded a lesson")
def record(
    ledger: Ledger,
    day: dt.date,
    taught: Mapping[str, Collection[str]],
    earlier: Collection[str] = (),
    recheck: Sequence[Question] = (),
    ends_plan_of: Collection[str] = (),
) -> Ledger:
    """`taught` has each concept's students. `earlier` names quizzes that came first, though their dates do not say so.

    The class's lesson on one concept on one day is one record, however many times it is given. `ends_plan_of`
    names the students whose kept plan this lesson carried out.
    """
    taught = {concept: students for concept, students in taught.items() if students}
    if not taught:
        raise DataError("Choose a concept, and at least one student who was there.")
    if day > dt.date.today():
        raise DataError("That day is still to come. Record the lesson once you have taught it.")
    before = tuple(paper for paper, name in papers.names(ledger).items() if paper is not None and name in earlier)
    same_day = {row.concept: row for row in of_class(ledger) if row.day == day.isoformat()}
    ledger, concept_ids = concepts.ensured(ledger, taught)
    recorded = []
    for concept, students in zip(concept_ids, taught.values(), strict=True):
        if (row := same_day.get(concept)) is None:
            ledger, own = ledger.with_ids()
            row = Reteach(own, ledger.class_id, day.isoformat(), concept, (), earlier=before)
        ledger = ledger.put(row._replace(students=tuple(sorted({*row.students, *_ids(ledger, students)}))))
        recorded.append(row.id)
    if recheck:
        ledger = set_recheck(ledger, recorded, recheck, day)
    if len(ends_plan_of):
        ledger = plans.forget(ledger, ends_plan_of)
    what = excerpt(min(taught)) if len(taught) == 1 else counted(len(taught), "concept")
    return saying(ledger, f"Recorded a lesson on {what}")


@undoable("Set a recheck")
def set_recheck(ledger: Ledger, lessons: Collection[int], asked: Sequence[Question], day: dt.date) -> Ledger:
    """Makes a paper that sets these questions again, named after `day`. It replaces one that nobody has sat."""
    rows = _existing(ledger, lessons)
    ledger = _without_unused(ledger.put(*(row._replace(recheck=None) for row in rows)), rows)
    head = questions.heads(ledger)
    originals = [ledger.questions[head[questions.ids_of(ledger, question)[0]]] for question in asked]
    sources = questions.sources(ledger)
    drafts = [
        Draft(str(number), own.maximum, text=wording_of(sources[own.id]), key=own.key, same_as=own.id)
        for number, own in enumerate(originals, 1)
    ]
    # The course's other classes see the paper too.
    whose = f"{ledger.classes[ledger.class_id].name} recheck" if len(ledger.classes) > 1 else "Recheck"
    ledger, paper = paper_making.add_paper(ledger, f"{whose} {day.day} {day:%b %Y}", drafts)
    return ledger.put(*(row._replace(recheck=paper) for row in rows))


@undoable("Removed a lesson")
def remove(ledger: Ledger, lessons: Collection[int]) -> Ledger:
    """Its recheck goes too, unless that has marks or another lesson needs it."""
    rows = _existing(ledger, lessons)
    return _without_unused(ledger.drop(*rows), rows)


def of_class(ledger: Ledger) -> list[Reteach]:
    """The open class's, with the latest day first."""
    own = [row for row in ledger.lessons if row.class_id == ledger.class_id]
    return sorted(own, key=lambda row: row.day, reverse=True)


def waiting_rechecks(ledger: Ledger) -> list[int]:
    """The papers that were set for the open class's lessons, and that it has not sat."""
    answers = marks.standing(ledger)
    sat = set(answers.paper[answers.sat_in == ledger.class_id].unique().tolist())
    return list(dict.fromkeys(row.recheck for row in of_class(ledger) if row.recheck and row.recheck not in sat))


def _without_unused(ledger: Ledger, former: list[Reteach]) -> Ledger:
    """Deletes the rechecks of these rows that no lesson has now, and that have never had a mark."""
    answered = questions.answered(ledger)
    for paper in {row.recheck for row in former} - {row.recheck for row in ledger.lessons}:
        if paper is not None and not any(asked.id in answered for asked in questions.on_paper(ledger, paper)):
            ledger = paper_making.delete(ledger, paper)
    return ledger


def _ids(ledger: Ledger, students: Collection[str]) -> list[int]:
    ids = roster.ids(ledger)
    if any(name not in ids for name in students):
        raise DataError("That student is no longer in this class. Reload the page.")
    return [ids[name] for name in students]


def _existing(ledger: Ledger, lessons: Collection[int]) -> list[Reteach]:
    if any(own not in ledger.lessons for own in lessons):
        raise DataError("That lesson is no longer on record. Reload the page.")
    return [ledger.lessons[own] for own in lessons]
