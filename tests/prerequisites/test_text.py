import socket
import threading

import numpy as np
import pandas as pd
import pytest

from kt_core import DataError, suggest_prerequisites
from kt_core.dashboard.state import jobs, text_model
from kt_core.dashboard.state.text_model import kept_vectors
from kt_core.store import Store
from kt_core.suggesting import text
from kt_core.suggesting.downloading import download

UNLIKE_WORDS = pd.DataFrame({"concept": ["Photosynthesis", "Castles", "Punctuation", "Plants", "Coins"]})


@pytest.fixture
def connections(monkeypatch):
    tried = []

    def refuse(*address, **_):
        tried.append(address)
        raise OSError("no network in this test")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    return tried


@pytest.mark.text_extra
def test_a_downloaded_model_links_concepts_that_share_no_word_and_calls_nobody(small_model, connections, monkeypatch):
    monkeypatch.delenv("TRELLIS_TEXT_MODEL")
    monkeypatch.setattr(text, "OFFERS", dict.fromkeys(["absent/model", small_model]))
    best = suggest_prerequisites(concepts=UNLIKE_WORDS, top=1).set_index("concept")
    assert best.prerequisite["Photosynthesis"] == "Plants"
    assert connections == []


@pytest.mark.text_extra
def test_a_class_keeps_its_vectors_so_that_only_new_texts_are_read(small_model, tmp_path, monkeypatch):
    class_id, embed, read = Store(tmp_path).create_class("Year 6"), text.embed, []
    monkeypatch.setattr(text, "embed", lambda texts, *rest: read.append(texts) or embed(texts, *rest))

    def vectors(*texts):
        return kept_vectors(Store(tmp_path), class_id, small_model, float, texts)

    first = vectors("Angles", "Ratio")
    np.testing.assert_allclose(first, embed(["Angles", "Ratio"], small_model), atol=1e-3)
    np.testing.assert_array_equal(vectors("Ratio", "Area", "Angles")[[2, 0]], first)
    vectors("Area")
    assert read == [["Angles", "Ratio"], ["Area"]]
    vectors("Area", "Ratio")
    monkeypatch.setattr(text, "edition", lambda *_: "a newer model")
    vectors("Area")
    assert read[2:] == [["Ratio"], ["Area"]]


def test_word_vectors_link_concepts_that_share_no_word_and_call_nobody(connections):
    best = suggest_prerequisites(concepts=UNLIKE_WORDS, top=1).set_index("concept")
    assert best.prerequisite["Photosynthesis"] == "Plants"
    assert connections == []


@pytest.mark.text_extra
def test_mere_labels_are_not_embedded(small_model, monkeypatch):
    monkeypatch.setenv("TRELLIS_TEXT_MODEL", small_model)
    found = suggest_prerequisites(concepts=pd.DataFrame({"concept": [f"Skill {n}" for n in range(12)]}), top=11)
    assert found.score.nunique() == 1


def test_without_the_extra_suggestions_still_come_and_a_download_says_what_to_install(monkeypatch, connections):
    monkeypatch.delenv("TRELLIS_TEXT_MODEL")
    monkeypatch.setattr(text, "extra_installed", lambda: False)
    assert len(suggest_prerequisites(concepts=UNLIKE_WORDS, top=2)) == 10
    with pytest.raises(DataError, match="pip install sentence-transformers"):
        download(text.SMALLEST)
    assert connections == []


def test_a_named_model_that_is_absent_or_incomplete_is_an_error_not_a_download(monkeypatch, connections, tmp_path):
    (tmp_path / "model.safetensors").touch()
    for wanted in ("absent/model", str(tmp_path), str(tmp_path / "no such folder")):
        monkeypatch.setenv("TRELLIS_TEXT_MODEL", wanted)
        with pytest.raises(DataError, match="not on this machine"):
            suggest_prerequisites(concepts=UNLIKE_WORDS)
    assert connections == []


def test_a_page_does_not_wait_for_a_slow_model_and_no_question_is_read_twice(monkeypatch):
    loaded = threading.Event()
    read = []

    def slow(texts, *_, **__):
        loaded.wait()
        read.append(texts)
        return np.array([[len(own)] for own in texts])

    monkeypatch.setattr(text, "embed", slow)
    monkeypatch.setattr(text_model, "chosen", lambda _: "slow/model")
    monkeypatch.setattr(text_model, "_import_alone", lambda: None)
    embed = text_model.for_questions(None)
    with pytest.raises(text_model.NotReady):
        embed(["a", "bb"])
    loaded.set()
    jobs.wait_for_all()
    assert embed(["bb", "a"]).tolist() == [[2], [1]]
    assert text.question_reader("slow/model")(["ccc", "a"]).tolist() == [[3], [1]]
    assert read == [["a", "bb"], ["ccc"]]
