"""What an edit or an undo would change, in a teacher's words."""

from collections.abc import Collection, Iterator

import pandas as pd

from kt_core.errors import counted, listed
from kt_core.records import concepts, graph, marks, questions, roster, tags
from kt_core.records.ledger import Ledger

_NAMES_SHOWN = 4


def between(before: Ledger, after: Ledger) -> list[str]:
    """A phrase for each kind of change. It may name students."""
    return [*_marks(before, after), *_lists(before, after), *_tags(before, after)]


def _marks(before: Ledger, after: Ledger) -> Iterator[str]:
    if marks.standing(before) is marks.standing(after):
        return
    old, new = (_comparable(ledger, before, after) for ledger in (before, after))
    both = old.index.intersection(new.index)
    changed = int((old.loc[both] != new.loc[both]).any(axis=1).sum())
    for verb, count in (
        ("Takes out", len(old) - len(both)),
        ("Brings back", len(new) - len(both)),
        ("Changes", changed),
    ):
        if count:
            yield f"{verb} {counted(count, 'mark')}"


def _comparable(ledger: Ledger, before: Ledger, after: Ledger) -> pd.DataFrame:
    """points and maximum, by student, question and attempt. Two students who are one on either side count as one."""
    answers = marks.counting(ledger).sort_values("time", kind="stable")
    student = answers.student
    for side in (before, after):
        student = student.replace({own: head for own, head in roster.heads(side).items() if own != head})
    attempt = answers.groupby([student, answers.question]).cumcount()
    return answers[["points", "maximum"]].set_axis(pd.MultiIndex.from_arrays([student, answers.question, attempt]))


def _lists(before: Ledger, after: Ledger) -> Iterator[str]:
    old, new = _names(before), _names(after)
    for (noun, plural), was in old.items():
        now = new[noun, plural]
        yield from _phrase("Takes out", [name for own, name in was.items() if own not in now], noun, plural)
        yield from _phrase("Brings back", [name for own, name in now.items() if own not in was], noun, plural)
        renamed = [f"{name} to {now[own]}" for own, name in was.items() if now.get(own, name) != name]
        yield from _phrase("Renames", [] if noun == "link" else renamed, noun, plural)


def _names(ledger: Ledger) -> dict[tuple[str, str], dict[object, str]]:
    """For each kind of thing, in the singular and the plural, the names by id."""
    concept = concepts.by_name(ledger)
    return {
        ("class", "classes"): {own.id: own.name for own in ledger.classes},
        ("student", "students"): {**roster.names(ledger)},  # type: ignore[dict-item]
        ("paper", "papers"): {own.id: own.name for own in ledger.papers},
        ("concept", "concepts"): {own.id: own.name for own in concepts.listed(ledger)},
        ("link", "links"): {(concept[a].id, concept[b].id): graph.arrow((a, b)) for a, b in graph.edges(ledger)},
    }


def _phrase(verb: str, names: Collection[str], noun: str, plural: str) -> Iterator[str]:
    if names:
        yield f"{verb} {counted(len(names), noun, plural)}: {listed(list(names)[:_NAMES_SHOWN], len(names))}"


def _tags(before: Ledger, after: Ledger) -> Iterator[str]:
    old, new = _tagged(before), _tagged(after)
    if count := sum(old[own] != new[own] for own in old.keys() & new.keys()):
        yield f"Changes the tags of {counted(count, 'question')}"


def _tagged(ledger: Ledger) -> dict[int, set[int]]:
    """By ids, so that a concept's new name is no new tag."""
    concept = concepts.by_name(ledger)
    by_question = tags.by_question(ledger)
    heads = questions.heads(ledger)
    return {own: {concept[name].id for name in by_question.get(head, ())} for own, head in heads.items()}
