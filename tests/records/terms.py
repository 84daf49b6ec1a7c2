"""A teacher's term at random: what truly happened, and the files that were exported as it went."""

import datetime as dt
import random
from dataclasses import dataclass, field

from kt_core.importing import Upload

NAMES = [
    "Ann Roe",
    "Ben Ekwall",
    "Cara Diaz",
    "Dev Patel",
    "Eve Long",
    "Finn Murray",
    "Gus Berg",
    "Hana Sato",
    "Ivo Novak",
    "Jo Walsh",
    "Kit Osei",
    "Lena Fischer",
    "Mo Rahman",
    "Nia Price",
    "Omar Haddad",
    "Pia Costa",
]
TOPICS = "Angles Ratio Fractions Area Algebra Graphs Primes Decimals Volume Symmetry Sequences Probability".split()  # noqa: SIM905
KINDS = ("form", "sheet", "dated sheet", "markbook", "log")


@dataclass
class Attempt:
    student: int
    time: dt.datetime
    marks: list[int]


@dataclass(eq=False)
class Quiz:
    kind: str
    title: str
    labels: list[str]
    day: dt.datetime
    attempts: list[Attempt] = field(default_factory=list)


@dataclass(frozen=True)
class Export:
    source: object  # a quiz, or the kind of file that holds several
    file: Upload
    marks: dict  # by quiz: a sorted list of (student, question, points)
    titles: dict  # by quiz


class Term:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = NAMES[: self.random.randint(10, len(NAMES))]
        self.student_of = {name: student for student, name in enumerate(self.names)}
        self.ability = [self.random.uniform(-0.2, 0.2) for _ in self.names]
        self.quizzes = []
        self.topics = self.random.sample(TOPICS, len(TOPICS))

    def step(self):
        """Something happens, and the file that shows it is exported."""
        edits = [self.late_sitting, self.correction, self.absence, self.second_try, self.rewording, self.respelling]
        if not self.quizzes or (self.topics and self.random.random() < 0.4):
            return "new quiz", self.export(self.new_quiz())
        quiz = self.random.choice(self.quizzes)
        edit = self.random.choice([*edits, self.retitling, self.nothing])
        edit(quiz)
        return edit.__name__, self.export(quiz)

    def new_quiz(self):
        kind = self.random.choice(KINDS)
        day = dt.datetime(2026, 9, 7, 9) + dt.timedelta(days=7 * len(self.quizzes))
        count = self.random.randint(3, 7)
        labels = [f"Q{number}" for number in range(1, count + 1)]
        if kind == "form":
            labels = [f"Work out {len(self.quizzes)}{number} + {number}" for number in range(count)]
        quiz = Quiz(kind, f"{self.topics.pop()} test", labels, day)
        self.quizzes.append(quiz)
        for student in self.random.sample(range(len(self.names)), len(self.names) - self.random.randint(0, 2)):
            self.sit(quiz, student)
        return quiz

    def sit(self, quiz, student):
        last = max((attempt.time for attempt in quiz.attempts), default=quiz.day)
        marks = [int(self.random.random() < 0.65 + self.ability[student]) for _ in quiz.labels]
        quiz.attempts.append(Attempt(student, last + dt.timedelta(seconds=self.random.randint(5, 90)), marks))

    def nothing(self, quiz):
        pass

    def late_sitting(self, quiz):
        for student in sorted(set(range(len(self.names))) - {attempt.student for attempt in quiz.attempts})[:1]:
            self.sit(quiz, student)

    def correction(self, quiz):
        self.random.choice(quiz.attempts).marks[self.random.randrange(len(quiz.labels))] ^= 1

    def absence(self, quiz):
        """With the last attempt gone, a download would be the very file that was exported before it."""
        if quiz.kind != "log":
            quiz.attempts.remove(self.random.choice(quiz.attempts[:-1]))

    def second_try(self, quiz):
        """A student submits twice, or the teacher deletes such a duplicate."""
        students = [attempt.student for attempt in quiz.attempts]
        twice = [attempt for attempt in quiz.attempts if students.count(attempt.student) > 1]
        if quiz.kind == "form" and twice:
            quiz.attempts.remove(self.random.choice(twice))
        elif quiz.kind in ("form", "log"):
            self.sit(quiz, self.random.choice(students))

    def rewording(self, quiz):
        if quiz.kind == "form":
            quiz.labels[self.random.randrange(len(quiz.labels))] += " exactly"
        elif quiz.kind.endswith("sheet"):
            quiz.labels = [f"Question {number}" for number in range(1, len(quiz.labels) + 1)]

    def respelling(self, quiz):
        student = self.random.choice(quiz.attempts).student
        if self.names[student] in NAMES:
            self.names[student] += "e"
            self.student_of[self.names[student]] = student

    def retitling(self, quiz):
        if quiz.kind in ("markbook", "log") and "autumn" not in quiz.title:
            quiz.title += " autumn"

    def export(self, quiz):
        together = quiz.kind in ("markbook", "log")
        quizzes = [own for own in self.quizzes if own.kind == quiz.kind] if together else [quiz]
        write = {"form": self.form, "markbook": self.markbook, "log": self.log}.get(quiz.kind, self.sheet)
        text = "\n".join(",".join(map(str, row)) for row in write(*quizzes))
        marks = {
            own: sorted((each.student, *mark) for each in own.attempts for mark in enumerate(each.marks))
            for own in quizzes
        }
        file = Upload(f"{quiz.kind if together else quiz.title}.csv", text.encode())
        return Export(quiz.kind if together else quiz, file, marks, {own: own.title for own in quizzes})

    def form(self, quiz):
        asked = ["Your name", *quiz.labels]
        yield ["Timestamp", "Total score", *(label + end for label in asked for end in ("", " [Score]", " [Feedback]"))]
        for attempt in quiz.attempts:
            cells = [cell for mark in attempt.marks for cell in ("ab"[mark], f"{mark}.00 / 1", "")]
            total = f"{sum(attempt.marks)}.00 / {len(quiz.labels)}"
            yield [f"{attempt.time:%Y/%m/%d %I:%M:%S %p} GMT", total, self.names[attempt.student], "-- / 0", "", *cells]

    def sheet(self, *quizzes):
        if quizzes[0].kind == "dated sheet":
            yield [f'"{quizzes[0].title}, {quizzes[0].day:%d %B %Y}"']
        yield ["Name", *(label for quiz in quizzes for label in quiz.labels)]
        for student, name in enumerate(self.names):
            marks = [{own.student: own.marks for own in quiz.attempts}.get(student) for quiz in quizzes]
            cells = [own or ["abs"] * len(quiz.labels) for quiz, own in zip(quizzes, marks, strict=True)]
            yield [name, *(cell for own in cells for cell in own)]

    def markbook(self, *quizzes):
        yield ["", *(cell for quiz in quizzes for cell in [quiz.title, *[""] * (len(quiz.labels) - 1)])]
        yield from self.sheet(*quizzes)

    def log(self, *quizzes):
        yield ["student", "quiz", "question", "correct", "time"]
        for quiz in quizzes:
            for attempt in quiz.attempts:
                for label, mark in zip(quiz.labels, attempt.marks, strict=True):
                    yield [self.names[attempt.student], quiz.title, label, mark, attempt.time.isoformat()]
