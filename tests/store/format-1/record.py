"""Makes the fixtures here. It runs only on the first release, 743df97, with that checkout first on the path.

python record.py FOLDER           # exports each class in the folder's database, and notes what the release shows
python record.py FOLDER CLASSES   # first fills a new database with that many classes, each from random edits
"""

import gzip
import json
import random
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pandas as pd
from kt_core.questions import Question
from kt_core.store.placing import Choices

from kt_core import DataError
from kt_core.importing import Upload
from kt_core.store import Store, backup, concepts, history, intake, marks, room, roster, tags

NAMES = ["Ann Lee", "Anne Lee", "Bo Chan", "Zoë O'Neil", "Cy Diaz", "Di Eze", "Ed Fox", "=Flo Gray", "李明"]
CONCEPTS = ["Adding", "Halving", "Ratio", "Angles", "Area", "Quiz 1"]
WORDINGS = ["What is 2 + 2?", "Halve 18", "Share 12 in the ratio 1:2", "Find the angle x", "Find the area"]
EDITS = 30


class Teacher:
    """Each public method is something that a teacher might do next."""

    def __init__(self, store, name, seed):
        self.store = store
        self.id = store.create_class(name)
        self.dice = random.Random(seed)
        self.sheets = []

    @property
    def ledger(self):
        return self.store.ledger(self.id)

    def new_sheet(self):
        dice = self.dice
        labels = dice.choice([["Q1", "Q2", "Q3"], dice.sample(WORDINGS, 3)])
        above = [["Topic", *dice.choices(CONCEPTS, k=3)]] if dice.random() < 0.3 else []
        above += [["Out of", 2, 2, 4]] if dice.random() < 0.5 else []
        rows = [[name, *dice.choices([0, 1, 2], k=3)] for name in dice.sample(NAMES, 5)]
        self.sheets.append((f"Quiz {len(self.sheets) + 1}.csv", [["Name", *labels], *above, *rows]))
        self._upload(*self.sheets[-1])

    def new_log(self):
        dice = self.dice
        day = f"2026-10-{dice.randint(1, 28):02}"
        rows = [
            [name, wording, f"{day} 09:{dice.randint(10, 59)}:{dice.randint(10, 59)}", dice.randint(0, 1)]
            for name in dice.sample(NAMES, 4)
            for wording in dice.choices(WORDINGS, k=3)
        ]
        self.sheets.append((f"Log {len(self.sheets) + 1}.csv", [["student", "question", "time", "correct"], *rows]))
        self._upload(*self.sheets[-1])

    def export_again(self):
        file, rows = self.dice.choice(self.sheets)
        changed = [*rows[-1][:-1], 1 - min(rows[-1][-1], 1)]
        late = [self.dice.choice(NAMES), *rows[-1][1:]]
        extra = [late] if all(row[0] != late[0] for row in rows) else []
        self._upload(file, [*rows[:-1], changed, *extra], older=self.dice.random() < 0.3)

    def upload_tags(self):
        quiz = f"Quiz {self.dice.randint(1, len(self.sheets) + 1)}"
        rows = [[quiz, label, self.dice.choice(CONCEPTS)] for label in self.dice.choices(["Q1", "Q2", "Q3"], k=3)]
        rows += [["", self.dice.choice(WORDINGS), self.dice.choice(CONCEPTS)]]
        self._upload(f"tags {self.ledger.next_id}.csv", [["quiz", "question", "concept"], *rows])

    def upload_graph(self):
        rows = [["prerequisite", "concept"], self._pair(), self._pair()]
        self._upload(f"graph {self.ledger.next_id}.csv", rows, replaces=self.dice.random() < 0.4)

    def upload_concepts(self):
        rows = [[name, f"About {self.dice.randint(1, 9)}", self.dice.randint(1, 9)] for name in self._pair()]
        self._upload(f"concepts {self.ledger.next_id}.csv", [["concept", "description", "level"], *rows])

    def tag(self):
        asked = self.dice.choice(self.ledger.questions)
        how = self.dice.choice(["add", "remove", "replace"])
        self._change(concepts.tag_questions, [Question(asked.label, asked.quiz)], self._pair(), how)

    def link(self):
        self._change(concepts.change_edges, [(*self._pair(), 0.5)], list(concepts.edges(self.ledger))[:1])

    def decide(self):
        self._change(concepts.decide, *self.dice.choices(concepts.names(self.ledger), k=2), self.dice.random() < 0.5)

    def rename_concept(self):
        self._change(concepts.rename, [self.dice.choice(CONCEPTS)], self.dice.choice([*CONCEPTS, "Shape"]))

    def delete_concept(self):
        self._change(concepts.remove, [self.dice.choice(CONCEPTS)])

    def rename_quiz(self):
        self._change(tags.rename_quiz, self.dice.choice(self.ledger.quizzes), f"Test {self.ledger.next_id}")

    def leave_out(self):
        self._change(marks.set_left_out, [self.dice.choice(self.ledger.questions).id], True)

    def set_maximum(self):
        self._change(marks.set_maximum, [self.dice.choice(self.ledger.questions).id], 5)

    def merge(self):
        self._change(roster.merge, self._student(), self._student())

    def edit_student(self):
        self._change(roster.set_section, [self._student()], self.dice.choice(["Window", "Door", ""]))
        self._change(roster.rename, self._student(), f"Pupil Number{self.dice.randrange(10**6)}")

    def make_groups(self):
        names = self.dice.choices(list(roster.table(self.ledger).student), k=3)
        concept = self.dice.choice([*concepts.names(self.ledger), *self.ledger.quizzes])
        groups = pd.DataFrame({"student": names, "group": [1, 1, 2], "concept": [concept, concept, None]})
        self._change(roster.save_groups, groups.drop_duplicates("student"))

    def undo(self):
        self._change(history.undo, self.dice.choice(self.ledger.uploads).step)

    def erase(self):
        self.store.erase_student(self.id, self._student())

    def copy(self):
        self._change(intake.copy_concepts, self.store.ledger(self.dice.choice(self.store.classes()).id))

    def _student(self):
        return int(self.dice.choice(list(roster.table(self.ledger).index)))

    def _pair(self):
        return sorted(self.dice.sample(CONCEPTS, 2))

    def _change(self, edit, *args):
        self.store.change(self.id, edit, *args)

    def _upload(self, file, rows, **choices):
        upload = Upload(file, "\n".join(",".join(map(str, row)) for row in rows).encode())
        (reading,) = intake.read_all(self.ledger, [upload])
        self._change(lambda ledger: intake.add(ledger, reading, Choices(**choices)).ledger)


def fill(store, count):
    deeds = [name for name in vars(Teacher) if name[0] != "_" and name != "ledger"]
    deeds += ["new_sheet", "new_sheet", "export_again", "export_again"]
    for seed in range(count):
        teacher = Teacher(store, f"Class {seed}", seed)
        for _ in range(EDITS):
            with suppress(DataError, IndexError):  # there may be nothing to choose from yet
                getattr(teacher, teacher.dice.choice(deeds))()


def shown(ledger):
    found = {"links": sorted([*pair, weight] for pair, weight in concepts.edges(ledger).items())}
    if (classroom := room.classroom(ledger)) is None:
        return found | {"answers": []}
    tagged = tags.by_question(ledger)
    answers = classroom.answers().astype({"student": str, "question": str, "quiz": object}).fillna({"quiz": ""})
    asked = [classroom.sources[code] for code in classroom.question]
    rows = zip(answers.student, answers.quiz, answers.time.map(str), classroom.credit.tolist(), asked, strict=True)
    return found | {"answers": sorted([*row, own.label, sorted(tagged.get(own.key, []))] for *row, own in rows)}


def everything_shown(store, class_id):
    ledger = store.ledger(class_id)
    undone = {}
    for entry in ledger.uploads:
        with suppress(DataError):
            undone[entry.step] = shown(history.undo(ledger, entry.step))
    described = store.concepts(class_id).sort_values("concept")
    groups = store.groups(class_id)
    groups = groups.assign(concept=groups.concept.where(groups.concept.isin(described.concept), ""))
    return {
        "id": class_id,
        "now": shown(ledger),
        "uploads": [[entry.step, entry.file, entry.added] for entry in ledger.uploads],
        "undone": undone,
        "unmerged": {student: shown(roster.unmerge(ledger, student)) for student, _, _ in roster.merges(ledger)},
        "roster": sorted(store.roster(class_id).to_numpy().tolist()),
        "groups": sorted(groups.to_numpy().tolist()),
        "decisions": sorted(row for row in store.decisions(class_id).to_numpy().tolist() if row[0] != row[1]),
        "concepts": described.astype({"level": object}).fillna({"level": ""}).to_numpy().tolist(),
        "listed": sorted(concepts.names(ledger)),
        "left_out": sorted(question.label for question in store.left_out(class_id)),
        "settings": {row.name: json.loads(row.value) for row in ledger.settings},
    }


def main(folder, classes=None):
    folder = Path(folder)
    if classes:
        fill(Store(folder), int(classes))
    with tempfile.TemporaryDirectory() as copy:
        store = Store(Path(shutil.copy(folder / "trellis.sqlite", copy)).parent)
        expected = {info.name: everything_shown(store, info.id) for info in store.classes()}
        for info in store.classes():
            (folder / f"{info.name}.zip").write_bytes(backup.export(store.ledger(info.id)))
    (folder / "expected.json.gz").write_bytes(gzip.compress(json.dumps(expected).encode(), mtime=0))


main(*sys.argv[1:])
