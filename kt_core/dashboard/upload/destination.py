"""Where the dropped files go: into the open class, or into a new one, which may join a course."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence

import streamlit as st

from kt_core.classroom import limits
from kt_core.dashboard.state import session
from kt_core.dashboard.upload import batch as batches
from kt_core.dashboard.upload.batch import Batch, Read
from kt_core.dashboard.upload.pending import Pending
from kt_core.dashboard.widgets import parts
from kt_core.errors import counted, listed
from kt_core.importing import Receipt
from kt_core.records import courses, newcomer, summary
from kt_core.records.ledger import Ledger
from kt_core.records.uploads.preview import NEW, Certainty, Topic

_DEFAULT_NAME = "My class"
_OWN_COURSE = ""
_OF_A_KNOWN_CLASS = "These files are of a class that you have. Open it, and use Add results."


class Destination(ABC):
    """It lasts for as long as the files lie in the drop zone, so that a rerun need not add them all again."""

    def __init__(self) -> None:
        self._read: Read = ()
        self._course: Ledger | None = None
        self._kept: tuple[Hashable, Batch] | None = None

    @abstractmethod
    def choose(self, files: Sequence[Pending]) -> Batch:
        """Draws whatever there is to choose."""

    @abstractmethod
    def label(self, batch: Batch) -> str:
        """Of the button."""

    @abstractmethod
    def store(self, batch: Batch) -> None: ...

    @abstractmethod
    def _begun(self, course: Ledger | None) -> Ledger:
        """The ledger that the files are added to."""

    def outcome(self, batch: Batch) -> str:
        """In Markdown."""
        ledger = batch.after
        if batch.reaches_other_classes:
            sizes = courses.class_sizes(ledger)
            each = (f"**{parts.escape(own.name)}** ({counted(sizes[own.id], 'student')})" for own in batch.classes)
            return f"The marks go to {listed(each)}."
        return "The class will have **{}**, **{}** and **{}**.".format(*summary.counts(ledger).in_words)

    def _batch(self, course: Ledger | None, files: Sequence[Pending]) -> Batch:
        versions = tuple((file.key, file.version) for file in files)
        if self._kept is None or self._kept[0] != versions or course is not self._course:
            before = self._begun(course)
            with st.spinner("Reading"):
                self._read = batches.read_all(session.store(), before, files)
                self._kept = versions, batches.added(before, self._read)
            self._course = course
        return self._kept[1]

    def _onto(self, now: Ledger, batch: Batch) -> Ledger:
        """The same files and choices, even for a course that another tab changed a moment ago."""
        if now is not self._course:
            batch = batches.added(self._begun(now), self._read)
        return batch.settled("The class has just changed in another tab. Check the receipts again.")


class OpenClass(Destination):
    def __init__(self, class_id: str) -> None:
        super().__init__()
        self._class_id = class_id

    def choose(self, files: Sequence[Pending]) -> Batch:
        return self._batch(session.store().ledger(self._class_id), files)

    def label(self, batch: Batch) -> str:
        return "Add the marks" if batch.reaches_other_classes else "Add to this class"

    def store(self, batch: Batch) -> None:
        after = session.store().change(self._class_id, self._onto, batch)
        reached = [own for own in after.classes if own.name in {other.name for other in batch.classes}]
        if reached and self._class_id not in {own.handle for own in reached}:
            session.switch_class(reached[-1].handle)

    def _begun(self, course: Ledger | None) -> Ledger:
        assert course is not None
        return course


class NewClass(Destination):
    def __init__(self) -> None:
        super().__init__()
        self._name = ""
        self._beside = _OWN_COURSE  # a class of the course to join
        self._likeliest: dict[tuple[str, ...], str] = {}  # by the files

    def choose(self, files: Sequence[Pending]) -> Batch:
        name_box = st.container(width=230)
        self._beside = self._choose_course(files)
        batch = self._batch(session.store().ledger(self._beside) if self._beside else None, files)
        if newcomer.is_needed(batch.after):
            suggested = _suggested_name(batch)
            typed = name_box.text_input(
                "Class name",
                max_chars=limits.NAME_LENGTH,
                key="new-class-name",
                placeholder=f"Class name: {suggested}",
                label_visibility="collapsed",
            )
            self._name = typed.strip() or suggested
        return batch

    def label(self, batch: Batch) -> str:
        new = len(batch.after.classes) - len(batch.before.classes) + newcomer.is_needed(batch.after)
        return "Add the marks" if not new else "Create the class" if new == 1 else "Create the classes"

    def store(self, batch: Batch) -> None:
        store = session.store()
        if not self._beside:
            session.switch_class(store.add_course(newcomer.named(batch.after, self._name)))
            return
        if not newcomer.is_needed(batch.after):
            home = batch.after.classes[newcomer.class_of_the_files(batch.after)].handle
            store.change(home, lambda now: batches.added(now, self._read).settled(_OF_A_KNOWN_CLASS))
        else:
            taken = [info.name for info in store.classes() if not info.past]
            after = store.change(self._beside, lambda now: newcomer.named(self._onto(now, batch), self._name, taken))
            home = after.classes[after.class_id].handle
        session.switch_class(home)

    def _begun(self, course: Ledger | None) -> Ledger:
        return newcomer.begun(course)

    def _choose_course(self, files: Sequence[Pending]) -> str:
        known = {ledger.classes[ledger.class_id].handle: ledger for ledger in session.store().ledgers()}
        if not known:
            return _OWN_COURSE
        dropped = tuple(file.key for file in files)
        if dropped not in self._likeliest:
            sharing = (handle for handle, course in known.items() if _has_a_paper_of(course, files))
            self._likeliest[dropped] = next(sharing, _OWN_COURSE)
        words = {handle: f"Same course as {courses.title(course)}" for handle, course in known.items()}
        words = {_OWN_COURSE: "A course of its own", **words}
        likeliest = self._likeliest[dropped]
        return st.selectbox(
            "Course",
            words,
            list(words).index(likeliest) if likeliest in words else 0,
            words.__getitem__,
            key=f"new-class-course-{likeliest}",
            label_visibility="collapsed",
            width=270,
        )


def _has_a_paper_of(course: Ledger, files: Sequence[Pending]) -> bool:
    """Only on evidence, such as the same wording: two subjects may both have a "Test 1" out of 20."""
    before = newcomer.begun(course)
    for read in batches.read_all(session.store(), before, files):
        for preview in batches.added(before, [read]).previews:
            queries = (query for query in preview.queries if query.topic == Topic.PAPER)
            if any(query.chosen != NEW and query.certainty is Certainty.SURE for query in queries):
                return True
    return False


def _suggested_name(batch: Batch) -> str:
    if name := batch.after.classes[batch.after.class_id].name:
        return name
    receipts = [step.reading.content for step in batch.steps if step.reading]
    sections = {person.section for own in receipts if isinstance(own, Receipt) for person in own.people}
    return (sections.pop() if len(sections) == 1 else "") or _DEFAULT_NAME
