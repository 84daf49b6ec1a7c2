"""What a file says about its questions besides the marks: wording, order, keys, maxima, heading and topics."""

from collections.abc import Sequence

import pandas as pd

from kt_core.classroom import frames
from kt_core.classroom.names import fold, loosely
from kt_core.errors import counted, excerpt
from kt_core.records import papers, questions, tags
from kt_core.records.ledger import Ledger
from kt_core.records.uploads import labels
from kt_core.records.uploads.parts import Part
from kt_core.records.uploads.recognising import Placement


def corrected(ledger: Ledger, part: Part, placement: Placement, ids: Sequence[int]) -> tuple[Ledger, list[str]]:
    """`ledger` does not have the file's answers yet. Returns a sentence for each change that the teacher should see."""
    answered = questions.answered(ledger)
    is_copy = placement.original is not None
    only_tagged = answered.isdisjoint(ids) and _came_from_files(ledger, ids)
    is_whole = part.sheet and len(ids) >= len(questions.on_paper(ledger, placement.paper))
    former = labels.former(ledger)
    rows = []
    reworded = []
    for column, own in enumerate(ids):
        row = old = ledger.questions[own]
        label = part.labels[column]
        if is_copy and loosely(label) != loosely(old.label) and label not in former.get(own, ()):
            reworded.append(f"{excerpt(old.label)} is now {excerpt(label)}")
            row = row._replace(label=label)
        if only_tagged:
            row = row._replace(label=label)
        if is_whole and (only_tagged or is_copy):
            row = row._replace(position=column)
        # Another class's maximum may be only its highest mark.
        if not old.maximum_fixed and (is_copy or only_tagged or part.maxima[column] > old.maximum):
            row = row._replace(maximum=part.maxima[column])
        if part.keys[column] and not old.accepted:
            row = row._replace(key=part.keys[column])
        row = row._replace(vendor_id=old.vendor_id or part.vendor_ids[column])
        if row != old:
            rows.append(row)
    ledger = ledger.put(*rows)
    notes = []
    if reworded:
        notes.append(f"New wording for {counted(len(reworded), 'question')}, with the same tags: {reworded[0]}.")
    if is_copy and part.named_inside and placement.paper is not None:
        ledger = _with_heading(ledger, part, placement.paper, notes)
    return ledger, notes


def _came_from_files(ledger: Ledger, ids: Sequence[int]) -> bool:
    """The labels of a paper that the teacher wrote stay, where a Q-matrix's only refer to a file's."""
    wanted = set(ids)
    made_in = next(step for step, asked, _ in ledger.questions.versions if asked.id in wanted)
    return (entry := ledger.history.get(made_in)) is not None and entry.kind in ("qmatrix", "log")


def _with_heading(ledger: Ledger, part: Part, paper: int, notes: list[str]) -> Ledger:
    """A paper follows its heading, unless the teacher has named it."""
    old = ledger.papers[paper]
    if old in papers.ever_named(ledger, part.name):
        return ledger
    name = old.name
    if fold(old.name) in fold(old.name_in_files) and not papers.named(ledger, part.title):
        name = part.title
        notes.append(f"The quiz {excerpt(old.name)} is now called {excerpt(name)}.")
    return ledger.put(old._replace(name=name, name_in_files=part.name))


def with_skills(
    ledger: Ledger, skills: pd.DataFrame, parts: Sequence[Part], placed: Sequence[Sequence[int]], may_correct: bool
) -> tuple[Ledger, list[str]]:
    """The tags that the file carries. A log may give only some of a question's, so there they add up."""
    if skills.empty:
        return ledger, []
    ids = {
        (part.quiz, label): own
        for part, row in zip(parts, placed, strict=True)
        for label, own in zip(part.labels, row, strict=True)
    }
    head = questions.heads(ledger)
    given: dict[int, list[str]] = {}
    for label, concept, quiz in frames.clean_qmatrix(skills).astype(object).fillna("").itertuples(index=False):
        if own := ids.get((parts[0].quiz if parts[0].quiz == parts[-1].quiz else quiz, label)):
            given.setdefault(head[own], []).append(concept)
    before = tags.carried(ledger)
    if not parts[0].sheet:
        given = {own: [*before.get(own, ()), *names] for own, names in given.items()}
    given = {own: names for own, names in given.items() if may_correct or own not in before}
    tagged = tags.written(ledger, given, carried=True, former_names=True)
    now = tags.carried(tagged)
    differing = [own for own in given if set(now[own]) != set(before.get(own, ()))]
    if not differing:
        return ledger, []
    if not (retagged := [own for own in differing if own in before]):
        return tagged, []
    example = f"{excerpt(ledger.questions[retagged[0]].label)} is now under {excerpt('; '.join(now[retagged[0]]))}"
    return tagged, [f"Other topics for {counted(len(retagged), 'question')}: {example}."]
