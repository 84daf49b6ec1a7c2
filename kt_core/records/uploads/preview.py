"""What adding a file would do, and what the teacher may be asked about it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, StrEnum
from typing import Any, NamedTuple

import pandas as pd

from kt_core.errors import DataError, counted, excerpt, listed
from kt_core.importing import Undecided
from kt_core.records.ledger import Ledger

NEW = " "  # the reply "a new one". Names are trimmed, so nothing has this one.
MOST_QUERIES = 200  # on one topic. Nobody would answer more, so the rest go by the likeliest reply.


class Topic(StrEnum):
    """What a query is about, and what its replies are."""

    CLASS = "class"  # about a class named in the file, or "": a class's name, or NEW
    CLASS_NAME = "class_name"  # about the same: any text
    SECTION = "section"  # any text, for the students to whom the file gives none
    STUDENT = "student"  # about a name in the file: a student's name, or NEW
    MOVE = "move"  # about a student's name: whether they change to the class that the file puts them in
    PAPER = "paper"  # about a quiz in the file: a paper's name, or NEW
    PAPER_NAME = "paper_name"  # about the same: any text
    MARKS = "marks"  # a `Marks`
    MISSING = "missing"  # whether the marks that a later export lacks are removed
    TAGS = "tags"  # whether numbered questions take the tags that wait for their numbers
    NUMBERS = "numbers"  # the paper of a Q-matrix's bare numbers: its name, "" for the answers with none, or NEW
    GRAPH = "graph"  # whether a graph replaces the course's
    CONCEPT = "concept"  # about a new concept: the name of one with a near spelling, or NEW


class Marks(StrEnum):
    """How a file stands to the marks that its students already have on its questions."""

    LATER = "later"
    OLDER = "older"
    ANOTHER = "another"


class Certainty(Enum):
    SURE = "sure"  # on evidence: a page may fold it away
    LIKELY = "likely"  # a page shows it, and the API goes ahead
    OPEN = "open"  # nothing may be stored before the teacher has replied


Key = tuple[Topic, str]
Replies = Mapping[Any, Any]  # by `Key`, or by that as it is typed: "marks", or "paper:Test 3"


class Query(NamedTuple):
    topic: Topic
    about: str
    text: str
    options: Mapping[Any, str]  # each reply, with its wording. With none, the reply is free text.
    chosen: Any  # the teacher's reply or else the likeliest, which the preview goes by
    certainty: Certainty
    replied: bool
    near: int = 0  # how many of the options after NEW are near matches, and not merely possible

    @property
    def key(self) -> Key:
        return self.topic, self.about

    @property
    def open(self) -> bool:
        return self.certainty is Certainty.OPEN and not self.replied

    def as_error(self, file: str) -> Undecided:
        choices = {wording: reply for reply, wording in self.options.items()}
        first, *others = dict.fromkeys(map(_spelt, (self.chosen, *self.options)))
        key = f"{self.topic}:{self.about}" if self.about else str(self.topic)
        remedy = f'Add it on the upload page, or reply with --reply "{key}={first}"'
        if others:
            remedy += f' or "{key}={others[0]}"'
        in_python = f"In Python, give replies={{{key!r}: {first!r}}}"
        return Undecided(f"{file}: {self.text} {remedy}. {in_python}.", self.topic.value, choices)


def _spelt(reply: object) -> str:
    """As it is typed in a command."""
    return {NEW: "new", True: "yes", False: "no"}.get(reply, str(reply))


def typed_replies(texts: Iterable[str]) -> dict[str, str]:
    """From a command's "marks=later" and "paper:Test 3=new"."""
    replies = {}
    for text in texts:
        key, equals, reply = text.rpartition("=")
        if not equals or key.partition(":")[0] not in set(Topic):
            raise DataError(f"--reply {excerpt(text)}: give it as the message that asked for it does: marks=later.")
        replies[key] = reply
    return replies


@dataclass
class Interview:
    """Puts an upload's queries to the replies given so far, and keeps them for the preview."""

    replies: Replies
    queries: dict[Key, Query] = field(default_factory=dict)

    def ask(
        self,
        topic: Topic,
        about: str,
        text: str,
        options: Mapping[Any, str],
        likeliest: Any,
        certainty: Certainty = Certainty.LIKELY,
        near: int = 0,
    ) -> Any:
        """A reply that is no longer among the options counts as none."""
        reply = self._given(topic, about)
        if options and reply is not None and reply not in options:
            reply = next((own for own in options if _spelt(own) == reply), None)
        replied = reply is not None and (reply in options if options else bool(str(reply).strip()))
        chosen = reply if replied else likeliest
        self.queries[topic, about] = Query(topic, about, text, options, chosen, certainty, replied, near)
        return chosen

    def has_reply(self, topic: Topic, about: str = "") -> bool:
        return self._given(topic, about) is not None

    def _given(self, topic: Topic, about: str) -> Any:
        return self.replies.get((topic, about), self.replies.get(f"{topic}:{about}" if about else str(topic)))


@dataclass(frozen=True)
class Preview:
    """The counts are of answers, tagged questions, edges or concepts, by the kind of file."""

    ledger: Ledger  # the very ledger that was given, if the file changes nothing
    changes_anything: bool = True
    queries: tuple[Query, ...] = ()
    added: int = 0
    unchanged: int = 0
    outdated: int = 0  # of those, the marks in which an older file differs from the later one
    changes: pd.DataFrame = field(default_factory=pd.DataFrame)  # its last two columns are `before` and `after`
    removed: pd.DataFrame = field(default_factory=pd.DataFrame)
    links: pd.DataFrame = field(default_factory=pd.DataFrame)  # a graph's: prerequisite, concept, and what happens
    papers: tuple[str, ...] = ()  # those that the file is of
    classes: tuple[str, ...] = ()  # those that its students are in
    new_students: tuple[str, ...] = ()
    new_concepts: tuple[str, ...] = ()
    waiting: int = 0  # a Q-matrix's questions that have no answers yet
    notes: tuple[str, ...] = ()  # sentences on what else it changes or keeps

    @property
    def undecided(self) -> list[Query]:
        return [query for query in self.queries if query.open]

    def query(self, topic: Topic) -> Query | None:
        """The first on this topic."""
        return next((query for query in self.queries if query.topic == topic), None)

    def against_earlier_files(self) -> list[str]:
        """For a file of results, in sentences: who is new, and what became of the answers that were there."""
        lines = []
        if self.new_students:
            names = listed(map(excerpt, self.new_students[:8]), len(self.new_students))
            lines.append(f"Counted as new students: {names}.")
        if repeated := self.unchanged + len(self.changes):
            older = (query := self.query(Topic.MARKS)) is not None and query.chosen == Marks.OLDER
            whose = (
                f"the later file's marks ({self.outdated:,} differ)"
                if older
                else f"this file's marks ({len(self.changes):,} differ)"
            )
            lines.append(f"{counted(repeated, 'answer')} also in another file counted once, with {whose}.")
        if len(self.removed):
            names = listed(map(excerpt, self.removed.student.unique()[:8]), self.removed.student.nunique())
            lines.append(f"Left out {counted(len(self.removed), 'answer')} of {names} that this file no longer has.")
        return lines
