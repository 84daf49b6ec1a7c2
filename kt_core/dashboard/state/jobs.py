"""Work that runs in a thread, so that it outlives a click, a change of page and a reload."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Any

from kt_core.errors import DataError
from kt_core.models import FitError

_THREAD = "trellis-job"
_log = logging.getLogger(__name__)


def wait_for_all() -> None:
    for thread in threading.enumerate():
        if thread.name == _THREAD and thread.is_alive():
            thread.join()


class Cancelled(Exception):
    """Raised inside the work, at its next report."""


class Job:
    """Starts `work(job)` at once. The work reports its progress, may set `partial`, and makes no Streamlit call."""

    def __init__(self, work: Callable[["Job"], Any]) -> None:
        self.fraction, self.stage = 0.0, "Starting"
        self.partial: Any = None
        self.result: Any = None
        self.error: str | None = None
        self._work = work
        self._stop, self._ended = threading.Event(), threading.Event()
        self._ended.set()
        self._starting = threading.Lock()
        self.retry()

    @property
    def running(self) -> bool:
        return not self._ended.is_set()

    @property
    def cancelled(self) -> bool:
        return self._stop.is_set() and self.result is None

    def report(self, fraction: float, stage: str) -> None:
        if self._stop.is_set():
            raise Cancelled
        self.fraction, self.stage = min(max(fraction, 0.0), 1.0), stage

    def cancel(self) -> None:
        self._stop.set()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the job has ended."""
        return self._ended.wait(seconds)

    def retry(self) -> None:
        """Starts again after a failure or a cancellation, keeping the partial result."""
        with self._starting:
            if self.running or self.result is not None:
                return
            self.fraction, self.stage, self.error = 0.0, "Starting", None
            self.began = time.monotonic()
            self._stop.clear()
            self._ended.clear()
            threading.Thread(target=self._run, name=_THREAD, daemon=True).start()

    def _run(self) -> None:
        try:
            self.result = self._work(self)
        except Cancelled:
            pass
        except (DataError, FitError) as error:
            self.error = str(error)
        except MemoryError:
            self.error = "This computer ran out of memory. Close other programs, or split the class."
        except Exception as error:
            _log.exception("A background job failed")
            self.error = f"Something went wrong ({type(error).__name__}). The terminal running Trellis has the details."
        finally:
            self._ended.set()
