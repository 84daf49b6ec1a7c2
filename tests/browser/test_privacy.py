import http.client
import os
import re
import shutil
import subprocess

import pandas as pd
import pytest

from kt_core.importing import Upload
from tests.one_class import one_class

SAMPLE = one_class()
NAME_PARTS = {part for name in SAMPLE.room.students for part in name.split()}

# Any address in these is on the test's own server, where a request for "probe" shows that text became markup.
AWKWARD = [
    "<img src=/probe.png onerror=document.title='probe'>",
    "![x](/probe.png) **bold** [a](/probe)",
    '<a href="/probe">x</a></script>',
    "=1+2 $x^2$ %{y} `code`",
    "Robert'); DROP TABLE answers;--",
    "../../probe :red[x] :streamlit: a->b",
]


def names_in(text):
    return NAME_PARTS & set(re.findall(r"[^\W\d_]+", text))


def test_names_that_look_like_markup_stay_text_on_every_page(open_tab, server):
    def awkward(column, kind):
        return column.map({name: f"{AWKWARD[n % 6]} {kind}{n}" for n, name in enumerate(column.unique())})

    log = SAMPLE.responses.merge(SAMPLE.qmatrix.drop_duplicates("question")).astype(str).query("student < 'H'")
    log = log.assign(**{name: awkward(log[name], name[:3]) for name in ("student", "question", "concept", "quiz")})
    concepts = log.concept.unique()
    tables = [
        log.drop(columns="concept").assign(section=AWKWARD[1]),
        log[["question", "concept"]].drop_duplicates(),
        pd.DataFrame({"prerequisite": concepts[:-1], "concept": concepts[1:]}),
    ]
    files = [Upload(f"![x](probe{n}).csv", table.to_csv(index=False).encode()) for n, table in enumerate(tables)]
    tab, requests = open_tab(server), []
    tab.page.on("request", lambda request: requests.append(request.url))
    tab.open_class(server.store.create_class(AWKWARD[1], files))

    assert tab.page.locator("h1").inner_text() == AWKWARD[1]
    assert set(tab.page.locator(".heatmap tbody th").all_text_contents()) == set(log.student)
    tab.cell(log.student.iloc[0], concepts[0]).hover()
    assert concepts[0] in tab.page.locator(".heatmap .tip").inner_text()
    assert b"\n=" not in tab.download("Download CSV")
    tab.cell(log.student.iloc[0], concepts[0]).click()
    tab.page.locator(".graph").wait_for()
    tab.settle().page.mouse.move(*tab.node(concepts[0]))
    assert tab.page.locator(".vis-tooltip").filter(visible=True).inner_text().startswith(concepts[0])
    tab.page.get_by_text("Answer by answer").click()
    tab.page.locator(".js-plotly-plot .ytick").filter(has_text="$x^2$").first.wait_for()

    made_of_names = 'img[src*="probe"], a[href*="probe"], a[*|href*="probe"], .katex, img[alt*="treamlit"]'
    for name in tab.screens():
        assert tab.page.evaluate("query => document.querySelector(query)?.outerHTML", made_of_names) is None
        assert not tab.page.locator("strong", has_text=re.compile("^bold$")).count(), name
        assert "probe" not in tab.page.title()
    assert not [url for url in requests if "probe" in url]


def test_the_running_server_guards_pages_and_downloads_and_prints_the_link_that_opens_them(app):
    def get(path, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", app.server.port)
        connection.request("GET", path, headers={"Connection": "close"} | headers)
        with connection.getresponse() as response:
            return response.status, response.getheader("set-cookie", "").split(";")[0]

    download = app.saved_by(app.download_buttons()[0]).url.removeprefix(app.server.url)
    token = re.search(r"\?token=\S+", app.server.output)[0]
    _, cookie = get(f"/{token}", Host="school.example")
    for path in "/", "/student", "/_stcore/health", download:
        assert get(path)[0] == get(path, Host="school.example", Cookie=cookie)[0] == 200
        assert get(path, Host="school.example")[0] == get(path, **{"X-Forwarded-For": "192.0.2.7"})[0] == 403


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root can start another user's process")
@pytest.mark.skipif(shutil.which("curl") is None, reason="needs curl, which any user can run")
def test_another_account_on_this_computer_is_refused_unless_it_has_the_link(server):
    def get(user, path, *options):
        command = ["curl", "-qs", "--noproxy", "*", "-w", "%{http_code}", *options, f"{server.url}{path}"]
        return subprocess.run(command, user=user, cwd="/", capture_output=True, text=True, check=True).stdout

    nobody = 65534
    for path in "/", "/class", "/_stcore/health":
        assert get(os.geteuid(), path).endswith("200")
        assert get(nobody, path).endswith("403")
    assert "terminal" in get(nobody, "/")
    link = re.search(rf"{server.url}(/\?token=\S+)", server.output)[1]
    assert get(nobody, link, "--location", "--cookie", "").endswith("200")


def test_projector_mode_stays_on_through_back_and_bookmarks_and_replaces_names_in_titles(open_tab, server):
    sheet = Upload("Wei Luo retake.csv", b"Name,Is Bo Chan right?,Q2\nWei Luo,1,0\nBo Chan,0,1\nZara Quist,1,1")
    class_id = server.store.create_class("Tutoring Luo, Wei", [sheet])
    named = re.compile("Wei|Luo|Chan|Zara|Quist")
    desk = open_tab(server, class_id)
    tab = open_tab(server, class_id).visit("student").visit("class").open_class(class_id).projector()
    for _ in range(3):
        tab.page.go_back()
        assert not named.search(tab.settle().page.content()), tab.page.url
    assert re.search("Student [A-Z] retake", tab.visit("class").text())

    assert "Wei Luo" in desk.visit("student").visit("class").text()
    bookmark = open_tab(server, class_id)
    assert not named.search(bookmark.page.content())
    assert "Wei Luo" in bookmark.projector().text()
    assert not named.search(bookmark.open_class(class_id).page.content()), "the first tab still has it on"
    bookmark.projector()
    tab.projector()
    assert "Wei Luo" in bookmark.open_class(class_id).text()
    server.store.erase_class(class_id)


def test_the_filter_and_the_student_outlast_a_reload_back_and_the_projector_switch(open_tab, server):
    rows = ["Name,Section,Q1,Q2,Q3", "Ann Lee,7A,0,0,0", "Bo Chan,7B,1,0,0", "Cy Dunn,7B,1,1,0", "Di Ford,7B,1,1,1"]
    tab = open_tab(server, server.store.create_class("Kept", [Upload("Quiz.csv", "\n".join(rows).encode())]))
    tab.click("Filter").select("Sections", "7B").page.keyboard.press("Escape")
    tab.visit("student").select("Student", "Di Ford").visit("class").page.reload()
    assert "Bo Chan" in tab.settle().text() and "Ann Lee" not in tab.text()
    tab.page.go_back()
    tab.page.locator(".st-key-here-student").wait_for()
    box = tab.settle().page.get_by_role("combobox", name="Student")
    assert box.input_value() == "Di Ford" and tab.button("7B").is_visible()

    marks = tab.show("Why").page.locator(".st-key-concept-card").inner_text()
    tab.projector()
    assert re.fullmatch(r"Student \d", box.input_value())
    assert tab.page.locator(".st-key-concept-card").inner_text() == marks
    tab.projector()
    assert box.input_value() == "Di Ford"


def test_a_download_holds_what_was_typed_just_before_the_click_and_nobody_erased_since(app, harness):
    words_in = harness.words_in

    def note(words):
        app.page.get_by_role("textbox").first.fill(words)
        return words_in(app.download("Download this report"))

    app.visit("reports")
    assert "Keep at it" in note("Keep at it")
    app.select("Student", "Wei Luo")
    second = note("A fine term")
    assert "Wei Luo" in second and "A fine term" in second and "Keep at it" not in second

    store = app.server.store
    store.erase_student(app.class_id, store.roster(app.class_id).query("student == 'Wei Luo'").index[0])
    workbook = words_in(app.download("Download the workbook"))
    assert len(names_in(workbook)) > 30 and "Luo" not in workbook
