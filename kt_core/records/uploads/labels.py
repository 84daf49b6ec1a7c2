"""Which of the course's questions each of a file's headings is."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from kt_core.classroom.names import fold, loosely, question_number
from kt_core.records import questions, wording
from kt_core.records.ledger import Ledger, derived
from kt_core.records.rows import Asked
from kt_core.records.uploads.parts import Part

Columns = list[int | None]  # for each of a part's labels, the question that it is, or None for a new one


def count(columns: Columns) -> int:
    return len(columns) - columns.count(None)


def by_label(ledger: Ledger, part: Part, paper: int | None) -> Columns:
    """A later file may spell "Q. 1" as "q1". Two labels within one file are always two questions."""
    free = {asked.id: asked for asked in questions.on_paper(ledger, paper) if not questions.stands_in(ledger, asked)}
    columns: Columns = [None] * len(part.labels)
    past = former(ledger) if free else {}
    clues: list[tuple[Sequence[str], Callable[[Asked], Sequence[str]]]] = [
        (part.vendor_ids, lambda asked: [asked.vendor_id]),
        (part.labels, lambda asked: [asked.label]),
        (list(map(loosely, part.labels)), lambda asked: [loosely(asked.label), loosely(asked.text)]),
        (list(map(loosely, part.labels)), lambda asked: list(map(loosely, past.get(asked.id, ())))),
    ]
    for in_file, clues_of in clues:
        index = {clue: asked for asked in reversed(free.values()) for clue in clues_of(asked) if clue}
        for place, clue in enumerate(in_file):
            asked = index.get(clue)
            if columns[place] is None and asked and asked.id in free and not _other_vendor(asked, part, place):
                columns[place] = free.pop(asked.id).id
    return columns


def by_label_or_number(ledger: Ledger, part: Part, paper: int) -> Columns:
    """A paper of questions 1 to 5 may be sat as a form that has only their wording, or the other way about."""
    columns = by_label(ledger, part, paper)
    asked = questions.on_paper(ledger, paper)
    numbered = all(map(question_number, part.labels)) != all(question_number(own.label) for own in asked)
    return with_rest_in_order(columns, asked) if numbered and not count(columns) else columns


def with_rest_in_order(columns: Columns, asked: Sequence[Asked]) -> Columns:
    """Pairs what is left of both in order, if as many are left of each."""
    taken = set(columns)
    rest = [own.id for own in asked if own.id not in taken]
    if len(rest) != columns.count(None):
        return columns
    left = iter(rest)
    return [next(left) if question is None else question for question in columns]


def are_worded(part: Part, columns: Columns) -> bool:
    return any(wording.says_something(label) for label, own in zip(part.labels, columns, strict=True) if own)


def vendors_differ(ledger: Ledger, part: Part, columns: Columns) -> bool:
    return any(_other_vendor(ledger.questions[own], part, place) for place, own in enumerate(columns) if own)


def maxima_agree(ledger: Ledger, part: Part, columns: Columns) -> bool:
    """On at least half of the questions: a maximum may be only the highest mark that one class earned."""
    same = [ledger.questions[own].maximum == most for own, most in zip(columns, part.maxima, strict=True) if own]
    return 2 * sum(same) >= len(same)


def paper_worded_alike(ledger: Ledger, part: Part) -> set[int]:
    """The papers that have most of these questions, by wording that says something or by the vendor's ids."""
    shared = Counter(
        paper for place in range(len(part.labels)) for paper in {own.paper for own in _namesakes(ledger, part, place)}
    )
    return {paper for paper, number in shared.items() if paper is not None and 2 * number > len(part.labels)}


def set_before(ledger: Ledger, part: Part, columns: Columns) -> Columns:
    """For each label that is new to its paper, the question elsewhere in the course that it sets again."""
    if not ledger.questions:
        return [None] * len(columns)
    head = questions.heads(ledger)
    used = {head[own] for own in columns if own}
    # Where most of a paper is set again, so are its bare prompts.
    retaken = sorted(paper_worded_alike(ledger, part))
    beside = by_label(ledger, part, retaken[0]) if retaken else [None] * len(columns)
    found: Columns = [None] * len(columns)
    for place, label in enumerate(part.labels):
        if columns[place] is None:
            options = [asked.id for asked in _namesakes(ledger, part, place)]
            options.sort(key=lambda own: ledger.questions[own].label != label)
            twin = beside[place]
            if twin and not question_number(label) and ledger.questions[twin].maximum == part.maxima[place]:
                options.insert(0, twin)
            found[place] = next((head[own] for own in options if head[own] not in used), None)
            used.add(found[place] or 0)
    return found


def identifies(part: Part, label: str) -> bool:
    """A log's labels are ids. A sheet's may be only the topics of its columns."""
    return wording.says_something(label) if part.sheet else wording.identifies(label)


def _namesakes(ledger: Ledger, part: Part, place: int) -> list[Asked]:
    """The questions that this one is, by its wording or its vendor's id."""
    label = part.labels[place]
    if question_number(label) and not part.vendor_ids[place]:
        return []
    same = [asked for asked in _by_wording(ledger).get(fold(label), ()) if not _other_vendor(asked, part, place)]
    if not same or identifies(part, label):
        return same
    same_vendor = [asked for asked in same if asked.vendor_id and asked.vendor_id == part.vendor_ids[place]]
    return same_vendor or [
        asked for asked in same if questions.is_unclaimed(ledger, asked) and not question_number(label)
    ]


def _other_vendor(asked: Asked, part: Part, place: int) -> bool:
    return bool(asked.vendor_id and part.vendor_ids[place] and asked.vendor_id != part.vendor_ids[place])


@derived("questions")
def _by_wording(ledger: Ledger) -> dict[str, list[Asked]]:
    found = defaultdict(list)
    for asked in ledger.questions:
        for text in {fold(asked.label), fold(asked.text)} - {""}:
            found[text].append(asked)
    return dict(found)


@derived("questions")
def former(ledger: Ledger) -> dict[int, list[str]]:
    """The labels that questions had before they were reworded."""
    found = defaultdict(list)
    for _, asked, _ in ledger.questions.versions:
        if (now := ledger.questions.get(asked.id)) and now.label != asked.label:
            found[asked.id].append(asked.label)
    return dict(found)
