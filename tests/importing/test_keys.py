"""Chosen options: marked against a key, and kept from every layout that has them."""

import pytest

from kt_core.importing import KeyNeeded, UnknownLayout, read_log

CHOSEN = ["Ann Roe,A,b,C", "Bo Ek,B,B,A", "Cy Day,A,D,"]
RIGHT = {"Ann Roe": {"Q1": 1, "Q2": 1, "Q3": 1}, "Bo Ek": {"Q1": 0, "Q2": 1, "Q3": 0}, "Cy Day": {"Q1": 1, "Q2": 0}}
SHEETS = {
    "under the header": ["Name,Q1,Q2,Q3", "Key,A,B,C", *CHOSEN],
    "above the header": ["answer key,a,b,c", "Name,Q1,Q2,Q3", *CHOSEN],
    "at the foot": ["Name,Q1,Q2,Q3", *CHOSEN, "", "Correct answer,A,B,C", "% correct,67%,67%,50%"],
    "called Correct": ["Name,Q1,Q2,Q3", "Correct,A,B,C", *CHOSEN],
    "with a total": ["Name,Q1,Q2,Q3,Score", "KEY,A,B,C,3", "Ann Roe,A,B,C,3", "Bo Ek,B,B,A,1", "Cy Day,A,D,,1"],
    "with worths": ["Name,Q1,Q2,Q3", "Key,A,B,C", "Points,2,1,3", *CHOSEN],
    "with an id": ["ID,Name,Q1,Q2,Q3", "0,Answer Key,A,B,C", *(f"{n + 41},{row}" for n, row in enumerate(CHOSEN))],
    "in the ids": ["ID,Name,Q1,Q2,Q3", "KEY,,A,B,C", *(f"{n + 41},{row}" for n, row in enumerate(CHOSEN))],
    "numbers": ["key,1,2,3", "Name,Q1,Q2,Q3", "Ann Roe,1,2,3", "Bo Ek,2,2,1", "Cy Day,1,4,"],
    "short answers": ["Name,Q1,Q2,Q3", "Answers,0.5,Paris,TRUE", "Ann Roe,.50,paris,T", "Bo Ek,2,Paris,False",
                      "Cy Day,0.5,Rome,"],
    "either, and both": ["Name,Q1,Q2,Q3", "Key,A/C,BD,C", "Ann Roe,A,DB,C", 'Bo Ek,B,"B,D",A', "Cy Day,C,B,"],
    "in columns": ["Name,Q1,Q1 Key,Q2,Q2 Key,Q3,Q3 Key", "Ann Roe,A,A,B,B,C,C", "Bo Ek,B,A,C,C,A,C",
                   "Cy Day,A,A,D,B,,C"],
    "on its side": ["Question,Key,Ann Roe,Bo Ek,Cy Day", "Q1,A,A,B,A", "Q2,B,B,B,D", "Q3,C,C,A,"],
    "with an absence": ["Name,Q1,Q2,Q3", "Key,A,B,C", *CHOSEN, "Di Fox,A,B,S", "Ed Gray,abs,abs,abs"],
    "with other columns": ["Name,Q1,Q2,Q3,Source,Tier", *(row + ",scan,H" for row in ("Key,A,B,C", *CHOSEN))],
    "all A": ["Name,Q1,Q2,Q3", "Key,A,A,A", "Ann Roe,A,A,A", "Bo Ek,B,A,C", "Cy Day,A,B,"],
}  # fmt: skip


@pytest.mark.parametrize("sheet", SHEETS)
def test_options_are_marked_against_the_key_wherever_it_is(read, credits, sheet):
    receipt = read(*SHEETS[sheet])
    assert credits(receipt) == RIGHT
    assert receipt.answers.choice.notna().all()


def test_with_no_key_it_is_asked_for(read, credits):
    lines = "Name,Q1,Q2,Q3", *CHOSEN
    with pytest.raises(KeyNeeded, match="--key") as asked:
        read(*lines)
    assert asked.value.options["Q1"] == ["A", "B"]
    for key in ("ABC", "a, b, c", {"1": "A", "Q2": "B", "q3": "C"}):
        assert credits(read(*lines, key=key)) == RIGHT
    assert read(*lines, key="ABC").questions.key.tolist() == ["A", "B", "C"]


def test_a_key_of_numbers_that_could_be_maxima_is_asked_about(read):
    lines = "Name,Q1,Q2", "Key,2,3", "Ann Roe,2,1", "Bo Ek,0,3"
    with pytest.raises(UnknownLayout, match="right options, or the maxima"):
        read(*lines)
    assert read(*lines, rows={2: "maximum"}).table().credit.round(2).tolist() == [1, 0.33, 0, 1]
    assert read(*lines, rows={2: "key"}).table().credit.tolist() == [1, 0, 0, 1]


def test_two_keys_are_not_mixed(read):
    with pytest.raises(UnknownLayout, match="second key"):
        read("Name,Q1,Q2,Q3", "Key A,A,B,C", "Key B,C,A,B", *CHOSEN)


@pytest.mark.parametrize(
    ("case", "first", "essays"),
    [
        ("canvas-classic", "80", 0), ("canvas-new-quizzes", "45", 1), ("blackboard-original", "100", 1),
        ("zipgrade", "A", 0), ("more/brightspace", "Iron", 0), ("more/marks-heading", "B", 0), ("more/riiid", "1", 0),
        ("more/section-totals", "A", 0), ("more/rexams", "01000", 0),
    ],
)  # fmt: skip
def test_a_download_keeps_its_choices_but_none_that_were_marked_by_hand(sample, case, first, essays):
    answers = read_log(sample(case)).answers
    assert answers.choice.iloc[0] == first
    assert answers.groupby("question").choice.count().eq(0).sum() == essays


def test_an_essay_in_a_form_is_not_kept_but_a_long_option_is(read):
    option = "Because the angles on a straight line add up to a half turn"
    header = "Timestamp,Name,Name [Score],Why?,Why? [Score],Explain,Explain [Score]"
    essays = ["no idea", *(f"I think that it is so since my dog told me {n} times" for n in range(3))]
    rows = [f"2026/10/15 1:13:09 PM,Kid {'abcd'[n]},-- / 0,{option},1.00 / 1,{essays[n]},1.00 / 3" for n in range(4)]
    assert read(header, *rows).answers.choice.cat.categories.tolist() == [option]


def test_a_log_of_choices_is_marked_against_its_key_or_asks_for_one(read, credits):
    right = {"a": {"1": 1, "2": 0}, "b": {"1": 0}}
    assert credits(read("student,question,answer,key", "a,1,B,B", "a,2,C,A", "b,1,A,B")) == right
    lines = "student,question,answer", "a,1,B", "a,2,C", "b,1,A"
    with pytest.raises(KeyNeeded):
        read(*lines)
    assert credits(read(*lines, key={"1": "B", "2": "A"})) == right


def test_a_scanners_penalty_is_no_slip(read):
    receipt = read("Name,Q 1 Options,Q 1 Key,Q 1 Marks", "Ann Roe,A,A,4", "Bo Ek,B,A,-1")
    assert receipt.table().credit.tolist() == [1, 0]
