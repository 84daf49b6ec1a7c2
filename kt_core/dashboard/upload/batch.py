"""The files in the drop zone, with the teacher's corrections so far, and what they would make of a class."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from kt_core.classroom.names import fold
from kt_core.errors import DataError
from kt_core.importing import ColumnForm, ColumnMapping, ReadOptions, Receipt, Undecided, UnknownLayout, Upload, kind_of
from kt_core.records import intake, settings
from kt_core.records.intake import Reading
from kt_core.records.ledger import Ledger
from kt_core.records.uploads.preview import Key, Preview
from kt_core.store import Store


@dataclass(eq=False)
class Pending:
    """One dropped file, or one of its sheets. It is read again only when a correction changes how."""

    key: str
    upload: Upload
    sheet: str | None = None
    doubtful: bool = False  # a sheet that is read only if the teacher picks it
    kind: str | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    replies: dict[Key, Any] = field(default_factory=dict)
    may_remember: bool = True
    remembered: bool = False  # whether the column mapping comes from an earlier file
    offered: dict[str, Undecided] = field(default_factory=dict)  # what was asked, so that an answer can be changed
    _read: Reading | DataError | None = None
    _known: frozenset[str] = frozenset()

    def correct(self, **options: Any) -> None:
        self.options, self._read = replace(self.options, **options), None

    def read_as(self, kind: str) -> None:
        self.kind, self._read, self.replies = kind, None, {}

    def reset(self) -> None:
        """Back to the file's own reading, without even a remembered mapping."""
        self.options, self.offered, self._read = ReadOptions(), {}, None
        self.remembered, self.may_remember = False, False

    def reading(self, store: Store, known: frozenset[str]) -> Reading | DataError:
        if self._read is None or (self.kind == "qmatrix" and known != self._known):
            self._known, self._read = known, self._attempt(known)
            form = form_of(self._read)
            if self.may_remember and self.options.mapping is None and form and (mapping := _mapping(store, form)):
                self.options, self.remembered = replace(self.options, mapping=mapping), True
                self._read = self._attempt(known)
        return self._read

    def _attempt(self, known: frozenset[str]) -> Reading | DataError:
        try:
            options = replace(self.options, sheet=self.sheet or self.options.sheet)
            self.kind = self.kind or kind_of(self.upload, options)
            return intake.read(self.upload, options, self.kind, known)
        except DataError as error:
            if isinstance(error, Undecided):
                self.offered[error.option] = error
            return error.with_traceback(None)


Read = Sequence[tuple[Pending, Reading | DataError]]


@dataclass(frozen=True)
class Step:
    file: Pending
    reading: Reading | None
    result: Preview | DataError


@dataclass(frozen=True)
class Plan:
    steps: list[Step]  # those with a problem first
    ledger: Ledger

    @property
    def stuck(self) -> bool:
        return any(isinstance(step.result, DataError) or step.result.undecided for step in self.steps)


def read_all(store: Store, ledger: Ledger, files: Sequence[Pending]) -> Read:
    others = [file.reading(store, frozenset()) for file in files if file.kind != "qmatrix"]
    known = intake.concepts_known(ledger, others)
    return [(file, file.reading(store, known)) for file in files]


def plan(before: Ledger, read: Read) -> Plan:
    steps = [Step(file, None, error) for file, error in read if isinstance(error, DataError)]
    files, ledger = {reading: file for file, reading in read if isinstance(reading, Reading)}, before
    for reading in intake.in_order(list(files)):
        file = files[reading]
        try:
            outcome = intake.add(ledger, reading, file.replies)
        except DataError as error:
            steps.insert(0, Step(file, reading, error))
            continue
        steps.append(Step(file, reading, outcome))
        if outcome.ledger is not ledger and file.options.mapping and (form := form_of(reading)):
            ledger = settings.remember_roles(outcome.ledger, form.signature, asdict(file.options.mapping))
        else:
            ledger = outcome.ledger
    return Plan(steps, ledger)


def _mapping(store: Store, form: ColumnForm) -> ColumnMapping | None:
    saved = settings.roles([store.ledger(info.id) for info in store.classes()], form.signature)
    spelt = {fold(column): column for column in form.columns}

    def respell(own: Any) -> Any:
        return tuple(map(respell, own)) if isinstance(own, list) else spelt.get(fold(own), own)

    return saved and ColumnMapping(**{role: respell(own) for role, own in saved.items()})


def form_of(read: Reading | DataError | None) -> ColumnForm | None:
    if isinstance(read, Reading) and isinstance(read.content, Receipt):
        return read.content.form
    return read.form if isinstance(read, UnknownLayout) else None
