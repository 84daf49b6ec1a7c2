import pytest

from kt_core import DataError, teaching
from kt_core.records import grading, notes, paper_making, questions, remarking, roster, tags, typed_marks
from kt_core.records.ledger import Ledger
from kt_core.records.mark_sheet import papers_by_recency
from kt_core.records.paper_making import Draft
from kt_core.records.room import classroom
from kt_core.records.typed_marks import Change, Stroke
from kt_core.records.undo import undo
from kt_core.teaching import quiz

CHOSEN = {"Ann Lee": "3x + 12", "Bo Chen": "3X+12", "Cy Diaz": "3x + 4", "Di Fox": "12"}


def export(key):
    rows = [f"{name},Quiz,Expand 3(x + 4),{choice},{int(choice == key)}" for name, choice in CHOSEN.items()]
    return ["student,quiz,question,choice,correct", *rows, *(f"{name},Quiz,Halve 8,4,1" for name in CHOSEN)]


@pytest.fixture(scope="module")
def miskeyed(upload):
    return upload(Ledger.for_class("8B"), export("3x + 4"))


def test_a_new_paper_waits_with_its_roster_maxima_and_concepts(blank, last_sheet):
    sheet = last_sheet(blank)
    assert sheet.names == ["Ann Lee", "Bo Chen", "Cy Diaz"]
    assert (sheet.maxima.tolist(), sheet.concepts[1]) == ([1, 3, 12], ["Ratio", "Area"])
    assert papers_by_recency(blank) == ([], [sheet.paper.id])


@pytest.mark.parametrize(
    ("name", "drafts", "cause"),
    [
        ("test  4", [Draft("1")], "already a paper"),
        (" ", [Draft("1")], "needs a name"),
        ("New", [], "at least one"),
        ("New", [Draft("Q1"), Draft("1")], "Two questions are called"),
        ("New", [Draft("1", 0), Draft(" ")], "row 1 needs a maximum(.|\n)*row 2 needs a label"),
        ("New", [Draft("1", float("nan"))], "needs a maximum"),
        ("New", [Draft(str(n)) for n in range(501)], "over the limit"),
    ],
)
def test_a_paper_that_cannot_be_marked_is_refused(blank, name, drafts, cause):
    with pytest.raises(DataError, match=cause):
        paper_making.make_paper(blank, name, drafts)


def test_revising_changes_only_what_the_teacher_changed(blank, last_sheet):
    sheet = last_sheet(blank)
    before = paper_making.drafts_of(blank, sheet.questions)
    meanwhile = tags.set_tags(blank, {before[0].id: ["Angles"]})
    after = [before[0]._replace(maximum=2), before[2]._replace(label="3", text="Find x"), Draft("4", 5, ("Area",))]
    revised = last_sheet(paper_making.revise(meanwhile, sheet.paper.id, before, after))
    assert quiz.titles(revised) == ["Question 1a", "3: Find x", "Question 4"]
    assert (revised.maxima.tolist(), revised.concepts) == ([2, 12, 5], [["Angles"], ["Area"], ["Area"]])


def test_a_question_with_marks_keeps_them_and_its_label(uploaded, blank, last_sheet):
    sheet = last_sheet(uploaded)
    first, second = before = paper_making.drafts_of(uploaded, sheet.questions)
    for after, cause in (
        ([first], "has marks"),
        ([first, second._replace(label="Q3")], "keeps its label"),
        ([first, second._replace(maximum=3)], "highest mark"),
    ):
        with pytest.raises(DataError, match=cause):
            paper_making.revise(uploaded, sheet.paper.id, before, after)
    with pytest.raises(DataError, match="has marks"):
        paper_making.delete(uploaded, sheet.paper.id)
    assert not paper_making.delete(blank, last_sheet(blank).paper.id).questions


def test_a_grade_begins_at_its_boundary_and_needs_every_mark(uploaded, last_sheet):
    sheet = last_sheet(uploaded)
    graded = grading.set_boundaries(uploaded, sheet.paper.id, [("B", 3), ("A", 6)])
    assert quiz.totals(last_sheet(graded)).grade.tolist() == ["A", "", "B"]
    gap = typed_marks.enter(graded, [Stroke([Change(int(sheet.students[2]), sheet.questions[0].id, None)])])
    assert quiz.totals(last_sheet(gap)).grade.tolist() == ["A", "", ""]
    for given in ([("A", 8)], [("", 1)], [("A", 1), ("a", 2)], [("A", 1), ("B", 1)], [("A", float("nan"))]):
        with pytest.raises(DataError):
            grading.set_boundaries(uploaded, sheet.paper.id, given)


def test_the_model_hears_that_a_paper_was_harder(uploaded, last_sheet):
    paper = last_sheet(uploaded).paper
    assert classroom(grading.set_pitch(uploaded, paper.id, "harder")).background.pitches == {paper.name: "harder"}


def test_a_question_is_marked_again_in_any_spelling_and_that_can_be_undone(miskeyed, grid, last_sheet):
    def marks(ledger):
        return [row[0] for row in grid(ledger)]

    question = last_sheet(miskeyed).questions[0].id
    rekeyed = remarking.mark_against(miskeyed, question, "3x + 12")
    assert marks(rekeyed) == [1, 1, 0, 0]
    assert marks(remarking.accept_too(miskeyed, question, "3x + 12")) == [1, 1, 1, 0]
    assert marks(remarking.accept_too(rekeyed, question, "12")) == [1, 1, 0, 1]
    assert teaching.scores(classroom(rekeyed)).points.tolist() == [2, 2, 1, 1]
    for back in (undo(rekeyed, list(rekeyed.history)[-1].step), remarking.mark_as_in_files(rekeyed, question)):
        assert marks(back) == [0, 0, 1, 0]
        assert back.questions[question] == miskeyed.questions[question]


def test_only_a_choice_that_somebody_made_can_be_the_key(miskeyed, uploaded, last_sheet):
    for ledger, cause in ((miskeyed, "Nobody gave"), (uploaded, "no key")):
        with pytest.raises(DataError, match=cause):
            remarking.mark_against(ledger, last_sheet(ledger).questions[0].id, "7")


def test_a_left_out_question_is_offered_back_only_when_an_export_has_marked_it_again(miskeyed, upload, last_sheet):
    question = last_sheet(miskeyed).questions[0].id
    out = questions.set_left_out(miskeyed, [question], True)
    assert quiz.totals(last_sheet(out)).maximum.tolist() == [1] * 4
    remarked = upload(out, export("12"))
    longer = upload(out, [*export("3x + 4"), "Ed Gray,Quiz,Expand 3(x + 4),12,0", "Ed Gray,Quiz,Halve 8,4,1"])
    offers = [remarking.left_out_and_remarked(own, own.uploads[-1].step) for own in (remarked, longer)]
    assert [[asked.id for asked in offer] for offer in offers] == [[question], []]


def test_a_note_belongs_to_one_student_and_keeps_its_lines(blank, last_sheet):
    ann, bo, _ = last_sheet(blank).students.tolist()
    noted = notes.set_class_note(notes.set_student_note(blank, bo, " Well done.\r\n\r\nKeep going. "), "Hello")
    assert (notes.student_notes(noted), notes.class_note(noted)) == ({bo: "Well done.\n\nKeep going."}, "Hello")
    merged = roster.merge(noted, bo, ann)
    assert list(notes.student_notes(merged)) == [ann]
    assert not notes.student_notes(notes.set_student_note(merged, ann, ""))
    with pytest.raises(DataError, match="room for 400"):
        notes.set_class_note(blank, "x" * 401)
