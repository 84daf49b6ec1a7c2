"""What the first release stored opens whole. format-1/record.py noted what that release shows for each fixture."""

import gzip
import io
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from kt_core import load_model
from kt_core.importing import ColumnMapping, Upload
from kt_core.records import concepts, graph, plans, questions, room, roster, settings, summary, tags
from kt_core.records.undo import undo
from kt_core.store import DamagedStoreError, Store, restoring

FIXTURES = Path(__file__).with_name("format-1")
FOLDERS = [FIXTURES / "term", FIXTURES / "random"]
EXPECTED = {
    (folder, name): shows
    for folder in FOLDERS
    for name, shows in json.loads(gzip.decompress((folder / "expected.json.gz").read_bytes())).items()
}

# Kills itself at the n-th call that SQLite makes to the progress handler, or that is made to rename a file.
KILLER = """
import itertools, os, shutil, signal, sqlite3, sys
from pathlib import Path
from kt_core.store import Store

def migrate_until(folder, last):
    calls, connect, replace = itertools.count(), sqlite3.connect, os.replace

    def tick(*_):
        if next(calls) == last:
            os.kill(os.getpid(), signal.SIGKILL)

    class Watched(sqlite3.Connection):
        def backup(self, target):
            super().backup(target, pages=3, progress=tick)

    sqlite3.connect = lambda *args, **options: connect(*args, **options, factory=Watched)
    os.replace = lambda *args: (tick(), replace(*args), tick())
    Store(folder).classes()

for last in itertools.count():
    folder = Path(sys.argv[2], str(last))
    folder.mkdir()
    shutil.copy(sys.argv[1], folder)
    if (child := os.fork()) == 0:
        migrate_until(folder, last)
        os._exit(0)
    if os.waitpid(child, 0)[1] != signal.SIGKILL:
        break
"""


def shown(ledger):
    found = {"links": sorted([*pair, weight] for pair, weight in graph.edges(ledger).items())}
    if (classroom := room.classroom(ledger)) is None:
        return found | {"answers": []}
    tagged = {questions.sources(ledger)[own].key: names for own, names in tags.by_question(ledger).items()}
    answers = classroom.answers().astype({"student": str, "question": str, "quiz": object}).fillna({"quiz": ""})
    asked = [classroom.sources[code] for code in classroom.question]
    rows = zip(answers.student, answers.quiz, answers.time.map(str), classroom.credit.tolist(), asked, strict=True)
    return found | {"answers": sorted([*row, own.label, sorted(tagged.get(own.key, []))] for *row, own in rows)}


def copied(folder, target):
    shutil.copy(folder / "trellis.sqlite", target)
    return Store(target)


def format_of(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


@pytest.fixture(scope="module")
def migrated(tmp_path_factory):
    """Each is read afresh after its migration."""
    stores = {folder: copied(folder, tmp_path_factory.mktemp(folder.name)) for folder in FOLDERS}
    return {folder: Store(store.folder) for folder, store in stores.items() if store.classes()}


@pytest.fixture(params=EXPECTED, ids=lambda case: case[1])
def case(request, migrated):
    folder, name = request.param
    expected = EXPECTED[folder, name]
    return migrated[folder].ledger(expected["id"]), expected, folder / f"{name}.zip"


def test_a_class_shows_what_the_release_showed(case):
    ledger, expected, _ = case
    described = concepts.described(ledger, [name for name, *_ in expected["concepts"]])
    members = [row for row in ledger.members if roster.heads(ledger)[row.student] in roster.in_class(ledger)]
    students = {roster.names(ledger)[roster.heads(ledger)[row.student]] for row in members}
    plan = plans.kept(ledger, students) or plans.Plan()
    groups = plan.frame().set_index("student").reindex(list(students)).fillna({"group": 0}).reset_index()
    groups = groups.assign(concept=groups.concept.where(groups.concept.isin(described.concept), ""))
    assert shown(ledger) == expected["now"]
    assert [[entry.step, entry.file, entry.added] for entry in ledger.uploads] == expected["uploads"]
    assert sorted(roster.table(ledger).to_numpy().tolist()) == expected["roster"]
    assert sorted(groups.to_numpy().tolist()) == expected["groups"]
    assert sorted(graph.decisions(ledger).to_numpy().tolist()) == expected["decisions"]
    assert described.astype({"level": object}).fillna({"level": ""}).to_numpy().tolist() == expected["concepts"]
    assert set(concepts.names(ledger)) >= set(expected["listed"])
    assert sorted(question.label for question in questions.left_out(ledger)) == expected["left_out"]
    chosen = {row.name: json.loads(row.value) for row in ledger.settings}
    assert chosen == {name: value for name, value in expected["settings"].items() if name != "trusted-questions"}
    checked = {asked.label for asked in ledger.questions if asked.checked}
    assert len(checked) == len(expected["settings"].get("trusted-questions", []))


def test_each_upload_and_merge_is_undone_as_the_release_undid_it(case):
    ledger, expected, _ = case
    for step, then in expected["undone"].items():
        assert shown(undo(ledger, int(step))) == then, step
    for student, then in expected["unmerged"].items():
        assert shown(roster.unmerge(ledger, int(student))) == then, student


def test_an_export_gives_the_same_ledger_as_the_database(case):
    ledger, expected, export = case
    restored = restoring.restore(Upload.of(export))
    assert shown(restored) == expected["now"]
    for name in ledger.tables.keys() - {"classes", "history"}:
        assert restored.tables[name].versions == ledger.tables[name].versions, name


def test_the_first_fixture_keeps_its_known_figures(tmp_path):
    store = copied(FIXTURES, tmp_path)
    store.add_course(restoring.restore(Upload.of(FIXTURES / "8B.zip")))
    for info in store.classes():
        ledger = store.ledger(info.id)
        assert summary.counts(ledger) == (28, 18, 477, pytest.approx(311.83, abs=0.005))
        assert (len(store.classroom(info.id).qmatrix()), len(graph.edges(ledger))) == (22, 12)
        assert store.setting(info.id, "model") == "bkt"
        assert plans.kept(ledger, ["Vera Penhale"]) == plans.Plan(None, {1: "Mixed numbers"}, {"Vera Penhale": 1})
        assert graph.decisions(ledger).to_numpy().tolist() == [["Mixed numbers", "Comparing fractions", False]]
        assert summary.counts(undo(ledger, max(ledger.answers))).answers == 467
    assert len({info.course for info in store.classes()}) == 2


def test_a_remembered_column_mapping_comes_along(migrated):
    ledger = migrated[FIXTURES / "term"].ledger(EXPECTED[FIXTURES / "term", "9C"]["id"])
    (row,) = ledger.sheet_roles
    assert ColumnMapping(**settings.roles([ledger], row.signature)).student == ["Kid"]


def test_a_fitted_model_comes_along(migrated):
    store = migrated[FIXTURES / "term"]
    class_id = EXPECTED[FIXTURES / "term", "8B"]["id"]
    model = load_model(io.BytesIO(store.result(class_id, "model:logistic").content))
    mastery = model.mastery(store.classroom(class_id)).set_index(["student", "concept"]).mastery
    assert mastery["Orla Ashgrove", "Meaning of a fraction"] == pytest.approx(0.7407515049)


def test_the_old_file_is_copied_first_and_can_be_restored(tmp_path):
    store = copied(FIXTURES / "term", tmp_path)
    first = store.classes()[0].id
    (copy,) = store.backups()
    assert (copy.kind, format_of(copy.path), format_of(tmp_path / "trellis.sqlite")) == ("before-upgrade", 1, 2)
    with closing(sqlite3.connect(copy.path)) as kept, closing(sqlite3.connect(":memory:")) as original:
        original.deserialize((FIXTURES / "term" / "trellis.sqlite").read_bytes())
        assert list(kept.iterdump()) == list(original.iterdump())
    store.change(first, undo, store.ledger(first).uploads[0].step)
    store.restore_backup(copy)
    assert shown(store.ledger(first)) == EXPECTED[FIXTURES / "term", "8B"]["now"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_kill_at_any_point_of_the_migration_loses_nothing(tmp_path):
    command = [sys.executable, "-c", KILLER, FIXTURES / "term" / "trellis.sqlite", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    folders = list(tmp_path.glob("[0-9]*"))
    assert any((folder / "trellis.sqlite-journal").exists() for folder in folders), "no kill fell inside the write"
    assert {format_of(folder / "trellis.sqlite") for folder in folders} == {1, 2}
    expected = EXPECTED[FIXTURES / "term", "8B"]
    for folder in folders:
        store = Store(folder)
        assert [info.name for info in store.classes()] == ["8B", "9C", "Empty"]
        assert shown(store.ledger(expected["id"])) == expected["now"]
        assert [(backup.kind, backup.class_names()) for backup in store.backups()] == [
            ("before-upgrade", ["8B", "9C", "Empty"])
        ]


def test_a_class_that_was_already_damaged_stays_listed_and_holds_up_no_other(tmp_path):
    store = copied(FIXTURES / "term", tmp_path)
    path = tmp_path / "trellis.sqlite"
    path.write_bytes(path.read_bytes().replace(b"vpenhale25", b"vpenhale26"))
    damaged, whole, _ = sorted(store.classes(), key=lambda info: info.name)
    with pytest.raises(DamagedStoreError):
        store.ledger(damaged.id)
    store.set_setting(whole.id, "model", "bkt")
    assert shown(store.ledger(whole.id)) == EXPECTED[FIXTURES / "term", "9C"]["now"]
    store.mend(None)
    assert [info.name for info in store.classes()] == ["9C", "Empty"]
