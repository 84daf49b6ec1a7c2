import pytest


@pytest.fixture(autouse=True)
def no_text_model(monkeypatch):
    monkeypatch.setenv("TRELLIS_TEXT_MODEL", "none")


@pytest.fixture(scope="session")
def small_model():
    pytest.importorskip("sentence_transformers", reason="needs the optional extra `text`")
    from kt_core import DataError
    from kt_core.suggesting import text
    from kt_core.suggesting.downloading import download

    model = text.SMALLEST
    try:
        text.local_folder(model) or download(model)
    except DataError as error:
        pytest.skip(str(error))
    return model
