"""Suggested tags for a ledger's own questions."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from kt_core.classroom.names import question_number
from kt_core.records import concepts, marks, papers, questions, tags
from kt_core.records.ledger import Ledger
from kt_core.records.rows import Asked
from kt_core.records.wording import says_something
from kt_core.suggesting import starter, topics
from kt_core.suggesting.passages import Passages
from kt_core.suggesting.tags import Item, chances
from kt_core.suggesting.text import Embed

SURE_FROM = 0.5
_OFFERED = 3
_OPTIONS = 4
_NEW_CONCEPT = 3.5  # off the log odds of a concept of the starter course, beside the course's own
_WHOLE_NAME = 0.85  # how much of a concept's name a title must say to stand for it
_WORDED = re.compile(r"[\s=×÷^²?]|\d[+/*]\d|[^\x00-\u024f]")  # more than a code such as "frac_add_03"


class Suggestion(NamedTuple):
    concepts: list[str]  # the best first. One that the course lacks is from the starter course.
    sure: bool


def wording(asked: Asked) -> str:
    """What the question says, or nothing if the ledger has only its number or code."""
    worded = question_number(asked.label) is None and _WORDED.search(asked.label)
    return asked.text or (asked.label if worded else "")


def suggestions(ledger: Ledger, wanted: Collection[int], embed: Embed | None = None) -> dict[int, Suggestion]:
    """For those of the `wanted` questions that are untagged, and about which there is something to go on."""
    own_tags = {asked.id: tuple(tags.of(ledger, asked.id)) for asked in ledger.questions}
    untagged = {own for own in wanted if not own_tags[own]}
    on_papers = [on for on in questions.by_paper(ledger).values() if any(asked.id in untagged for asked in on)]
    found = dict(pair for on in on_papers for pair in _from_numbers_and_title(ledger, on, own_tags))
    worded = [asked for on in on_papers for asked in on if wording(asked)]
    worded = [asked for asked in worded if asked.id in untagged or (own_tags[asked.id] and asked.paper is not None)]
    if any(asked.id in untagged for asked in worded):
        found |= _from_wording(ledger, worded, own_tags, embed)
    return {own: suggestion for own, suggestion in found.items() if own in untagged}


def completed_qmatrix(ledger: Ledger, embed: Embed | None) -> pd.DataFrame:
    """`tags.qmatrix` with its blanks filled in, and a column that says which are suggested: "likely" or "unsure"."""
    table = tags.qmatrix(ledger).assign(suggested="")
    found = suggestions(ledger, table.index.tolist(), embed)
    table.loc[list(found), "concept"] = [own.concepts[0] for own in found.values()]
    table.loc[list(found), "suggested"] = ["likely" if own.sure else "unsure" for own in found.values()]
    return table.reset_index(drop=True)


def _from_numbers_and_title(
    ledger: Ledger, paper: list[Asked], own_tags: dict[int, tuple[str, ...]]
) -> Iterator[tuple[int, Suggestion]]:
    """Q3b is like Q3a, and a quiz called "Negative numbers check" is on negative numbers."""
    bare = [asked for asked in paper if not wording(asked)]
    by_number = {_whole_number(asked): own_tags[asked.id] for asked in paper if own_tags[asked.id]}
    in_title = _named_in(papers.names(ledger).get(paper[0].paper, ""), concepts.names(ledger)) if bare else []
    for asked in bare:
        if asked.paper is not None and _whole_number(asked) and _whole_number(asked) in by_number:
            yield asked.id, Suggestion(list(by_number[_whole_number(asked)]), True)
        elif len(in_title) == 1:
            yield asked.id, Suggestion(in_title, False)


def _whole_number(asked: Asked) -> str:
    return re.sub(r"[a-z]+$", "", question_number(asked.label) or "")


def _named_in(title: str, names: list[str]) -> list[str]:
    said = Passages([title]).covering(Passages(names))[0] if names else []
    return [name for name, share in zip(names, said, strict=True) if share >= _WHOLE_NAME]


def _from_wording(
    ledger: Ledger, worded: list[Asked], own_tags: dict[int, tuple[str, ...]], embed: Embed | None
) -> dict[int, Suggestion]:
    title = papers.names(ledger)
    options = _options(ledger, [asked for asked in worded if not says_something(wording(asked))])
    items = [Item(wording(own), own_tags[own.id], title.get(own.paper, ""), options[own.id]) for own in worded]
    table, new = _candidates(ledger, items)
    if table.empty:
        return {}
    here = {asked.id for asked in worded}
    others = [asked for asked in ledger.questions if asked.id not in here and asked.same_as is None]
    examples = [Item(wording(asked), own_tags[asked.id]) for asked in others if own_tags[asked.id] and wording(asked)]
    scores = chances(items, table, examples, embed, _NEW_CONCEPT * new)
    names = table.concept.to_numpy()
    return {
        asked.id: Suggestion(names[np.argsort(-own)[:_OFFERED]].tolist(), bool(own.max() >= SURE_FROM))
        for asked, own in zip(worded, scores, strict=True)
    }


def _candidates(ledger: Ledger, items: list[Item]) -> tuple[pd.DataFrame, np.ndarray]:
    """The course's concepts, then for school mathematics the starter's that it lacks; and which of them are those."""
    columns = ["concept", "description", "wording"]
    own = pd.DataFrame([(row.name, row.description, row.wording) for row in concepts.listed(ledger)], columns=columns)
    own = starter.filled_in(own.astype("str"))
    lacking = starter.lacking(own.concept.tolist())[columns]
    belongs = not own.empty or topics.are_mathematics([item.passage for item in items])
    table = pd.concat([own, lacking] if belongs else [own], ignore_index=True).drop_duplicates("concept")
    return table, table.index >= len(own)


def _options(ledger: Ledger, vague: list[Asked]) -> dict[int, tuple[str, ...]]:
    """Where a question says no more than "Which is correct?", its key and the commonest choices say the rest."""
    found: dict[int, tuple[str, ...]] = defaultdict(tuple, {asked.id: (asked.key,) for asked in vague if asked.key})
    if vague and ledger.logs:
        answers = marks.standing(ledger)
        chosen = answers[answers.question.isin([asked.id for asked in vague]) & answers.choice.notna()]
        for question, choices in chosen.choice.astype("str").groupby(chosen.question):
            found[question] = tuple(dict.fromkeys([*found[question], *choices.value_counts().index[:_OPTIONS]]))
    return found
