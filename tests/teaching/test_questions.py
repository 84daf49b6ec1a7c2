from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks.advice import flag_rates
from kt_core import Classroom, create_model, teaching
from kt_core.teaching import Standing, question_analysis
from kt_core.teaching.choices import choice_split
from kt_core.teaching.strength import against_the_rest
from kt_core.views.report_text import report_data

WEEK = Path(__file__).parents[1] / "exports" / "week"
DAYS = {"Monday": "1-monday/Fractions check.csv", "Friday": "3-friday/Fractions check (1).csv"}


def quiz(ease, slope=1.5, students=30, seed=0):
    rng = np.random.default_rng(seed)
    odds = rng.normal(size=(students, 1)) * slope + np.array(ease)
    return pd.DataFrame((rng.logistic(size=odds.shape) < odds).astype(float)).add_prefix("Exercise ")


def analysis(marks, tags=None):
    log = marks.rename_axis("student").reset_index().melt("student", var_name="question", value_name="correct")
    return question_analysis(Classroom.from_frames(log, tags)).set_index("question")


@pytest.fixture(scope="module")
def week():
    rooms = {
        day: Classroom.from_files(WEEK / file, WEEK / "q-matrix.csv", WEEK / "prerequisites.csv")
        for day, file in DAYS.items()
    }
    return {day: Standing(room, create_model().fit(room).mastery(room)) for day, room in rooms.items()}


def test_facility_and_discrimination_are_the_mean_and_the_corrected_item_total_correlation():
    marks = quiz([0, 1, -1, 0.5, 0]) * [1, 1, 0.5, 1, 1]
    table = analysis(marks)
    for name, column in marks.items():
        rest = marks.drop(columns=name).sum(axis=1)
        expected = [column.mean(), column.corr(rest), column[rest > rest.mean()].mean(), 30]
        assert table.loc[name, ["facility", "discrimination", "stronger", "answers"]].tolist() == pytest.approx(
            expected
        )


def test_a_second_attempt_does_not_correlate_a_question_with_itself():
    marks = quiz([0, 1, -1, 0.5])
    once, twice = analysis(marks), analysis(pd.concat([marks, marks[["Exercise 0"]]]))
    assert twice.discrimination.tolist() == pytest.approx(once.discrimination.tolist())
    assert twice.loc["Exercise 0", ["answers", "students"]].tolist() == [60, 30]


def test_a_question_that_runs_backwards_is_flagged():
    table = analysis(quiz([0.5] * 10, slope=np.array([-3] + [2] * 9)))
    assert (table.flag != "").tolist() == [True] + [False] * 9
    assert "while the rest scored" in table.reason.iloc[0]


def test_two_wrong_keys_in_one_quiz_are_both_flagged():
    assert analysis(quiz([-9, -9] + [1] * 8)).flag.tolist() == ["Check the key"] * 2 + [""] * 8


def test_a_hard_quiz_a_hard_concept_and_a_tiny_class_are_not_flagged():
    marks = quiz([-9, -9] + [1] * 8)
    tags = pd.DataFrame({"question": marks.columns, "concept": ["Hard"] * 2 + ["Easy"] * 8})
    for table in (analysis(quiz([-2.5] * 10)), analysis(marks, tags), analysis(marks[:5])):
        assert set(table.flag) == {""}


def test_few_sound_questions_are_flagged_and_most_wrong_keys_are():
    rates = flag_rates(range(2000, 2008))
    assert rates["sound questions flagged"].max() < 0.05 < 0.7 < rates["wrong keys flagged"].mean()


def test_mondays_wrong_key_is_flagged_and_fridays_mended_one_is_not(week):
    monday, friday = (week[day].questions.query("flag != ''") for day in DAYS)
    assert monday[["question", "flag"]].to_numpy().tolist() == [
        ["Which is largest: 3/5, 2/3, 7/12 or 1/2?", "Check the key"]
    ]
    assert friday.empty


def test_a_wrong_key_gives_nobody_a_gap_and_is_never_set_as_practice(week):
    monday = week["Monday"]
    assert teaching.reteach(monday).set_index("concept").action["Comparing fractions"] == "Check this"
    assert "Comparing fractions" not in monday.named(monday.roots).concept.tolist()
    offered = teaching.practice(monday, monday.room.students[0], "Comparing fractions")
    assert offered.question.tolist() == ["4"]


@pytest.mark.parametrize("day", DAYS)
def test_a_concept_that_nobody_answered_is_never_weak_whatever_the_model_says(week, day):
    room, unasked = week[day].room, "Dividing fractions"
    gloomy = create_model("logistic").fit(room).mastery(room)
    gloomy.loc[gloomy.concept == unasked, "mastery"] = 0.01
    standing = Standing(room, gloomy)
    for table in (teaching.reteach(standing), teaching.needs_me(standing), teaching.make_groups(standing)):
        assert len(table) and unasked not in table.concept.tolist()
    for student in room.students[:8]:
        gaps = teaching.root_gaps(standing, student)
        assert unasked not in set(gaps.concept).union(*gaps.blocks, *gaps.path)
        assert teaching.profile(standing, student).set_index("concept").level[unasked] == "Not assessed"
        assert unasked not in [topic["name"] for topic in report_data(standing, student)["topics"]]


def test_a_wrong_key_stays_flagged_in_a_section_too_small_to_show_it(week):
    whole = week["Monday"]
    section = whole.room.of_students(np.arange(5))
    assert not question_analysis(section).flag.any()
    table = question_analysis(section, whole=whole.room)
    assert table.flag.any() and table.flag.tolist() == whole.questions.flag.tolist()
    assert table.answers.max() == 5


def sat_with_choices(seed=0, students=30):
    """Twelve questions whose true key is A. Those who do not know an answer guess."""
    rng = np.random.default_rng(seed)
    knows = quiz([0.5] * 12, students=students, seed=seed) == 1
    chosen = pd.DataFrame(np.where(knows, "A", rng.choice(list("ABCD"), knows.shape)), columns=knows.columns)
    return chosen.rename_axis("student").reset_index().melt("student", var_name="question", value_name="choice")


def marked(log, **keys):
    key = log.question.str.replace(" ", "_").map(lambda name: keys.get(name, "A"))
    return Classroom.from_frames(log.assign(correct=log.choice == key))


@pytest.mark.parametrize("wrong_key", ["C", "an answer that nobody gave"])
def test_with_the_choices_a_flag_names_the_likely_key(wrong_key):
    log = sat_with_choices()
    table = question_analysis(marked(log, Exercise_3=wrong_key)).set_index("question")
    assert table.likely_key.to_dict() == dict.fromkeys(table.index, "") | {"Exercise 3": "A"}
    assert (table.flag != "").sum() == 1
    gave_it = ((log.question == "Exercise 3") & (log.choice == "A")).sum()
    assert table.reason["Exercise 3"].startswith(f"{gave_it} of 30 students")
    assert set(question_analysis(marked(log, Exercise_3=wrong_key), ["Exercise 3"]).likely_key) == {""}
    assert set(question_analysis(marked(log)).flag) == {""}


def test_a_hard_question_with_many_different_wrong_answers_is_not_given_a_key():
    log = sat_with_choices()
    hard = log.question == "Exercise 3"
    log.loc[hard, "choice"] = [str(number // 2) for number in range(30)]
    assert set(question_analysis(marked(log)).flag) == {""}


def test_a_question_with_part_marks_has_no_key_and_nor_has_a_paper_marked_by_hand():
    marks = quiz([-9] + [1] * 9)
    assert analysis(marks).flag.iloc[0] == "Check the key"
    one_half_mark = marks.copy()
    one_half_mark.iloc[0, 0] = 0.5
    by_hand = marks.copy()
    by_hand.iloc[0, 5:] = 0.5
    assert {*analysis(one_half_mark).flag, *analysis(by_hand).flag} == {""}


def test_the_split_of_choices_tells_stronger_from_weaker_and_says_who():
    log = sat_with_choices()
    log.loc[0, "choice"] = None
    room = marked(log)
    split = choice_split(room, against_the_rest(room), 0).set_index("choice")
    grid = log.pivot(index="student", columns="question", values="choice")
    rest = (grid.drop(columns="Exercise 0") == "A").sum(axis=1)
    assert split.index[[0, -1]].tolist() == ["A", ""]
    for choice, students in grid.groupby(grid["Exercise 0"].fillna("")).groups.items():
        assert set(split.students[choice]) == set(map(str, students))
        assert split.stronger[choice] == (rest[students] > rest.mean()).sum()
    assert split.credit.tolist() == [1] + [0] * (len(split) - 1)


@pytest.mark.parametrize("ticket", sorted((WEEK.parents[1] / "term").glob("Exit*")), ids=lambda path: path.stem[12:])
def test_a_common_slip_on_a_hard_ticket_is_not_taken_for_the_key(ticket):
    sheet = pd.read_csv(ticket)
    questions = sheet.columns[9::3]
    log = sheet.melt(["Username", "Class"], questions, "question", "choice").rename(columns={"Username": "student"})
    log["correct"] = sheet[questions + " [Score]"].melt().value.str.startswith("1")
    for part in (log, log[log.Class == "9X2"]):
        assert set(question_analysis(Classroom.from_frames(part)).flag) == {""}
