"""Files that each show one way in which a reader can go wrong."""

from pathlib import Path

import pytest

from kt_core import DataError
from kt_core.importing import (
    ReadOptions,
    Undecided,
    Upload,
    kind_of,
    read_concepts,
    read_log,
    read_prerequisites,
    read_qmatrix,
    read_sheet,
    sheets_to_read,
)

FAULTS, TERM = (Path(__file__).parents[1] / folder for folder in ("faults", "term"))


@pytest.mark.parametrize("name", ["graph-by-ids.csv", "graph-by-ids-renamed.csv"])
def test_a_graphs_ids_become_names(name):
    edges = read_prerequisites(FAULTS / name)
    assert kind_of(FAULTS / name) == "prerequisites"
    assert edges.prerequisite[edges.concept == "Dividing"].tolist() == ["Multiplying", "Subtracting"]
    assert len({*edges.prerequisite, *edges.concept} - {""}) == 5


def test_an_id_that_no_row_has_is_refused(file):
    with pytest.raises(DataError, match=r'row 3, column "Requires": "1, 9" has an id that no row has'):
        read_prerequisites(file("ID,Name,Requires", "1,Counting,", '2,Adding,"1, 9"'))


def test_tags_in_brackets_are_lists():
    tags = read_qmatrix(FAULTS / "tags-in-brackets.csv")
    assert tags.concept[tags.question == "41"].tolist() == ["0", "2", "9"]


@pytest.mark.parametrize(
    ("name", "reader", "cause"),
    [
        ("tags-bare-grid.csv", read_qmatrix, "has no names"),
        ("canvas-anonymous-survey.csv", read_log, "anonymous survey"),
        ("prairielearn-group.csv", read_log, "group work"),
    ],
)
def test_a_file_that_names_nobody_is_refused_with_that_cause(name, reader, cause):
    with pytest.raises(DataError, match=cause):
        reader(FAULTS / name)


@pytest.mark.parametrize(
    ("name", "student", "counts"),
    [
        ("msforms-name2.xlsx", "Di Fox", (4, 2)),
        ("semicolons-in-quotes.csv", "Dev Patel", (4, 3)),
        ("names-windows-1252.csv", "Hélène Lefèvre", (26, 2)),
        ("names-gbk.csv", "陈静", (30, 2)),
        ("topic-in-heading.xlsx", "Zoë Clark", (23, 20)),
    ],
)
def test_the_students_and_questions_are_the_files_own(name, student, counts):
    receipt = read_log(FAULTS / name)
    assert (receipt.people[-1].name, (len(receipt.people), len(receipt.maxima))) == (student, counts)


def test_names_that_are_not_unicode_are_shown_as_read():
    assert "Hélène Lefèvre" in read_log(FAULTS / "names-windows-1252.csv").describe()


def test_absent_spelt_across_a_row_is_no_mark():
    assert [person.name for person in read_log(FAULTS / "absent-spelt-across.xlsx").absent] == ["Noah Kim"]


@pytest.mark.parametrize("path", sorted(TERM.glob("*.xlsx")), ids=lambda path: path.name)
def test_a_terms_workbooks_are_marks_with_their_title_class_and_date(path):
    assert kind_of(path) == "log"
    for sheet in sheets_to_read(Upload.of(path)).quizzes:
        receipt = read_log(path, ReadOptions(sheet=sheet))
        assert (receipt.title, receipt.class_name) == (sheet or "Mock Paper 1", path.name[:3])
        assert (len(receipt.people) + len(receipt.absent), receipt.date.year) == (30, 2026)


def test_a_grid_of_ones_that_could_be_marks_or_tags_is_asked_about(file):
    upload = file("Question,Ann,Bo,Cy,Di", "Q1,1,1,0,1", "Q2,0,1,1,1")
    with pytest.raises(Undecided, match="students with their marks, or the concepts") as asked:
        kind_of(upload)
    assert [kind_of(upload, ReadOptions(kind=kind)) for kind in asked.value.choices.values()] == ["log", "qmatrix"]


def test_a_concept_list_keeps_its_units(file):
    upload = file("concept,unit", "Ratio,Number", "Angles,Shape")
    assert (kind_of(upload), read_concepts(upload).unit.tolist()) == ("concepts", ["Number", "Shape"])


def test_two_even_columns_outweigh_a_few_rows_with_more_semicolons():
    rows = [f"Simplify{'; then expand; then check; then stop' * (n % 2)} {n}x,Algebra" for n in range(20)]
    tags = read_qmatrix(Upload("tags.csv", "\n".join(["question,concept", *rows]).encode()))
    assert tags.concept.tolist() == ["Algebra"] * 20


@pytest.mark.filterwarnings("error")
def test_vanishingly_small_marks_are_not_divided_by():
    rows = [f"Ann {name},1e-320,1e-320,{20 + 7 * place}" for place, name in enumerate(["Ash", "Bay", "Cox", "Day"])]
    sheet = read_sheet(Upload("tiny.csv", "\n".join(["Name,Q1,Q2,Total", *rows]).encode()))
    assert [line.number for line in sheet.doubts] == [4]  # the total, which is not their sum
