import numpy as np
import pandas as pd
import pytest

from kt_core import Classroom
from kt_core.teaching.levels import USUAL, with_levels
from kt_core.views import heatmap


@pytest.fixture
def table():
    """Everyone answers on Adding and only Zoe on Halving. Nobody answers on Ratio."""
    rows = [("Zoe", "a1", 1), ("Zoe", "a2", 0.5), ("Zoe", "h", 1), ("émile 10", "a1", 0), ("Émile 9 (a.*)", "a1", 1)]
    room = Classroom.from_frames(
        pd.DataFrame(rows, columns=["student", "question", "correct"]),
        pd.DataFrame({"question": ["a1", "a2", "h", "r"], "concept": ["Adding", "Adding", "Halving", "Ratio"]}),
    )
    mastery = pd.MultiIndex.from_product([room.students, room.concepts], names=["student", "concept"]).to_frame(False)
    values = np.float32([0.6, 0.9, 0.0, 0.2, 0.4, 0.0, 0.796, 0.2, 0.99])
    mastery = mastery.assign(mastery=values, low=values / 2, high=1.0, answers=room.tally().ravel())
    return heatmap.Heatmap.of(room, with_levels(mastery), USUAL)


def test_cells_tell_measured_inferred_and_not_assessed_apart(table):
    drawing = table.drawing(np.array([2, 0]), np.arange(3), heatmap.BY_NAME)
    measured, inferred, unassessed = drawing["rows"][0]["cells"]
    assert (measured[0], measured[3]) == (80, "Measured")
    assert measured[4] == "80% · Secure\n1 of 1 right\nLikely between 40% and 100%"
    assert (inferred[0], inferred[3]) == (20, "Inferred")
    assert (unassessed[0], unassessed[3]) == ("", "Not assessed")
    assert "%" not in unassessed[4]
    assert "1.5 of 2 right" in drawing["rows"][1]["cells"][0][4]


def test_averages_leave_out_what_is_not_assessed(table):
    drawing = table.drawing(np.arange(3), np.arange(3), heatmap.BY_NAME)
    assert [row["mean"] for row in drawing["rows"]] == [75, 30, 50]
    assert [cell[0] for cell in drawing["means"]] == [53, 50, ""]
    assert table.concepts("", weakest_first=True).tolist() == [1, 0, 2]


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
