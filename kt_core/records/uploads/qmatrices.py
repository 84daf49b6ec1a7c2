"""Adding a Q-matrix. The questions that it names get its tags in place of their own, and the others keep theirs."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

import pandas as pd

from kt_core.classroom import frames
from kt_core.classroom.names import fold, loosely, question_number
from kt_core.errors import excerpt, listed
from kt_core.importing import quiz_name
from kt_core.records import papers, questions, tags, wording
from kt_core.records.ledger import Ledger
from kt_core.records.rows import Asked
from kt_core.records.uploads.preview import NEW, Certainty, Interview, Preview, Topic
from kt_core.records.uploads.spellings import respelt

Row = tuple[str, str]  # a quiz, or "", and a question's label


class _Index:
    """Questions by their exact label or, failing that, whatever the case and however a number is written."""

    def __init__(self, among: Iterable[Asked], spoken_for: Collection[str]) -> None:
        self._exact = defaultdict(list)
        self._loose = defaultdict(list)
        for asked in among:
            self._exact[asked.label].append(asked.id)
            for text in (asked.label, asked.text):
                if text and text not in spoken_for:
                    self._loose[loosely(text)].append(asked.id)

    def find(self, label: str) -> list[int]:
        return self._exact.get(label) or self._loose.get(loosely(label), [])


def add(before: Ledger, qmatrix: pd.DataFrame, interview: Interview) -> Preview:
    table = respelt(before, frames.clean_qmatrix(qmatrix).astype(object).fillna(""), ["concept"], interview)
    given: dict[Row, list[str]] = defaultdict(list)
    for label, concept, quiz in table.itertuples(index=False):
        given[quiz, label].append(concept)
    bare = {label: names for (quiz, label), names in given.items() if not quiz and question_number(label)}
    found = _named_questions(before, [row for row in given if row[0] or row[1] not in bare])
    found |= {("", label): ids for label, ids in _numbered_questions(before, bare, interview).items()}
    ledger, waiting = _with_waiting_questions(before, [row for row in given if not found.get(row)])
    found |= waiting

    head = questions.heads(ledger)
    by_question: dict[int, list[str]] = defaultdict(list)
    for row, names in given.items():
        for own in {head[own] for own in found[row]}:
            by_question[own] += names
    ledger = tags.written(ledger, by_question, former_names=True)
    old = tags.by_question(before)
    new = tags.by_question(ledger)
    changed = [own for own in by_question if own in old and set(old[own]) != set(new[own])]
    source = questions.sources(ledger)
    rows = [(source[own].quiz, source[own].label, "; ".join(old[own]), "; ".join(new[own])) for own in changed]
    added = len(by_question.keys() - old.keys())
    return Preview(
        ledger if added or changed else before,
        added=added,
        unchanged=len(by_question) - added - len(changed),
        changes=pd.DataFrame(rows, columns=["quiz", "question", "before", "after"]),
        waiting=len(by_question.keys() - {head[own] for own in questions.answered(ledger)}),
    )


def _paper_named(ledger: Ledger, quiz: str) -> int | None:
    """A Q-matrix may name a quiz by its file."""
    paper = papers.named(ledger, quiz) or papers.named(ledger, quiz_name(quiz))
    return paper and paper.id


def _named_questions(ledger: Ledger, rows: Sequence[Row]) -> dict[Row, list[int]]:
    """A number needs its quiz, unless the answers have none. Wording is looked for on its quiz, and then anywhere."""
    by_quiz = defaultdict(list)
    for quiz, label in rows:
        by_quiz[quiz].append(label)
    anywhere = _Index(ledger.questions, {label for _, label in rows})
    in_no_quiz = questions.papers_answered(ledger) == {None}
    found = {}
    for quiz, labels in by_quiz.items():
        paper = _paper_named(ledger, quiz) if quiz else None
        own = _Index(questions.on_paper(ledger, paper) if paper else (), set(labels))
        for label in labels:
            worded = in_no_quiz or not question_number(label)
            elsewhere = anywhere.find(label) if worded else []
            if quiz and not in_no_quiz and not wording.identifies(label):
                elsewhere = elsewhere if paper is None and len(elsewhere) == 1 else []
            found[quiz, label] = own.find(label) or elsewhere
    return found


def _numbered_questions(ledger: Ledger, bare: Mapping[str, list[str]], interview: Interview) -> dict[str, list[int]]:
    """Bare numbers go to one quiz, unless they run on from quiz to quiz so that none fits two."""
    if not bare:
        return {}
    name: dict[int | None, str] = {**papers.names(ledger), None: ""}
    unclaimed = {asked.id for asked in questions.unclaimed(ledger)}
    fits: dict[str, dict[str, list[int]]] = {}
    for paper, among in questions.by_paper(ledger).items():
        index = _Index((own for own in among if paper or own.id in questions.answered(ledger)), bare)
        if own_fits := {label: ids for label in bare if (ids := index.find(label))}:
            fits[name[paper]] = own_fits
    together = {label: ids for own in fits.values() for label, ids in own.items()}
    if len(fits) > 1 and sum(map(len, fits.values())) == len(together):
        return together
    chosen = NEW
    if fits:
        likely = _likely_quizzes(ledger, bare, fits)
        text = "Which quiz do its question numbers belong to?"
        if len(likely) > 1:
            where = listed((excerpt(quiz) if quiz else "the answers with no quiz" for quiz in likely[:3]), len(likely))
            text = f'Its question numbers fit {where}. Add a "quiz" column, or say which is meant.'
        options = {NEW: "A quiz still to come", **{quiz: quiz or "The answers with no quiz" for quiz in reversed(fits)}}
        certainty = Certainty.OPEN if len(likely) > 1 else Certainty.SURE if list(fits) == [""] else Certainty.LIKELY
        chosen = interview.ask(Topic.NUMBERS, "", text, options, likely[-1], certainty)
    waiting = _Index((ledger.questions[own] for own in unclaimed), bare)
    return {label: fits.get(chosen, {}).get(label) or waiting.find(label) for label in bare}


def _likely_quizzes(
    ledger: Ledger, bare: Mapping[str, list[str]], fits: Mapping[str, dict[str, list[int]]]
) -> list[str]:
    """The quiz that has these very tags, or else the untagged ones with most of the numbers, or any with most."""
    tagged = tags.by_question(ledger)
    head = questions.heads(ledger)
    wanted = {(label, fold(name)) for label, names in bare.items() for name in names}
    likely = [quiz for quiz, own in fits.items() if 2 * len(own) > len(bare) or not quiz]
    have = {
        quiz: {(label, fold(name)) for label, ids in fits[quiz].items() for name in tagged.get(head[ids[0]], ())}
        for quiz in likely
    }
    same = [quiz for quiz in likely if have[quiz] == wanted]
    return same[-1:] or [quiz for quiz in likely if not have[quiz]] or likely or list(fits)


def _with_waiting_questions(ledger: Ledger, rows: Sequence[Row]) -> tuple[Ledger, dict[Row, list[int]]]:
    """Adds the questions that nobody has answered yet, and their papers."""
    paper_of: dict[str, int | None] = {"": None}
    for quiz in dict.fromkeys(quiz for quiz, _ in rows if quiz):
        paper_of[quiz] = _paper_named(ledger, quiz)
        if paper_of[quiz] is None:
            ledger, paper_of[quiz] = papers.add(ledger, quiz_name(quiz), quiz)
    last = {paper: max(own.position for own in among) + 1 for paper, among in questions.by_paper(ledger).items()}
    ledger, first = ledger.with_ids(len(rows))
    new: dict[tuple[int | None, str], Asked] = {}
    firsts: dict[str, int] = {}
    for place, (quiz, label) in enumerate(rows):
        paper = paper_of[quiz]
        if (paper, label) not in new:
            same_as = firsts.get(label)
            new[paper, label] = Asked(first + place, paper, label, last.get(paper, 0) + place, same_as=same_as)
            if wording.identifies(label):
                firsts.setdefault(label, first + place)
    return ledger.put(*new.values()), {(quiz, label): [new[paper_of[quiz], label].id] for quiz, label in rows}
