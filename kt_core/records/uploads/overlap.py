"""The answers that a file shares with the uploads before it, and those that it lacks."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from kt_core.importing import quiz_name
from kt_core.records import marks, replacing
from kt_core.records.attempts import has_own_times
from kt_core.records.ledger import Ledger
from kt_core.records.replacing import STANDING
from kt_core.records.rows import Log

_DOWNLOAD_NUMBER = re.compile(r"\((\d+)\)\.\w+$")


@dataclass(frozen=True, eq=False)
class Overlap:
    """The open step's answers, and the uploads before it that have any of its papers."""

    ledger: Ledger  # with the step's answers and absences, and with `log` as it would be for a later copy
    log: Log
    rivals: list[Log]

    @cached_property
    def before(self) -> pd.DataFrame:
        """Every answer to these papers without the file. The index is as in `both`."""
        answers = replacing.every_answer(self.ledger, self.rivals)
        return answers[answers.paper.isin(self.new.paper.unique())]

    @cached_property
    def old(self) -> pd.DataFrame:
        """Those of them that stand."""
        return self.before[self.before.replaced_by == STANDING]

    @cached_property
    def both(self) -> pd.DataFrame:
        return replacing.every_answer(self.ledger, [*self.rivals, self.log])

    @cached_property
    def new(self) -> pd.DataFrame:
        return self.both.iloc[-len(self.ledger.answers[self.log.step]) :]

    @cached_property
    def pairs(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Row for row, the standing answers that the file has again, and the file's."""
        successor = self.both.replaced_by.to_numpy()[self.old.index]
        return self.old[successor >= 0], self.both.iloc[successor[successor >= 0]]

    @cached_property
    def changed(self) -> np.ndarray:
        """For each of `pairs`, whether its credit differs."""
        old, new = self.pairs
        return ~np.isclose(marks.credit(old), marks.credit(new), rtol=0)

    @cached_property
    def originals(self) -> list[Log]:
        return [self.ledger.logs[step] for step in self.pairs[0].step.unique().tolist()]

    @cached_property
    def lacking(self) -> pd.DataFrame:
        """The standing answers of the `originals` that the file does not have."""
        old = self.old.drop(self.pairs[0].index)
        return old[old.step.isin([log.step for log in self.originals])]

    @cached_property
    def by_time(self) -> bool:
        """Whether the pairs are of attempts at the same times."""
        return self.log.stamped and self.log.dated and all(log.stamped and log.dated for log in self.originals)

    @cached_property
    def timed(self) -> bool:
        return self.by_time and has_own_times(self.new.time.to_numpy(), self.new.student.to_numpy())

    @cached_property
    def downloaded_later(self) -> set[bool | None]:
        """Than each of the `originals`, by the number that a browser gives a second download: "Quiz (1).csv"."""
        own = self.ledger.history[self.log.step].file
        others = [self.ledger.history[log.step].file for log in self.originals]
        same_name = [other for other in others if quiz_name(other) == quiz_name(own)]
        return {
            _download_number(own) > _download_number(other)
            if other in same_name and _download_number(own) != _download_number(other)
            else None
            for other in others
        }

    def decided(self, ledger: Ledger, log: Log) -> "Overlap":
        """With the file as it was settled. What stood without it is not worked out again."""
        if log == self.log and ledger.absences is self.ledger.absences:
            return self
        settled = replace(self, ledger=ledger, log=log)
        settled.__dict__["before"] = self.before
        return settled


def _download_number(file: str) -> int:
    return int(match[1]) if (match := _DOWNLOAD_NUMBER.search(file)) else 0
