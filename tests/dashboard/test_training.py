"""The class in memory and its fits, with a quick model and no browser."""

import threading
import weakref

import pandas as pd
import pytest

from kt_core import MODELS, DataError
from kt_core.dashboard.state import jobs, training, workspace
from kt_core.dashboard.state.view import Filter, class_view
from kt_core.models import FitError
from kt_core.records import questions
from kt_core.store import shared_store
from kt_core.teaching.levels import USUAL
from tests.one_class import ONE_CLASS_FILES

NAME = "logistic"


@pytest.fixture
def store():
    yield shared_store()
    workspace.close_all()


@pytest.fixture
def class_id(store):
    return store.create_class("One class", ONE_CLASS_FILES)


@pytest.fixture
def fits(monkeypatch):
    """Each fit takes the first function here, if there is one, and calls it before it does its work."""
    before, real = [], MODELS[NAME]._fit

    def fit(self, room, report):
        if before:
            before.pop(0)()
        return real(self, room, report)

    monkeypatch.setattr(MODELS[NAME], "_fit", fit)
    return before


def start(store, class_id):
    return training.fit(class_view(workspace.load(store, class_id), "", USUAL, Filter(), None), NAME)


def finish(store, class_id):
    job = start(store, class_id)
    job.wait()
    return job


def change_the_data(store, class_id):
    store.change(class_id, questions.leave_out, store.classroom(class_id).sources[0])


def diverge():
    raise FitError("The fit diverged.")


def test_a_fitted_model_is_reused_after_a_restart(store, class_id, fits):
    first = finish(store, class_id).result
    workspace.close_all()
    fits.append(diverge)
    again = finish(store, class_id).result
    assert not again.out_of_date
    pd.testing.assert_frame_equal(again.mastery, first.mastery)


@pytest.mark.parametrize(
    "change", [change_the_data, lambda _, class_id: training.configure(class_id, NAME, {"seed": 1})]
)
def test_a_failed_fit_leaves_the_last_good_model_marked_out_of_date(store, class_id, fits, change):
    good = finish(store, class_id).result
    change(store, class_id)
    fits.append(diverge)
    job = finish(store, class_id)
    assert (job.result, job.error, job.partial.out_of_date) == (None, "The fit diverged.", True)
    pd.testing.assert_frame_equal(job.partial.mastery, good.model.mastery(store.classroom(class_id)))
    job.retry()
    job.wait()
    assert not job.result.out_of_date


def test_a_slow_fit_never_overwrites_a_newer_one(store, class_id, fits):
    begun, go_on = threading.Event(), threading.Event()
    fits.append(lambda: (begun.set(), go_on.wait()))
    slow = start(store, class_id)
    begun.wait()
    change_the_data(store, class_id)
    newer = finish(store, class_id)
    go_on.set()
    slow.wait()
    assert slow.cancelled
    assert start(store, class_id) is newer
    assert store.result(class_id, f"model:{NAME}").key.startswith(store.classroom(class_id).fingerprint)


def test_bad_settings_are_refused_and_not_kept(store, class_id):
    with pytest.raises(DataError, match="seed"):
        training.choose(class_id, NAME, {"seed": -1})
    assert (training.chosen(class_id), training.settings(class_id, NAME)) == ("pdktc-plus", {})


@pytest.mark.parametrize("whole_class", [True, False])
def test_an_erasure_empties_the_memory_too(store, class_id, whole_class):
    job = finish(store, class_id)
    held = [weakref.ref(thing) for thing in (store.classroom(class_id), job.result.mastery, job.result.model)]
    del job
    jobs.wait_for_all()
    if whole_class:
        store.erase_class(class_id)
    else:
        store.erase_student(class_id, store.roster(class_id).index[0])
    workspace.sweep(store, store.classes())
    assert [reference() for reference in held] == [None] * 3
