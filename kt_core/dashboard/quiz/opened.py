"""One quiz as this tab may show it: its mark sheet, and what the class's other answers say of its questions."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NoReturn

import numpy as np
import pandas as pd

from kt_core import teaching
from kt_core.classroom.questions import Question
from kt_core.dashboard.state import kept, links, session, trusted, workspace
from kt_core.dashboard.state.disguise import Disguise
from kt_core.dashboard.state.view import ClassView, Filter, class_view
from kt_core.dashboard.widgets import edits, toolbar
from kt_core.records import concepts, papers, questions, room
from kt_core.records.ledger import Ledger
from kt_core.records.mark_sheet import (
    MarkSheet,
    classes_that_sat,
    goes_by_last_name,
    last_name_first,
    mark_sheet,
    papers_by_recency,
)
from kt_core.records.replacing import NO_PAPER
from kt_core.teaching.choices import choice_split, commonest_wrong
from kt_core.teaching.strength import against_the_rest

QUICK_ANSWERS = 1_000_000  # with more, flags take long enough that they wait until they are asked for
NOT_IN_ROOM = -1
BY_LAST_NAME = "by-last-name"


@dataclass(frozen=True, eq=False)
class OpenQuiz:
    ledger: Ledger
    paper: int | None

    @property
    def class_name(self) -> str:
        return session.shown(self.ledger.classes[self.ledger.class_id].name)

    @cached_property
    def sheet(self) -> MarkSheet:
        """Disguised in projector mode. Its ids are still the ledger's."""
        sheet = mark_sheet(self.ledger, self.paper)
        if self.by_last_name:
            sheet = sheet.sorted_by(list(map(last_name_first, sheet.names)))
        return _shown(sheet, session.current_disguise())

    @cached_property
    def by_last_name(self) -> bool:
        chosen = kept.get(BY_LAST_NAME)
        return goes_by_last_name(mark_sheet(self.ledger, self.paper)) if chosen is None else chosen

    @cached_property
    def classes(self) -> dict[str, MarkSheet]:
        """Each class that has sat the paper, this one first."""
        name = room.class_names(self.ledger)
        in_order = sorted(classes_that_sat(self.ledger, self.paper), key=lambda own: own != self.ledger.class_id)
        sheets = {name[own]: mark_sheet(self.ledger.opened(own), self.paper) for own in in_order}
        return {session.shown(title): _shown(sheet, session.current_disguise()) for title, sheet in sheets.items()}

    @cached_property
    def view(self) -> ClassView | None:
        """None while the class has no answers. No model is trained for it, since each typed mark would restart that."""
        class_id = str(session.class_id())
        if (space := workspace.load(session.store(), class_id)) is None:
            return None
        return class_view(space, self.class_name, toolbar.thresholds(class_id), Filter(), session.current_disguise())

    @cached_property
    def codes(self) -> np.ndarray:
        """Each question's code in the view's room."""
        known = [] if self.view is None else self.view.workspace.room.sources
        code = {source.key: place for place, source in enumerate(known)}
        sources = questions.sources(self.ledger)
        head = questions.heads(self.ledger)
        found = [code.get(sources[head[asked.id]].key, NOT_IN_ROOM) for asked in self.sheet.questions]
        return np.where(self.sheet.counts, found, NOT_IN_ROOM).astype(int)

    @cached_property
    def analysis(self) -> pd.DataFrame:
        """discrimination, flag, reason, likely_key: a row for each question."""
        blank = {"discrimination": np.nan, "flag": "", "reason": "", "likely_key": ""}
        if (view := self.view) is None:
            return pd.DataFrame(blank, range(len(self.codes)))
        fine = trusted.names(view)
        table = view.cached(("questions", fine), lambda: teaching.question_analysis(view.room, fine))
        sat = np.bincount(self.sheet.cells.column, minlength=len(self.codes)) > 0
        table = table[list(blank)].reindex(np.where(sat, self.codes, NOT_IN_ROOM))
        return table.fillna(blank).reset_index(drop=True)

    @property
    def flags_if_quick(self) -> list[str]:
        slow = self.view is not None and len(self.view.room.credit) > QUICK_ANSWERS
        return [""] * len(self.sheet.questions) if slow else self.analysis.flag.tolist()

    @property
    def untaught(self) -> set[str]:
        name = concepts.names_by_id(self.ledger)
        own = (row for row in self.ledger.coverage if row.class_id == self.ledger.class_id)
        return {session.shown(name[row.concept]) for row in own if not row.taught}

    def choices(self, column: int) -> pd.DataFrame | None:
        """The frame of `choice_split` for one question of this sitting, or None if no choice is known."""
        view = self.view
        cells = mark_sheet(self.ledger, self.paper).cells
        if view is None or self.codes[column] == NOT_IN_ROOM or cells.choice[cells.column == column].isna().all():
            return None
        pairs = view.cached("strengths", lambda: against_the_rest(view.room))
        return choice_split(view.room, pairs, self.codes[column], self._in_this_quiz(view))

    def wrong_answers(self) -> list[str]:
        """For each question, such as "19 wrote 3x + 4", or ""."""
        view = self.view
        if view is None or not len(view.room.choices):
            return [""] * len(self.codes)
        wrong = view.cached(("wrong", self.paper), lambda: commonest_wrong(view.room, self._in_this_quiz(view)))
        return wrong.set_index("question").text.reindex(self.codes, fill_value="").tolist()

    def _in_this_quiz(self, view: ClassView) -> np.ndarray:
        name = papers.names(self.ledger).get(self.paper, "")
        return view.room.quiz == view.workspace.room.quizzes.get_indexer([name])[0]


def go_to_question(question: Question) -> NoReturn:
    """Opens the Quizzes page at the class's latest sitting of one of the workspace's questions."""
    ledger = edits.ledger()
    setting = {ledger.questions[own].paper: own for own in questions.ids_of(ledger, question)}
    paper = next((paper for paper in papers_by_recency(ledger)[0] if paper in setting), next(iter(setting)))
    kept.put("quiz", paper or NO_PAPER)
    kept.put("quiz-before", None)
    kept.put("making-paper", None)
    kept.remember("quiz-tab", ["Questions"])
    kept.remember(f"question-{paper}", [setting[paper]])
    links.go("quizzes")


def _shown(sheet: MarkSheet, worn: Disguise | None) -> MarkSheet:
    """The rows go in the order of their aliases, which is a shuffle, and nobody's own choices are among the cells."""
    if worn is None:
        return sheet
    aliases = list(map(worn.shown, sheet.names))
    return replace(
        sheet,
        paper=sheet.paper and sheet.paper._replace(name=worn.title(sheet.paper.name)),
        names=aliases,
        questions=[own._replace(label=worn.title(own.label), text=worn.title(own.text)) for own in sheet.questions],
        concepts=[list(map(worn.title, own)) for own in sheet.concepts],
        cells=sheet.cells.assign(choice=None),
    ).sorted_by(aliases)
