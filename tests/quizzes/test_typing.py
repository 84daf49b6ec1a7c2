import datetime as dt

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kt_core import DataError, teaching
from kt_core.records import courses, grid_strokes, roster, typed_marks
from kt_core.records.grid_strokes import Sent
from kt_core.records.room import classroom
from kt_core.records.typed_marks import ABSENT, Change, Stroke
from kt_core.records.undo import undo


@pytest.fixture(scope="session")
def typed(last_sheet):
    """Types (row, column, value) for each, a key at a time."""

    def enter(ledger, *cells, amends=False):
        sheet = last_sheet(ledger)
        changes = [Change(int(sheet.students[row]), sheet.questions[column].id, value) for row, column, value in cells]
        return typed_marks.enter(ledger, [Stroke([change], amends) for change in changes])

    return enter


@pytest.fixture(scope="session")
def sent(last_sheet):
    """What a tab that shows this ledger sends for (row, column, was, now)."""

    def strokes(ledger, *cells):
        sheet = last_sheet(ledger)
        rows = [grid_strokes.student_key(ledger, student) for student in sheet.students.tolist()]
        columns = [grid_strokes.question_key(ledger, asked.id) for asked in sheet.questions]
        return [Sent(str(n), [(rows[row], columns[column], *rest)]) for n, (row, column, *rest) in enumerate(cells)]

    return strokes


def new_steps(before, after):
    return [entry for entry in after.history if entry.step not in before.history]


def test_typing_is_one_step_and_each_correction_is_another(blank, typed, grid):
    first = typed(typed(blank, (0, 0, 1), (0, 1, 2)), (0, 2, 11), (1, 0, 0))
    corrected = typed(typed(first, (0, 1, None)), (0, 1, 3))
    typing, correction = new_steps(blank, corrected)
    assert [typing.summary, correction.summary] == ['Typed marks for "Test 4"', 'Corrected a mark in "Test 4"']
    assert grid(corrected)[:2] == [[1, 3, 11], [0, None, None]]
    assert grid(undo(corrected, correction.step)) == grid(first)


def test_a_half_mark_that_arrives_in_two_parts_is_no_correction(blank, typed, grid):
    after = typed(typed(blank, (0, 1, 2)), (0, 1, 2.5), amends=True)
    assert len(new_steps(blank, after)) == 1
    assert grid(after)[0][1] == 2.5


def test_the_first_mark_dates_the_quiz_and_an_uploaded_quiz_is_not_redated(blank, uploaded, typed, last_sheet):
    assert last_sheet(typed(blank, (0, 0, 1))).day == dt.date.today()
    assert last_sheet(typed(uploaded, (0, 0, 1))).day == dt.date(2026, 10, 5)


@pytest.mark.parametrize("value", [3.5, -1, float("nan"), float("inf")])
def test_a_mark_outside_its_range_is_refused(blank, typed, value):
    with pytest.raises(DataError, match="out of 3"):
        typed(blank, (0, 1, value))


def test_a_later_export_does_not_replace_a_correction(uploaded, upload, export, typed, grid):
    corrected = typed(uploaded, (0, 1, 5), (1, 0, ABSENT))
    later = upload(corrected, export("2,3", "1,0", "1,3"))
    assert grid(later) == [[2, 5], [ABSENT, 0], [1, 3]]
    overruled = typed_marks.corrections(later, later.uploads[-1].step)
    assert sorted(overruled.values()) == [1, 3]
    assert grid(typed_marks.give_way(later, overruled)) == [[2, 3], [1, 0], [1, 3]]


def test_typing_the_files_own_mark_back_leaves_no_correction(uploaded, typed):
    assert not typed(uploaded, (0, 1, 5), (0, 1, 4)).marks


def test_a_merged_students_mark_can_be_corrected(blank, typed, grid, last_sheet):
    ann, bo, _ = last_sheet(blank).students.tolist()
    merged = roster.merge(typed(blank, (0, 0, 0), (1, 0, 1)), bo, ann)
    assert grid(typed(merged, (0, 0, 0.5)))[0][0] == 0.5


def test_blanks_become_0_only_for_those_who_sat_it(blank, typed, grid, last_sheet):
    part = typed(blank, (0, 0, 1), (0, 1, ABSENT))
    filled = typed_marks.zero_blanks(part, last_sheet(part).paper.id)
    assert grid(filled)[:2] == [[1, ABSENT, 0], [None] * 3]
    assert grid(undo(filled, typed_marks.last_step(filled, last_sheet(filled)).step)) == grid(part)


KEYS = st.lists(
    st.tuples(st.integers(0, 2), st.integers(0, 1), st.sampled_from([0, 1, 1.5, 2, None, ABSENT])), max_size=7
)


@settings(max_examples=20)
@given(keys=KEYS, landed=st.integers(0, 7))
def test_strokes_that_are_sent_twice_give_what_was_typed(uploaded, sent, grid, keys, landed):
    expected = grid(uploaded)
    cells = []
    for row, column, value in keys:
        cells.append((row, column, expected[row][column], value))
        expected[row][column] = value
    strokes = sent(uploaded, *cells)
    unanswered, _ = grid_strokes.receive(uploaded, strokes[:landed])
    after, refused = grid_strokes.receive(unanswered, strokes)
    assert (grid(after), refused) == (expected, {})
    sums = [sum(marks) for row in expected if (marks := [mark for mark in row if mark not in (None, ABSENT)])]
    room = classroom(after)
    assert ([] if room is None else teaching.scores(room).sort_values("student").points.tolist()) == sums


def test_a_stale_tab_overwrites_nothing_that_it_has_not_seen(blank, typed, sent, grid):
    stale = sent(blank, (0, 1, None, 1), (1, 1, None, 2), (2, 1, None, 4))
    after, refused = grid_strokes.receive(typed(blank, (0, 1, 3)), stale)
    assert [row[1] for row in grid(after)] == [3, 2, None]
    assert "changed somewhere else" in refused["0"] and "out of 3" in refused["2"]


def test_a_stale_tab_never_writes_to_another_student_or_class(blank, sent, grid, last_sheet):
    stale = sent(blank, (0, 0, None, 1))
    ann = int(last_sheet(blank).students[0])
    assert grid(grid_strokes.receive(roster.add_student(blank, "Aaron Ash"), stale)[0])[1][0] == 1

    other_class = courses.add_class(blank, "8C")
    moved = roster.move(other_class.opened(blank.class_id), [ann], other_class.class_id)
    id_reused = blank.put(blank.students[ann]._replace(name="Zed Young"))
    for ledger in (other_class, moved, moved.opened(other_class.class_id), id_reused):
        after, refused = grid_strokes.receive(ledger, stale)
        assert not after.marks and "no longer" in refused["0"]
