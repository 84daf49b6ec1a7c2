"""Which concepts each question tests. A question may be tagged before anybody has answered it."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import pandas as pd

from kt_core.classroom.names import fold
from kt_core.errors import DataError, counted
from kt_core.records import concepts, papers, questions
from kt_core.records.history import saying, undoable
from kt_core.records.ledger import EDIT, Ledger, derived
from kt_core.records.naming import typed_name
from kt_core.records.references import ids_in
from kt_core.records.rows import Asked, Concept, Tagging


@derived("taggings", "questions", "concepts")
def by_question(ledger: Ledger) -> dict[int, list[str]]:
    """The concepts of each tagged question, by its id in `questions.heads`."""
    head = questions.heads(ledger)
    name = concepts.names_by_id(ledger)
    # The last counts: the teacher's before a file's own, and the first setting's before those of its repeats.
    ranked = sorted(ledger.taggings, key=lambda row: (not row.carried, head[row.question] == row.question))
    chosen = {head[tagging.question]: tagging.concepts for tagging in ranked}
    return {question: list(dict.fromkeys(name[own] for own in ids)) for question, ids in chosen.items() if ids}


def carried(ledger: Ledger) -> dict[int, list[str]]:
    """The concepts that files of marks have given each question, whether or not the teacher's override them."""
    name = concepts.names_by_id(ledger)
    return {row.question: [name[own] for own in row.concepts] for row in ledger.taggings if row.carried}


def of(ledger: Ledger, question: int) -> list[str]:
    return by_question(ledger).get(questions.heads(ledger)[question], [])


def taggable(ledger: Ledger) -> list[Asked]:
    """The questions that papers and logs set, paper by paper."""
    on_papers = (asked for paper in (*papers.names(ledger), None) for asked in questions.on_paper(ledger, paper))
    return [asked for asked in on_papers if not asked.practice]


def untagged(ledger: Ledger, among: Iterable[Asked]) -> list[Asked]:
    return [asked for asked in among if not of(ledger, asked.id) and not asked.left_out]


def qmatrix(ledger: Ledger) -> pd.DataFrame:
    """quiz, question and concept, which is blank where there is none. The index holds the questions' ids."""
    rows = [
        (asked.id, papers.names(ledger).get(asked.paper, ""), asked.label, concept)
        for asked in taggable(ledger)
        for concept in of(ledger, asked.id) or [""]
    ]
    return pd.DataFrame(rows, columns=["id", "quiz", "question", "concept"]).set_index("id")


@undoable("Tagged questions")
def set_tags(ledger: Ledger, tags: Mapping[int, Sequence[str]]) -> Ledger:
    """Gives each question exactly these concepts. One that loses its last question stays on the list."""
    if any(question not in ledger.questions for question in tags):
        raise DataError("That question is no longer in this course. Reload the page.")
    typed = {question: [typed_name(name, "concept") for name in names] for question, names in tags.items()}
    return saying(written(ledger, typed), f"Tagged {counted(len(tags), 'question')}")


def as_text(names: Iterable[str]) -> str:
    return "; ".join(names)


@undoable("Tagged questions")
def type_tags(ledger: Ledger, typed: Mapping[int, str]) -> Ledger:
    """`set_tags` from cells that read as `as_text` writes. A slip of the keys leaves no concept behind."""
    known = set(map(fold, concepts.by_name(ledger)))
    head = questions.heads(ledger)
    before = {name for question in typed for name in by_question(ledger).get(head.get(question, 0), ())}
    after = set_tags(ledger, {question: _names_in(text, known) for question, text in typed.items()})
    return saying(after.drop(*_abandoned(after, before)), f"Tagged {counted(len(typed), 'question')}")


def _names_in(text: str, known: Collection[str]) -> list[str]:
    """A semicolon parts two names, unless it is in the name of a concept."""
    pieces = text.split(";")
    names = []
    while pieces:
        runs = (";".join(pieces[:length]) for length in range(len(pieces), 1, -1))
        names.append(next((run for run in runs if fold(run) in known), pieces[0]))
        pieces = pieces[names[-1].count(";") + 1 :]
    return [name for name in names if name.strip()]


def _abandoned(ledger: Ledger, names: Collection[str]) -> list[Concept]:
    """Those that were made by typing a tag, have had nothing done to them since, and are now unused."""
    in_use = {name for own in by_question(ledger).values() for name in own}
    unused = [concepts.by_name(ledger)[name] for name in names if name not in in_use]
    if not unused:
        return []
    by_hand = {entry.step for entry in ledger.history if entry.kind == EDIT}
    typing = {version.step for version in ledger.taggings.versions} & by_hand
    touched = {row.id for step, row, _ in ledger.concepts.versions if step not in typing}
    others = (row for name, table in ledger.tables.items() if name != "concepts" for row in table)
    touched |= {own for row in others for own in ids_in(row)} | {row.merged_into for row in ledger.concepts}
    return [concept for concept in unused if concept.id not in touched]


def written(
    ledger: Ledger, tags: Mapping[int, Sequence[str]], carried: bool = False, former_names: bool = False
) -> Ledger:
    """Writes the tags in the step that is open."""
    given = [name for names in tags.values() for name in names]
    ledger, ids = concepts.ensured(ledger, given, former_names=former_names)
    id_of = dict(zip(given, ids, strict=True))
    head = questions.heads(ledger)
    return ledger.put(
        *(
            Tagging(head[own], carried, tuple(dict.fromkeys(id_of[name] for name in names)))
            for own, names in tags.items()
        )
    )
