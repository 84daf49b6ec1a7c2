"""Random terms against a plain model: each quiz has the marks of its latest export that has not been undone."""

import os

import pytest

from kt_core import Classroom, DataError
from kt_core.records import intake, marks, papers, questions, roster, undo
from kt_core.records.ledger import Ledger
from kt_core.records.uploads.preview import NEW, Certainty, Marks, Topic
from tests.records.terms import Term

SEEDS = range(int(os.environ.get("TRELLIS_TERMS", 12)))
STEPS = 14


class Teacher:
    """Takes what is preselected, and tells the truth where Trellis insists on an answer or offers a near match."""

    def __init__(self, term):
        self.term = term
        self.ledger = Ledger.for_class("8B")
        self.stored = {}  # the exports, by step
        self.paper_of = {}

    def add(self, export, relation=Marks.LATER):
        (reading,) = intake.read_all(self.ledger, [export.file])
        replies = {}
        if any(own.marks == export.marks for own in self.stored.values()) and not self.has(export):
            replies[Topic.MARKS, ""] = relation  # marks that went back to what they were look like an old file
        while True:
            preview = intake.add(self.ledger, reading, replies)
            near = [query for query in preview.queries if query.near and query.chosen == NEW and not query.replied]
            if not (asked := near + preview.undecided):
                break
            replies[asked[0].key] = self.reply(asked[0], export, relation)
        if preview.changes_anything:
            self.ledger = preview.ledger
            if relation == Marks.LATER:
                self.stored[self.ledger.uploads[-1].step] = export
                for quiz, name in zip(export.marks, preview.papers, strict=True):
                    self.paper_of[quiz] = papers.named(self.ledger, name).id
        return preview

    def reply(self, query, export, relation):
        if query.topic == Topic.STUDENT:
            student_of = self.term.student_of
            return next((name for name in query.options if student_of.get(name) == student_of[query.about]), NEW)
        if query.topic == Topic.PAPER:
            (quiz,) = (quiz for quiz, title in export.titles.items() if title == query.about or len(export.titles) == 1)
            return papers.names(self.ledger).get(self.paper_of.get(quiz), NEW)
        assert (query.topic, query.certainty) == (Topic.MARKS, Certainty.OPEN)
        return relation

    def truth(self):
        return {quiz: own for export in self.stored.values() for quiz, own in export.marks.items()}

    def has(self, export):
        return export.marks.items() <= self.truth().items()

    def found(self):
        name = roster.names(self.ledger)
        by_paper = {}
        for paper, own in marks.standing(self.ledger).groupby("paper"):
            place = {asked.id: place for place, asked in enumerate(questions.on_paper(self.ledger, paper))}
            rows = zip(own.student, own.question, own.points, strict=True)
            by_paper[paper] = sorted((self.term.student_of[name[s]], place[q], points) for s, q, points in rows)
        return by_paper


@pytest.mark.parametrize("seed", SEEDS)
def test_no_mark_is_ever_lost_or_doubled(seed):
    term = Term(seed)
    teacher = Teacher(term)
    story = []
    for _ in range(STEPS):
        event, export = term.step()
        story.append(f"{event}: {export.file.name}")
        differs = not teacher.has(export)
        assert teacher.add(export).changes_anything or not differs, story
        roll = term.random.random()
        step = term.random.choice(list(teacher.stored))
        if roll < 0.15:
            story.append(f"undo step {step}: {teacher.stored[step].file.name}")
            teacher.ledger = undo.undo(teacher.ledger, step)
            del teacher.stored[step]
        elif roll < 0.3:
            story.append(f"step {step} again: {teacher.stored[step].file.name}")
            teacher.add(teacher.stored[step], Marks.OLDER)
        elif roll < 0.4:
            story.append(f"rename a paper of step {step}")
            paper = teacher.paper_of[next(iter(teacher.stored[step].marks))]
            teacher.ledger = papers.rename(teacher.ledger, paper, f"Week {len(story)}")
        assert teacher.found() == {teacher.paper_of[quiz]: own for quiz, own in teacher.truth().items()}, story


@pytest.mark.parametrize("seed", SEEDS[::5])
@pytest.mark.parametrize("older", [None, False])
def test_the_store_and_from_files_agree(store, seed, older):
    term = Term(seed)
    files = [term.step()[1].file for _ in range(STEPS // 2)]

    def stored():
        class_id = store.create_class("8B")
        for file in files:
            store.add_files(class_id, [file], older)
        return store.classroom(class_id)

    def outcome(read):
        try:
            return read().answers().drop(columns="class", errors="ignore").to_csv()
        except DataError as error:
            return str(error)

    replies = None if older is None else {("marks", ""): "later"}
    assert outcome(stored) == outcome(lambda: Classroom.from_files(files, replies=replies))
