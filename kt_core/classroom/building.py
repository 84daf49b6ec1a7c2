"""From checked tables to the arrays of a Classroom."""

from collections.abc import Sequence
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from kt_core.classroom import frames, limits, questions
from kt_core.classroom.graph import prerequisite_order
from kt_core.classroom.order import answer_order
from kt_core.classroom.runs import compact, offsets, repeated, take
from kt_core.classroom.spelling import told_apart, usual_spellings
from kt_core.errors import DataError, excerpt, listed

UNTAGGED = "Untagged questions"


def cleaned(
    responses: pd.DataFrame, qmatrix: pd.DataFrame | None, prerequisites: pd.DataFrame | None
) -> list[pd.DataFrame]:
    """Reports the problems of all three at once."""
    cleaners = frames.clean_responses, frames.clean_qmatrix, frames.clean_prerequisites
    tables, faults = [], []
    for clean, frame in zip(cleaners, (responses, qmatrix, prerequisites), strict=True):
        try:
            tables.append(clean(frame))
        except DataError as error:
            faults.append(str(error))
    if faults:
        raise DataError("\n".join(faults))
    return tables


def fields_of(
    answers: pd.DataFrame, sources: Sequence[questions.Question], tags: Sequence[Sequence[str]], edges: pd.DataFrame
) -> dict[str, Any]:
    """The arguments are those of `Classroom.from_codes`."""
    names = questions.unique_names(list(sources))
    named = [list(concepts) or [source.quiz or UNTAGGED] for source, concepts in zip(sources, tags, strict=True)]
    graph, tagged = concept_graph(named, edges)
    concepts = pd.Index(list(graph), dtype="str")
    student, students = _numbered(answers.student)
    quiz, quizzes = _numbered(answers.quiz)
    choice, choices = _numbered(answers.choice)
    sat_in, classes = _numbered(answers["class"], blank="")
    time = answers.time.to_numpy()
    order = answer_order(student, quiz, time)
    start = offsets(np.bincount(student))
    points = answers.points.to_numpy()[order]
    has_points = "maximum" in answers
    maximum = take(compact(answers.maximum.to_numpy()), order) if has_points else repeated(1.0, len(order))
    sat_in = take(sat_in, order)
    return {
        "students": students,
        "questions": pd.Index(names, dtype="str"),
        "concepts": concepts,
        "quizzes": quizzes,
        "classes": classes,
        "choices": choices,
        "sources": tuple(sources),
        "start": start,
        "question": answers.question.to_numpy(np.int32)[order],
        "credit": points if (maximum == 1).all() else np.minimum(points / maximum, 1),
        "points": points,
        "maximum": maximum,
        "choice": take(choice, order),
        "sat_in": sat_in,
        "student_class": sat_in[start[1:] - 1],
        "quiz": quiz[order],
        "time": time[order],
        "tag_start": offsets([len(own) for own in tagged]),
        "tag_concept": concepts.get_indexer([concept for own in tagged for concept in own]).astype(np.int32),
        "graph": graph,
        "has_points": has_points,
        "untagged": np.flatnonzero([not own for own in tags]),
        "notes": _untagged_note([name for name, concepts in zip(names, tags, strict=True) if not concepts]),
    }


def _numbered(column: pd.Series, blank: str | None = None) -> tuple[np.ndarray, pd.Index]:
    """Codes for a categorical column, in the order of first appearance. A blank is -1, unless it is given a name."""
    codes, names = pd.factorize(column, use_na_sentinel=blank is None)
    index = pd.Index(names, dtype="str")
    return compact(codes.astype(np.int32)), index if blank is None else index.fillna(blank)


def concept_graph(
    tags: list[list[str]], edges: pd.DataFrame, settled: Sequence[str] = ()
) -> tuple[nx.DiGraph, list[list[str]]]:
    """The graph over every concept named, in prerequisite order, and the tags in the graph's spellings."""
    in_tags, in_edges = [name for own in tags for name in own], [*edges.prerequisite.dropna(), *edges.concept.dropna()]
    usual = usual_spellings(in_tags + in_edges, {*settled, *told_apart(edges.prerequisite, edges.concept)})
    draft = nx.DiGraph()
    draft.add_nodes_from(usual.values())
    limits.require_within(len(draft), limits.CONCEPTS, "concepts", "qmatrix and prerequisites", "Merge related ones")
    draft.add_weighted_edges_from((usual[a], usual[b], w) for a, b, w in edges.dropna().itertuples(index=False))
    graph = nx.DiGraph()
    graph.add_nodes_from(prerequisite_order(draft))
    graph.add_edges_from(draft.edges(data=True))
    return nx.freeze(graph), [list(dict.fromkeys(usual[name] for name in own)) for own in tags]


def _untagged_note(names: list[str]) -> tuple[str, ...]:
    if not names:
        return ()
    count = "1 question has" if len(names) == 1 else f"{len(names):,} questions have"
    return (
        f"{count} no concept ({listed(map(excerpt, names[:3]), len(names))}). "
        f'Each counts towards a concept named after its quiz, or towards "{UNTAGGED}" if it has no quiz.',
    )
