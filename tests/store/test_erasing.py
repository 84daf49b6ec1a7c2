import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from kt_core.records import concepts, erasure, papers, plans, roster, settings, summary, tags
from kt_core.records.ledger import Ledger
from kt_core.store import Store, StoreError


def test_an_erased_student_leaves_no_trace_under_any_spelling(store, whole_week, add, everything_in):
    ledger = add(whole_week, ["Name,Q1,Q2", "Imogen Whitacre,1,0"], "ImogenWhitacre_resit.csv")
    ledger = add(ledger, ["Name,Q1,Q2,Q3", "Imogen Whitacre,0,1,1", "Vera Penhale,1,1,0"], "Imogen and Vera.csv")
    class_id = store.add_course(tags.set_tags(ledger, {list(ledger.questions)[-1].id: ["Adding"]}))
    imogen = roster.ids(ledger)["Imogen Whitacre"]
    for name in ("Immy Whitacre", "Imogen Whitacre"):
        store.change(class_id, roster.rename, imogen, name)
    store.change(class_id, plans.keep, ["Imogen Whitacre"], plans.Plan(None, {1: "Adding"}, {"Imogen Whitacre": 1}))
    store.back_up()
    revision = store.revision(class_id)
    store.save_result(class_id, "model", "key", b"fitted weights" * 2000, revision)
    traces = [b"imogen", b"immy", b"whitacre", b"whitaker", store.roster(class_id).email[imogen].encode(), b"fitted w"]
    assert [trace for trace in traces if trace in everything_in(store.folder)] == traces

    likely = [word.text for word in erasure.lone_words(store.ledger(class_id), imogen) if word.likely]
    store.erase_student(class_id, imogen, likely)
    assert not store.save_result(class_id, "model", "key", b"fitted weights", revision)
    assert [trace for trace in traces if trace in everything_in(store.folder)] == []
    after = Store(store.folder).ledger(class_id)
    assert summary.counts(after)[::2] == (27, 477 - 18 + 3)
    assert sum(map(len, after.answers.values())) == 260 + 207 + 270 - 28 + 3
    assert list(after.papers)[-1].name == "(erased) and Vera"
    assert [backup.class_names() for backup in store.backups()] == [["8B"]]
    with closing(sqlite3.connect(store.folder / "trellis.sqlite")) as connection:
        assert connection.execute("PRAGMA freelist_count").fetchone() == (0,)


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("Zoë Ann O'Neil", ["zoe o'neil", "O'NEIL, Zoë Ann", "ZoeONeil2", "z.oneil@school.example", "S40110"]),
        ("王小明", ["给王小明的"]),
    ],
)
def test_an_erased_student_is_taken_out_of_every_text(store, add, everything_in, name, spellings):
    ledger = Ledger.for_class(f"{spellings[0]} and friends")
    for number, text in enumerate(spellings):
        heading = f'Name,ID,Email,"Did {text} add up?",Sums {number}'
        ledger = add(
            ledger,
            [heading, "Out of,,,1,1", f"{name},S40110,z.oneil@school.example,1,0", "Bo Ek,7,,1,1"],
            f"{text} {number}.csv",
        )
        ledger = roster.set_section(ledger, roster.in_class(ledger), f"With {text}")
        ledger = tags.set_tags(ledger, {list(ledger.questions)[-2].id: [f"Talk by {text}"]})
        ledger = concepts.describe(ledger, pd.DataFrame({"concept": [f"C{number}"], "description": [f"See {text}"]}))
        ledger = settings.remember_roles(ledger, str(number), {"heading": text})
    class_id = store.add_course(ledger)
    before = store.classroom(class_id).of_students([1])
    store.erase_student(class_id, roster.ids(ledger)[name])
    left = everything_in(store.folder)
    after = store.classroom(class_id)
    assert [word for word in ("zoe", "zoë", "neil", "40110", "小明") if word.encode() in left] == []
    assert (len(after.questions), len(after.concepts)) == (len(before.questions), len(before.concepts))
    assert after.credit.tolist() == before.credit.tolist()


@pytest.mark.parametrize(("chosen", "expected"), [([], "Grace retake"), (["Grace retake"], "(erased) retake")])
def test_a_lone_word_of_the_name_goes_only_where_the_teacher_says(store, add, chosen, expected):
    ledger = add(Ledger.for_class("8B"), ["Name,Q1,Q2", "Grace Long,1,0", "Bo Ek,1,1"], "Long division.csv")
    ledger = add(ledger, ["Name,Q1,Q2,Q3", "Grace Long,0,1,1", "Bo Ek,0,0,1"], "Grace retake.csv")
    grace = roster.ids(ledger)["Grace Long"]
    offered = {word.text: word.likely for word in erasure.lone_words(ledger, grace)}
    assert offered == {"Long division": False, "Grace retake": True}
    store.erase_student(class_id := store.add_course(ledger), grace, chosen)
    assert list(papers.names(store.ledger(class_id)).values()) == ["Long division", expected]


def test_an_erased_class_leaves_no_trace_and_the_others_stay(store, whole_week, add, everything_in):
    erased = store.add_course(whole_week)
    kept = store.add_course(add(Ledger.for_class("9C"), ["Name,Q1,Q2", "Ann Lee,1,0"]))
    for class_id, content in ((erased, b"fitted weights"), (kept, b"other weights")):
        store.save_result(class_id, "model", "key", content, store.revision(class_id))
    store.erase_class(erased)
    left = everything_in(store.folder)
    assert [trace for trace in (b"penhale", b"fraction", b"fitted weights", erased.encode()) if trace in left] == []
    assert list(store.classroom(kept).students) == ["Ann Lee"]
    assert store.result(kept, "model").content == b"other weights"
    with pytest.raises(StoreError, match="has been erased"):
        store.classroom(erased)


def test_an_erasure_that_was_cut_short_is_finished_later(store, whole_week, everything_in, monkeypatch):
    class_id = store.add_course(whole_week)
    with monkeypatch.context() as patch:
        patch.setattr("kt_core.store.database.Database.look_after", lambda _: None)
        store.erase_student(class_id, roster.ids(whole_week)["Vera Penhale"])
    (backup,) = store.backups()
    assert b"vpenhale" in everything_in(store.folder)
    with pytest.raises(StoreError, match="Choose another"):
        Store(store.folder).restore_backup(backup)
    assert b"vpenhale" not in everything_in(store.folder)
