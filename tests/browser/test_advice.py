"""The advice on the Class and Student pages, against what the API gives."""

import re

import pandas as pd
import pytest

from kt_core import teaching


def opened(tab, key):
    """The text and first table of the evidence behind a card's first statement."""
    tab.page.locator(f".st-key-statement-{key}-0 button").click()
    dialog = tab.page.get_by_role("dialog")
    with tab.page.expect_download() as started:
        dialog.get_by_role("button", name="Download CSV").first.click()
    text = dialog.inner_text()
    dialog.get_by_role("button", name="Close").click()
    dialog.wait_for(state="detached")
    return text, pd.read_csv(started.value.path())


def test_the_three_questions_and_next_steps_open_their_evidence(app, saved_model):
    room = app.server.store.classroom(app.class_id)
    standing = teaching.Standing(room, saved_model(app.class_id).mastery(room))
    concept = teaching.reteach(standing).iloc[0]
    text, students = opened(app, "reteach")
    assert text.startswith(concept.concept) and f"{concept.needs_help} are at Needs help" in text
    assert students.level.str.contains("Needs help").sum() == concept.needs_help
    student = teaching.needs_me(standing).student[0]
    assert opened(app, "needs-me")[0].startswith(student)
    text, changes = opened(app, "changed")
    assert "Quiz 6" in text
    assert sorted(changes.after) == pytest.approx(sorted(teaching.changes(standing).concepts.after), abs=0.005)

    app.page.locator(".st-key-statement-needs-me-0 button").click()
    app.page.get_by_role("link", name="Open this student").click()
    app.page.locator(".st-key-next-steps").wait_for()
    gap = teaching.root_gaps(standing, student).iloc[0]
    assert re.search(f"root gap.*{gap.concept}.*{gap.path[-1]}", app.settle().text())
    text, concepts = opened(app, "next-steps")
    assert concepts.concept.tolist() == [gap.concept, *gap.blocks] and "Questions to try" in text
