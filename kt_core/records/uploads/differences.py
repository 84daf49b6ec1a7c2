"""What a file of results adds, changes and removes, as a teacher reads it."""

import numpy as np
import pandas as pd

from kt_core.records import marks, papers, roster
from kt_core.records.answers import as_dates
from kt_core.records.attempts import DAY
from kt_core.records.ledger import Ledger
from kt_core.records.replacing import STANDING, WITHDRAWN
from kt_core.records.uploads.overlap import Overlap
from kt_core.records.uploads.preview import Preview


def difference(overlap: Overlap) -> Preview:
    ledger = overlap.ledger
    old, new = overlap.pairs
    redated = (old.time.to_numpy() // DAY != new.time.to_numpy() // DAY) & new.time.notna().to_numpy()
    redated &= overlap.log.dated
    rescaled = old.maximum.to_numpy() != new.maximum.to_numpy()
    differs = overlap.changed | redated | rescaled
    changes = _named(ledger, old[differs]).assign(
        before=_as_marks(old[differs], redated[differs]), after=_as_marks(new[differs], redated[differs])
    )
    gone = overlap.old[overlap.both.replaced_by.to_numpy()[overlap.old.index] == WITHDRAWN]
    removed = _named(ledger, gone).assign(before=_as_marks(gone, np.zeros(len(gone), bool)))
    fate = overlap.new.replaced_by.to_numpy()
    added = int((fate == STANDING).sum()) - len(old)
    unchanged = int((~differs).sum()) + int((fate >= 0).sum())
    credit = marks.credit(overlap.both)
    outdated = int((~np.isclose(credit[overlap.new.index[fate >= 0]], credit[fate[fate >= 0]], rtol=0)).sum())
    return Preview(ledger, added=added, unchanged=unchanged, outdated=outdated, changes=changes, removed=removed)


def gains_choices(overlap: Overlap) -> bool:
    """Whether the file has choices that the answers it replaces lack, or other ones."""
    old, new = (own.choice.astype(object).to_numpy() for own in overlap.pairs)
    return bool((pd.notna(new) & (old != new)).any()) if overlap.ledger.answers[overlap.log.step].choices else False


def _named(ledger: Ledger, answers: pd.DataFrame) -> pd.DataFrame:
    if answers.empty:
        return pd.DataFrame(columns=["student", "question"])
    labels = {own: ledger.questions[own].label for own in answers.question.unique().tolist()}
    table = {"student": answers.student.map(roster.names(ledger)), "question": answers.question.map(labels)}
    if answers.paper.nunique() > 1:
        table = {"quiz": answers.paper.map(papers.names(ledger)), **table}
    return pd.DataFrame(table).reset_index(drop=True)


def _as_marks(answers: pd.DataFrame, with_date: np.ndarray) -> list[str]:
    days = np.datetime_as_string(as_dates(np.where(with_date, answers.time, np.nan)), "D")
    rows = zip(answers.points, answers.maximum, days, strict=True)
    return [f"{points:g} / {maximum:g}" + ("" if day == "NaT" else f", {day}") for points, maximum, day in rows]
