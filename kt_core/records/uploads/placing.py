"""Putting a file's quizzes and questions into the course, and taking in what a later copy corrects about them."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from kt_core.classroom import frames
from kt_core.classroom.names import fold, loosely, question_number
from kt_core.errors import counted, excerpt
from kt_core.records import papers, questions, tags
from kt_core.records.ledger import Ledger
from kt_core.records.rows import Asked
from kt_core.records.uploads import labels
from kt_core.records.uploads.labels import Columns
from kt_core.records.uploads.parts import Part
from kt_core.records.uploads.preview import NEW, Certainty, Interview, Topic
from kt_core.records.uploads.recognising import Placement, new_paper


def confirmed(
    ledger: Ledger, parts: Sequence[Part], found: Sequence[Placement], interview: Interview
) -> list[Placement]:
    """The placements, once the teacher has had a say."""
    name = papers.names(ledger)
    ids = {own: paper for paper, own in name.items()}
    options = {NEW: "A new quiz", **{own: own for own in reversed(ids)}}
    placements = []
    for part, placement in zip(parts, found, strict=True):
        likeliest = NEW if placement.paper is None else name[placement.paper]
        chosen = likeliest
        if part.name and ids:
            certainty = placement.certainty
            if certainty is Certainty.OPEN and placement.paper and interview.has_reply(Topic.MARKS):
                certainty = Certainty.LIKELY  # to call a file later or older is to say that it is a copy
            text = _paper_question(part, placement, likeliest)
            chosen = interview.ask(Topic.PAPER, part.name, text, options, likeliest, certainty)
        if chosen == NEW and likeliest != NEW:
            placement = new_paper(part, Certainty.SURE)
        elif chosen != likeliest and (paper := ids[chosen]) is not None:
            columns = labels.by_label(ledger, part, paper)
            if not labels.count(columns):
                columns = labels.with_rest_in_order(columns, questions.on_paper(ledger, paper))
            placement = Placement(paper, columns, Certainty.SURE)
        placements.append(placement)
    return placements


def _paper_question(part: Part, placement: Placement, likeliest: str) -> str:
    if placement.certainty is not Certainty.OPEN:
        return f"Is {excerpt(part.title)} a new quiz, or one that the course has?"
    if placement.original:
        return f"Its marks are much like those of {excerpt(likeliest)}. Is it a copy of that quiz, or a new quiz?"
    return f"These students have other marks for a quiz called {excerpt(part.title)}. Is this that quiz, or a new one?"


def place(
    ledger: Ledger, parts: Sequence[Part], placements: Sequence[Placement], interview: Interview
) -> tuple[Ledger, list[list[int]]]:
    """Adds the papers and questions that are new. Returns the question of each part's labels."""
    waiting = _waiting_numbers(ledger, parts, placements, interview)
    course = ledger
    in_file: dict[str, int] = {}  # the first setting of each label that this file brings
    new: list[Asked] = []
    placed = []
    for part, placement in zip(parts, placements, strict=True):
        paper = placement.paper
        columns = placement.columns if part.name else labels.by_label(course, part, None)
        if paper is None and part.name:
            ledger, paper = _added_paper(ledger, part, interview)
        repeats = labels.set_before(course, part, columns) if course.questions else [None] * len(columns)
        ledger, next_id = ledger.with_ids(columns.count(None))
        after = max((own.position + 1 for own in questions.on_paper(course, paper)), default=0)
        ids = []
        for position, (label, known) in enumerate(zip(part.labels, columns, strict=True)):
            if known is None:
                same_as = repeats[position] or waiting.get((part.name, label))
                if labels.identifies(part, label):
                    same_as = same_as or in_file.get(key := f"{part.vendor_ids[position]}\n{label}")
                    if same_as is None:
                        in_file[key] = next_id
                details = {"vendor_id": part.vendor_ids[position], "key": part.keys[position], "same_as": same_as}
                new.append(Asked(next_id, paper, label, after + position, maximum=part.maxima[position], **details))  # type: ignore[arg-type]
                known = next_id
                next_id += 1
            ids.append(known)
        placed.append(ids)
    return ledger.put(*new), placed


def _added_paper(ledger: Ledger, part: Part, interview: Interview) -> tuple[Ledger, int]:
    title = part.title
    if part.sheet:
        # "Exit ticket 19-10-2026" says more than "Exit ticket (2)".
        if papers.named(ledger, title) and fold(title) in fold(part.name):
            title = part.name
        title = interview.ask(Topic.PAPER_NAME, part.name, "Name of the quiz", {}, papers.free(ledger, title))
    return papers.add(ledger, title, part.name)


def _waiting_numbers(
    ledger: Ledger, parts: Sequence[Part], placements: Sequence[Placement], interview: Interview
) -> dict[tuple[str, str], int]:
    """By quiz and label, the bare numbers of an earlier Q-matrix whose tags these questions take."""
    bare = {loosely(asked.label): asked.id for asked in questions.unclaimed(ledger) if question_number(asked.label)}
    if not bare:
        return {}
    numbered = [
        (part.name, label)
        for part, placement in zip(parts, placements, strict=True)
        for label, known in zip(part.labels, placement.columns, strict=True)
        if part.name and known is None and question_number(label)
    ]
    times = Counter(loosely(label) for _, label in numbered)
    found = {key: bare[number] for key in numbered if (number := loosely(key[1])) in bare and times[number] == 1}
    if not found:
        return {}
    text = f"Give {counted(len(found), 'question')} the tags that an earlier file has for their numbers?"
    meant = len(found) in (len(numbered), len(bare))
    return found if interview.ask(Topic.TAGS, "", text, {True: "Yes", False: "No"}, meant) else {}


def corrected(ledger: Ledger, part: Part, placement: Placement, columns: Columns) -> tuple[Ledger, list[str]]:
    """Takes in the file's wording, order, keys, maxima and heading. Returns a sentence for each kind that changes."""
    answered = questions.answered(ledger)
    paper_is_whole = part.sheet and len(columns) >= len(questions.on_paper(ledger, placement.paper))
    is_new_here = placement.paper is not None and answered.isdisjoint(columns) and not _made_by_hand(ledger, columns)
    changed = []
    reworded = []
    for position, own in enumerate(columns):
        asked = row = ledger.questions[own]
        label = part.labels[position]
        may_relabel = placement.original is not None and label not in labels.former(ledger).get(asked.id, ())
        if is_new_here or (may_relabel and loosely(label) != loosely(asked.label)):
            row = row._replace(label=label)
            reworded += [(asked.label, label)] if not is_new_here else []
        if paper_is_whole and (is_new_here or placement.original):
            row = row._replace(position=position)
        if not asked.maximum_fixed and (
            placement.original or own not in answered or part.maxima[position] > row.maximum
        ):
            row = row._replace(maximum=part.maxima[position])
        key = asked.key if asked.accepted else part.keys[position] or asked.key
        row = row._replace(key=key, vendor_id=asked.vendor_id or part.vendor_ids[position])
        changed += [row] if row != asked else []
    notes = []
    if reworded:
        example = f"{excerpt(reworded[0][0])} is now {excerpt(reworded[0][1])}"
        notes.append(f"New wording for {counted(len(reworded), 'question')}, with the same tags: {example}.")
    ledger = ledger.put(*changed)
    if placement.original and part.named_inside:
        ledger = _with_heading(ledger, part, placement.original.paper, notes)
    return ledger, notes


def _made_by_hand(ledger: Ledger, columns: Columns) -> bool:
    """Whether the teacher wrote these labels, which then stay, where a Q-matrix only refers to a file's."""
    made_in = next(step for step, asked, _ in ledger.questions.versions if asked.id in columns)
    return (entry := ledger.history.get(made_in)) is None or entry.kind not in ("qmatrix", "log")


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
    now = tags.carried(tagged := tags.written(ledger, given, carried=True, former_names=True))
    differing = [own for own in given if set(now[own]) != set(before.get(own, ()))]
    if not differing:
        return ledger, []
    notes = []
    for own in [own for own in differing if own in before][:1]:
        example = f"{excerpt(ledger.questions[own].label)} is now under {excerpt('; '.join(now[own]))}"
        notes.append(f"Other topics for {counted(len(before.keys() & differing), 'question')}: {example}.")
    return tagged, notes
