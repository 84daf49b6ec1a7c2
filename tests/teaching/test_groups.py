import pytest

from kt_core import DataError
from kt_core.teaching import group_members, group_reasons, make_groups, move_student, root_gaps
from kt_core.teaching.plan import groups_around

KNOWS, LACKS = "1111", "0000"


@pytest.fixture(scope="module")
def small(given):
    lacking = {"a1": "AB", "a2": "AB", "a3": "A", "b1": "B", "b2": "B", "c1": "C", "fine": ""}
    return given({name: {c: LACKS if c in own else KNOWS for c in "ABC"} for name, own in lacking.items()}, "A>B")


def rolls(groups):
    return groups.groupby("group").student.agg(set).to_dict()


def test_students_are_grouped_by_their_root_gap_and_told_why(small):
    groups = make_groups(small)
    assert rolls(groups) == {0: {"fine"}, 1: {"a1", "a2", "a3"}, 2: {"b1", "b2"}, 3: {"c1"}}
    reasons = group_reasons(small, groups).set_index("group")
    assert reasons.concept[[1, 2, 3]].tolist() == ["A", "B", "C"]
    assert reasons.reason[1] == "The root gap for all 3. They have 0 of 12 marks on it."


def test_too_few_groups_leave_out_a_student_whose_gap_they_do_not_cover(small):
    groups = make_groups(small, number=2)
    assert rolls(groups)[0] == {"c1", "fine"}
    assert group_members(small, groups).set_index("student").own_gap["c1"] == "C"
    assert "1 of them has a gap" in group_reasons(small, groups).reason.iloc[-1]


@pytest.mark.parametrize("count", [1, 2, 3, 5, 9])
def test_size_and_number_are_honoured_and_everyone_shares_their_groups_gap(sample, count):
    by_size, by_number = make_groups(sample, size=count), make_groups(sample, number=count)
    assert by_size.query("group > 0").group.value_counts().max() <= count
    assert set(by_number.group) - {0} == set(range(1, count + 1))
    assert sorted(by_size.student) == sorted(by_number.student) == sorted(sample.room.students)
    for row in by_number.query("group > 0").head(6).itertuples():
        assert row.concept in root_gaps(sample, row.student).concept.tolist()


def test_a_moved_student_takes_the_groups_concept_and_the_reason_stays_true(small):
    groups = make_groups(small)
    moved = move_student(groups, "fine", 2)
    assert rolls(moved)[2] == {"b1", "b2", "fine"} and rolls(groups)[0] == {"fine"}
    assert "for 2 of 3" in group_reasons(small, moved).reason[1]
    assert move_student(moved, "c1", 0).set_index("student").concept.isna()["c1"]


def test_an_old_plan_meets_todays_class(small):
    plan = make_groups(small).replace({"student": {"a1": "left"}, "concept": {"C": "Deleted"}})
    assert rolls(group_members(small, plan))[0] == {"a1", "fine"}
    assert "Nobody here has answered" in group_reasons(small, plan).reason[2]


def test_a_group_on_thin_evidence_says_to_check_first(given):
    standing = given({"Ann": {"A": "0"}, "Bo": {"A": "0"}})
    assert group_reasons(standing, make_groups(standing)).reason[0].startswith("Check first")


def test_impossible_requests_get_a_message(small):
    for choice in ({"size": 0}, {"number": 2.5}, {"size": 2, "number": 2}):
        with pytest.raises(DataError, match="size"):
            make_groups(small, **choice)
    with pytest.raises(DataError, match="no longer"):
        move_student(make_groups(small), "a1", 9)


def test_a_reason_gives_a_verdict_only_on_those_with_enough_evidence(given):
    standing = given({"Ann": {"A": "000000"}, "Bo": {"A": "000000"}, "Cy": {"A": "0"}})
    groups = make_groups(standing)
    assert group_reasons(standing, groups).reason[0].startswith("The root gap for 2 of 3, and perhaps for 1 more.")
    later = given({name: {"A": "111111"} for name in ("Ann", "Bo", "Cy")})
    assert group_reasons(later, groups).reason[0].startswith("Not a root gap for anyone here now.")


def test_a_class_gets_three_or_four_groups_and_none_for_what_everyone_is_taught(sample):
    groups = make_groups(sample)
    assert groups.group.max() in (3, 4)
    others = groups_around(sample, groups.concept[0]).frame()
    assert others.group.max() in (3, 4) and groups.concept[0] not in set(others.concept)
