import errno
import io

import pandas as pd
import pytest

from kt_core import Classroom, DataError, compare, create_model
from kt_core.cli import main
from kt_core.models import MODELS, Model
from tests.one_class import ONE_CLASS_FILES

LOG, QMATRIX, GRAPH = map(str, ONE_CLASS_FILES)
FILES = [LOG, "--qmatrix", QMATRIX, "--prerequisites", GRAPH]


@pytest.fixture(scope="module")
def room():
    return Classroom.from_files(LOG, QMATRIX, GRAPH)


def test_mastery_prints_the_numbers_of_the_api_and_says_where_it_trained(room, capfd):
    assert main(["mastery", *FILES]) == 0
    out, err = capfd.readouterr()
    expected = create_model().fit(room).mastery(room).astype({"student": str, "concept": str})
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(out)), expected, check_dtype=False, atol=1e-6)
    assert "PDKT-C+ was trained on the" in err


def test_compare_writes_the_table_of_the_api(room, tmp_path):
    out = tmp_path / "scores.csv"
    assert main(["compare", *FILES, "--model", "bkt", "--model", "pmf", "--repeats", "2", "--out", str(out)]) == 0
    expected = compare(room, ["bkt", "pmf"], repeats=2)
    pd.testing.assert_frame_equal(pd.read_csv(out).drop(columns="seconds"), expected.drop(columns="seconds"))


def test_suggest_works_from_a_list_of_concepts_alone(tmp_path, capfd, monkeypatch):
    monkeypatch.setenv("TRELLIS_TEXT_MODEL", "none")
    (concepts := tmp_path / "concepts.csv").write_text("concept,level\nAdding fractions,2\nFractions,1\n")
    assert main(["suggest", "--concepts", str(concepts)]) == 0
    assert capfd.readouterr().out.splitlines()[1].startswith("Fractions,Adding fractions,")


def test_report_writes_a_pdf_for_each_student(tmp_path):
    assert main(["report", *FILES, "--model", "bkt", "--out", str(tmp_path / "new")]) == 0
    assert len(list((tmp_path / "new").glob("*.pdf"))) == 30


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["mastery", "missing.csv"], "missing.csv"),
        (["mastery", QMATRIX], "qmatrix.csv"),
        (["mastery", LOG, "--model", "bkt", "--seed", "-1"], "seed"),
        (["mastery", LOG, "--model", "bkt", "--out", "no/such/folder.csv"], "folder.csv"),
        (["compare", LOG, "--repeats", "0"], "repeats"),
        (["compare", LOG, "--folds", QMATRIX], "fold"),
        (["suggest"], "--concepts"),
    ],
)
def test_bad_input_exits_2_with_its_cause(words, cause, capfd):
    assert main(words) == 2
    out, err = capfd.readouterr()
    assert cause in err and not out


def test_an_encoding_can_be_named(tmp_path, capfd):
    (log := tmp_path / "log.csv").write_bytes("student,question,correct\n陳美玲,add,1\n".encode("big5"))
    assert main(["convert", str(log), "--encoding", "big5"]) == 0
    assert main(["mastery", str(log), "--encoding", "big5", "--model", "bkt"]) == 0
    assert capfd.readouterr().out.count("陳美玲") == 2


@pytest.mark.parametrize("words", [["convert"], ["mastery"], ["mastery", LOG, "--qmatrix"], ["suggest", "--concepts"]])
def test_out_never_overwrites_an_input_under_any_of_its_names(words, tmp_path, capfd):
    (mine := tmp_path / "mine.csv").write_text(content := "student,question,correct\nAnn,add,1\n")
    (alias := tmp_path / "alias.csv").hardlink_to(mine)
    for out in mine, alias:
        assert main([*words, str(mine), "--out", str(out)]) == 2
        assert "which is an input" in capfd.readouterr().err
    assert mine.read_text() == content


def test_a_full_disk_leaves_the_last_good_output(tmp_path, monkeypatch, capfd):
    def fill_the_disk(table, file):
        file.write(b"student,")
        raise OSError(errno.ENOSPC, "No space left on device")

    (out := tmp_path / "out.csv").write_text("good")
    monkeypatch.setattr("kt_core.commands.write_csv", fill_the_disk)
    assert main(["convert", LOG, "--out", str(out)]) == 2
    assert "out.csv: No space" in capfd.readouterr().err
    assert out.read_text() == "good"


@pytest.mark.parametrize("command", ["mastery", "compare", "report"])
def test_every_command_that_fits_gives_the_model_its_device(command, monkeypatch, tmp_path, capfd):
    def refuse(model, *_, **__):
        raise DataError(f"asked for {model.settings.device}")

    monkeypatch.setattr(Model, "fit", refuse)
    assert main([command, LOG, "--model", "bkt", "--device", "cpu", "--out", str(tmp_path / "out")]) == 2
    assert "asked for cpu" in capfd.readouterr().err


def test_a_concept_that_is_not_assessed_has_no_number(tmp_path, capfd):
    (log := tmp_path / "log.csv").write_text("student,question,correct\nAnn,a,1\nBob,a,0\nBob,b,1\n")
    (tags := tmp_path / "tags.csv").write_text("question,concept\na,Adding\nb,Ratio\nc,Surds\n")
    assert main(["mastery", str(log), "--qmatrix", str(tags)]) == 0
    out, err = capfd.readouterr()
    table = pd.read_csv(io.StringIO(out)).set_index("concept")[["mastery", "low", "high"]]
    assert table.loc["Surds"].isna().all(axis=None) and table.drop("Surds").notna().all(axis=None)
    assert "Surds" in err


@pytest.mark.parametrize("command", ["mastery", "report"])
def test_a_model_that_needs_more_students_says_so(command, monkeypatch, tmp_path, capfd):
    (log := tmp_path / "log.csv").write_text("student,question,correct\nAnn,a,1\nBob,a,0\n")
    for needed, warned in (2, False), (3, True):
        monkeypatch.setattr(MODELS["logistic"], "fewest_students", needed)
        assert main([command, str(log), "--model", "logistic", "--out", str(tmp_path / "out")]) == 0
        assert ("needs at least 3 students" in capfd.readouterr().err) == warned


@pytest.mark.parametrize("layout", ["student,fold\n{}", "Our split\n\nUID,Fold\n{}\n,\n"])
def test_compare_takes_fixed_folds(room, layout, tmp_path):
    folds = {student: number % 3 - 1 for number, student in enumerate(room.students)}
    (file := tmp_path / "folds.csv").write_text(layout.format("\n".join(f"{s},{n}" for s, n in folds.items())), "utf-8")
    assert main(["compare", *FILES, "--model", "logistic", "--folds", str(file), "--out", str(tmp_path / "out")]) == 0
    expected = compare(room, ["logistic"], folds=folds).drop(columns="seconds")
    assert len(expected) == 2
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out").drop(columns="seconds"), expected, check_dtype=False)
