from kt_core.dashboard.widgets.sidebar import class_labels
from kt_core.records import courses
from kt_core.store import shared_store


def test_the_picker_keeps_a_course_together_puts_earlier_years_last_and_tells_all_classes_apart(monkeypatch):
    monkeypatch.setattr("kt_core.dashboard.state.session.projector", lambda: False)
    store = shared_store()
    first = store.create_class("8B")
    store.create_class("Chess club")
    for _ in range(2):
        store.change(first, courses.new_year, ["8B"])
    store.create_class("8C", beside=first)
    store.change(first, courses.rename_course, "Maths")
    labels = list(class_labels(store.classes()).values())
    assert labels[:4] == ["8B · Maths", "8C · Maths", "Chess club", "8B · earlier year · Maths"]
    assert len(set(labels)) == 5
