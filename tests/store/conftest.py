import random
from base64 import b64decode

import pandas as pd
import pytest

from kt_core.importing import Upload
from kt_core.importing.pictures import read_picture
from kt_core.records import concepts, courses, graph, intake, plans, questions, roster, rows, settings
from kt_core.records.answers import COLUMNS
from kt_core.store import Store

DOT = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"
AWKWARD = ["=1+1", "'=2", "NA", "007", "-", 'a "b", c', "x'); DROP TABLE classes;--", "李明", "@home", "nan"]


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "home")


@pytest.fixture(scope="session")
def add():
    """Adds a path, an Upload or a CSV's lines to a ledger."""

    def added(ledger, source, file="quiz.csv"):
        source = Upload(file, "\n".join(source).encode()) if isinstance(source, list) else source
        return intake.add_all(ledger, intake.read_all(ledger, [source]))

    return added


@pytest.fixture(scope="session")
def sheet():
    """A mark sheet for `count` students called `surname`, whose later questions are harder."""

    def make(quiz, surname, count=12, topics=("Adding", "Adding", "Halving", "Halving")):
        dice = random.Random(f"{quiz} {surname}")
        lines = ["Name," + ",".join(f"Q{number + 1}" for number in range(len(topics))), "Topic," + ",".join(topics)]
        for given in "Abe Bea Cal Dot Eli Fay Gus Hal Ida Jon Kit Lou Meg Ned"[: 4 * count].split():
            marks = [int(dice.random() < (0.15 if number % 2 else 0.85)) for number in range(len(topics))]
            lines.append(f"{given} {surname}," + ",".join(map(str, marks)))
        return Upload(f"{quiz}.csv", "\n".join(lines).encode())

    return make


@pytest.fixture(scope="session")
def everything_in():
    return lambda folder: b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file()).lower()


@pytest.fixture(scope="session")
def contents():
    """All that a ledger holds but its classes' handles, which are new each time it is stored."""

    def of(ledger):
        tables = {name: table.versions for name, table in ledger.tables.items()}
        tables["classes"] = [version._replace(row=version.row._replace(handle="")) for version in tables["classes"]]
        answers = {
            step: [own.choices, *(getattr(own, name).astype(kind).tobytes() for name, kind in COLUMNS.items())]
            for step, own in ledger.answers.items()
        }
        return ledger.name, ledger.next_id, answers, tables

    return of


@pytest.fixture(scope="session")
def rich(whole_week, add):
    """A ledger with a row in every table, and names that a CSV, a spreadsheet or a query could mangle."""
    answers = {
        "student": ["=2+2", "'=3", "null", "008"],
        "question": "one third",
        "points": 1,
        "maximum": 3,
        "choice": AWKWARD[4:8],
    }
    ledger = add(whole_week, pd.DataFrame(answers).to_csv(index=False).splitlines(), "=cmd.csv")
    ledger = concepts.describe(ledger, pd.DataFrame({"concept": AWKWARD, "description": "one\rline", "level": 0.1}))
    ledger = graph.decide(graph.change_edges(ledger, [("NA", "007", 1 / 3)]), "nan", "-", False)
    question, other = list(ledger.questions)[:2]
    ledger = questions.set_left_out(questions.set_maximum(ledger, [question.id], 3), [other.id], True)
    first, second = roster.in_class(ledger)[:2]
    ledger = roster.set_section(roster.keep_apart(roster.rename(ledger, first, "+Vera"), first, second), [second], "")
    ledger = plans.keep(ledger, ["+Vera"], plans.Plan(None, {1: "NA"}, {"+Vera": 1}))
    ledger = settings.put(settings.remember_roles(ledger, "kid got", {"1": "student"}), "thresholds", {"secure": 0.9})
    ledger, new = ledger.with_ids(2)
    concept = next(iter(ledger.concepts)).id
    ledger = ledger.put(
        ledger.questions[question.id]._replace(accepted=("=1", "a, b")),
        rows.Boundary(question.paper, "A*", 8.5),
        rows.Picture(question.id, *read_picture(Upload("dot.gif", b64decode(DOT)))),
        rows.Difficulty(question.id, -0.25, 0.5),
        rows.Resource(new, concept, "https://school.example/?a=1"),
        rows.Absence(min(ledger.answers), second, question.paper),
        rows.Sitting(ledger.class_id, question.paper, "2026-10-12"),
        rows.Mark(first, question.id, None, ledger.class_id),
        rows.Coverage(ledger.class_id, concept, False),
        rows.Reteach(new + 1, ledger.class_id, "2026-10-13", concept, (first, second)),
        rows.Note(first, '@Well done,\n"really"'),
    )
    return courses.rename_course(courses.add_class(ledger, "=8C").opened(ledger.class_id), "+Maths")
