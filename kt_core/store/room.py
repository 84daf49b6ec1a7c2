"""The Classroom that a ledger stands for."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kt_core.classroom import Classroom, questions
from kt_core.classroom.questions import Question
from kt_core.errors import counted
from kt_core.store import concepts, marks, roster, tags
from kt_core.store.ledger import Ledger


def classroom(ledger: Ledger) -> Classroom | None:
    """None if no answers count. Questions that are left out are not in it."""
    answers = marks.counting(ledger)
    if answers.empty:
        return None
    in_use = set(answers.question.unique())
    answered = {asked.source.key for asked in ledger.questions if asked.id in in_use}
    tagged = [(own, tag) for own, tag in tags.current(ledger) if tag.question is None or own.key in answered]
    # Tags are already joined to their questions. Stand-in labels keep from_frames from matching them all over again.
    keys = list(dict.fromkeys([*(asked.source.key for asked in ledger.questions), *(own.key for own, _ in tagged)]))
    stand_in = {key: f"key {code}" for code, key in enumerate(keys)}
    qmatrix = [(stand_in[own.key], tag.concept, own.quiz) for own, tag in tagged]
    room = Classroom.from_frames(
        _responses(ledger, answers, stand_in),
        pd.DataFrame(qmatrix, columns=["question", "concept", "quiz"]),
        _graph(ledger),
    )
    labels = {label: key[1] for key, label in stand_in.items()}
    sources = [Question(labels[source.label], source.quiz) for source in room.sources]
    untagged = len(answered - {own.key for own, _ in tagged})
    note = f"No concept yet for {counted(untagged, 'question')}. Each counts towards a concept named after its quiz."
    names = pd.Index(questions.unique_names(sources), dtype="str")
    return replace(room, sources=tuple(sources), questions=names, notes=(note,) if untagged else ())


def _responses(ledger: Ledger, answers: pd.DataFrame, stand_in: dict[tuple[str, str], str]) -> pd.DataFrame:
    answers, time = _on_one_clock(ledger, answers)
    names, codes = roster.table(ledger).student, {key: code for code, key in enumerate(stand_in)}
    student = marks.by_id(ledger, {own: code for code, own in enumerate(names.index)}, np.int32)
    question = marks.by_id(ledger, {asked.id: codes[asked.source.key] for asked in ledger.questions}, np.int32)
    columns = {
        "student": pd.Categorical.from_codes(student[answers.student], names),
        "question": pd.Categorical.from_codes(question[answers.question], list(stand_in.values())),
        "quiz": pd.Categorical.from_codes(marks.quiz_codes(ledger)[answers.question], ledger.quizzes),
        "correct": answers.correct.to_numpy(),
        "time": time,
    }
    responses = pd.DataFrame(columns, copy=False)
    responses.attrs["source"] = ledger.name
    return responses


def _on_one_clock(ledger: Ledger, answers: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """Beside dates, a clock with no calendar can only order its own file's rows."""
    clock = answers.time.to_numpy()
    dated = marks.by_id(ledger, {entry.step: entry.dated for entry in ledger.logs}, bool)[answers.step]
    if not dated.any():
        return answers, clock
    if (counting := ~dated & ~np.isnan(clock)).any():
        order = np.lexsort((np.where(counting, clock, 0), answers.step))
        answers, clock = answers.iloc[order], np.where(dated, clock, np.nan)[order]
    return answers, marks.as_dates(clock)


def _graph(ledger: Ledger) -> pd.DataFrame:
    rows: list[tuple[str | None, str, float]] = [(a, b, weight) for (a, b), weight in concepts.edges(ledger).items()]
    rows += [(None, name, 1.0) for name in concepts.names(ledger)]
    return pd.DataFrame(rows, columns=["prerequisite", "concept", "weight"])
