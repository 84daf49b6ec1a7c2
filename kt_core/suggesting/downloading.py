"""Fetches a text model. Nothing else in Trellis uses the network, and this does only when asked."""

import threading
import time
from concurrent.futures import Future, wait
from pathlib import Path

from kt_core.errors import DataError
from kt_core.suggesting import text

PATIENCE = 20.0  # seconds for the first answer. The client waits for that for ever, but times out once files flow.
THREAD = "trellis-download"
_POLL = 0.1  # seconds
_FILES = ["*.json", "vocab.txt", "*.model", "model.safetensors"]  # no pickles, and no copies for other runtimes


class _Transfer:
    """Runs in a thread of its own, so that a server which says nothing cannot hold up a cancellation."""

    def __init__(self, model: str) -> None:
        self.ended: Future[str] = Future()
        self.answered = False
        self.abandoned = False
        self.share = 0.0
        threading.Thread(target=self._run, args=(model,), name=THREAD, daemon=True).start()

    def _run(self, model: str) -> None:
        try:
            self.ended.set_result(self._fetch(model))
        except Exception as error:  # the client's network errors share no base class
            self.ended.set_exception(error)

    def _fetch(self, model: str) -> str:
        from huggingface_hub import snapshot_download
        from tqdm import tqdm

        transfer = self
        least_bytes = 1e6 * text.OFFERS[text.SMALLEST].megabytes  # the total grows file by file

        class Bar(tqdm):
            def __init__(self, *args: object, **options: object) -> None:
                super().__init__(*args, **options)
                transfer.answered = True
                self.update(0)

            def update(self, n: float | None = 1) -> None:
                if transfer.abandoned:
                    raise InterruptedError
                super().update(n)
                if getattr(self, "unit", "") == "B":
                    transfer.share = max(transfer.share, self.n / max(self.total or 0, least_bytes))

        return str(snapshot_download(model, allow_patterns=_FILES, tqdm_class=Bar))


def download(model: str, report: text.Report = float) -> Path:
    """Fetches the model from Hugging Face into its usual cache. `report` cancels by raising."""
    if not text.extra_installed():
        raise DataError(f"Text models need an optional part of Trellis. Install it with: {text.INSTALL}")
    transfer = _Transfer(model)
    deadline = time.monotonic() + PATIENCE
    try:
        while not wait([transfer.ended], _POLL).done:
            report(transfer.share)
            if not transfer.answered and time.monotonic() > deadline:
                raise DataError(f"{model} could not be downloaded: huggingface.co did not answer. Try again later.")
    finally:
        transfer.abandoned = True
    if folder := text.local_folder(model):
        return folder
    error = transfer.ended.exception()
    if isinstance(error, OSError) and error.filename:
        raise DataError(f"{model} could not be saved as {error.filename}: {error.strerror}.") from error
    raise DataError(f"{model} could not be downloaded. Check the connection to huggingface.co.") from error
