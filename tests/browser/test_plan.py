"""The Plan page: a teacher's week, changing the plan, and the course's practice."""

import io
from datetime import date

from PIL import Image
from pypdf import PdfReader

from kt_core.importing import Upload
from kt_core.records import lessons, practice

NAMES = [
    f"{name} Pupil{number}" for number, name in enumerate(["Ada", "Ben", "Cai", "Dev", "Eve", "Fay", "Gus", "Hal"])
]


def quiz(name, day, concept, wording, right):
    """Six questions. A student gets as many right as `right` gives for their place, and else makes one common slip."""
    rows = [
        f"{student},{name},{day},{wording.format(n)},{concept},{int(knows)},{n if knows else 'x + 1'}"
        for place, student in enumerate(NAMES)
        for n in range(2, 8)
        for knows in [(n + place) % 6 < right(place)]
    ]
    return Upload(f"{name}.csv", "\n".join(["student,quiz,date,question,concept,correct,choice", *rows]).encode())


ADDING = quiz("Adding", "2026-09-14", "Adding", "Work out {} + 0", lambda place: 0 if place < 2 else 6)
BRACKETS = quiz("Brackets", date.today(), "Expanding", "Expand {}(x + 1)", lambda place: 1)


def pages(pdf):
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(pdf)).pages]


def part(tab, key):
    return " ".join(tab.page.locator(f'[class*="st-key-{key}"]').first.inner_text().replace("\u2060", "").split())


def dropped(upload):
    return {"name": upload.name, "mimeType": "application/octet-stream", "buffer": upload.content}


def test_a_new_quiz_is_five_clicks_from_sheets_and_its_recheck_gives_the_verdict(open_tab, server):
    tab = open_tab(server, server.store.create_class("Week", [ADDING]))
    tab.page.evaluate("window.clicks = 0; addEventListener('mousedown', () => window.clicks++, true)")
    tab.visit("add_results")
    with tab.page.expect_file_chooser() as chooser:
        tab.page.get_by_test_id("stFileUploaderDropzone").locator("button").click()
    chooser.value.set_files(dropped(BRACKETS))
    tab.click("Add to this class").visit("plan")
    starter, *sheets, answers = pages(tab.download("Print the sheets"))
    assert 0 < tab.page.evaluate("window.clicks") <= 5
    assert "Expanding" in starter and "Answers" in answers
    assert [[name for name in NAMES if name in sheet] for sheet in sheets] == [[name] for name in NAMES]
    assert "8 of 8 need help" in part(tab, "plan-everyone") and "wrote x + 1" in part(tab, "plan-everyone")

    tab.click("I taught this").click("Record the lesson")
    assert "Worked" not in tab.text() and "Not yet" not in tab.text()
    asked = tab.download("GIFT for Moodle").count(b"::[html]")
    assert f"{asked} questions" in part(tab, "recheck-") and "Expand" in pages(tab.download("Print the recheck"))[0]

    tab.click("Type the marks").page.locator(".marks input:focus").wait_for()
    tab.page.keyboard.type("1" * asked * len(NAMES))
    tab.page.locator(".marks:not([data-state=saving])").wait_for()
    tab.settle().visit("plan")
    assert "Worked Expanding" in part(tab, "verdict-") and "They got 32 of 32 marks" in part(tab, "verdict-")
    assert NAMES[0].encode() in tab.click("Each student").download("Download CSV")
    tab.page.keyboard.press("Escape")
    assert "Expanding Worked" in part(tab.settle().visit("class"), "verdicts")
    hidden = tab.projector().visit("plan").click("Each student").download("Download CSV").decode()
    assert "Student " in hidden and "Pupil" not in hidden + tab.page.content()


def test_a_moved_student_and_an_empty_group_survive_a_reload_and_back(open_tab, server):
    class_id = server.store.create_class("Groups", [ADDING, BRACKETS])
    tab = open_tab(server, class_id, "groups")
    assert NAMES[0] in part(tab, "group-1") and NAMES[5] in part(tab, "group-0")
    tab.page.locator(".st-key-change-group-1 button").press("Enter")
    tab.settle().select("Students", NAMES[5]).page.keyboard.press("Tab")
    tab.click("Save")
    tab.click("Add a group").select("Concept", "Expanding (8 need help)").click("Save")
    tab.visit("class").page.go_back()
    tab.settle().page.reload()
    assert NAMES[5] in part(tab.settle(), "group-1") and "Nobody is in it yet" in part(tab, "group-2")
    assert NAMES[5] in tab.click("Start again").page.locator(".st-key-group-0").inner_text().replace("\xa0", " ")

    tab.show("Did it work?").click("Record another lesson").select("Concept", "Adding").click("Record the lesson")
    assert "No marks yet Adding" in part(tab, "verdict-")
    assert "4 questions, to check Adding" in tab.click("Set them as a recheck").text()
    assert not lessons.of_class(tab.click("I did not teach this").server.store.ledger(class_id))


def test_typed_and_uploaded_practice_stays_text_and_a_bad_picture_is_refused(open_tab, server):
    class_id = server.store.create_class("Practice", [ADDING, BRACKETS])
    tab = open_tab(server, class_id, "plan").show("Practice").click("Add a question")
    wording = "Expand ![x](http://example.org/x.png) *2*(y + 1)"
    tab.page.get_by_role("textbox", name="Question").fill(wording)
    upload = tab.page.get_by_role("dialog").locator("input[type=file]")
    upload.set_input_files(dropped(Upload("shape.png", b"not a picture")))
    tab.page.get_by_text("this is not a whole PNG").wait_for()
    picture = io.BytesIO()
    Image.new("RGB", (60, 40)).save(picture, "png")
    upload.set_input_files(dropped(Upload("shape.png", picture.getvalue())))
    assert wording in tab.click("Save the question").text() and len(server.store.ledger(class_id).pictures) == 1

    tab.click("Upload many")
    upload.set_input_files(dropped(Upload("links.csv", b"concept;link\nexpanding;http://example.org/more\n")))
    tab.click("Add 1 row")
    assert practice.links(server.store.ledger(class_id)) == {"Expanding": ("http://example.org/more",)}
    printed = " ".join(pages(tab.show("Next lesson").download("Print the sheets")))
    assert wording in printed and "http://example.org/more" in printed
