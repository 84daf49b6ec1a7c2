"""What two courses have in common: concepts, papers and questions."""

from collections.abc import Collection, Iterator, Mapping
from typing import Literal, NamedTuple

from rapidfuzz import fuzz, process

from kt_core.classroom.names import fold, loosely, unaccented
from kt_core.errors import counted
from kt_core.records import concepts, questions, tags
from kt_core.records.ledger import Ledger
from kt_core.records.replacing import NO_PAPER
from kt_core.records.rows import Asked, Paper
from kt_core.records.wording import identifies, says_something

_NEAR = 85  # the likeness, out of 100, from which two concepts' names are worth a question


class Match(NamedTuple):
    """Something that both courses seem to have."""

    kind: Literal["concept", "paper"]
    own: int
    other: int
    own_name: str
    other_name: str
    likely: bool  # whether it counts unless the teacher says otherwise
    marked_differently: bool = False  # for papers: whether joining them puts the other's marks under these corrections


def matches(ledger: Ledger, other: Ledger) -> list[Match]:
    """What the teacher has a say in: concepts with near spellings, and papers with the same questions."""
    return [*_near_concepts(ledger, other), *_same_papers(ledger, other), *_same_numbers(ledger, other)]


def shared_ids(ledger: Ledger, other: Ledger, same: Collection[Match] | None) -> dict[int, int]:
    """For each of the other course's rows that this one has too, its id here. `same` defaults to the likely matches."""
    chosen = [match for match in matches(ledger, other) if (match.likely if same is None else match in same)]
    shared = same_concepts(ledger, other) | _on_no_paper(ledger, other, by_number=False)
    for match in chosen:
        if match.own == NO_PAPER:
            shared |= _on_no_paper(ledger, other, by_number=True)
            continue
        shared[match.other] = match.own
        if match.kind == "paper":
            shared |= _on_one_paper(ledger, other, match)
    resources = {(row.concept, row.text): row.id for row in ledger.resources}
    theirs = {row.id: (shared.get(row.concept, 0), row.text) for row in other.resources}
    return shared | {own: resources[key] for own, key in theirs.items() if key in resources}


def _on_one_paper(ledger: Ledger, other: Ledger, match: Match) -> dict[int, int]:
    """A question that was tagged ahead of its paper has its tags in a row of their own, which follows it."""
    own = {loosely(asked.label): asked.id for asked in questions.on_paper(ledger, match.own)}
    found = {}
    for asked in questions.on_paper(other, match.other):
        found[asked.id] = own[loosely(asked.label)]
        head = other.questions[questions.heads(other)[asked.id]]
        if head.paper is None:
            found[head.id] = questions.heads(ledger)[found[asked.id]]
    return found


def _on_no_paper(ledger: Ledger, other: Ledger, by_number: bool) -> dict[int, int]:
    """The questions with one label in both: those that the label identifies, or else those that it only numbers."""

    def unplaced(course: Ledger) -> dict[tuple[object, ...], int]:
        on_papers = {questions.heads(course)[asked.id] for asked in course.questions if asked.paper is not None}
        loose = questions.on_paper(course, None)
        known = {asked.id for asked in loose if is_worded(asked) or identifies(asked.label)}
        wanted = {asked.id for asked in loose} - known - on_papers if by_number else known
        # Where the other course has marks, this one's corrections must not change them.
        return {
            (wording(asked), bool(other.classes) and _correction(asked)): asked.id
            for asked in loose
            if asked.id in wanted
        }

    own = unplaced(ledger)
    return {theirs: own[key] for key, theirs in unplaced(other).items() if key in own}


def _same_numbers(ledger: Ledger, other: Ledger) -> Iterator[Match]:
    """Two logs that only number their questions are likely of the same ones if their tags say so."""
    if pairs := _on_no_paper(ledger, other, by_number=True):
        own = _tags_of(ledger, [ledger.questions[question] for question in pairs.values()])
        theirs = _tags_of(other, [other.questions[question] for question in pairs])
        name = f"{counted(len(pairs), 'question')} with the same numbers, on no paper"
        # A course file has no marks that could end up on the wrong question.
        evidence = bool(own.keys() & theirs.keys()) or not other.classes
        yield Match("paper", NO_PAPER, NO_PAPER, name, name, evidence and _tags_agree(own, theirs))


def same_concepts(ledger: Ledger, other: Ledger) -> dict[int, int]:
    exact = concepts.by_name(ledger)
    folded = {fold(name): concept for name, concept in exact.items()}
    found = {row.id: exact.get(name) or folded.get(fold(name)) for name, row in concepts.by_name(other).items()}
    return {theirs: own.id for theirs, own in found.items() if own is not None}


def _near_concepts(ledger: Ledger, other: Ledger) -> Iterator[Match]:
    """None is likely: "Fractions 1" and "Fractions 2" are as near as a slip of the pen."""
    shared = same_concepts(ledger, other)
    taken = set(shared.values())
    own = {row.id: unaccented(row.name) for row in concepts.listed(ledger) if row.id not in taken}
    for theirs in concepts.listed(other):
        if theirs.id not in shared:
            best = process.extractOne(unaccented(theirs.name), own, scorer=fuzz.token_sort_ratio, score_cutoff=_NEAR)
            if best is not None:
                yield Match("concept", best[2], theirs.id, ledger.concepts[best[2]].name, theirs.name, False)


def _same_papers(ledger: Ledger, other: Ledger) -> Iterator[Match]:
    """Numbers alone prove nothing, so their papers are likely the same only if the names are, and no tags differ."""
    free: dict[frozenset[str], list[Paper]] = {}
    for paper in ledger.papers:
        free.setdefault(_labels(ledger, paper), []).append(paper)
    for theirs in other.papers:
        asked = questions.on_paper(other, theirs.id)
        labels = _labels(other, theirs)
        alike = free.get(labels, []) if 0 < len(labels) == len(asked) else []
        named = [own for own in alike if _plain_name(ledger, own) == _plain_name(other, theirs)]
        worded = any(map(is_worded, asked))
        same_words = [own for own in alike if worded and _texts(ledger, own) == _texts(other, theirs)]
        if candidates := [own for own in named if own in same_words] or same_words or named:
            own = candidates[0]
            alike.remove(own)
            differently = bool(other.classes) and _corrections(ledger, own) != _corrections(other, theirs)
            sure = own in same_words or (not worded and _agree(ledger, own, other, theirs))
            yield Match("paper", own.id, theirs.id, own.name, theirs.name, sure and not differently, differently)


def _labels(ledger: Ledger, paper: Paper) -> frozenset[str]:
    return frozenset(loosely(asked.label) for asked in questions.on_paper(ledger, paper.id))


def _texts(ledger: Ledger, paper: Paper) -> set[tuple[str, str]]:
    return {(loosely(asked.label), fold(asked.text)) for asked in questions.on_paper(ledger, paper.id)}


def _corrections(ledger: Ledger, paper: Paper) -> dict[str, tuple[object, ...]]:
    return {loosely(asked.label): _correction(asked) for asked in questions.on_paper(ledger, paper.id)}


def _correction(asked: Asked) -> tuple[object, ...]:
    """All that the teacher has done to the question that decides a mark."""
    return asked.maximum_fixed and asked.maximum, asked.accepted, asked.left_out


def _agree(ledger: Ledger, own: Paper, other: Ledger, theirs: Paper) -> bool:
    """Whether two numbered papers have the same maxima, and mostly the same tags where both have any."""
    maxima = [
        {loosely(asked.label): asked.maximum for asked in questions.on_paper(course, paper.id)}
        for course, paper in ((ledger, own), (other, theirs))
    ]
    own_tags = _tags_of(ledger, questions.on_paper(ledger, own.id))
    return maxima[0] == maxima[1] and _tags_agree(own_tags, _tags_of(other, questions.on_paper(other, theirs.id)))


def _plain_name(ledger: Ledger, paper: Paper) -> list[str]:
    """ "9X1 Test 2" is "Test 2"."""
    classes = {word for own in ledger.classes for word in fold(own.name).split() if not word.isdigit()}
    return [word for word in fold(paper.name).split() if word not in classes]


def _tags_of(ledger: Ledger, chosen: list[Asked]) -> dict[str, set[str]]:
    """By label."""
    head = questions.heads(ledger)
    tagged = tags.by_question(ledger)
    asked = [own for own in chosen if head[own.id] in tagged]
    return {loosely(own.label): set(map(fold, tagged[head[own.id]])) for own in asked}


def _tags_agree(own: Mapping[str, set[str]], theirs: Mapping[str, set[str]]) -> bool:
    common = own.keys() & theirs.keys()
    return 2 * sum(own[label].isdisjoint(theirs[label]) for label in common) <= len(common)


def wording(asked: Asked) -> tuple[object, ...]:
    return fold(asked.label), fold(asked.text), asked.vendor_id, asked.maximum


def is_worded(asked: Asked) -> bool:
    return says_something(asked.text or asked.label)
