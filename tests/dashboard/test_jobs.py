import threading

import pytest

from kt_core import DataError
from kt_core.dashboard.state.jobs import Job


def test_a_cancelled_job_keeps_its_partial_result_and_can_be_tried_again():
    begun, go_on = threading.Event(), threading.Event()

    def work(job):
        job.partial = "half"
        begun.set()
        go_on.wait()
        job.report(0.5, "Halfway")
        return "whole"

    job = Job(work)
    begun.wait()
    job.cancel()
    go_on.set()
    job.wait()
    assert (job.cancelled, job.partial, job.result, job.error) == (True, "half", None, None)
    job.retry()
    job.wait()
    assert (job.cancelled, job.result, job.stage) == (False, "whole", "Halfway")


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (DataError("Too few answers."), "Too few answers."),
        (MemoryError(), "out of memory"),
        (KeyError("Ann"), "KeyError"),
    ],
)
def test_a_failure_becomes_a_message_that_quotes_no_unexpected_data(error, message):
    def work(job):
        raise error

    job = Job(work)
    job.wait()
    assert message in job.error
    assert "Ann" not in job.error
