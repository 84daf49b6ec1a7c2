"""Which concepts each question tests. A question may be tagged before anybody has answered it."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from kt_core.errors import DataError, counted
from kt_core.records import concepts, questions
from kt_core.records.history import saying, undoable
from kt_core.records.ledger import Ledger, derived
from kt_core.records.naming import typed_name
from kt_core.records.rows import Tagging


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


@undoable("Tagged questions")
def set_tags(ledger: Ledger, tags: Mapping[int, Sequence[str]]) -> Ledger:
    """Gives each question exactly these concepts. One that loses its last question stays on the list."""
    if any(question not in ledger.questions for question in tags):
        raise DataError("That question is no longer in this course. Reload the page.")
    typed = {question: [typed_name(name, "concept") for name in names] for question, names in tags.items()}
    return saying(written(ledger, typed), f"Tagged {counted(len(tags), 'question')}")


def tag_questions(ledger: Ledger, chosen: Collection[int], names: Iterable[str], how: str = "add") -> Ledger:
    """`how` is add, remove or replace."""
    typed = [typed_name(name, "concept") for name in names]
    named, ids = concepts.ensured(ledger, typed)
    given = [concepts.names_by_id(named)[own] for own in ids]
    edits: dict[str, Callable[[list[str]], list[str]]] = {
        "add": lambda own: own + given,
        "remove": lambda own: [name for name in own if name not in given],
        "replace": lambda own: given,
    }
    head = questions.heads(ledger)
    present = by_question(ledger)
    return set_tags(ledger, {own: edits[how](present.get(head.get(own, 0), [])) for own in chosen})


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
