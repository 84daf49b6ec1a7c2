"""What the teacher writes on reports: a note for the class, and one for each student."""

from kt_core.errors import DataError
from kt_core.records import roster
from kt_core.records.history import undoable
from kt_core.records.ledger import Ledger
from kt_core.records.rows import Note

NOTE_LENGTH = 400


def class_note(ledger: Ledger) -> str:
    note = ledger.notes.get(ledger.class_id)
    return "" if note is None else note.text


def student_notes(ledger: Ledger) -> dict[int, str]:
    """By the student's id. Two records that were merged show the note of the one that stayed, if it has one."""
    head = roster.heads(ledger)
    own = sorted((note for note in ledger.notes if note.about in head), key=lambda note: head[note.about] == note.about)
    return {head[note.about]: note.text for note in own}


@undoable("Changed the note on every report")
def set_class_note(ledger: Ledger, text: str) -> Ledger:
    return _written(ledger, ledger.class_id, text)


@undoable("Changed the note on a student's report")
def set_student_note(ledger: Ledger, student: int, text: str) -> Ledger:
    student = roster.head_of(ledger, student)
    head = roster.heads(ledger)
    merged = [note for note in ledger.notes if note.about != student and head.get(note.about) == student]
    return _written(ledger.drop(*merged), student, text)


def require_room_for(text: str) -> None:
    if len(text) > NOTE_LENGTH:
        raise DataError(f"The note has {len(text):,} characters, and a report has room for {NOTE_LENGTH}.")


def _written(ledger: Ledger, about: int, text: str) -> Ledger:
    text = "\n".join(line.rstrip() for line in text.strip().splitlines())
    require_room_for(text)
    if text:
        return ledger.put(Note(about, text))
    return ledger.drop(ledger.notes[about]) if about in ledger.notes else ledger
