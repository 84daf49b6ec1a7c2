"""New quizzes, re-exports, other sections and undo."""

import datetime as dt
import json
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kt_core import Classroom, DataError
from kt_core.importing import ReadOptions, Undecided, Upload
from kt_core.records import questions, roster, summary
from kt_core.records.ledger import Ledger
from kt_core.records.near_matches import near_matches
from kt_core.records.room import classroom
from kt_core.records.undo import undo
from kt_core.records.uploads.preview import NEW, Marks, Topic
from kt_core.store import Store

EMPTY = Ledger.for_class("8B")
TESTS = Path(__file__).parents[1]
CASES = {path.parent: json.loads(path.read_text("utf-8")) for path in sorted(TESTS.glob("exports/*/expected.json"))}
SAMPLES = [folder / case["file"] for folder, case in CASES.items() if not case["refused"]]
SHEET = ["Name,Q1,Q2,Q3", "Ann Lee,1,0,1", "Bo Chan,0,0,1", "Cy Diaz,1,1,0", "Di Eze,0,1,0"]
MOODLE = "Last name,First name,Email address,Status,Started,Completed,Duration,Grade/2.00,Q. 1 /1.00,Q. 2 /1.00"


def moodle(*attempts):
    rows = [
        f"Lee,{name},{name}@school.example,Finished,{day},{day},5 mins,{a + b},{a},{b}" for name, day, a, b in attempts
    ]
    return [MOODLE, *rows]


def counts(ledger):
    *sizes, credit = summary.counts(ledger)
    return *sizes, round(credit, 2)


def chosen(preview, topic):
    return preview.query(topic).chosen


def contents(room):
    """All but the name of the class."""
    answers = room.answers().drop(columns="class", errors="ignore").astype(str).fillna("")
    return [table.to_numpy().tolist() for table in (answers, room.qmatrix(), room.prerequisites())], room.sources


def credits(ledger, student):
    answers = classroom(ledger).answers()
    return answers.credit[answers.student == student].tolist()


def test_the_week_has_every_count_of_its_table(add, week):
    ledger = add(EMPTY, week.monday).ledger
    assert counts(ledger) == (26, 10, 260, 160.00)
    ledger = add(add(ledger, week.qmatrix).ledger, week.graph).ledger
    ledger = add(ledger, week.wednesday).ledger
    assert counts(ledger) == (29, 18, 467, 289.83)
    (match,) = near_matches(ledger)
    assert (match.newer_name, match.older_name) == ("Imogen Whitaker", "Imogen Whitacre")
    ledger = roster.merge(ledger, match.newer, match.older)
    assert counts(ledger) == (28, 18, 467, 289.83)
    friday = add(ledger, week.friday)
    assert (friday.added, len(friday.changes), friday.unchanged, friday.new_students) == (10, 19, 241, ())
    assert friday.changes.after.value_counts().to_dict() == {"1 / 1": 16, "0 / 1": 3}
    assert counts(friday.ledger) == (28, 18, 477, 311.83)
    assert add(friday.ledger, week.friday).ledger is friday.ledger


def test_the_week_ends_with_the_expected_answers_in_the_order_sat(whole_week, week):
    room, expected = classroom(whole_week), pd.read_csv(week.expected, dtype={"question": str})
    found = {(s, q): round(c, 4) for s, q, c in room.answers()[["student", "question", "credit"]].to_numpy()}
    assert found == {(s, q): round(c, 4) for s, q, c in expected.to_numpy()}
    rhea = room.answers().query("student == 'Rhea Hartigan'")
    assert (
        rhea.quiz.tolist() == [room.quizzes[room.quizzes.str.contains("worksheet")][0]] * 8 + ["Fractions check"] * 10
    )
    answers, credit = (pd.Series(room.tally(values).sum(0), room.concepts) for values in (None, room.credit))
    assert answers.sort_index().tolist() == [79, 53, 53, 0, 106, 54, 53, 53, 52, 80]
    assert (credit / answers)["Comparing fractions"].round(2) == 0.58


def test_an_old_export_added_again_does_not_bring_back_its_marks(add, whole_week, week):
    assert add(whole_week, week.monday).ledger is whole_week


def test_an_older_export_leaves_the_later_marks_unless_the_teacher_says_otherwise(add, week):
    friday = add(EMPTY, week.friday).ledger
    monday = add(friday, week.monday)
    assert (monday.ledger, chosen(monday, Topic.MARKS), monday.undecided) == (friday, Marks.OLDER, [])
    assert len(add(friday, week.monday, marks=Marks.LATER).changes) == 19


ANN, BO, CY = ((name, f"2026-10-12 09:3{minute}") for minute, name in enumerate(("Ann", "Bo", "Cy")))
EARLIER_AND_LATER = {
    "a latecomer": (moodle((*ANN, 0, 0), (*BO, 1, 1)), moodle((*ANN, 1, 0), (*BO, 1, 1), (*CY, 0, 1))),
    "a row filled in": (SHEET, [SHEET[0], "Ann Lee,1,1,1", *SHEET[2:], "Ed Fox,1,1,1"]),
    "a question marked since": (["Name,Q1,Q2,Q3", *(row[:-1] for row in SHEET[1:])], SHEET),
}
EITHER_COULD_BE_LATER = {
    "a regrade": (moodle((*ANN, 0, 0), (*BO, 1, 1)), moodle((*ANN, 1, 0), (*BO, 1, 1))),
    "one student's regrade": (moodle((*ANN, 0, 0), (*BO, 1, 1), (*CY, 0, 1)), moodle((*BO, 0, 1))),
    "a corrected sheet": (SHEET, [SHEET[0], "Ann Lee,1,1,1", *SHEET[2:]]),
}


def uploads(exports):
    return [Upload("quiz.csv", "\n".join(lines).encode()) for lines in exports]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("case", EARLIER_AND_LATER)
def test_the_later_export_wins_in_either_order(store, case, order):
    files = uploads(EARLIER_AND_LATER[case])
    right = sorted(Classroom.from_files(files[1:]).answers().to_numpy()[:, :3].tolist())
    for room in store.classroom(store.create_class("8B", files[::order])), Classroom.from_files(files[::order]):
        assert sorted(room.answers().to_numpy()[:, :3].tolist()) == right


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("case", EITHER_COULD_BE_LATER)
def test_where_nothing_shows_which_export_is_later_no_mark_changes_unasked(store, case, order):
    first, second = uploads(EITHER_COULD_BE_LATER[case])[::order]
    with pytest.raises(DataError, match="which was exported later"):
        Classroom.from_files([first, second])
    class_id = store.create_class("8B", [first])
    with pytest.raises(Undecided, match="would change 1 mark"):
        store.add_files(class_id, [second])
    assert len(store.ledger(class_id).logs) == 1
    store.add_files(class_id, [second], older=False)
    assert len(store.ledger(class_id).logs) == 2


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_three_exports_come_to_the_last_ones_marks_in_any_order(store, order):
    exports = uploads(moodle(*((*who, day % 2, day // 2) for who in (ANN, BO, CY)[: day + 1])) for day in range(3))
    files = [exports[day] for day in order]
    for room in store.classroom(store.create_class("8B", files)), Classroom.from_files(files):
        assert room.credit.tolist() == [0, 1] * 3


def test_an_older_export_adds_what_only_it_has_and_counts_in_full_once_the_later_is_undone(add):
    later = add(EMPTY, moodle((*BO, 1, 1), (*CY, 0, 1))).ledger
    both = add(later, moodle((*ANN, 0, 1), (*BO, 0, 0)))
    assert (both.added, credits(both.ledger, "Ann Lee"), credits(both.ledger, "Bo Lee")) == (2, [0, 1], [1, 1])
    assert credits(undo(both.ledger, later.uploads[0].step), "Bo Lee") == [0, 0]


def test_two_exports_dropped_together_keep_the_newer_marks_in_either_order(store, week):
    for files in ([week.monday, week.friday], [week.friday, week.monday]):
        assert counts(store.ledger(store.create_class("8B", files))) == (27, 10, 270, 182)


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.parent.name)
def test_a_stored_file_gives_the_classroom_of_from_files_and_changes_nothing_twice(store, path):
    class_id = store.create_class("Class", [path])
    room, direct = Store(store.folder).classroom(class_id), Classroom.from_files(path)
    assert contents(room) == contents(direct)
    assert room.questions.equals(direct.questions)
    revision = store.revision(class_id)
    store.add_files(class_id, [path])
    assert store.revision(class_id) == revision


def test_several_stored_files_give_the_classroom_of_from_files(store, week):
    logs = [week.monday, week.wednesday, week.friday]
    room = store.classroom(store.create_class("8B", [week.graph, week.qmatrix, *logs]))
    assert contents(room) == contents(Classroom.from_files(logs, week.qmatrix, week.graph))


@pytest.mark.parametrize("name", ["ecpe", "statics2011_clean"])
def test_public_data_are_stored_exactly(store, shared, name):
    folder = shared / "data" / "tracing" / name
    files = [next(folder.glob(f"{stem}.csv*"), None) for stem in ("responses", "qmatrix", "prerequisites")]
    room = store.classroom(store.create_class(name, filter(None, files)))
    assert replace(room, classes=pd.Index([""])).fingerprint == Classroom.from_files(*files).fingerprint


def test_the_same_numbers_on_another_day_are_a_new_quiz_even_from_a_file_of_the_same_name(add):
    first = add(EMPTY, moodle(("Ann", "2026-10-12 09:30", 1, 0), ("Bo", "2026-10-12 09:31", 0, 0))).ledger
    second = add(first, moodle(("Ann", "2026-10-19 09:30", 1, 0), ("Bo", "2026-10-19 09:31", 0, 0)))
    assert (chosen(second, Topic.PAPER), second.papers) == (NEW, ("quiz (2)",))
    assert counts(second.ledger) == (2, 4, 8, 2)


def test_a_second_attempt_at_a_chosen_quiz_counts_as_well(add):
    first = add(EMPTY, moodle(("Ann", "2026-10-19 09:30", 1, 1))).ledger
    both = add(first, moodle(("Ann", "2026-10-12 09:30", 0, 0)), paper="quiz").ledger
    assert counts(both)[:3] == (1, 2, 4)
    assert credits(both, "Ann Lee") == [0, 0, 1, 1]


def test_a_reexport_is_known_by_its_attempts_whatever_its_name(add):
    first = add(EMPTY, moodle(("Ann", "2026-10-12 09:30", 1, 0)), "Week 1.csv").ledger
    first = add(first, moodle(("Ann", "2026-10-19 09:30", 1, 0)), "Week 2.csv").ledger
    again = add(first, moodle(("Ann", "2026-10-12 09:30", 1, 1), ("Bo", "2026-10-13 10:00", 0, 1)), "download.csv")
    assert (chosen(again, Topic.PAPER), again.added, again.unchanged) == ("Week 1", 2, 1)
    assert again.changes.to_numpy().tolist() == [["Ann Lee", "Q. 2", "0 / 1", "1 / 1"]]


def test_a_question_reworded_between_exports_does_not_count_twice(add, week):
    reworded = week.monday.read_text("utf-8").replace("Work out 2/9", "Calculate 2/9").splitlines()
    outcome = add(add(EMPTY, week.monday).ledger, reworded)
    assert counts(outcome.ledger) == (26, 10, 260, 160)
    assert (outcome.unchanged, len(outcome.changes), len(outcome.removed)) == (260, 0, 0)
    assert '"Work out 2/9 + 5/9" is now "Calculate 2/9 + 5/9"' in outcome.notes[0]


def test_another_sections_file_adds_to_the_same_quiz(add):
    first = add(EMPTY, SHEET, section="A").ledger
    second = add(first, ["Name,Q1,Q2,Q3", "Ed Fox,1,1,1", "Flo Gray,0,0,0"], section="B")
    assert (second.papers, second.added, second.new_students) == (("quiz",), 6, ("Ed Fox", "Flo Gray"))
    assert counts(second.ledger)[:3] == (6, 3, 18)
    assert roster.table(second.ledger).section.tolist() == list("AAAABB")


def test_a_corrected_undated_sheet_replaces_unless_it_is_called_another_attempt(add):
    first, corrected = add(EMPTY, SHEET).ledger, ["Name,q1,q2,q3", "Ann Lee,1,1,1", *SHEET[2:]]
    assert credits(add(first, corrected, "fixed.csv").ledger, "Ann Lee") == [1, 1, 1]
    assert credits(add(first, corrected, marks=Marks.ANOTHER).ledger, "Ann Lee") == [1, 0, 1, 1, 1, 1]


def test_a_sheet_of_late_marks_leaves_the_other_marks_alone(add):
    late = add(add(EMPTY, SHEET).ledger, ["Name,Q1,Q2,Q3", "Ann Lee,,1,", "Ed Fox,1,1,1"], paper="quiz").ledger
    assert sorted(credits(late, "Ann Lee")) == [1, 1, 1]
    assert counts(late)[2] == 15


def test_a_corrected_date_is_a_change(add):
    first = add(EMPTY, SHEET).ledger
    dated = add(first, SHEET, options=ReadOptions(date=dt.date(2026, 10, 14)))
    assert set(dated.changes.after.str[-10:]) == {"2026-10-14"}
    assert counts(dated.ledger) == counts(first)


def test_a_plain_log_that_goes_on_adds_and_one_that_repeats_does_not(add):
    header, monday = "student,question,correct", ["s1,add,1", "s1,take,0", "s2,add,0", "s2,take,1"]
    first = add(EMPTY, [header, *monday]).ledger
    assert counts(add(first, [header, *monday, "s1,add,0"]).ledger)[2] == 5
    assert counts(add(first, [header, "s1,add,0", "s1,take,1", "s2,add,1", "s2,take,0"]).ledger)[2] == 8


def test_undoing_a_reexport_brings_back_the_earlier_marks(whole_week):
    assert counts(undo(whole_week, whole_week.uploads[4].step)) == (28, 18, 467, 289.83)


def test_undoing_an_earlier_upload_keeps_the_later_ones_and_their_tags(whole_week):
    monday, wednesday, _ = (entry.step for entry in whole_week.logs)
    assert counts(undo(whole_week, monday)) == (28, 18, 477, 311.83)
    without = undo(whole_week, wednesday)
    assert counts(without) == (27, 10, 270, 182)
    assert len(classroom(without).questions) == 18
    with pytest.raises(DataError, match="already been undone"):
        undo(without, wednesday)


def test_undoing_every_upload_leaves_nobody(whole_week):
    ledger = whole_week
    for entry in whole_week.history:
        ledger = undo(ledger, entry.step)
    assert classroom(ledger) is None
    assert [name for name, table in ledger.tables.items() if len(table)] == ["classes"]


EXPORTS = st.dictionaries(
    st.tuples(st.sampled_from(["Ann", "Bo", "Cy"]), st.integers(10, 12)), st.integers(0, 1), min_size=1
)


@settings(max_examples=10)
@given(st.lists(EXPORTS, min_size=2, max_size=4), st.data())
def test_each_attempt_has_the_mark_of_the_latest_upload_that_is_not_undone(add, exports, data):
    ledger, stored = EMPTY, {}
    for export in exports:
        rows = [(name, f"2026-10-{day} 09:30", mark, 1) for (name, day), mark in export.items()]
        after = add(ledger, moodle(*rows), paper="quiz", marks=Marks.LATER, missing=False).ledger
        if after is not ledger:
            ledger, stored[after.uploads[-1].step] = after, export
    undone = data.draw(st.sampled_from(list(stored)))
    expected = {attempt: mark for step, export in stored.items() if step != undone for attempt, mark in export.items()}
    assert summary.counts(undo(ledger, undone))[2:] == (
        2 * len(expected),
        len(expected) + sum(expected.values()),
    )


def test_a_corrected_maximum_rescales_the_marks_and_outlasts_a_reexport(add):
    ledger = add(EMPTY, SHEET).ledger
    first = {next(iter(ledger.questions)).id}
    ledger = questions.set_maximum(ledger, first, 4)
    assert credits(add(ledger, [*SHEET, "Ed Fox,1,1,1"]).ledger, "Ann Lee") == [0.25, 0, 1]
    assert credits(questions.set_maximum(ledger, first, None), "Ann Lee") == [1, 0, 1]
    with pytest.raises(DataError, match="highest mark, which is 1"):
        questions.set_maximum(ledger, first, 0.5)


def test_a_question_that_is_left_out_leaves_the_classroom_and_can_come_back(store, whole_week):
    class_id = store.add_course(whole_week)
    before = store.classroom(class_id)
    question = next(source for source in before.sources if source.label.startswith("Which is largest"))
    store.change(class_id, questions.leave_out, question)
    assert questions.left_out(store.ledger(class_id)) == [question]
    assert question not in store.classroom(class_id).sources
    assert len(store.classroom(class_id).credit) == 450
    store.change(class_id, questions.leave_out, question, False)
    assert store.classroom(class_id).fingerprint == before.fingerprint
