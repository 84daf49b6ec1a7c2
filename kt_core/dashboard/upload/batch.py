"""What all the files in the drop zone would make of a course, one after another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kt_core.dashboard.upload.pending import Pending
from kt_core.errors import DataError, counted
from kt_core.records import intake, questions, remarking, room, typed_marks
from kt_core.records.intake import Reading
from kt_core.records.ledger import Ledger
from kt_core.records.rows import Class
from kt_core.records.uploads.preview import Preview
from kt_core.store import Store

Read = Sequence[tuple[Pending, Reading | DataError]]


class Offer(NamedTuple):
    """A further edit that a file makes sensible. It is made only if the teacher ticks it."""

    text: str
    edit: Callable[[Ledger], Ledger]


@dataclass(frozen=True)
class Step:
    file: Pending
    reading: Reading | None
    result: Preview | DataError
    offers: dict[str, Offer] = field(default_factory=dict)

    @property
    def needs_the_teacher(self) -> bool:
        return isinstance(self.result, DataError) or self.file.unsure or bool(self.result.undecided)


@dataclass(frozen=True)
class Batch:
    before: Ledger
    after: Ledger
    steps: list[Step]

    @property
    def stuck(self) -> bool:
        return any(step.needs_the_teacher for step in self.steps)

    def settled(self, refusal: str) -> Ledger:
        """The ledger to store, unless a file still needs the teacher."""
        if self.stuck:
            raise DataError(refusal)
        return self.after

    @property
    def idle(self) -> bool:
        return self.after is self.before

    @property
    def previews(self) -> list[Preview]:
        return [step.result for step in self.steps if isinstance(step.result, Preview)]

    @property
    def classes(self) -> list[Class]:
        """Those that get marks."""
        named = {name for preview in self.previews for name in preview.classes}
        name = room.class_names(self.after)
        return [own for own in self.after.classes if name[own.id] in named]

    @property
    def reaches_other_classes(self) -> bool:
        return any(own.id != self.after.class_id for own in self.classes)


def read_all(store: Store, ledger: Ledger, files: Sequence[Pending]) -> Read:
    others = [file.reading(store, frozenset()) for file in files if file.kind != "qmatrix"]
    known = intake.concepts_known(ledger, others)
    return [(file, file.reading(store, known)) for file in files]


def added(before: Ledger, read: Read) -> Batch:
    steps = [Step(file, None, error) for file, error in read if isinstance(error, DataError)]
    files = {reading: file for file, reading in read if isinstance(reading, Reading)}
    ledger = before
    for reading in intake.in_order(list(files)):
        try:
            step, ledger = _add(ledger, files[reading], reading)
        except DataError as error:
            step = Step(files[reading], reading, error)
        steps.append(step)
    return Batch(before, ledger, steps)


def _add(before: Ledger, file: Pending, reading: Reading) -> tuple[Step, Ledger]:
    preview = intake.add(before, reading, file.replies)
    ledger = preview.ledger
    if not preview.changes_anything:
        return Step(file, reading, preview), ledger
    offers = _offers(ledger, ledger.uploads[-1].step) if reading.kind == "log" else {}
    for name in sorted(file.accepted & offers.keys()):
        ledger = offers[name].edit(ledger)
    return Step(file, reading, preview, offers), file.with_roles_remembered(ledger)


def _offers(ledger: Ledger, step: int) -> dict[str, Offer]:
    offers = {}
    if remarked := [asked.id for asked in remarking.left_out_and_remarked(ledger, step)]:
        text = f"Bring back {counted(len(remarked), 'question')} that you left out, and that this file has re-marked"
        offers["bring-back"] = Offer(text, lambda now: questions.set_left_out(now, remarked, False))
    if ledger.marks and (typed := typed_marks.corrections(ledger, step)):
        text = f"Take this file's word in place of the {counted(len(typed), 'mark')} that you typed"
        offers["give-way"] = Offer(text, lambda now: typed_marks.give_way(now, typed))
    return offers
