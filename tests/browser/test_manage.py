"""The Manage page, as a teacher uses it."""

from kt_core.importing import Upload
from kt_core.records import concepts, graph, papers

ROW_HEIGHT = 35


def sheet(quiz, *names, topics="Adding,Adding,Halving"):
    rows = [f"{name},{place % 2},1,0" for place, name in enumerate(names)]
    return Upload(f"{quiz}.csv", "\n".join(["Name,Q1,Q2,Q3", f"Topic,{topics}", *rows]).encode())


def make(server, name, *files):
    class_id = server.store.create_class(name, files)
    server.store.set_setting(class_id, "model", "logistic")  # the quickest to train
    return class_id


def tick(tab, row):
    """A table is a canvas, so its boxes are found by their place."""
    grid = tab.page.get_by_test_id("stDataFrame").filter(visible=True).first
    grid.click(position={"x": 16, "y": ROW_HEIGHT * (row + 1.5)}, delay=30)
    tab.page.get_by_text("1 student ticked").wait_for()
    return tab.settle()


def drop(tab, name, content):
    tab.page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})
    tab.page.locator('[class*="st-key-own-file-"]').get_by_text(name).last.wait_for()
    return tab.settle()


def dialog(tab):
    return tab.page.get_by_role("dialog").inner_text().replace("\u2060", "")


def test_a_student_is_erased_and_the_class_is_exported_erased_and_restored(server, open_tab):
    names = "Ann Lee", "Grace Long", "Zed Diaz"
    class_id = make(
        server, "Exported", sheet("Long division", *names), sheet("Grace retake", *names[1:], topics="A,B,C")
    )
    tab = tick(open_tab(server, class_id, "manage"), 1).click("Erase student")
    boxes = tab.page.get_by_role("dialog").get_by_role("checkbox")
    assert "Long division → (erased) division" in dialog(tab)
    assert [box.is_checked() for box in boxes.all()] == [False, True]
    tab.click("Erase for good")
    before = server.store.classroom(class_id)
    assert (list(before.students), list(before.quizzes)) == (
        ["Ann Lee", "Zed Diaz"],
        ["Long division", "(erased) retake"],
    )

    export = tab.show("Export and share").download("Export the class")
    tab.show("Classes").click("Erase the class").click("Erase for good")
    assert class_id not in [info.id for info in server.store.classes()]

    assert "Exported: 2 students, 9 marks" in drop(tab.open(), "small.zip", export).text()  # on the first screen
    tab.click("Restore")
    assert server.store.classroom(server.store.classes()[-1].id).fingerprint == before.fingerprint


def test_an_undo_is_previewed_and_outlasts_a_reload_and_a_rename(server, open_tab):
    class_id = make(server, "Undoing", sheet("Test", "Ann Lee", "Bo Chan"))
    server.store.change(class_id, graph.change_edges, [("Adding", "Halving")])
    server.store.change(class_id, concepts.rename, ["Adding"], "**Sums**")
    tab = open_tab(server, class_id, "manage").show("History").open_class(class_id, "manage")
    tab.page.get_by_role("button", name="Undo").nth(1).click()
    assert "Takes out 1 link: **Sums** → Halving" in dialog(tab.settle())
    tab.click("Undo it")
    ledger = server.store.ledger(class_id)
    assert (graph.edges(ledger), concepts.names(ledger)) == ({}, ["**Sums**", "Halving"])

    tab.show("Classes").page.get_by_label("Class name").fill("Typed")
    tab.click("Rename the class")
    assert server.store.info(class_id).name == "Typed"
    tab.page.locator(".st-key-undo-bar").get_by_role("button", name="Undo").click()
    tab.settle()
    assert server.store.info(class_id).name == "Undoing"


def test_two_classes_are_joined_a_student_moves_and_a_new_year_begins(server, open_tab):
    store = server.store
    first = make(server, "7A", sheet("Test", "Ann Lee", "Bo Chan"))
    second = make(server, "7B", sheet("Test", "Cy Diaz", "Di Eze", topics="Adding,Adding,Halvings"))
    tab = open_tab(server, first, "manage").show("Classes").select("Class to join", "7B").click("See what matches")
    assert "1 concept to add: Halvings" in dialog(tab)
    tab.page.get_by_text("Halving and Halvings").click()
    assert "concept to add" not in dialog(tab.settle())
    tab.click("Join them")
    assert (list(store.course(second).concepts), len(store.course(second).questions)) == (["Adding", "Halving"], 3)

    tick(tab.show("Students"), 0).select("Another class", "7B").click("Move")
    assert sorted(store.classroom(second).students) == ["Ann Lee", "Cy Diaz", "Di Eze"]

    tab.show("Classes").click("Begin a new year").page.get_by_label("The new classes").fill("7C")
    tab.button("Begin the year").click()
    tab.page.locator(".st-key-here-add_results").wait_for()
    tab.visit("manage").show("Classes").click("Erase the earlier years").click("Erase for good")
    ledger = store.ledger(store.classes()[-1].id)
    assert ([own.name for own in ledger.classes], len(ledger.students)) == (["7C"], 0)
    assert list(papers.names(ledger).values()) == ["Test"]

    shared = tab.show("Export and share").download("Download the course file")
    colleague = store.create_class("Colleague's")
    assert (
        "2 concepts to add"
        in drop(tab.open_class(colleague, "manage").show("Export and share"), "a.json", shared).text()
    )
    tab.click("Add the course")
    assert concepts.names(store.ledger(colleague)) == ["Adding", "Halving"]


def test_a_backup_is_restored_and_a_file_cut_to_nothing_is_mended(serve, open_tab):
    server = serve()
    class_id = make(server, "8B", sheet("Test", "Ann Lee", "Bo Chan"))
    tab = open_tab(server, class_id, "manage").show("Backups").click("Back up now")
    server.store.create_class("Later")
    assert "It does not have Later" in dialog(tab.click("Restore"))
    tab.click("Restore this backup")
    assert [info.name for info in server.store.classes()] == ["8B"]

    (server.home / "trellis.sqlite").write_bytes(b"")
    assert "is damaged" in tab.open_class(class_id).text()
    tab.click("Mend from the backup").page.locator(".heatmap").wait_for()
    assert list(server.store.classroom(class_id).students) == ["Ann Lee", "Bo Chan"]
