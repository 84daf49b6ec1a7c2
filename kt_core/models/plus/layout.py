"""What a course's answers bear on: its items, papers, and each class's chain of sittings on each concept."""

import numpy as np
from numpy import ndarray
from scipy import sparse

from kt_core.classroom import Classroom
from kt_core.models.plus.sittings import days_of, find_sittings, follows, lesson_keys


def numbered(*columns: ndarray) -> tuple[ndarray, ndarray]:
    """Numbers the distinct rows of these columns of codes, in sorted order. Also gives the first row with each."""
    key = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        key = key * (int(column.max(initial=0)) + 2) + column + 1
    _, first, code = np.unique(key, return_index=True, return_inverse=True)
    return code.astype(np.int32), first


def means(code: ndarray, member: ndarray, shape: tuple[int, int], weight: ndarray | None = None) -> sparse.csr_array:
    """The matrix that gives, for each code, the mean of its members."""
    weight = np.ones(len(code)) if weight is None else weight
    return sparse.csr_array((weight / np.bincount(code, weight)[code], (code, member)), shape)


class Layout:
    """An item is a question in one sitting, after one set of lessons: all of its answers meet the same ease.

    A node is a class on a concept in a sitting. A class's nodes on a concept lie together, in order, and form a chain.
    A paper is the questions that were first set in one sitting. A tag is one concept of one item.
    """

    def __init__(self, room: Classroom, moving: bool) -> None:
        self.room = room
        self.sittings = find_sittings(room, moving)
        self.lessons = lesson_keys(room, np.arange(len(room.concepts)))
        self.after_lesson = self._after_lessons()  # for each lesson, the answers on its concept that followed it

        lesson_set = np.zeros(len(room.credit), np.int64)
        for answers in self.after_lesson:
            lesson_set[answers] = lesson_set.max() + 1 + np.unique(lesson_set[answers], return_inverse=True)[1]
        self.item, first = numbered(room.question, self.sittings.of_answer, lesson_set)  # [answers]
        self.item_sitting = self.sittings.of_answer[first]
        self.item_answers = np.bincount(self.item)
        self.asked, self.item_question = np.unique(room.question[first], return_inverse=True)  # a position in `asked`

        self.tag_item, self.tag_concept = room.tags_of(room.question[first])
        tag_sitting = self.item_sitting[self.tag_item]
        self.tag_node, first = numbered(self.sittings.group[tag_sitting], self.tag_concept, tag_sitting)
        self.node_sitting = tag_sitting[first]
        self.node_concept = self.tag_concept[first]
        self.node_group = self.sittings.group[self.node_sitting]
        same_chain = (np.diff(self.node_concept) == 0) & (np.diff(self.node_group) == 0)
        self.first_nodes = np.flatnonzero(np.r_[True, ~same_chain])
        self.steps = np.flatnonzero(same_chain) + 1  # each step leads into this node, from the one before

        self.paper = self._papers()  # [asked], -1 for none
        self.tag_lessons = self._tag_lessons()  # [tags, lessons] of 0 and 1

    def node_means(self, of_items: ndarray) -> ndarray:
        """[nodes]: the mean over each one's answers of something known of each item."""
        weight = self.item_answers[self.tag_item]
        return np.bincount(self.tag_node, weight * of_items[self.tag_item]) / np.bincount(self.tag_node, weight)

    @property
    def set_before(self) -> ndarray:
        """[items]: whether the same class met the question in an earlier sitting."""
        pair, first = numbered(self.item_question, self.sittings.group[self.item_sitting])
        return self.item_sitting > self.item_sitting[first][pair]

    def _after_lessons(self) -> list[ndarray]:
        room = self.room
        found = []
        for (concept, _, _), lesson in self.lessons.items():
            on_it = room.tagged[0][room.tagged[1] == concept]
            found.append(on_it[follows(lesson, room, room.student[on_it], room.quiz[on_it], days_of(room.time[on_it]))])
        return found

    def _tag_lessons(self) -> sparse.csr_array:
        tags = [
            np.flatnonzero((self.tag_concept == concept) & np.isin(self.tag_item, self.item[answers]))
            for (concept, _, _), answers in zip(self.lessons, self.after_lesson, strict=True)
        ]
        lesson = np.repeat(np.arange(len(tags)), [len(own) for own in tags])
        tag = np.concatenate([np.empty(0, int), *tags])
        return sparse.csr_array((np.ones(len(tag)), (tag, lesson)), (len(self.tag_item), len(tags)))

    def _papers(self) -> ndarray:
        sittings = self.sittings
        order = np.lexsort((self.item_sitting, sittings.day[self.item_sitting], self.item_question))
        first_set = self.item_sitting[order[np.unique(self.item_question[order], return_index=True)[1]]]
        real = (sittings.quiz[first_set] >= 0) | ~np.isnan(sittings.day[first_set])
        paper = np.full(len(first_set), -1)
        paper[real] = np.unique(first_set[real], return_inverse=True)[1]
        return paper
