import numpy as np
import pandas as pd
import pytest

from kt_core import Classroom, teaching
from kt_core.classroom import Background
from kt_core.teaching import blocked_by, changes, concept_summary, most_missed, needs_me, reteach, spread, trend
from kt_core.teaching.timeline import timeline

KNOWS, LACKS = "1111", "0000"


def quizzes(*sittings, students=12):
    """A log from (quiz, day, concept, how many get all four questions right)."""
    rows = [
        (f"s{student}", f"{concept} {quiz} {day} {number}", student < right, quiz, day, concept)
        for quiz, day, concept, right in sittings
        for student in range(students)
        for number in range(4)
    ]
    return pd.DataFrame(rows, columns=["student", "question", "correct", "quiz", "time", "concept"])


def room_of(log):
    return Classroom.from_frames(log, log[["question", "concept"]])


def test_a_foundation_is_retaught_before_what_it_holds_back(given):
    marks = {f"s{n}": {"A": KNOWS if n > 4 else LACKS, "B": KNOWS if n > 5 else LACKS, "C": KNOWS} for n in range(7)}
    table = reteach(given(marks, "A>B>Unasked"))
    assert table[["concept", "needs_help", "root_for"]].to_numpy().tolist() == [["A", 5, 5], ["B", 6, 1]]
    assert set(table.action) == {"Whole class"}


def test_one_question_is_no_ground_for_reteaching(given):
    table = reteach(given({f"s{n}": {"A": "0", "B": LACKS if n < 2 else KNOWS} for n in range(7)}))
    assert table[["concept", "action"]].to_numpy().tolist() == [["B", "Small group"], ["A", "Check this"]]


def test_who_needs_me_ranks_by_need_and_puts_thin_evidence_last(given):
    marks = {"Thin": {"A": "0"}, "Fine": {"A": KNOWS}, "One": {"A": KNOWS, "B": LACKS}, "Two": {"A": LACKS, "B": LACKS}}
    table = needs_me(given(marks, "A>B"))
    expected = [["Two", 2, "A", True], ["One", 1, "B", True], ["Thin", 1, "A", False]]
    assert table[["student", "weak", "concept", "firm"]].to_numpy().tolist() == expected


def two_quizzes():
    first = [("One", "2026-10-01", concept, right) for concept, right in (("Up", 2), ("Down", 11), ("Same", 6))]
    last = [("Two", "2026-10-08", c, right) for c, right in (("Up", 11), ("Down", 3), ("Same", 7))]
    return quizzes(*last, *first).query("student != 's11' or quiz == 'One'")


def set_again(log):
    """The same log, with each quiz asking the same questions on a concept."""
    return log.assign(question=log.concept + " sum " + log.question.str[-1])


def verdicts(found):
    return found.concepts.set_index("concept").verdict.to_dict()


def test_a_change_on_the_same_questions_is_real(stand):
    found = changes(stand(room_of(set_again(two_quizzes()))))
    assert verdicts(found) == {"Up": "Rose", "Down": "Fell", "Same": "No clear change"}
    assert found.concepts.set_index("concept").loc["Up", ["before", "after"]].tolist() == pytest.approx([2 / 11, 1])
    assert (found.quiz, found.absent, found.marks_before) == ("Two", ["s11"], pytest.approx(19 / 33))


def test_a_change_on_new_questions_is_not_real_and_the_two_papers_are_not_compared(stand):
    found = changes(stand(room_of(pd.concat([two_quizzes(), quizzes(("Two", "2026-10-08", "Fresh", 6))]))))
    assert verdicts(found) == {
        "Up": "Marks rose, but the questions were new",
        "Down": "Marks fell, but the questions were new",
        "Same": "No clear change",
        "Fresh": "New",
    }
    assert np.isnan(found.marks_before)


def test_the_model_can_vouch_for_a_change_but_not_by_the_record_of_a_lesson(stand):
    moves = pd.DataFrame({"concept": ["Up", "Down"], "change": [0.4, -0.4], "evidence": ["lesson", "known questions"]})
    found = changes(stand(room_of(two_quizzes())), moves.assign(**{"class": "", "quiz": "Two", "real": True}))
    assert (verdicts(found)["Up"], verdicts(found)["Down"]) == ("Marks rose, but the questions were new", "Fell")


def test_one_childs_retake_is_not_the_classs_last_quiz(stand):
    log = pd.concat([two_quizzes(), quizzes(("Retake", "2026-10-09", "Up", 1), students=1)])
    found = changes(stand(room_of(log)))
    assert (found.quiz, found.marks) == ("Two", pytest.approx(21 / 33))


def test_advice_counts_real_marks(stand):
    rows = [("Ann", "Short", 1, 1), ("Ann", "Long", 0, 9), ("Ann", "Middling", 1, 5)]
    log = pd.DataFrame(rows, columns=["student", "question", "points", "maximum"]).assign(quiz="Test", concept="A")
    standing = stand(room_of(log))
    assert teaching.root_gaps(standing, "Ann").reason[0].startswith("2 of 15 marks")
    assert needs_me(standing)[["points", "maximum"]].to_numpy().tolist() == [[2, 15]]
    assert "2 of 15 marks" in teaching.group_reasons(standing, teaching.make_groups(standing)).reason[0]
    assert changes(standing).marks == changes(standing).concepts.after[0] == pytest.approx(2 / 15)


def test_a_concept_that_has_not_been_taught_is_in_no_advice(given, stand):
    room = given({f"s{n}": {"A": KNOWS, "Later": LACKS, "Last": "0"} for n in range(7)}, "A>Later>Last").room
    standing = stand(room.with_background(Background(untaught=frozenset({("", "Later"), ("", "Last")}))))
    assert reteach(standing).empty and needs_me(standing).empty and not teaching.make_groups(standing).group.any()
    for step in (teaching.root_gaps, teaching.ready_to_learn, teaching.to_check, teaching.to_practise):
        assert len(step(standing, "s0")) == 0
    assert teaching.profile(standing, "s0").untaught.tolist() == [False, True, True]


def test_who_needs_me_names_the_few_whom_the_classs_reteach_will_not_cover(given):
    marks = {f"s{n}": {"All": LACKS, "Own": KNOWS} for n in range(28)}
    table = needs_me(given(marks | {"Ann": {"All": LACKS, "Own": LACKS}, "Bo": {"All": KNOWS, "Own": "0100"}}))
    assert table[table.named][["student", "concept"]].to_numpy().tolist() == [["Ann", "Own"], ["Bo", "Own"]]
    assert len(table) == 30


def test_a_hard_quiz_is_nobodys_slump_but_one_students_collapse_is(stand):
    log = quizzes(("One", "2026-10-01", "A", 12), ("Two", "2026-10-08", "A", 0))
    assert set(changes(stand(room_of(log))).students.verdict) == {"No clear change"}
    log = quizzes(("One", "2026-10-01", "A", 12), ("Two", "2026-10-08", "A", 11))
    assert changes(stand(room_of(log))).students.query("verdict == 'Fell'").student.tolist() == ["s11"]


def test_a_late_sitter_does_not_make_an_old_quiz_the_last():
    log = quizzes(("One", "2026-10-01", "A", 6), ("Two", "2026-10-08", "A", 6))
    log.loc[(log.student == "s0") & (log.quiz == "One"), "time"] = "2026-10-09"
    assert timeline(room_of(log)).labels.tolist() == ["One", "Two"]
    assert timeline(room_of(log[log.quiz == "One"])).labels.tolist() == ["One"]


def test_undated_quizzes_follow_the_students_own_order():
    log = quizzes(("One", None, "A", 6), ("Two", None, "A", 6)).query("student != 's0' or quiz == 'Two'")
    assert timeline(room_of(log.sort_values("student", kind="stable"))).labels.tolist() == ["One", "Two"]


@pytest.mark.parametrize(("days", "first"), [(3, "01 Oct 2026"), (40, "Week of 28 Sep 2026"), (250, "October 2026")])
@pytest.mark.parametrize("quiz", [None, "The whole log"])
def test_without_quizzes_the_occasions_are_days_weeks_or_months(days, first, quiz):
    log = quizzes(*[(quiz, day, "A", 1) for day in pd.date_range("2026-10-01", periods=days)], students=2)
    assert timeline(room_of(log)).labels[0] == first


def test_with_no_dates_or_quizzes_there_is_no_last_quiz_and_the_trend_is_by_attempt(given):
    standing = given({"Ann": {"A": "011"}, "Bo": {"A": "00"}})
    found = changes(standing)
    assert found.quiz is None and found.concepts.empty and found.students.empty and not found.absent
    assert trend(standing, "A")[["quiz", "marks"]].to_numpy().tolist() == [
        ["Answer 1", 0],
        ["Answer 2", 0.5],
        ["Answer 3", 1],
    ]


def test_one_untagged_quiz_gives_questions_to_go_over(stand):
    rows = [(f"s{n}", f"Q{q}", n < right, "Test") for q, right in enumerate((9, 4, 6, 8)) for n in range(10)]
    standing = stand(Classroom.from_frames(pd.DataFrame(rows, columns=["student", "question", "correct", "quiz"])))
    assert most_missed(standing).question.tolist() == ["Q1", "Q2"]
    assert needs_me(standing).student.tolist() == ["s9", "s8"]


def test_a_concepts_figures_match_the_raw_answers(sample):
    concept = "Equivalent fractions"
    log = sample.room.answers().astype({"question": str}).merge(sample.room.qmatrix()).query("concept == @concept")
    by_quiz = log.groupby("quiz", observed=True).credit.mean()
    assert trend(sample, concept).set_index("quiz").marks.to_dict() == pytest.approx(by_quiz.to_dict())
    students = spread(sample, concept).set_index("student")
    assert students.right.to_dict() == log.groupby("student").credit.sum().to_dict()
    assert students.mastery.is_monotonic_increasing
    summary = concept_summary(sample).set_index("concept").loc[concept]
    assert summary.needs_help == (students.mastery < 0.495).sum() and summary.answers == len(log)


def test_what_a_concept_blocks(given):
    marks = {"Ann": {"A": LACKS, "B": LACKS, "C": LACKS}, "Bo": {"A": KNOWS, "B": LACKS, "C": KNOWS, "D": LACKS}}
    table = blocked_by(given(marks, "A>B>C", "D>C"), "A")
    assert table[["concept", "direct", "needs_help", "held_back"]].to_numpy().tolist() == [
        ["B", True, 2, 1],
        ["C", False, 1, 1],
    ]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("mark", [0, 0.5, 1])
@pytest.mark.parametrize("extra", [{}, {"quiz": "Test"}, {"time": 3.0}, {"time": "2026-10-01"}])
def test_a_single_answer_gives_no_verdict_and_no_error(stand, mark, extra):
    log = pd.DataFrame([{"student": "Ann", "question": "Q1", "correct": mark} | extra])
    edges = pd.DataFrame({"prerequisite": ["X"], "concept": ["Y"]})
    standing = stand(Classroom.from_frames(log, prerequisites=edges))
    groups = teaching.group_reasons(standing, teaching.make_groups(standing, number=3))
    for table in (reteach(standing), needs_me(standing), teaching.root_gaps(standing, "Ann"), groups):
        assert not np.any(table.firm)
    assert set(changes(standing).students.verdict) <= {"New"}
    assert teaching.ready_to_learn(standing, "Ann").empty and teaching.practice(standing, "Ann", "X").empty
    assert spread(standing, "X").empty and trend(standing, "X").empty
    assert not {"X", "Y"} & set(teaching.to_check(standing, "Ann").concept)


def test_a_concept_that_other_students_were_tested_on_is_not_called_new(stand):
    log = quizzes(("One", "2026-10-01", "A", 6), ("Two", "2026-10-08", "A", 6), ("Two", "2026-10-08", "B", 6))
    log = log[(log.quiz == "One") == (log.student == "s0")]
    assert verdicts(changes(stand(room_of(log)))) == {"A": "No clear change", "B": "New"}


def test_a_students_weak_concepts_are_counted_as_the_heatmap_shows_them(given):
    standing = given({"Ann": {"A": LACKS, "B": "1"}, "Bo": {"A": KNOWS, "B": "1"}})
    standing.mastery = np.array([[0.1, 0.4], [0.9, 0.4]])
    assert needs_me(standing)[["student", "weak", "right", "answers"]].to_numpy().tolist() == [["Ann", 2, 1, 5]]
