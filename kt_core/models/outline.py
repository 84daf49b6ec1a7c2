"""The outline of what a model was fitted on: its names, tags and graph, with no student in it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import networkx as nx
import numpy as np
import pandas as pd

from kt_core.classroom import Classroom
from kt_core.classroom.questions import Question, unique_names
from kt_core.errors import DataError

# In a saved file, these lie beside the model's own arrays.
_STRUCTURE = ("__tag_start__", "__tag_concept__", "__prerequisite__", "__dependant__", "__edge_weight__")


@dataclass(frozen=True, eq=False)
class Outline:
    """A model's `state` is indexed by positions in these lists."""

    sources: tuple[Question, ...]
    concepts: pd.Index
    quizzes: pd.Index
    classes: pd.Index
    structure: tuple[np.ndarray, ...]  # as `_STRUCTURE` names them; a file of format 1 has none

    @classmethod
    def of(cls, room: Classroom) -> Self:
        prerequisite, dependant, weight = room.edges
        structure = room.tag_start, room.tag_concept, prerequisite.astype(np.int16), dependant.astype(np.int16), weight
        return cls(room.sources, room.concepts, room.quizzes, room.classes, structure)

    @classmethod
    def from_saved(cls, header: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self:
        keys = header["questions"]
        papers = header.get("papers", [quiz for quiz, _ in keys])  # format 1 has no papers, quizzes or classes
        sources = [Question(label, paper, apart=bool(quiz)) for (quiz, label), paper in zip(keys, papers, strict=True)]
        names = [pd.Index(header.get(kind, []), dtype="str") for kind in ("quizzes", "classes")]
        structure = tuple(arrays.pop(name) for name in _STRUCTURE if name in arrays)
        return cls(tuple(sources), pd.Index(header["concepts"], dtype="str"), names[0], names[1], structure)

    def to_saved(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        header = {
            "questions": [source.key for source in self.sources],
            "papers": [source.quiz for source in self.sources],
            "concepts": self.concepts.tolist(),
            "quizzes": self.quizzes.tolist(),
            "classes": self.classes.tolist(),
        }
        return header, dict(zip(_STRUCTURE, self.structure, strict=False))

    @cached_property
    def questions(self) -> pd.Index:
        return pd.Index(unique_names(list(self.sources)), dtype="str")

    @cached_property
    def _question_codes(self) -> dict[tuple[str, str], int]:
        return {source.key: code for code, source in enumerate(self.sources)}

    def question_codes_of(self, room: Classroom) -> np.ndarray:
        """For each of the room's questions, its code here, or -1."""
        if room.sources is self.sources:
            return np.arange(len(self.sources))
        return np.array([self._question_codes.get(question.key, -1) for question in room.sources])

    @cached_property
    def room(self) -> Classroom:
        """As a class that has no students yet."""
        if not self.structure:
            raise DataError("This model was saved without its tags and graph. Pass a Classroom, or fit it again.")
        tag_start, tag_concept, prerequisite, dependant, weight = self.structure
        graph = nx.DiGraph()
        graph.add_nodes_from(self.concepts)
        graph.add_weighted_edges_from(zip(self.concepts[prerequisite], self.concepts[dependant], weight, strict=True))
        nobody = pd.Index([], dtype="str")
        no_codes = np.empty(0, np.int32)
        no_numbers = np.empty(0)
        return Classroom(
            students=nobody,
            questions=self.questions,
            concepts=self.concepts,
            quizzes=self.quizzes,
            classes=self.classes,
            choices=nobody,
            sources=self.sources,
            start=np.zeros(1, np.int64),
            question=no_codes,
            credit=no_numbers,
            points=no_numbers,
            maximum=no_numbers,
            choice=no_codes,
            sat_in=no_codes,
            student_class=no_codes,
            quiz=no_codes,
            time=no_numbers,
            tag_start=tag_start,
            tag_concept=tag_concept,
            graph=nx.freeze(graph),
        )

    def renamed(self, rename: Callable[[str], str]) -> Self:
        sources = [
            Question(rename(source.label), rename(source.quiz), apart=bool(source.key[0])) for source in self.sources
        ]
        return replace(
            self,
            sources=tuple(sources),
            concepts=self.concepts.map(rename),
            quizzes=self.quizzes.map(rename),
            classes=self.classes.map(rename),
        )
