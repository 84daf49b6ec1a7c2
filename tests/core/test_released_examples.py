"""A program that follows the first release's docs keeps working."""

import io
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

from kt_core import Classroom, create_model
from kt_core.cli import main
from tests.one_class import ONE_CLASS_FILES

TESTS = Path(__file__).parents[1]
WEEK = TESTS / "exports" / "week"
PAGES = dict(re.findall(r"^## (\S+)\n(.*?)(?=^## |\Z)", (TESTS / "core/released-examples.md").read_text(), re.M | re.S))
SHEET = """8B fractions, 14 October 2026
Name,         1a,    1b,    2,     Total
Out of,       1,     2,     3,     6
Topic,        Ratio, Ratio, Scale,
"Roe, Ann",   1,     1.5,   3,     5.5
"Ek, Bo",     abs,   abs,   abs,
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The files that the examples name. The class is small, so that they are quick."""
    monkeypatch.chdir(tmp_path)
    responses, qmatrix, prerequisites = map(pd.read_csv, ONE_CLASS_FILES)
    students = ["Kofi Ansah", *responses.student.unique()[:9]]
    small = responses.student.isin(students) & responses.quiz.isin(responses.quiz.unique()[:2])
    responses[small].to_csv("responses.csv", index=False)
    qmatrix.to_csv("qmatrix.csv", index=False)
    prerequisites.to_csv("prerequisites.csv", index=False)
    qmatrix[["concept"]].drop_duplicates().assign(description="Fractions").to_csv("concepts.csv", index=False)
    for name in "monday.csv", "Fractions check.csv":
        shutil.copy(WEEK / "1-monday" / "Fractions check.csv", name)
    shutil.copy(WEEK / "3-friday" / "Fractions check (1).csv", "friday.csv")
    shutil.copy(WEEK / "q-matrix.csv", "q-matrix.csv")
    shutil.copytree(TESTS.parent / "assets" / "sample", "assets/sample")
    with pd.ExcelWriter("marks.xlsx", engine="xlsxwriter") as book:
        for sheet in "Test 1", "Test 2":
            marks = pd.DataFrame({"Name": ["Ann Roe", "Bo Ek"], "Q4": [1, 0], "Q5": [3, 2]})
            marks.to_excel(book, sheet_name=sheet, index=False)


def run(page, **given):
    """The names that the page's examples leave. `given` are those that its prose introduces."""
    for example in re.findall(r"```python\n(.*?)```", PAGES[page], re.S):
        exec(example, given)
    return given


def room():
    return Classroom.from_files("responses.csv", qmatrix="qmatrix.csv", prerequisites="prerequisites.csv")


def test_the_readme(capsys):
    run("README.md")
    assert "Times tables" in capsys.readouterr().out


def test_the_api():
    names = run("docs/api.md")
    assert names["model"].mastery(names["room"]).mastery.between(0, 1).all()


def test_advice_and_reports():
    names = run("docs/advice.md", mastery=create_model().fit(room()).mastery(room()))
    assert len(names["paths"]) == len(names["room"].students)
    assert names["xlsx"].startswith(b"PK")


def test_evaluation():
    assert run("docs/evaluation.md", room=room())["scores"].repeat.nunique() == 10


def test_importing():
    assert run("docs/importing.md")["receipt"].table().credit.tolist() == [1, 0.75, 0, 0.5]


def test_the_hand_kept_sheet():
    Path("sheet.csv").write_text(SHEET)
    sheet = Classroom.from_files("sheet.csv")
    assert (sheet.students.tolist(), sheet.credit.tolist()) == (["Ann Roe"], [1, 0.75, 1])
    assert (sheet.concepts.tolist(), sheet.dated) == (["Ratio", "Scale"], True)


def test_prerequisites():
    concepts = pd.read_csv("concepts.csv")
    edges = pd.read_csv("prerequisites.csv")[["prerequisite", "concept"]]
    backwards = edges.set_axis(["concept", "prerequisite"], axis=1)
    pairs = pd.concat([edges.assign(label=1), backwards.assign(label=0)], ignore_index=True)
    names = run("docs/prerequisites.md", room=room(), table=concepts, concepts=concepts, pairs=pairs, new_pairs=edges)
    assert len(names["classifier"].predict(edges)) == len(edges)


def test_storage():
    names = run("docs/storage.md")
    assert (len(names["room"].credit), len(names["store"].classroom(names["class_id"]).credit)) == (270, 260)


@pytest.mark.parametrize(
    ("command", "column"),
    [
        ('convert "Fractions check.csv"', "credit"),
        ("suggest responses.csv --qmatrix qmatrix.csv --concepts concepts.csv --top 3", "prerequisite"),
    ],
)
def test_the_commands(capsys, command, column):
    assert main(shlex.split(command)) == 0
    assert pd.read_csv(io.StringIO(capsys.readouterr().out))[column].notna().any()
