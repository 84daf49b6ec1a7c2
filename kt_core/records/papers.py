"""The course's papers, and the days on which its classes sat them."""

import datetime as dt
from collections import defaultdict

from kt_core.classroom.names import fold, loosely
from kt_core.errors import DataError, excerpt
from kt_core.records.history import saying, undoable
from kt_core.records.ledger import Ledger, derived
from kt_core.records.naming import free_name, typed_name, within_limit
from kt_core.records.references import drop_with_dependents
from kt_core.records.rows import Paper, Sitting


@derived("papers")
def names(ledger: Ledger) -> dict[int | None, str]:
    """Each paper's name in a Classroom. An undo can leave two with one name, and here they are still told apart."""
    unique = within_limit(paper.name for paper in ledger.papers)
    return {paper.id: name for paper, name in zip(ledger.papers, unique, strict=True)}


def named(ledger: Ledger, name: str) -> Paper | None:
    """The paper that has this name now or, failing that, the first that files or the teacher once called so."""
    found = ever_named(ledger, name)
    return found[0] if found else None


def ever_named(ledger: Ledger, name: str) -> list[Paper]:
    return [ledger.papers[own] for own in _by_any_name(ledger).get(fold(name), ())]


def add(ledger: Ledger, name: str, name_in_files: str = "") -> tuple[Ledger, int]:
    """Adds a paper in the step that is open. A name that is taken gets a number."""
    name = free(ledger, typed_name(name, "paper"))
    ledger, paper = ledger.with_ids()
    return ledger.put(Paper(paper, name, name_in_files)), paper


def free(ledger: Ledger, name: str) -> str:
    return free_name(name, [paper.name for paper in ledger.papers]) if fold(name) in _by_any_name(ledger) else name


@undoable("Renamed a paper")
def rename(ledger: Ledger, paper: int, name: str) -> Ledger:
    """If a Q-matrix has given tags to a paper of that name, and nobody has sat it, they come to this one."""
    own = existing(ledger, paper)
    name = typed_name(name, "paper")
    for other in ledger.papers:
        if other.id != paper and fold(other.name) == fold(name):
            ledger = _absorbed(ledger, other, paper)
    return saying(ledger.put(own._replace(name=name)), f"Renamed {excerpt(own.name)} to {excerpt(name)}")


@undoable("Dated a quiz")
def set_day(ledger: Ledger, paper: int, day: dt.date) -> Ledger:
    name = existing(ledger, paper).name
    return saying(ledger.put(Sitting(ledger.class_id, paper, day.isoformat())), f"Dated {excerpt(name)}")


def existing(ledger: Ledger, paper: int) -> Paper:
    if (found := ledger.papers.get(paper)) is None:
        raise DataError("That paper is no longer in this course. Reload the page.")
    return found


@derived("papers")
def _by_any_name(ledger: Ledger) -> dict[str, dict[int, None]]:
    found: dict[str, dict[int, None]] = defaultdict(dict)
    for paper in ledger.papers:
        found[fold(paper.name)][paper.id] = None
    for _, paper, _ in ledger.papers.versions:
        if paper.id in ledger.papers:
            for name in filter(None, (paper.name, paper.name_in_files)):
                found[fold(name)][paper.id] = None
    return dict(found)


def _absorbed(ledger: Ledger, other: Paper, paper: int) -> Ledger:
    made_in = next(version.step for version in ledger.papers.versions if version.row.id == other.id)
    theirs = {asked.id: asked for asked in ledger.questions if asked.paper == other.id}
    in_use = {mark.question for mark in ledger.marks}.union(*(own.questions for own in ledger.answers.values()))
    entry = ledger.history.get(made_in)
    if entry is None or entry.kind != "qmatrix" or not in_use.isdisjoint(theirs):
        raise DataError(f"There is already a paper called {excerpt(other.name)}. Choose another name.")
    own = {loosely(asked.label): asked.same_as or asked.id for asked in ledger.questions if asked.paper == paper}
    twin = {asked.id: own[loosely(asked.label)] for asked in theirs.values() if loosely(asked.label) in own}
    moved = [
        tagging._replace(question=twin[tagging.question]) for tagging in ledger.taggings if tagging.question in twin
    ]
    extra = [asked._replace(paper=paper) for asked in theirs.values() if asked.id not in twin]
    return drop_with_dependents(ledger.put(*moved, *extra), {other.id, *twin})
