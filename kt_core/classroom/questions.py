"""Which answers are to the same question, and which Q-matrix rows describe it."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from kt_core.classroom.names import fold, loosely, question_number
from kt_core.errors import Problems, excerpt, listed


@dataclass(frozen=True)
class Question:
    """A question as the files name it. `quiz` is the first quiz that set it, or "" for none."""

    label: str
    quiz: str = ""
    apart: bool = field(default=False, repr=False)  # whether another quiz has a different question with this label
    text: str = field(default="", repr=False, compare=False)  # its wording, where the label is not that
    right_answer: str = field(default="", repr=False, compare=False)

    @property
    def key(self) -> tuple[str, str]:
        """Its identity in any class: a bare number means nothing without its quiz."""
        return (self.quiz if self.quiz and (self.apart or question_number(self.label)) else "", self.label)


def identify(responses: pd.DataFrame) -> tuple[np.ndarray, list[Question]]:
    """Each answer's question code, and the questions in the order in which they first appear."""
    labels, quizzes = responses.question.cat.categories.tolist(), ["", *responses.quiz.cat.categories]
    pair = responses.question.cat.codes.to_numpy(np.int64) * len(quizzes) + responses.quiz.cat.codes.to_numpy() + 1
    pair_codes, pairs = pd.factorize(pair)
    seen: dict[tuple[str, str], tuple[int, Question]] = {}
    codes = np.empty(len(pairs), np.int32)
    for position, value in enumerate(pairs.tolist()):
        question = Question(labels[value // len(quizzes)], quizzes[value % len(quizzes)])
        codes[position] = seen.setdefault(question.key, (len(seen), question))[0]
    return codes[pair_codes], [question for _, question in seen.values()]


def unique_names(questions: list[Question]) -> list[str]:
    """Labels, with the quiz in front where several quizzes have the same number."""
    repeated = pd.Index([question.label for question in questions]).duplicated(keep=False)
    names: dict[str, None] = {}
    for question, ambiguous in zip(questions, repeated, strict=True):
        name = f"{question.quiz}: {question.label}" if ambiguous and question.quiz else question.label
        while name in names:
            name += "′"
        names[name] = None
    return list(names)


@dataclass
class Tagging:
    """The Q-matrix joined to the answers. It adds the questions that nobody has answered yet."""

    questions: list[Question]
    concepts: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))


def tag(answered: list[Question], qmatrix: pd.DataFrame) -> Tagging:
    """Matches each row by its exact label or, failing that, whatever the case and however a number is written."""
    exact, loose, spoken_for = defaultdict(list), defaultdict(list), set(qmatrix.question)
    for code, question in enumerate(answered):
        exact[question.label].append(code)
        loose[loosely(question.label)].append(code)
    tagging, problems = Tagging(list(answered)), Problems(qmatrix.attrs["source"])
    unanswered: dict[tuple[str, str], int] = {}
    ambiguous: dict[str, tuple[list[object], list[str]]] = {}
    in_quizzes = any(question.quiz for question in answered)
    for row, label, concept, quiz in qmatrix[["question", "concept", "quiz"]].itertuples():
        quiz = quiz if isinstance(quiz, str) else ""
        scope = fold(quiz) if in_quizzes and question_number(label) else ""
        near = [code for code in loose[loosely(label)] if scope or answered[code].label not in spoken_for]
        same, near = (
            [c for c in codes if not scope or fold(answered[c].quiz) == scope] for codes in (exact[label], near)
        )
        fits = list(dict.fromkeys(answered[code].key[0] for code in same + near))
        if len(fits) > 1 and not scope:
            ambiguous.setdefault(label, ([], fits))[0].append(row)
        matches = same or near
        if not matches:
            question = Question(label, quiz)
            if question.key not in unanswered:
                unanswered[question.key] = len(tagging.questions)
                tagging.questions.append(question)
            matches = [unanswered[question.key]]
        for code in matches:
            tagging.concepts[code].append(concept)
    for label, (rows, fits) in ambiguous.items():
        where = listed((excerpt(quiz) if quiz else "the answers with no quiz" for quiz in fits[:3]), len(fits))
        problems.add(f"{excerpt(label)} fits a question in {where}", 'Add a "quiz" column', rows, "question")
    problems.raise_if_any()
    return tagging
