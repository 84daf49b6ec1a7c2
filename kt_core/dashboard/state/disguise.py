"""What projector mode shows in place of each name and title, and the way back."""

import random
import secrets
import threading
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import networkx as nx
import pandas as pd

from kt_core.classroom import Background, Classroom, Lesson
from kt_core.classroom.mentions import Mask, NameFinder
from kt_core.classroom.questions import Question
from kt_core.records import roster
from kt_core.records.ledger import Ledger
from kt_core.store import Store, StoreError

Spellings = dict[str, list[str]]  # a student's name on the pages -> every name, email and id that they have had

_SHUFFLE_SEED = secrets.randbits(64)  # new at every start, so a class cannot learn who is who


class Disguise:
    """A student becomes "Student 07", and any other text has its names replaced. No two texts become alike."""

    def __init__(self, spellings: Spellings, others: Collection[str] = ()) -> None:
        """`spellings` has the whole course. The `others`, who are not in the open class, get the last numbers."""
        self.spellings = spellings
        self.others = frozenset(others)
        self._titles: dict[str, str] = {}
        self._real_titles: dict[str, str] = {}
        self._lock = threading.Lock()

    @cached_property
    def names(self) -> NameFinder:
        return NameFinder({student: [student, *own] for student, own in self.spellings.items()})

    def shown(self, text: str) -> str:
        """For a student's name or any other text. What is already disguised stays as it is."""
        if text in self._real_students or text in self._real_titles:
            return text
        return self._aliases.get(text) or self.title(text)

    def real(self, shown: str) -> str:
        return self._real_students.get(shown) or self._real_titles.get(shown, shown)

    def title(self, text: str) -> str:
        """For a text that is not a student, even if it is spelt like one, as the choice "3" may be."""
        with self._lock:
            if text not in self._titles:
                shown = self._mask(text)
                while shown in self._real_titles:
                    shown += "′"
                self._titles[text] = shown
                self._real_titles[shown] = text
            return self._titles[text]

    def table(self, frame: pd.DataFrame) -> pd.DataFrame:
        """With every text in its cells as it may be shown."""

        def cell(value: object) -> object:
            return self.shown(value) if isinstance(value, str) else value

        texts = [name for name, column in frame.items() if column.dtype.kind == "O"]
        return frame.assign(**{name: frame[name].map(cell) for name in texts})

    def room(self, room: Classroom) -> Classroom:
        """The students are in the order of their aliases, which is a shuffle. Every other code stays as it is."""
        students = pd.Index([self._alias(name) for name in room.students], dtype="str")
        disguised = replace(
            room,
            students=students,
            quizzes=self._each(room.quizzes),
            questions=self._each(room.questions),
            concepts=self._each(room.concepts),
            classes=self._each(room.classes),
            choices=self._each(room.choices),
            sources=tuple(self._question(source) for source in room.sources),
            graph=nx.freeze(nx.relabel_nodes(room.graph, self.title)),
            background=self._background(room.background),
            notes=(),  # they may quote a file
        )
        return disguised.of_students(students.argsort())

    @cached_property
    def _mask(self) -> Mask:
        return Mask(self.names)

    @cached_property
    def _aliases(self) -> dict[str, str]:
        shuffle = random.Random(_SHUFFLE_SEED).shuffle
        own = sorted(self.spellings.keys() - self.others)
        others = sorted(self.others)
        shuffle(own)
        shuffle(others)
        digits = len(str(len(own)))
        return {name: f"Student {number:0{digits}}" for number, name in enumerate(own + others, 1)}

    @cached_property
    def _real_students(self) -> dict[str, str]:
        return {alias: name for name, alias in self._aliases.items()}

    def _alias(self, student: str) -> str:
        return self._aliases.get(student, "A former student")

    def _each(self, texts: Iterable[str]) -> pd.Index:
        return pd.Index([self.title(text) for text in texts], dtype="str")

    def _question(self, real: Question) -> Question:
        title = self.title
        return replace(
            real,
            label=title(real.label),
            quiz=title(real.quiz),
            text=title(real.text),
            right_answer=title(real.right_answer),
        )

    def _background(self, real: Background) -> Background:
        title = self.title
        return Background(
            lessons=tuple(self._lesson(lesson) for lesson in real.lessons),
            pitches={title(quiz): pitch for quiz, pitch in real.pitches.items()},
            difficulties={(title(quiz), title(label)): known for (quiz, label), known in real.difficulties.items()},
            untaught=frozenset((title(name), title(concept)) for name, concept in real.untaught),
            units={title(concept): title(unit) for concept, unit in real.units.items()},
        )

    def _lesson(self, lesson: Lesson) -> Lesson:
        students = tuple(sorted(map(self._alias, lesson.students)))
        earlier = tuple(map(self.title, lesson.earlier))
        return lesson._replace(concept=self.title(lesson.concept), students=students, earlier=earlier)


_known: dict[str, tuple[int, Disguise]] = {}  # by class, with the revision at which it was last checked


def of_class(store: Store, class_id: str) -> Disguise:
    """The same one for as long as the names stay the same."""
    revision = store.revision(class_id)
    checked_at, disguise = _known.get(class_id, (None, None))
    if disguise is None or checked_at != revision:
        fresh = _of_ledger(store.ledger(class_id))
        if disguise is None or (disguise.spellings, disguise.others) != (fresh.spellings, fresh.others):
            disguise = fresh
        _known[class_id] = revision, disguise
    return disguise


def sweep(store: Store, present: Collection[str]) -> None:
    """Forgets the names that are no longer in the store."""
    for class_id in list(_known):
        with suppress(StoreError):
            if class_id in present:
                of_class(store, class_id)
                continue
        _known.pop(class_id, None)


def _of_ledger(ledger: Ledger) -> Disguise:
    names = roster.names(ledger)
    spellings = roster.spellings(ledger)
    others = names.keys() - set(roster.in_class(ledger))
    return Disguise({name: sorted(spellings[own]) for own, name in names.items()}, [names[own] for own in others])
