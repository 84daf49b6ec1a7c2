"""The two protocols: which answers a model may learn from, and how it is then asked about the others."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kt_core.classroom import Classroom
from kt_core.classroom.order import oldest_first
from kt_core.errors import DataError, excerpt, listed
from kt_core.evaluation.folds import Folds, fixed_rounds
from kt_core.evaluation.metrics import on_new_concept
from kt_core.models import Model

PROTOCOLS = {"students": "New students", "quizzes": "The next quiz"}
TRAINING_SHARE = 0.7
VALIDATION_SHARE = 0.1  # a model gets both parts, and holds out its own validation students
FEWEST_STUDENTS = 5
FEWEST_ANSWERS = 10


@dataclass(frozen=True)
class Split:
    repeat: int
    training: Classroom
    test: Classroom
    new_concept: np.ndarray  # [test answers]: the student had not practised any of its concepts
    frozen: bool  # whether the test answers are forecast from the training answers alone

    def with_prerequisites(self, edges: pd.DataFrame) -> "Split":
        return replace(self, training=self.training.with_prerequisites(edges), test=self.test.with_prerequisites(edges))

    def forecast(self, model: Model) -> np.ndarray:
        """[test answers]"""
        test = self.test
        if not self.frozen:
            return model.predict(test).p.to_numpy()
        question, asked = pd.factorize(test.question)
        questions = pd.DataFrame({"question": test.questions[asked], "concept": None})
        when = pd.Series(test.time).dropna().quantile(0.5, "lower")
        chances = model.forecast(self.training, questions, None if pd.isna(when) else when).p.to_numpy()
        student = self.training.student_codes(test.students)[test.student]
        return chances.reshape(-1, len(asked))[student, question]


def splits(
    room: Classroom, protocol: str, repeats: int, seed: int, share: float = TRAINING_SHARE, folds: Folds | None = None
) -> Iterator[Split]:
    """Those that can be judged. If none can, a `DataError` says why."""
    if protocol not in PROTOCOLS:
        raise DataError(f"There is no protocol called {excerpt(protocol)}. The protocols are {listed(PROTOCOLS)}.")
    if repeats < 1 or seed < 0:
        raise DataError("repeats must be at least 1, and seed at least 0.")
    made: Iterator[Split]
    if protocol == "students":
        rounds = _random_rounds(room, repeats, seed, share) if folds is None else fixed_rounds(room, folds)
        made = (_by_student(room, repeat, *students) for repeat, students in enumerate(rounds))
    elif folds is None:
        made = _by_quiz(room, repeats)
    else:
        raise DataError('Folds divide the students, so they need the protocol "students".')
    judged = False
    for split in made:
        if len(split.test.credit) >= FEWEST_ANSWERS and split.test.right.any() and not split.test.right.all():
            judged = True
            yield split
    if not judged:
        raise DataError(
            f"There is too little to judge the models by: a test needs at least {FEWEST_ANSWERS} held-out answers, "
            "some right and some wrong. Add more results."
        )


def _random_rounds(room: Classroom, repeats: int, seed: int, share: float) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    size = len(room.students)
    if size < FEWEST_STUDENTS:
        raise DataError(f"There is too little to judge the models by: it takes at least {FEWEST_STUDENTS} students.")
    cut = min(size - 1, round(size * (share + VALIDATION_SHARE)))
    for repeat in range(repeats):
        order = np.random.default_rng([seed, repeat]).permutation(size)
        yield order[:cut], order[cut:]


def _by_student(room: Classroom, repeat: int, training: np.ndarray, held_out: np.ndarray) -> Split:
    """The PDKT-C paper's: each answer of a held-out student is predicted from their earlier ones."""
    test = room.of_students(held_out)
    return Split(repeat, room.of_students(training), test, on_new_concept(test), frozen=False)


def _by_quiz(room: Classroom, repeats: int) -> Iterator[Split]:
    """A teacher's: each of the latest quizzes is forecast from the answers given before it."""
    quiz, moment = _quiz_ranks(room)
    if quiz.max() < 1:
        raise DataError(
            "Predicting the next quiz takes at least two quizzes, or answers on two dates. Add more results."
        )
    step = np.arange(len(quiz))
    for repeat, target in enumerate(range(max(1, quiz.max() + 1 - repeats), quiz.max() + 1)):
        # A student who sat an earlier quiz late had not yet sat it when the class sat this one.
        began = np.minimum.reduceat(np.where(quiz == target, step, len(step)), room.start[:-1])
        earlier = (quiz < target) & (step < began[room.student]) & ~(moment > np.median(moment[quiz == target]))
        tested = (quiz == target) & (np.bincount(room.student, earlier) > 0)[room.student]
        if tested.any():
            training, test = room.where(earlier), room.where(tested)
            answer, concept = test.tagged
            practice = training.tally()[training.student_codes(test.students)[test.student[answer]], concept]
            yield Split(repeat, training, test, np.bincount(answer, practice) == 0, frozen=True)


def _quiz_ranks(room: Classroom) -> tuple[np.ndarray, np.ndarray]:
    """For each answer, its quiz's place in the term, and its time as a number. With no quiz, a day stands for one."""
    moment = pd.Series(room.time).rank().to_numpy()
    day = pd.factorize(room.time.astype("datetime64[D]"))[0] if room.dated else -1
    quiz = np.where(room.quiz >= 0, room.quiz, len(room.quizzes) + 1 + day)
    order = pd.Index(oldest_first(room, quiz))
    return order.get_indexer(quiz), moment
