"""The contract that every model keeps. A model supplies arrays; this file turns them into named tables."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from numbers import Integral, Real
from typing import Any, BinaryIO, ClassVar, Generic, NamedTuple, Self, TypeVar

import networkx as nx
import numpy as np
import pandas as pd

from kt_core.classroom import Classroom, FilePath
from kt_core.errors import DataError
from kt_core.models import archive

DEVICES = ("auto", "cpu", "cuda")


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


class Estimate(NamedTuple):
    """Each [students, concepts]. `low` and `high` bound an 80% interval, for a model that has one."""

    mastery: np.ndarray
    low: np.ndarray | None = None
    high: np.ndarray | None = None


class Model(ABC, Generic[S]):
    """A subclass writes the four methods with a leading underscore, and keeps all that it learns in `state`.

    `state` is indexed by the codes of the class that was fitted. `known_questions` and `known_concepts` carry it
    over to any other class. No model stores a student's name.
    """

    name: ClassVar[str]
    settings_type: ClassVar[type[Any]] = Settings

    def __init__(self, settings: S | None = None) -> None:
        self.settings: S = self.settings_type() if settings is None else settings
        self.state: State = {}
        self.trained_on = "the CPU"  # in words, with the reason if a GPU went unused
        self._curve: list[list[float | None]] = []
        self._questions: dict[tuple[str, str], int] = {}
        self._concepts = pd.Index([], dtype="str")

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
        names = {"questions": [question.key for question in room.sources], "concepts": room.concepts.tolist()}
        self.restore(names | {"curve": curve, "trained_on": self.trained_on}, state)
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

    def history(self, room: Classroom, student: str) -> pd.DataFrame:
        """step, concept, mastery. Step 0 is before any answer, and step n after the nth."""
        path = self._path(room, student)[1]
        step = np.repeat(np.arange(len(path), dtype=np.int32), len(room.concepts))
        return pd.DataFrame(
            {"step": step, "concept": _each_concept(room, len(path)), "mastery": _flat(path)}, copy=False
        )

    def explain(self, room: Classroom, student: str) -> pd.DataFrame:
        """concept, start, own, linked, other, mastery: four parts that add up to the mastery.

        They are where the student started, and what was added or taken away by answers on the concept itself, on its
        direct prerequisites and dependants, and on all the rest.
        """
        alone, path = self._path(room, student)
        steps = np.diff(path.astype(float), axis=0)
        links = nx.to_scipy_sparse_array(room.graph, room.concepts.tolist(), weight=None)
        own = np.zeros(steps.shape, bool)
        own[alone.tagged] = True
        linked = (own @ (links + links.T) > 0) & ~own
        kinds = {"own": own, "linked": linked, "other": ~(own | linked)}
        parts = {kind: steps.sum(0, where=chosen) for kind, chosen in kinds.items()}
        return pd.DataFrame({"concept": room.concepts, "start": path[0], **parts, "mastery": path[-1]})

    def save(self, path: FilePath | BinaryIO) -> None:
        self._require_fitted()
        header = {
            "model": self.name,
            "settings": asdict(self.settings),
            "questions": list(self._questions),
            "concepts": self._concepts.tolist(),
            "curve": self._curve,
            "trained_on": self.trained_on,
        }
        archive.write(path, header, self.state)

    def restore(self, header: dict[str, Any], state: State) -> None:
        """Takes on the result of a fit, new or saved."""
        self._questions = {(quiz, label): code for code, (quiz, label) in enumerate(header["questions"])}
        self._concepts = pd.Index(header["concepts"], dtype="str")
        self._curve, self.trained_on, self.state = header["curve"], header["trained_on"], state

    def known_questions(self, room: Classroom) -> np.ndarray:
        """For each of the room's questions, its code in the fitted class, or -1."""
        return np.array([self._questions.get(question.key, -1) for question in room.sources])

    def known_concepts(self, room: Classroom) -> np.ndarray:
        """For each of the room's concepts, its code in the fitted class, or -1."""
        return self._concepts.get_indexer(room.concepts)

    def _path(self, room: Classroom, student: str) -> tuple[Classroom, np.ndarray]:
        self._require_fitted()
        alone = room.of_students(room.student_codes([student]))
        return alone, self._history(alone).astype(np.float32, copy=False)

    def _require_fitted(self) -> None:
        if not self.state:
            raise FitError(f"This {self.name} model is not fitted yet. Call fit(room) first.")


def carry_over(values: np.ndarray, known: np.ndarray, prior: np.ndarray | float) -> np.ndarray:
    """The rows of `values` for the codes in `known`, and `prior` where a code is -1."""
    return np.where((known >= 0).reshape(-1, *[1] * (values.ndim - 1)), values[known], prior).astype(values.dtype)


def _each_concept(room: Classroom, times: int) -> pd.Categorical:
    return pd.Categorical.from_codes(np.tile(np.arange(len(room.concepts), dtype=np.int16), times), room.concepts)


def _flat(table: np.ndarray) -> np.ndarray:
    return table.astype(np.float32, copy=False).ravel()
