"""Questions' eases and classes' standings, as one sparse Gaussian model of the course.

    an item's ease = its question's ease + the mean, over its concepts, of the class's standing then + lessons' gains
                     + the class's good or bad day

The prior is a list of claims, each of the form "this unknown is near that one":

    question ~ its paper on its concepts ~ its paper ~ 0, or what the teacher said of it
    question ~ what erased classes showed, in place of that
    a class's first standing on a concept ~ the concept + the class
    concept ~ a regression on its traits + a part that is smooth along the graph
    a class's step from one sitting to the next ~ the step of any class into that paper ~ the usual growth

A claim is usually off by a little, and with small odds by a lot. One sitting of new questions fits both an odd paper
and a jump by the class, and the odds decide: a jump needs days, or a lesson. Questions that were set before, or sat by
another class, pin the paper down, and then the marks decide.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from scipy import sparse

from kt_core.classroom import Classroom
from kt_core.models.plus import traits
from kt_core.models.plus.belief import REACH, STRONGEST_LINK
from kt_core.models.plus.claims import Claim, Claims
from kt_core.models.plus.gaussian import Gaussian
from kt_core.models.plus.layout import Layout, means, numbered

PITCH = {"harder": -0.8, "easier": 0.8}  # a paper's ease, on the teacher's word
PITCH_SCALE = 4.0  # how much harder, the word does not say
SHARED_STEP = 0.7  # the share of a step's variance that all classes have in common
FAR = 4.0  # the variance of a claim that is off by a lot
RISE_A_DAY, FALL_A_DAY = 0.15, 0.05  # the variance of a jump grows by this, up to FAR
JUMP_ODDS = (0.1, 0.12)  # of a fall, and of a rise
ODD_PAPER_ODDS = 0.05
ODD_CONCEPT_ODDS = 0.03
SET_VARIANCE, SET_ODDS = 1.0, 0.05  # for a class that was chosen by ability
DAY_VARIANCE = 0.02  # of a whole class's good or bad day
UNTAUGHT_ODDS = 0.2  # that a first sitting came before the teaching
FIRST_FAR = (2 * FAR, FAR)  # of a first standing that is far below the rest, and far above
ODD_CLASS_ODDS = 0.04  # on one concept
ODD_QUESTION_ODDS = 0.02
LESSON_ODDS = (0.02, 1.0)  # that a lesson was followed by a large fall, and by a large rise
TRAIT_VARIANCE = 0.1  # of the weight on each of a concept's traits
AXIS_VARIANCE = 2.0  # and on each of a question's
GROWTH_VARIANCE = 0.03  # of what every concept gains between sittings that are GROWTH_DAYS or more apart
GROWTH_DAYS = 14
LINKS_KEPT = 2  # of each concept's prerequisites; more would cost much, and smooth little further
EXACT_NODES = 20_000  # with more, the variances are approximate


class Spreads(NamedTuple):
    """The variance of each kind of claim, at its prior value."""

    given: float = 1.0  # the claim's own scale is its variance
    smooth: float = 3.0
    concept: float = 0.06
    group: float = 0.02
    group_concept: float = 0.05
    walk: float = 0.0015  # a day
    paper: float = 0.1
    paper_concept: float = 0.2
    question: float = 0.8

    @property
    def new_question(self) -> float:
        return self.paper + self.paper_concept + self.question


# Each prior value weighs as this many claims that were seen exactly.
FIRMNESS = Spreads(np.inf, 2, 6, 6, 10, 20, 10, 10, 4)


class Standings:
    """The unknowns lie in blocks, which `block` names. `to_ease` takes them to the items."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        room = layout.room
        question, concept = room.tags_of(layout.asked)
        on_paper = layout.paper[question] >= 0
        part, first = numbered(layout.paper[question][on_paper], concept[on_paper])  # a paper on a concept
        self._part_paper = layout.paper[question][on_paper][first]
        self._question_parts = means(question[on_paper], part, (len(layout.asked), len(first)))
        self.shared_step = self._shared_steps()
        self._links = _kept_links(room)
        self.axes = traits.of_questions(layout)
        sizes = {
            "mean": 1,
            "trait": 2,
            "axis": self.axes.shape[1],
            "growth": 1,
            "smooth": len(room.concepts) if len(self._links[0]) else 0,
            "concept": len(room.concepts),
            "group": len(room.classes),
            "paper": layout.paper.max() + 1,
            "part": len(first),
            "question": len(layout.asked),
            "step": self.shared_step.max(initial=-1) + 1,
            "node": len(layout.node_concept),
            "lesson": len(layout.lessons),
            "day": len(layout.sittings.group),
        }
        ends = list(accumulate(sizes.values()))
        self.size = ends[-1]
        self.block = {name: slice(end - size, end) for (name, size), end in zip(sizes.items(), ends, strict=True)}

        tags = len(layout.tag_item)
        tag_standing = self._pick("node", layout.tag_node) + self._placed("lesson", layout.tag_lessons)
        tag_ease = self._pick("question", layout.item_question[layout.tag_item]) + tag_standing
        tag_ease += self._pick("day", layout.item_sitting[layout.tag_item])
        item_tags = means(layout.tag_item, np.arange(tags), (len(layout.item_sitting), tags))
        self.to_ease = item_tags @ tag_ease  # [items, unknowns]
        # With many classes, questions on several concepts would tie every node to every other. For the variances
        # alone, each tag then counts as a share of an item on its one concept.
        exact = len(layout.node_concept) <= EXACT_NODES
        self._observed = self.to_ease if exact else tag_ease
        self._item_observed = sparse.eye_array(item_tags.shape[0], format="csr") if exact else item_tags

        weight = layout.item_answers[layout.tag_item].astype(float)
        self.to_standing = means(layout.tag_node, np.arange(tags), (sizes["node"], tags), weight) @ tag_standing
        self.to_change = self.to_standing[layout.steps] - self.to_standing[layout.steps - 1]  # [steps, unknowns]
        claims = [*self._about_concepts(), *self._about_questions(), *self._about_classes()]
        self.claims = Claims(claims, Spreads(), FIRMNESS)
        self._rows = sparse.vstack([self.claims.rows, self._observed], "csr")

    def posterior(self, item_precision: ndarray) -> Gaussian:
        """Given the claims as they are now weighed, and the items."""
        return Gaussian(self._rows, self._precision(item_precision))

    def variances(self, posterior: Gaussian) -> tuple[ndarray, ndarray]:
        """Of the claims, and of the items' eases."""
        claims, observed = np.split(posterior.variances(), [len(self.claims.variance)])
        return claims, self._item_observed @ observed

    def watch(self, item_precision: ndarray, watched: dict[str, sparse.csr_array]) -> dict[str, ndarray]:
        """The posterior variances of other sums of the unknowns."""
        rows = sparse.vstack([self._rows, *watched.values()], "csr")
        precision = np.zeros(rows.shape[0])
        precision[: self._rows.shape[0]] = self._precision(item_precision)
        ends = np.cumsum([self._rows.shape[0], *(part.shape[0] for part in watched.values())])
        return dict(zip(watched, np.split(Gaussian(rows, precision).variances(), ends)[1:], strict=False))

    def rows_of(self, name: str) -> sparse.csr_array:
        """The matrix that picks one block out of the unknowns."""
        block = self.block[name]
        return self._pick(name, np.arange(block.stop - block.start))

    def _precision(self, item_precision: ndarray) -> ndarray:
        return np.concatenate([1 / self.claims.variance, self._item_observed.T @ item_precision])

    def _about_concepts(self) -> list[Claim]:
        room = self.layout.room
        expected = self._placed("trait", sparse.csr_array(traits.of_concepts(room)))
        expected += self._pick("mean", np.zeros(len(room.concepts), int))
        claims = [Claim("given", self.rows_of("mean"), FAR), Claim("given", self.rows_of("trait"), TRAIT_VARIANCE)]
        before, after, weight = self._links
        if len(before):
            linked = np.isin(np.arange(len(room.concepts)), [before, after])
            expected = expected + sparse.diags_array(linked * 1.0) @ self.rows_of("smooth")
            link = self._pick("smooth", before) - self._pick("smooth", after)
            claims += [
                Claim("smooth", self.rows_of("smooth")),
                Claim("smooth", link, 1 / (REACH * weight), independent=False),
            ]
        return [*claims, Claim("concept", self.rows_of("concept") - expected, far=FAR, odds=ODD_CONCEPT_ODDS)]

    def _about_questions(self) -> list[Claim]:
        layout = self.layout
        background = layout.room.background
        sources = [layout.room.sources[code] for code in layout.asked]
        pitch = np.array([PITCH.get(background.pitches.get(source.quiz, ""), 0.0) for source in sources])
        on_paper = layout.paper >= 0
        self.pitch = np.bincount(layout.paper[on_paper], pitch[on_paper]) / np.bincount(layout.paper[on_paper])
        # A paper on concepts that are new to the class has little to be at odds with.
        tag_paper = layout.paper[layout.item_question[layout.tag_item]] + 1
        answers = layout.item_answers[layout.tag_item]
        later_answers = answers * np.isin(layout.tag_node, layout.steps)
        revisits = np.bincount(tag_paper, later_answers) / np.bincount(tag_paper, answers).clip(1)
        odds = ODD_PAPER_ODDS * revisits[1:].clip(0.1)
        scale = np.where(self.pitch == 0, 1, PITCH_SCALE)

        known = [background.difficulties.get(source.key) for source in sources]
        self.measured = np.array([difficulty is not None for difficulty in known])
        logit, doubt = np.array([difficulty for difficulty in known if difficulty is not None]).reshape(-1, 2).T
        own = self.rows_of("question") - self._placed("part", self._question_parts)
        own -= self._placed("axis", sparse.csr_array(self.axes))
        part = self.rows_of("part") - self._pick("paper", self._part_paper)
        return [
            Claim("paper", self.rows_of("paper"), scale, self.pitch, far=FAR, odds=odds),
            Claim("paper_concept", part),
            Claim("given", self.rows_of("axis"), AXIS_VARIANCE),
            Claim("question", own[np.flatnonzero(~self.measured)], far=2 * FAR, odds=ODD_QUESTION_ODDS),
            Claim("given", self._pick("question", np.flatnonzero(self.measured)), doubt.clip(0.05) ** 2, -logit),
        ]

    def _about_classes(self) -> list[Claim]:
        layout = self.layout
        first = layout.first_nodes
        expected = self._pick("concept", layout.node_concept[first]) + self._pick("group", layout.node_group[first])
        first_error = self._pick("node", first) - expected
        # With one class, an odd standing is an odd concept, which has its own claim.
        odd_class = ODD_CLASS_ODDS * (len(np.unique(layout.node_group)) > 1)
        # A first sitting that is far below the rest may have come before the teaching, but one question shows neither.
        questions = np.bincount(layout.tag_node)
        first_odds = np.outer([odd_class + UNTAUGHT_ODDS, odd_class], 1 - 1 / questions[first])

        steps = layout.steps
        days = layout.sittings.days_between(layout.node_sitting[steps - 1], layout.node_sitting[steps])
        far = np.minimum(np.outer([FALL_A_DAY, RISE_A_DAY], days), FAR)
        # Where the questions are known, the marks show the step itself, however soon it comes.
        known = layout.node_means(layout.set_before | self.measured[layout.item_question])[steps]
        far += known * (FAR - far)
        # A few students are not the class, and one new question proves no jump.
        present = layout.sittings.present[layout.node_sitting[steps]]
        witnessed = present**2 * np.maximum(1 - questions[steps] ** -2.0, known)
        odds = np.outer(JUMP_ODDS, witnessed)
        sharing = means(self.shared_step, np.arange(len(steps)), (self.shared_step.max(initial=-1) + 1, len(steps)))
        own_odds = odds * (np.bincount(self.shared_step)[self.shared_step] > 1)  # a lone step needs one way to jump
        own = self._pick("node", steps) - self._pick("node", steps - 1) - self._pick("step", self.shared_step)
        shared_days = sharing @ days
        growth = np.minimum(shared_days / GROWTH_DAYS, 1)[:, None]
        shared = self.rows_of("step") - self._placed("growth", sparse.csr_array(growth))
        return [
            Claim("given", self.rows_of("day"), DAY_VARIANCE),
            Claim("given", self.rows_of("growth"), GROWTH_VARIANCE),
            Claim("group", self.rows_of("group"), far=SET_VARIANCE, odds=SET_ODDS),
            Claim("group_concept", first_error, far=np.array(FIRST_FAR)[:, None], odds=first_odds),
            Claim("walk", shared, SHARED_STEP * shared_days, far=far @ sharing.T, odds=odds @ sharing.T),
            Claim("walk", own, (1 - SHARED_STEP) * days, far=far, odds=own_odds),
            Claim("given", self.rows_of("lesson"), 0.2, far=FAR, odds=np.array(LESSON_ODDS)[:, None]),
        ]

    def _shared_steps(self) -> ndarray:
        """[steps]: classes share their nth step into the same paper on the same concept."""
        layout = self.layout
        node_paper = np.full(len(layout.node_concept), -1)
        np.maximum.at(node_paper, layout.tag_node, layout.paper[layout.item_question[layout.tag_item]])
        concept = layout.node_concept[layout.steps]
        paper = node_paper[layout.steps]
        own = numbered(layout.node_group[layout.steps], concept, paper)[0]
        order = np.argsort(own, kind="stable")
        turn = np.empty(len(own), int)
        turn[order] = np.arange(len(own)) - np.searchsorted(own[order], own[order])
        return numbered(concept, paper, turn)[0]

    def _pick(self, name: str, codes: ndarray) -> sparse.csr_array:
        """[codes, unknowns]: picks these out of one block."""
        entries = np.ones(len(codes)), codes + self.block[name].start, np.arange(len(codes) + 1)
        return sparse.csr_array(entries, (len(codes), self.size))

    def _placed(self, name: str, matrix: sparse.csr_array) -> sparse.csr_array:
        """A matrix over one block, as one over all the unknowns."""
        entries = matrix.data, matrix.indices + self.block[name].start, matrix.indptr
        return sparse.csr_array(entries, (matrix.shape[0], self.size))


def _kept_links(room: Classroom) -> tuple[ndarray, ndarray, ndarray]:
    """Each concept's strongest edges from prerequisites, and among equals those taught last."""
    before, after, weight = room.edges
    order = np.lexsort((-before, -weight, after))
    kept = order[np.arange(len(order)) - np.searchsorted(after[order], after[order]) < LINKS_KEPT]
    kept = kept[weight[kept] > 0]
    return before[kept], after[kept], weight[kept].clip(max=STRONGEST_LINK)
