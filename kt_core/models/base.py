"""The contract that every model keeps. A model supplies arrays; this file turns them into named tables."""

import copy
import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from numbers import Integral, Real
from typing import Any, BinaryIO, ClassVar, Generic, Self, TypeVar

import networkx as nx
import numpy as np
import pandas as pd

from kt_core.classroom import Classroom, FilePath
from kt_core.classroom.background import Background, KnownDifficulty
from kt_core.errors import DataError, excerpt
from kt_core.models import archive, asking
from kt_core.models.learner import Estimate, Learner, Tracker
from kt_core.models.outline import Outline
from kt_core.models.replay import Replay

DEVICES = ("auto", "cpu", "cuda")
CHANGE_COLUMNS = ["class", "concept", "quiz", "time", "change", "doubt", "evidence", "real"]


class FitError(RuntimeError):
    """A fit could not finish. The message says what to change."""


@dataclass(frozen=True)
class Settings:
    """What every model takes. A model's own settings extend this."""

    seed: int = 0
    device: str = "auto"

    choices: ClassVar[dict[str, tuple[object, ...]]] = {"device": DEVICES}  # the settings that take only these values

    def __post_init__(self) -> None:
        if faults := list(self.faults()):
            raise DataError("\n".join(faults))

    def faults(self) -> Iterator[str]:
        """A sentence for each setting that is out of range."""
        yield from self.positive("seed", whole=True, or_zero=True)
        for name, allowed in self.choices.items():
            if (value := getattr(self, name)) not in allowed or isinstance(value, float):
                yield f"{name} must be one of {', '.join(map(str, allowed))}, not {value!r}."

    def positive(self, *names: str, whole: bool = False, or_zero: bool = False) -> Iterator[str]:
        """A sentence for each of these settings that is not a positive number."""
        kind = Integral if whole else Real
        for name in names:
            value = getattr(self, name)
            if not (isinstance(value, kind) and (0 < float(value) < np.inf or (or_zero and value == 0))):
                lowest = "from 0 up" if or_zero else "above 0"
                yield f"{name} must be a {'whole ' * whole}number {lowest}, not {value!r}."


@dataclass(frozen=True)
class Progress:
    """What a fit tells its callback. A callback cancels the fit by raising, which leaves the model as it was."""

    fraction: float  # 0 to 1; early stopping makes it an estimate
    stage: str
    epoch: int | None = None
    training_loss: float | None = None
    validation_loss: float | None = None


Report = Callable[[Progress], object]
State = dict[str, np.ndarray]
S = TypeVar("S", bound=Settings)


class Model(ABC, Generic[S]):
    """A subclass writes the four abstract methods, and keeps all that it learns in `state`. The rest have defaults.

    `state` is indexed by the codes of the class that was fitted. `known_questions` and `known_concepts` carry it
    over to any other class. No model stores a student's name.
    """

    name: ClassVar[str]
    title: ClassVar[str] = ""  # on the pages; by default, the name
    settings_type: ClassVar[type[Any]] = Settings
    fewest_students: ClassVar[int] = 0  # with fewer, its numbers are not to be trusted

    def __init__(self, settings: S | None = None) -> None:
        self.settings: S = self.settings_type() if settings is None else settings
        self.state: State = {}
        self.trained_on = "the CPU"  # in words, with the reason if a GPU went unused
        self._curve: list[list[float | None]] = []
        self._outline: Outline | None = None

    @abstractmethod
    def _fit(self, room: Classroom, report: Report) -> State:
        """Learns from `room`, and returns the new `state`."""

    @abstractmethod
    def _predict(self, room: Classroom) -> np.ndarray:
        """[answers]: the chance of each being right, from that student's earlier answers only."""

    @abstractmethod
    def _mastery(self, room: Classroom) -> Estimate:
        """After each student's last answer."""

    @abstractmethod
    def _history(self, room: Classroom) -> np.ndarray:
        """[answers + 1, concepts] for a class of one student. The last row is `_mastery`."""

    def _forecast(self, room: Classroom, questions: np.ndarray, time: np.ndarray) -> np.ndarray:
        """[students, questions]: the chance of each, were it the student's next answer, given at `time` [students]."""
        following = (asking.with_next_answer(room, question, time) for question in questions)
        return np.stack([self._predict(asked)[asked.start[1:] - 1] for asked in following], axis=1)

    def _class_steps(self, room: Classroom) -> np.ndarray:
        """[answers, concepts] for a class of one student: how much of each step of `_history` is the class's."""
        return np.zeros((len(room.credit), len(room.concepts)))

    def _tracker(self, room: Classroom) -> Tracker:
        """Follows one student of the room's only class. The default is right, but slows as their history grows."""
        return Replay(room, self._mastery, self._history, self._predict)

    @property
    def has_network(self) -> bool:
        """Whether a neural network has a part in this fit's numbers."""
        return False

    @classmethod
    def saved_settings(cls, settings: dict[str, Any]) -> dict[str, Any]:
        """The settings of a saved file, as this version takes them."""
        return settings

    @property
    def outline(self) -> Outline:
        """What the model was fitted on, less the students and their answers."""
        return self._require_fitted()

    def fit(self, room: Classroom, progress: Report | None = None) -> Self:
        curve: list[list[float | None]] = []

        def report(step: Progress) -> None:
            if step.epoch is not None:
                curve.append([step.epoch, step.training_loss, step.validation_loss])
            if progress is not None:
                progress(step)

        report(Progress(0.0, "Starting"))
        state = self._fit(room, report)
        if not all(np.isfinite(values).all() for values in state.values()):
            raise FitError(f"The {self.name} fit diverged. Lower its learning rate, or choose another model.")
        report(Progress(1.0, "Done"))
        self.state = state
        self._outline = Outline.of(room)
        self._curve = curve
        return self

    @property
    def curve(self) -> pd.DataFrame:
        """epoch, training_loss, validation_loss: the log loss as the fit went on. Empty for a fit with no epochs."""
        table = pd.DataFrame(self._curve, columns=["epoch", "training_loss", "validation_loss"], dtype=float)
        return table.astype({"epoch": int})

    def predict(self, room: Classroom) -> pd.DataFrame:
        """student, question, credit, p: a row an answer, each student's in order."""
        self._require_fitted()
        return room.answers()[["student", "question", "credit"]].assign(p=self._predict(room).astype(float))

    def mastery(self, room: Classroom) -> pd.DataFrame:
        """student, concept, mastery, low, high, answers: a row a student and concept, in the class's order of both."""
        self._require_fitted()
        students, concepts = len(room.students), len(room.concepts)
        columns = {
            "student": pd.Categorical.from_codes(
                np.repeat(np.arange(students, dtype=np.int32), concepts), room.students
            ),
            "concept": _each_concept(room, students),
        }
        for name, table in self._mastery(room)._asdict().items():
            columns[name] = np.full(students * concepts, np.nan, np.float32) if table is None else _flat(table)
        return pd.DataFrame(columns | {"answers": room.tally().ravel()}, copy=False)

    def forecast(self, room: Classroom, questions: pd.DataFrame, when: asking.When = None) -> pd.DataFrame:
        """student, question, p: each student's chance on each question, were it set at `when`.

        `questions` has question and concept, a row a tag, and optionally quiz. By default, they are set straight
        after each student's last answer.
        """
        self._require_fitted()
        extended, codes = asking.with_questions(room, questions)
        time = asking.times(room, when)
        chances = self._forecast(extended, codes.to_numpy(), time) if len(codes) else np.empty(0)
        student = np.repeat(np.arange(len(room.students)), len(codes))
        question = np.tile(np.arange(len(codes)), len(room.students))
        return pd.DataFrame(
            {
                "student": pd.Categorical.from_codes(student, room.students),
                "question": pd.Categorical.from_codes(question, codes.index),
                "p": chances.astype(float).ravel(),
            }
        )

    def history(self, room: Classroom, student: str) -> pd.DataFrame:
        """step, concept, mastery. Step 0 is before any answer, and step n after the nth."""
        path = self._path(room, student)[1]
        step = np.repeat(np.arange(len(path), dtype=np.int32), len(room.concepts))
        return pd.DataFrame(
            {"step": step, "concept": _each_concept(room, len(path)), "mastery": _flat(path)}, copy=False
        )

    def explain(self, room: Classroom, student: str) -> pd.DataFrame:
        """concept, start, own, linked, other, mastery, with_class. The first four parts add up to the mastery.

        They are where the student started, and what was added or taken away by answers on the concept itself, by those
        on its direct prerequisites and dependants, and by all the rest. `with_class` is the part of `other` that is
        the whole class's movement, and none of the student's own doing.
        """
        alone, path = self._path(room, student)
        with_class = self._class_steps(alone)
        steps = np.diff(path.astype(float), axis=0) - with_class
        links = nx.to_scipy_sparse_array(room.graph, room.concepts.tolist(), weight=None)
        own = np.zeros(steps.shape, bool)
        own[alone.tagged] = True
        linked = (own @ (links + links.T) > 0) & ~own
        return pd.DataFrame(
            {
                "concept": room.concepts,
                "start": path[0],
                "own": steps.sum(0, where=own),
                "linked": steps.sum(0, where=linked),
                "other": steps.sum(0, where=~(own | linked)) + with_class.sum(0),
                "mastery": path[-1],
                "with_class": with_class.sum(0),
            }
        )

    def changes(self, room: Classroom) -> pd.DataFrame:
        """How each class moved on each concept, from one sitting to the next. Empty if the model follows no class.

        class, concept, quiz, time, then `change` in mastery with its `doubt` (a standard deviation), the strongest
        `evidence` that there is for it, and whether it is `real`.
        """
        self._require_fitted()
        return pd.DataFrame(columns=CHANGE_COLUMNS)

    def parameters(self) -> dict[str, pd.DataFrame]:
        """What the fit has learnt, as tables by name. They differ from model to model."""
        self._require_fitted()
        return {}

    def difficulties(self) -> dict[tuple[str, str], KnownDifficulty]:
        """What may be kept of each question when its classes are erased, by `Question.key`."""
        self._require_fitted()
        return {}

    def learner(
        self, room: Classroom | None = None, *, questions: pd.DataFrame | None = None, class_name: str | None = None
    ) -> Learner:
        """One student with no answers yet, to be followed live.

        The questions, tags and graph are those of `room`, or else of the fit. `questions` adds more, as in `forecast`.
        `class_name` is the student's class, and may be left out if there is only one.
        """
        fitted = self.outline
        room = fitted.room if room is None else room
        if questions is not None:
            room = asking.with_questions(room, questions)[0]
        if class_name is None:
            class_name = room.classes[0] if len(room.classes) == 1 else ""
        elif class_name not in room.classes:
            raise DataError(f"The course has no class called {excerpt(class_name)}. Check the spelling.")
        background = Background(difficulties=room.background.difficulties)
        room = replace(room, classes=pd.Index([class_name], dtype="str"), background=background)
        return Learner(room, self._tracker(room), self._fingerprint(room))

    def save(self, path: FilePath | BinaryIO) -> None:
        names, structure = self.outline.to_saved()
        header = {
            "model": self.name,
            "settings": asdict(self.settings),
            "curve": self._curve,
            "trained_on": self.trained_on,
        }
        archive.write(path, header | names, self.state | structure)

    def restore(self, header: dict[str, Any], arrays: State) -> None:
        """Takes on a fit that was saved."""
        self._outline = Outline.from_saved(header, arrays)
        self._curve = header["curve"]
        self.trained_on = header["trained_on"]
        self.state = arrays

    def renamed(self, rename: Callable[[str], str]) -> Self:
        """The same fit, for a room whose quizzes, question labels, concepts and classes have been through `rename`."""
        twin = copy.copy(self)
        twin._outline = self.outline.renamed(rename)
        return twin

    def known_questions(self, room: Classroom) -> np.ndarray:
        """For each of the room's questions, its code in the fitted class, or -1."""
        return self.outline.question_codes_of(room)

    def known_concepts(self, room: Classroom) -> np.ndarray:
        """For each of the room's concepts, its code in the fitted class, or -1."""
        return self.outline.concepts.get_indexer(room.concepts)

    def _path(self, room: Classroom, student: str) -> tuple[Classroom, np.ndarray]:
        self._require_fitted()
        alone = room.of_students(room.student_codes([student]))
        return alone, self._history(alone).astype(np.float32, copy=False)

    def _require_fitted(self) -> Outline:
        if self._outline is None:
            raise FitError(f"This {self.name} model is not fitted yet. Call fit(room) first.")
        return self._outline

    def _fingerprint(self, room: Classroom) -> str:
        """Of the fit and of the room's course, which a learner's saved state is good for."""
        names = [
            self.name,
            asdict(self.settings) | {"device": ""},
            *map(list, (room.questions, room.concepts, room.classes)),
        ]
        digest = hashlib.sha256(json.dumps(names, default=str).encode())
        for values in (room.tag_start, room.tag_concept, *(self.state[name] for name in sorted(self.state))):
            digest.update(values.tobytes())
        return digest.hexdigest()


def carry_over(values: np.ndarray, known: np.ndarray, prior: np.ndarray | float) -> np.ndarray:
    """The rows of `values` for the codes in `known`, and `prior` where a code is -1."""
    return np.where((known >= 0).reshape(-1, *[1] * (values.ndim - 1)), values[known], prior).astype(values.dtype)


def _each_concept(room: Classroom, times: int) -> pd.Categorical:
    return pd.Categorical.from_codes(np.tile(np.arange(len(room.concepts), dtype=np.int16), times), room.concepts)


def _flat(table: np.ndarray) -> np.ndarray:
    return table.astype(np.float32, copy=False).ravel()
