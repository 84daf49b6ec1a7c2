"""What stands in for a description that nobody wrote: the concept's questions, and its match in the starter course."""

import numpy as np
import pandas as pd

from kt_core.classroom import Classroom
from kt_core.classroom.names import question_number
from kt_core.suggesting import starter
from kt_core.suggesting.passages import read
from kt_core.suggesting.words import stem

_QUESTIONS_READ = 12  # of each concept
_WORDS_KEPT = 12
_COMMON = 0.3  # a word in the questions of more than this share of the concepts says nothing
_INSTRUCTIONS = ["work", "find", "write", "calculate", "give", "answer", "following", "many", "correct"]


def described(concepts: pd.DataFrame, room: Classroom | None) -> pd.Series:
    """Each concept's description, or what stands in for it."""
    if concepts.description.ne("").all():
        return concepts.description
    from_questions = _telling_words(_questions(concepts, room))
    matched = starter.filled_in(concepts[["concept", "description"]]).description
    return concepts.description.where(concepts.description != "", (matched + " " + from_questions).str.strip())


def _questions(concepts: pd.DataFrame, room: Classroom | None) -> list[list[str]]:
    found: list[list[str]] = [[] for _ in range(len(concepts))]
    if room is not None:
        for source, tags in zip(room.sources, np.split(room.tag_concept, room.tag_start[1:-1]), strict=True):
            text = source.text or source.label
            for concept in tags:
                if len(found[concept]) < _QUESTIONS_READ and " " in text and question_number(text) is None:
                    found[concept].append(text)
    return found


def _telling_words(questions: list[list[str]]) -> pd.Series:
    """For each concept, the words that many of its questions use, and few of the other concepts' do."""
    rows = [
        (own, stem(word), word) for own, texts in enumerate(questions) for text in texts for word in read(text).words
    ]
    uses = pd.DataFrame(rows, columns=["concept", "stem", "word"]).groupby(["concept", "stem"], as_index=False)
    table = uses.agg(word=("word", "first"), times=("word", "size"))
    table = table[~table.word.isin(_INSTRUCTIONS)]
    spread = table.groupby("stem").concept.transform("size")
    worded = table.concept.nunique()
    table["weight"] = np.sqrt(table.times) * np.log((1 + worded) / spread)
    table = table[spread <= max(2, _COMMON * worded)].sort_values("weight", ascending=False, kind="stable")
    words = table.groupby("concept").head(_WORDS_KEPT).groupby("concept").word.agg(" ".join)
    return words.reindex(range(len(questions)), fill_value="").astype("str")
