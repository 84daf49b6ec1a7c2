import json

import pandas as pd
import pytest

from kt_core import DataError
from kt_core.importing import Upload
from kt_core.paths import ASSETS
from kt_core.records import concepts, courses, graph, joining, papers, room, roster, rows, tags
from kt_core.records.ledger import Ledger
from kt_core.records.undo import undo
from kt_core.store import course_file

STARTER = next((ASSETS / "curriculum").glob(f"*{course_file.SUFFIX}"))


def read(content):
    return course_file.read(Upload("maths.trellis.json", content))


def test_a_colleague_gets_everything_but_the_children(rich):
    theirs = joining.adopt(Ledger.for_class("9A"), read(course_file.write(rich)))
    assert concepts.listed(theirs) and [own[1:] for own in concepts.listed(theirs)] == [
        own[1:] for own in concepts.listed(rich)
    ]
    assert graph.edges(theirs) == graph.edges(rich)
    assert list(papers.names(theirs).values()) == list(papers.names(rich).values())
    assert sorted(tags.by_question(theirs).values()) == sorted(tags.by_question(rich).values())
    for name in ("boundaries", "pictures", "resources"):
        assert [row[-1] for row in theirs.tables[name]] == [row[-1] for row in rich.tables[name]]
    assert len(theirs.difficulties) == 17  # all but the one left out, and the one that only four answered
    assert (len(theirs.students), len(theirs.answers), room.classroom(theirs)) == (0, 0, None)


def test_no_name_mark_or_choice_is_in_it(add):
    names = [
        f"{given} Quillfeather"
        for given in ["Abe", "Bea", "Cal", "Dot", "Eli", "Fay", "Gus", "Hal", "Ida", "Jon", "Kit"]
    ]
    log = pd.DataFrame(
        [
            (
                name,
                f"{name[:3]}@school.example",
                question,
                7.125 + place,
                20,
                f"guess{place}",
                "Abe Quillfeather retake",
            )
            for place, name in enumerate(names)
            for question in ("Did Bea Quillfeather get 3 + 4 right?", "What is half of ten?")
        ],
        columns=["student", "email", "question", "points", "maximum", "choice", "quiz"],
    )
    ledger = add(Ledger.for_class("Cal Quillfeather's set"), log.to_csv(index=False).splitlines(), "secret file.csv")
    ledger = tags.set_tags(ledger, {asked.id: ["Talk by Dot Quillfeather"] for asked in ledger.questions})
    ledger = ledger.put(rows.Note(roster.in_class(ledger)[0], "Tries hard"))
    text = course_file.write(ledger).decode().lower()
    assert "half of ten" in text
    private = ["quillfeather", "school.example", "guess", ".125", "tries hard", "secret", *(own[:4] for own in names)]
    assert [word for word in private if word.lower() in text] == []


def test_the_marks_of_fewer_than_ten_change_nothing_in_it(add, sheet):
    ash, oak = (add(Ledger.for_class("8B"), sheet("Test", surname, 9)) for surname in ("Ash", "Oak"))
    assert room.classroom(ash).credit.tolist() != room.classroom(oak).credit.tolist()
    assert course_file.write(ash) == course_file.write(oak)


def test_a_colleagues_class_that_sits_its_paper_has_the_tags_and_difficulties(add, sheet):
    shared = read(course_file.write(add(Ledger.for_class("8B"), sheet("Test 1", "Ash"))))
    untagged = ["Name,Q1,Q2,Q3,Q4", "Ann Lee,1,0,1,1", "Bo Ek,0,0,1,0"]
    first = add(joining.adopt(Ledger.for_class("9A"), shared), untagged, "Test 1.csv")
    later = joining.adopt(add(Ledger.for_class("9A"), untagged, "Test 1.csv"), shared)
    for ledger in (first, later):
        classroom = room.classroom(ledger)
        assert classroom.qmatrix().concept.tolist() == ["Adding", "Adding", "Halving", "Halving"]
        assert set(classroom.background.difficulties) == {source.key for source in classroom.sources}


def test_adding_it_twice_adds_nothing_and_adding_it_can_be_undone(whole_week):
    starter = course_file.read(STARTER)
    once = joining.adopt(whole_week, starter)
    assert len(concepts.names(once)) > 70
    assert joining.adopt(once, starter) is once
    undone = undo(once, once.uploads[-1].step)
    assert (concepts.listed(undone), graph.edges(undone)) == (concepts.listed(whole_week), graph.edges(whole_week))


def test_a_courses_own_file_adds_only_difficulties_that_its_classes_already_show(rich):
    preview = joining.preview(rich, read(course_file.write(rich)))
    assert (preview.new_concepts, preview.new_links, preview.new_papers) == ([], [], [])
    after = joining.adopt(rich, read(course_file.write(rich)))
    assert len(after.questions) == len(rich.questions)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_it_opens_after_an_editor_has_saved_it(encoding):
    text = json.dumps(json.loads(STARTER.read_bytes()), indent=4, ensure_ascii=False).replace("\n", "\r\n")
    saved = Upload("course.txt", text.encode(encoding))
    assert course_file.is_course_file(saved)
    assert courses.title(course_file.read(saved)) == "Mathematics 11 to 14"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"trellis_course": 2}, "newer Trellis"),
        ({"links": [{"prerequisite": "A", "concept": "C"}]}, 'the concept "C" is used, but is not listed'),
        ({"links": [{"prerequisite": a, "concept": b} for a, b in ("AB", "BA")]}, "cycle"),
        ({"concepts": [{"name": "A"}, {"name": " A\u00a0"}]}, "listed twice"),
        ({"concepts": [{"name": "A", "level": "soon"}]}, r"concepts\[0\]\.level"),
        ({"questions": [{"label": "Q1", "repeats": 1}]}, "itself a repeat"),
        ({"questions": [{"label": "Q1", "maximum": 0}]}, r"questions\[0\]\.maximum"),
        ({"papers": [{"name": "T"}], "questions": [{"label": "Q1", "paper": "T"}] * 2}, "listed twice"),
    ],
)
def test_a_faulty_file_is_refused_with_the_reason(changes, message):
    sound = {"trellis_course": 1, "name": "Maths", "concepts": [{"name": "A"}, {"name": "B"}]}
    with pytest.raises(DataError, match=rf"maths\.trellis\.json.*{message}"):
        read(json.dumps(sound | changes).encode())


def test_a_file_cut_short_is_refused():
    with pytest.raises(DataError, match="not a sound course file"):
        read(STARTER.read_bytes()[:5000])
