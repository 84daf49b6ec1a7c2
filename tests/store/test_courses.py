"""Classes that share a course: adding, joining, moving, a new year, and what erased ones leave."""

from pathlib import Path

import pytest

from kt_core import DataError, create_model
from kt_core.importing import Upload
from kt_core.records import concepts, consequences, courses, graph, joining, papers, questions, roster, summary
from kt_core.records.undo import undo
from kt_core.store import Store, exports, restoring

RANDOM = Path(__file__).with_name("format-1") / "random"


def marks_of(room):
    """With the concepts left aside."""
    answers = room.answers().astype(object)
    return sorted(
        zip(answers.student, [room.sources[code].label for code in room.question], answers.points, strict=True)
    )


def links(*pairs):
    return Upload("links.csv", "\n".join(["prerequisite,concept", *pairs]).encode())


@pytest.fixture
def sets(store, sheet):
    """Two classes of one course that have sat one paper."""
    first = store.create_class("8B", [sheet("Test 1", "Ash"), links("Adding,Halving")])
    return first, store.create_class("8C", [sheet("Test 1", "Oak")], beside=first)


def test_a_second_class_has_the_course_at_once_and_its_own_students(store, sets):
    first, second = sets
    course = store.course(first)
    assert course is store.course(second)
    assert (len(course.students), len(course.questions), list(course.quizzes)) == (24, 4, ["Test 1"])
    for class_id, surname in zip(sets, ("Ash", "Oak"), strict=True):
        room = store.classroom(class_id)
        assert {name.split()[1] for name in [*room.students, *store.roster(class_id).student]} == {surname}
        assert list(room.graph.edges) == [("Adding", "Halving")]
    assert len({info.course for info in store.classes()}) == 1
    assert store.classroom(store.create_class("8D", beside=first)) is None


def test_a_student_who_moves_keeps_their_marks_and_files_find_them(store, sets, sheet):
    first, second = sets
    before = store.course(first)
    ledger = store.change(
        first, roster.move, [roster.ids(store.ledger(first))["Abe Ash"]], store.ledger(second).class_id
    )
    assert "Abe Ash" in store.classroom(second).students.difference(store.classroom(first).students)
    assert marks_of(store.course(first)) == marks_of(before)
    store.change(first, undo, list(ledger.history)[-1].step)
    assert store.course(first).fingerprint == before.fingerprint


def test_a_student_who_left_an_erased_class_keeps_their_marks(store, sets, everything_in):
    first, second = sets
    own = [mark for mark in marks_of(store.course(first)) if mark[0] == "Abe Ash" or mark[0].endswith("Oak")]
    store.change(first, roster.move, [roster.ids(store.ledger(first))["Abe Ash"]], store.ledger(second).class_id)
    store.erase_class(first)
    assert marks_of(Store(store.folder).classroom(second)) == own
    assert b"bea ash" not in everything_in(store.folder)
    assert (
        marks_of(store.course(store.add_course(restoring.restore(Upload("x", exports.export(store.ledger(second)))))))
        == own
    )


class TestJoining:
    @pytest.fixture
    def apart(self, store, sheet):
        first = store.create_class("8B", [sheet("Test 1", "Ash"), links("Adding,Halving", "Halving,Ratios")])
        files = [
            sheet("8C Test 1", "Oak", topics=["adding", "adding", "Halving", "Halving"]),
            sheet("Test 2", "Oak", topics=["Ratio", "Area", "Area"]),
            links("Halving,adding", "Ratio,Area"),
        ]
        return first, store.create_class("8C", files)

    def test_the_preview_says_what_matches(self, store, apart):
        ledger, other = map(store.ledger, apart)
        offered = joining.matches(ledger, other)
        assert [(own.own_name, own.other_name.removeprefix("8C "), own.likely) for own in offered] == [
            ("Ratios", "Ratio", False),
            ("Test 1", "Test 1", True),
        ]
        preview = joining.preview(ledger, other, offered)
        assert (sorted(preview.shared_concepts), preview.new_concepts) == (["Adding", "Halving"], ["Area"])
        assert (preview.new_links, preview.refused_links) == ([("Ratios", "Area")], [("Halving", "Adding")])
        assert preview.new_papers == ["Test 2"]

    @pytest.mark.parametrize(("ticked", "question_count"), [(True, 7), (False, 11)])
    def test_no_mark_changes_and_each_upload_can_still_be_undone(self, store, apart, ticked, question_count):
        before = [store.ledger(class_id) for class_id in apart]
        store.join(*apart, joining.matches(*before) if ticked else [])
        store = Store(store.folder)
        assert len(store.course(apart[0]).questions) == question_count
        for class_id, old in zip(apart, before, strict=True):
            ledger = store.ledger(class_id)
            assert marks_of(store.classroom(class_id)) == marks_of(courses.own_room(old))
            own = [entry for entry in ledger.uploads if entry.class_id == ledger.class_id]
            for entry, was in zip(own, old.uploads, strict=True):
                after = undo(ledger, entry.step)
                assert summary.counts(after) == summary.counts(undo(old, was.step))
                assert restoring.restore(Upload("x", exports.export(after)))

    def test_a_paper_that_was_marked_differently_is_asked_about(self, store, apart):
        other = store.change(apart[1], questions.set_left_out, [next(iter(store.ledger(apart[1]).questions)).id], True)
        match = joining.matches(store.ledger(apart[0]), other)[-1]
        assert (match.own_name, match.likely, match.marked_differently) == ("Test 1", False, True)

    def test_papers_with_one_name_and_other_topics_stay_apart(self, store, sheet):
        first = store.create_class("8B", [sheet("Test 1", "Ash")])
        store.join(first, store.create_class("9A", [sheet("Test 1", "Oak", topics=["Area"] * 4)]))
        assert list(store.course(first).quizzes) == ["Test 1", "Test 1 (2)"]

    def test_questions_that_were_tagged_ahead_of_their_paper_become_one(self, store, week):
        ids = [store.create_class(name, [week.qmatrix]) for name in ("8B", "8C")]
        for class_id in ids:
            store.add_files(class_id, [week.monday, week.wednesday])
        before = store.course(ids[0])
        store.join(*ids)
        after = store.course(ids[0])
        assert after.qmatrix().equals(before.qmatrix())
        assert len(after.credit) == 2 * len(before.credit)

    @pytest.mark.parametrize(("concept", "question_count"), [("Adding", 2), ("Area", 4)])
    def test_logs_that_only_number_their_questions_go_by_their_tags(self, store, concept, question_count):
        def files(name, tag):
            log = f"student,question,correct\n{name},1,1\n{name},2,0"
            return Upload("log.csv", log.encode()), Upload("tags.csv", f"question,concept\n1,{tag}\n2,{tag}".encode())

        first = store.create_class("8B", files("Ann Lee", "Adding"))
        store.join(first, store.create_class("8C", files("Bo Ek", concept)))
        course = store.course(first)
        assert len({source.key for source in course.sources}) == len(course.questions) == question_count
        assert set(course.qmatrix().concept) == {"Adding", concept}

    @pytest.mark.parametrize("seed", range(8))
    def test_after_random_histories_neither_joining_nor_erasing_changes_a_mark(self, seed):
        def points(ledger):
            own = courses.own_room(ledger)
            return sorted(zip(own.points, own.maximum, strict=True))

        pair = [restoring.restore(Upload.of(RANDOM / f"Class {(seed + step) % 8}.zip")) for step in (0, 1)]
        both = joining.joined(*pair)
        ids = [own.id for own in both.classes]
        for class_id, other, before in zip(ids, ids[::-1], pair, strict=True):
            assert points(both.opened(class_id)) == points(courses.without_classes(both, {other})) == points(before)

    def test_the_backup_takes_it_back(self, store, apart):
        store.join(*apart)
        with pytest.raises(DataError, match="already share"):
            store.join(*apart)
        store.restore_backup(next(backup for backup in store.backups() if backup.kind == "before-join"))
        assert len({info.course for info in store.classes()}) == 2


class TestNewYear:
    @pytest.fixture
    def new(self, store, sets, sheet):
        ledger = store.change(sets[0], courses.new_year, ["8B"])
        class_id = ledger.classes[ledger.class_id].handle
        store.add_files(class_id, [sheet("Warm up", "Elm", topics=["Adding", "Halving"])])
        return class_id

    def chances(self, store, class_id):
        """The new class's chance on each question of last year's paper."""
        course = store.course(class_id)
        paper = course.qmatrix()[lambda tags: tags.question.str.contains("Test 1")]
        forecast = create_model(epochs=0).fit(course).forecast(store.classroom(class_id), paper)
        return forecast.groupby("question", observed=True).p.mean().to_numpy()

    def test_last_years_classes_stay_in_the_course(self, store, new):
        assert [(info.name, info.past) for info in store.classes()] == [("8B", True), ("8C", True), ("8B", False)]
        assert (len(store.course(new).students), len(store.classroom(new).students)) == (36, 12)

    def test_erasing_them_leaves_the_course_and_its_difficulties(self, store, sets, new, everything_in):
        informed = self.chances(store, new)
        store.erase_class(*sets)
        ledger = Store(store.folder).ledger(new)
        left = everything_in(store.folder)
        assert [word for word in (b"abe ash", b"abe oak", b"test 1.csv") if word in left] == []
        assert sum(map(len, ledger.answers.values())) == 24
        assert list(papers.names(ledger).values()) == ["Test 1", "Warm up"]
        assert (concepts.names(ledger), list(graph.edges(ledger))) == (["Adding", "Halving"], [("Adding", "Halving")])
        assert [row.logit > 0 for row in ledger.difficulties] == [False, True, False, True]
        assert self.chances(store, new) == pytest.approx(informed, abs=0.1)
        assert informed[0] - informed[1] > 0.3

    def test_it_can_be_undone(self, store, sets):
        ledger = store.change(sets[0], courses.new_year, ["9B", "9C"])
        store.change(sets[0], undo, list(ledger.history)[-1].step)
        assert [(info.name, info.past) for info in store.classes()] == [("8B", False), ("8C", False)]


@pytest.mark.parametrize(("count", "kept"), [(9, 0), (10, 4)])
def test_a_difficulty_is_left_only_where_ten_sat(store, sheet, count, kept):
    small = store.create_class("Small", [sheet("Test 1", "Ash", count)])
    staying = store.create_class("Staying", [sheet("Test 1", "Oak")], beside=small)
    store.erase_class(small)
    assert len(store.ledger(staying).difficulties) == kept


def test_an_undo_never_leaves_a_course_with_no_class(store):
    first = store.create_class("8B")
    second = store.create_class("8C", beside=first)
    store.erase_class(first)
    with pytest.raises(DataError, match="only class"):
        store.change(second, undo, list(store.ledger(second).history)[-1].step)


def test_an_undo_is_previewed(whole_week):
    monday, _, links_file, _, friday = whole_week.uploads

    def undoing(step):
        return consequences.between(whole_week, undo(whole_week, step))

    assert undoing(friday.step) == ["Takes out 10 marks", "Changes 19 marks"]
    assert any(phrase.startswith("Takes out 12 links: ") for phrase in undoing(links_file.step))
    assert not any("mark" in phrase for phrase in undoing(monday.step))  # Friday's file has them all
    (merge,) = undoing(list(whole_week.history)[-1].step)
    assert merge == "Brings back 1 student: Imogen Whitaker"
    renamed = concepts.rename(whole_week, ["Mixed numbers"], "Mixed")
    assert consequences.between(renamed, whole_week) == ["Renames 1 concept: Mixed to Mixed numbers"]
