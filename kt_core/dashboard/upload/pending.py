"""One file in the drop zone, or one of its sheets, with all that the teacher has said about it."""

from dataclasses import dataclass, field, replace
from typing import Any

from kt_core.classroom.names import fold
from kt_core.errors import DataError
from kt_core.importing import ColumnForm, ColumnMapping, ReadOptions, Sheet, Undecided, Upload, kind_of, read_sheet
from kt_core.records import intake, settings
from kt_core.records.intake import Reading
from kt_core.records.ledger import Ledger
from kt_core.records.uploads.preview import Key
from kt_core.store import Store


@dataclass(eq=False)
class Pending:
    """It is read again only when a correction changes how."""

    key: str
    upload: Upload
    sheet_name: str | None = None
    doubtful: bool = False  # a sheet that is read only if the teacher picks it
    options: ReadOptions = field(default_factory=ReadOptions)
    replies: dict[Key, Any] = field(default_factory=dict)
    accepted: frozenset[str] = frozenset()  # the names of the receipt's offers that the teacher has ticked
    version: int = 0  # counts the changes to those three
    kind: str | None = None
    sheet: Sheet | None = None  # the grid of a file of results
    needed_the_teacher: bool = False  # ever, so that its receipt stays open and in its place
    remembered: bool = False  # whether the roles come from an earlier file
    asked: dict[str, Undecided] = field(default_factory=dict)  # by option, so that an answer can be changed
    _may_remember: bool = True
    _read: Reading | DataError | None = None
    _known: frozenset[str] = frozenset()

    @property
    def unsure(self) -> bool:
        """Whether the teacher has yet to say what some row or column is."""
        return self.sheet is not None and bool(self.sheet.doubts)

    def correct(self, **options: Any) -> None:
        self.options = replace(self.options, **options)
        self._read = None
        self.version += 1

    def reply(self, key: Key, reply: Any) -> None:
        self.replies[key] = reply
        self.version += 1

    def accept(self, offer: str, accepted: bool) -> None:
        self.accepted = self.accepted | {offer} if accepted else self.accepted - {offer}
        self.version += 1

    def set_role(self, axis: str, numbers: list[int], role: str) -> None:
        """`axis` is "rows" or "columns"."""
        self.correct(**{axis: {**getattr(self.options, axis), **dict.fromkeys(numbers, role)}})

    def confirm(self) -> None:
        if self.sheet is not None:
            self.options = self.sheet.confirmed(self.options)
            self.correct()

    def turn(self) -> None:
        """The roles go too, since they were for the sheet the other way round."""
        if self.sheet is not None:
            self.correct(turned=not self.sheet.turned, rows={}, columns={}, mapping=None)

    def reset(self) -> None:
        """Back to the file's own reading, without even the remembered roles."""
        self.options = ReadOptions()
        self.asked = {}
        self.remembered = self._may_remember = False
        self.correct()

    def reading(self, store: Store, known: frozenset[str]) -> Reading | DataError:
        """`known` has the concepts that tags may name."""
        if self._read is None or (self.kind == "qmatrix" and known != self._known):
            self._known = known
            self._read = self._attempt()
            if self._may_remember and self._recall(store):
                self._read = self._attempt()
        return self._read

    def with_roles_remembered(self, ledger: Ledger) -> Ledger:
        chosen = self.options.rows or self.options.columns or self.options.turned is not None
        if self.sheet is None or not chosen:
            return ledger
        return settings.remember_roles(ledger, self.sheet.signature, self.sheet.remember(self.options))

    def _attempt(self) -> Reading | DataError:
        options = replace(self.options, sheet=self.sheet_name or self.options.sheet)
        self.sheet = None
        try:
            self.kind = kind_of(self.upload, options)
            if self.kind != "log":
                return intake.read(self.upload, options, self.kind, self._known)
            self.sheet = read_sheet(self.upload, options)
            if self.sheet.receipt is None:
                raise self.sheet.problem or DataError(f"{self.upload.name} has no marks.")
            return Reading(self.upload.name, self.kind, self.sheet.receipt)
        except DataError as error:
            if isinstance(error, Undecided):
                self.asked[error.option] = error
            return error.with_traceback(None)

    def _recall(self, store: Store) -> bool:
        """Takes on the roles of the latest sheet with the same headings, if there was one."""
        if self.sheet is None:
            return False
        self._may_remember = False
        courses = store.ledgers()
        if roles := settings.roles(courses, self.sheet.signature):
            self.options = self.sheet.recall(roles, self.options)
        elif mapping := settings.roles(courses, self.sheet.form.signature):
            self.options = replace(self.options, mapping=_format_1_mapping(mapping, self.sheet.form))
        else:
            return False
        self.remembered = True
        return True


def _format_1_mapping(saved: dict[str, Any], form: ColumnForm) -> ColumnMapping:
    """Its columns are named as an earlier file spelt them."""
    spelt = {fold(column): column for column in form.columns}

    def respell(own: Any) -> Any:
        return tuple(map(respell, own)) if isinstance(own, list) else spelt.get(fold(own), own)

    return ColumnMapping(**{role: respell(own) for role, own in saved.items()})
