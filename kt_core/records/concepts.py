"""The course's concepts: their names, spellings and descriptions."""

from collections.abc import Collection, Iterable, Mapping

import networkx as nx
import pandas as pd

from kt_core.classroom import UNTAGGED, limits
from kt_core.classroom.graph import find_cycle, spell_cycle
from kt_core.classroom.names import fold
from kt_core.classroom.spelling import twins, usual_spellings
from kt_core.errors import DataError, counted, excerpt
from kt_core.records.history import saying, undoable
from kt_core.records.ledger import Ledger, derived
from kt_core.records.naming import typed_name
from kt_core.records.references import drop_with_dependents, followed
from kt_core.records.rows import Concept


@derived("concepts")
def heads(ledger: Ledger) -> dict[int, int]:
    """For each concept's id, the id that stands for it once merges are followed."""
    return followed({concept.id: concept.merged_into for concept in ledger.concepts})


@derived("concepts")
def names_by_id(ledger: Ledger) -> dict[int, str]:
    return {own: ledger.concepts[head].name for own, head in heads(ledger).items()}


@derived("concepts")
def by_name(ledger: Ledger) -> dict[str, Concept]:
    return {concept.name: concept for concept in ledger.concepts if concept.merged_into is None}


@derived("concepts", "papers", "taggings", "edges")
def listed(ledger: Ledger) -> list[Concept]:
    """In the order of first naming.

    A paper lends its name to its untagged questions. That stand-in is not listed, even if a group works on it.
    Nor is a concept that came only as a file's tag, once later files have given its questions others.
    """
    name = names_by_id(ledger)
    in_force = (row for row in ledger.taggings if not (row.carried and (row.question, False) in ledger.taggings))
    tagged = {name[own] for tagging in in_force for own in tagging.concepts}
    linked = {name[own] for edge in ledger.edges for own in (edge.prerequisite, edge.concept)}
    unused = {UNTAGGED, *(paper.name for paper in ledger.papers), *_only_from_tag_files(ledger)} - tagged - linked
    return [row for row in by_name(ledger).values() if row.name not in unused or row.description or row.unit]


def _only_from_tag_files(ledger: Ledger) -> set[str]:
    """The concepts that no other step has written, and whose questions the teacher has never tagged by hand."""
    files = {entry.step for entry in ledger.history if entry.kind in ("log", "qmatrix")}
    by_hand = {version.row.question for version in ledger.taggings.versions if version.step not in files}
    touched = {version.row.id for version in ledger.concepts.versions if version.step not in files}
    touched.update(own for _, row, _ in ledger.taggings.versions if row.question in by_hand for own in row.concepts)
    return {name for name, concept in by_name(ledger).items() if concept.id not in touched}


def names(ledger: Ledger) -> list[str]:
    return [concept.name for concept in listed(ledger)]


def described(ledger: Ledger, wanted: Iterable[str]) -> pd.DataFrame:
    """concept, description, level."""
    known = by_name(ledger)
    rows = [known.get(name) or Concept(0, name) for name in wanted]
    table = pd.DataFrame([row[1:4] for row in rows], columns=["concept", "description", "level"])
    return table.astype({"concept": "str", "description": "str", "level": float})


def ensured(
    ledger: Ledger, given: Iterable[str], apart: Collection[str] = (), former_names: bool = False
) -> tuple[Ledger, list[int]]:
    """Each name's concept, which is made if need be. Case and spacing make no difference, except to those `apart`.

    A file cannot know that a concept has been renamed or merged, so for files its `former_names` count too.
    """
    given = list(given)
    ids = {name: concept.id for name, concept in by_name(ledger).items()}
    if former_names:
        head = heads(ledger)
        earlier = (version.row for version in ledger.concepts.versions)
        ids |= {row.name: head[row.id] for row in earlier if row.id in head and row.name not in ids}
    usual = usual_spellings([*given, *ids], {*ids, *apart})
    new = [name for name in dict.fromkeys(usual[name] for name in given) if name not in ids]
    count = len(by_name(ledger)) + len(new)
    limits.require_within(count, limits.CONCEPTS, "concepts", "The course", "Merge related ones")
    ledger, first = ledger.with_ids(len(new))
    ids |= {name: own for own, name in enumerate(new, first)}
    return ledger.put(*(Concept(ids[name], name) for name in new)), [ids[usual[name]] for name in given]


@undoable("Added concepts")
def add(ledger: Ledger, given: Iterable[str]) -> Ledger:
    """Blank names, and those that the course has, are passed over."""
    after, _ = ensured(ledger, [typed_name(name, "concept") for name in given if name.strip()])
    return saying(after, f"Added {counted(len(after.concepts) - len(ledger.concepts), 'concept')}")


@undoable("Described concepts")
def describe(ledger: Ledger, table: pd.DataFrame, from_file: bool = False) -> Ledger:
    """`table` has concept, and any of description, level and unit. A blank cell `from_file` erases nothing."""
    given = [typed_name(str(name), "concept") for name in table.concept]
    ledger, ids = ensured(ledger, given, twins(given), former_names=from_file)
    rows = {own: ledger.concepts[own] for own in ids}
    for column in table.columns.intersection(["description", "level", "unit", "wording"]):
        blank = Concept._field_defaults[column]
        for own, cell in zip(ids, table[column], strict=True):
            value = blank if pd.isna(cell) else float(cell) if column == "level" else str(cell)
            if value != blank or not from_file:
                rows[own] = rows[own]._replace(**{column: value})  # type: ignore[arg-type]
    return ledger.put(*rows.values())


@undoable("Renamed a concept")
def rename(ledger: Ledger, old: Collection[str], name: str) -> Ledger:
    """Gives these concepts one name. That merges them with each other, and with a concept that has it already."""
    name = typed_name(name, "concept")
    same = _existing(ledger, old)
    known = by_name(ledger)
    if fold(name) not in map(fold, old):
        name = usual_spellings([name, *known], known)[name]
    survivor = known.get(name, same[0])
    others = [concept for concept in same if concept.id != survivor.id]
    for other in others:
        survivor = survivor._replace(
            description=survivor.description or other.description,
            level=other.level if survivor.level is None else survivor.level,
            unit=survivor.unit or other.unit,
            wording=survivor.wording or other.wording,
        )
    ledger = ledger.put(survivor._replace(name=name), *(other._replace(merged_into=survivor.id) for other in others))
    if others:
        return saying(checked(ledger), f"Merged {counted(len(others) + 1, 'concept')} as {excerpt(name)}")
    return saying(ledger, f"Renamed {excerpt(same[0].name)} to {excerpt(name)}")


def rename_each(ledger: Ledger, new_names: Mapping[str, str]) -> Ledger:
    """One name for them all merges them. Different names may not, since that is how a pasted column goes astray."""
    if len(set(new_names.values())) == 1:
        return rename(ledger, list(new_names), next(iter(new_names.values())))
    return _renamed_apart(ledger, new_names)


@undoable("Renamed concepts")
def _renamed_apart(ledger: Ledger, new_names: Mapping[str, str]) -> Ledger:
    taken = set(map(fold, by_name(ledger)))
    for old, name in new_names.items():
        if fold(name) != fold(old) and fold(name) in taken:
            raise DataError(f"{excerpt(name)} is another concept's name. To merge the two, rename one on its own.")
        taken.add(fold(name))
        ledger = rename(ledger, [old], name)
    return ledger


@undoable("Deleted concepts")
def remove(ledger: Ledger, gone: Collection[str]) -> Ledger:
    """Takes these concepts off every question, out of the graph and off the list."""
    ids = {own for own, name in names_by_id(ledger).items() if name in gone}
    what = excerpt(min(gone)) if len(gone) == 1 else counted(len(gone), "concept")
    return saying(drop_with_dependents(ledger, ids), f"Deleted {what}")


def checked(ledger: Ledger) -> Ledger:
    """The ledger itself, provided that its graph has no cycle."""
    name = names_by_id(ledger)
    pairs = ((name[edge.prerequisite], name[edge.concept]) for edge in ledger.edges)
    if cycle := find_cycle(nx.DiGraph([(before, after) for before, after in pairs if before != after])):
        raise DataError(f"The prerequisites would form a cycle: {spell_cycle(cycle)}. Remove one of these links first.")
    return ledger


def _existing(ledger: Ledger, wanted: Collection[str]) -> list[Concept]:
    known = by_name(ledger)
    if not wanted:
        raise DataError("Choose a concept first.")
    if missing := set(wanted) - known.keys():
        raise DataError(f"{excerpt(min(missing))} is no longer a concept of this course. Reload the page.")
    return [known[name] for name in wanted]
