import numpy as np
import pandas as pd
import pytest

from kt_core import Classroom
from kt_core.classroom import Background
from kt_core.teaching import Standing
from kt_core.views import heatmap

FIGURE, LOOK, TIP = 4, 2, 3
UNITS = Background(units={"Ratio": "Later", "Adding": "Basics", "Halving": "Basics"})


def table_of(background):
    """Everyone answers on Adding and only Zoe on Halving. Nobody answers on Ratio."""
    rows = [("Zoe", "a1", 1, 1), ("Zoe", "a2", 2, 4), ("Zoe", "a3", 1, 3), ("Zoe", "h", 1, 1), ("émile 10", "a1", 0, 1)]
    rows += [("Émile 9 (a.*)", question, 1, 2) for question in ("a1", "a2", "a3")]
    room = Classroom.from_frames(
        pd.DataFrame(rows, columns=["student", "question", "points", "maximum"]),
        pd.DataFrame({"question": ["a1", "a2", "a3", "h", "r"], "concept": ["Adding"] * 3 + ["Halving", "Ratio"]}),
    ).with_background(background)
    mastery = pd.MultiIndex.from_product([room.students, room.concepts], names=["student", "concept"]).to_frame(False)
    values = np.float32([0.6, 0.9, 0.0, 0.2, 0.4, 0.0, 0.796, 0.2, 0.99])
    mastery = mastery.assign(mastery=values, low=values / 2, high=1.0, answers=room.tally().ravel())
    return heatmap.Heatmap.of(Standing(room, mastery), mastery)


@pytest.fixture
def table():
    return table_of(Background())


def drawn(table, students=(0, 1, 2), **options):
    return table.drawing(students, table.columns(**options), heatmap.BY_NAME)


def test_cells_tell_measured_unsure_inferred_and_not_assessed_apart(table):
    emile, zoe = (row["cells"] for row in drawn(table, [2, 0], unassessed=True)["rows"])
    assert [(cell[FIGURE], cell[LOOK]) for cell in emile] == [
        ("80", "Measured"),
        ("20", "Inferred"),
        ("", "Not assessed"),
    ]
    assert "%" not in emile[2][TIP]
    assert zoe[0][TIP] == "60% · Developing\n4 of 8 marks\nLikely between 30% and 100%"
    assert (zoe[1][0], zoe[1][LOOK]) == ("?", "Not sure yet")


def test_a_level_that_its_marks_seem_to_deny_gives_the_reason(table):
    [[cell, _]] = (row["cells"] for row in drawn(table, [2])["rows"])
    assert cell[TIP].startswith("80% · Secure\n3 of 6 marks (few answers so far)")


def test_averages_leave_out_what_is_not_assessed_and_it_is_hidden_until_asked_for(table):
    assert [column["name"] for column in drawn(table)["columns"]] == ["Adding", "Halving"]
    drawing = drawn(table, unassessed=True)
    assert [row["mean"] for row in drawing["rows"]] == ["75%", "30%", "50%"]
    assert [cell[FIGURE] for cell in drawing["means"]] == ["53", "50", ""]
    assert [column.concepts for column in table.columns(weakest_first=True, unassessed=True)] == [(1,), (0,), (2,)]


def test_a_concept_not_yet_taught_has_no_number_and_is_in_no_average():
    drawing = drawn(table_of(Background(untaught=frozenset({("", "Halving")}))))
    assert {(row["cells"][1][FIGURE], row["cells"][1][LOOK]) for row in drawing["rows"]} == {("", "Not yet taught")}
    assert [row["mean"] for row in drawing["rows"]] == ["60%", "20%", "80%"]


def test_a_folded_unit_is_one_column_with_the_mean_of_its_concepts():
    drawing = drawn(table_of(UNITS), unassessed=True, folded=["Basics"])
    assert [(column["name"], column["folded"]) for column in drawing["columns"]] == [("Ratio", False), ("Basics", True)]
    assert [row["cells"][1][FIGURE] for row in drawing["rows"]] == ["75", "30", "50"]
    assert drawing["means"][1][FIGURE] == "52"


def test_a_search_finds_a_concept_inside_a_folded_unit():
    assert table_of(UNITS).columns("halv", folded=["Basics"]) == [heatmap.Column((1,))]


@pytest.mark.parametrize(
    ("search", "order", "codes"),
    [
        ("", heatmap.BY_NAME, [2, 1, 0]),
        ("", heatmap.LOWEST_FIRST, [1, 2, 0]),
        ("", heatmap.HIGHEST_FIRST, [0, 2, 1]),
        ("", ("Adding",), [1, 0, 2]),
        ("ÉMILE", heatmap.LOWEST_FIRST, [1, 2]),
        ("emile", heatmap.LOWEST_FIRST, [1, 2]),
        (".*", heatmap.BY_NAME, [2]),
    ],
)
def test_students_are_found_and_sorted_as_a_person_would(table, search, order, codes):
    assert table.students(search, order).tolist() == codes
