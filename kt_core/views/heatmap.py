"""The class's students × concepts heatmap: which rows and columns, in what order, and what each cell shows."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from kt_core.teaching.levels import NOT_ASSESSED
from kt_core.teaching.standing import Standing
from kt_core.teaching.wording import percent
from kt_core.views import cells
from kt_core.views.charts import short_names

STUDENTS_A_PAGE = 40
COLUMNS_A_PAGE = 32  # as many as can hold a number on a laptop's screen
OTHER_CONCEPTS = "Other concepts"
BY_NAME, LOWEST_FIRST, HIGHEST_FIRST = ORDERS = ("By name", "Lowest average first", "Highest average first")
_ROOMY_UP_TO = 22  # columns; with more, a heading has one line

Order = str | tuple[str]  # one of ORDERS, or (concept,) for the lowest in it first


class Column(NamedTuple):
    """One concept, or a folded unit."""

    concepts: tuple[int, ...]
    unit: str = ""
    folded: bool = False


@dataclass(frozen=True, eq=False)
class Heatmap:
    """Holds what is worked out once for a class, however large, so that each page of it is quick."""

    standing: Standing
    concept_means: pd.DataFrame

    @classmethod
    def of(cls, standing: Standing, mastery: pd.DataFrame) -> "Heatmap":
        return cls(standing, cells.of_class(standing.room, mastery, standing.thresholds))

    @cached_property
    def student_means(self) -> np.ndarray:
        """Over the concepts that have been taught and assessed."""
        counted = self.standing.assessed & ~self.standing.room.untaught
        total = self.standing.mastery.sum(1, dtype=float, where=counted)
        return np.divide(total, counted.sum(1), out=np.full(len(total), np.nan), where=counted.any(1))

    @cached_property
    def units(self) -> pd.Series:
        """Each concept's unit, by its code. All are "" where none has one."""
        room = self.standing.room
        named = pd.Series([room.background.units.get(concept, "") for concept in room.concepts])
        return named.replace("", OTHER_CONCEPTS) if any(named) else named

    @property
    def folded_at_first(self) -> list[str]:
        """Every unit, once the assessed concepts no longer fit on one page."""
        return self.units.unique().tolist() if self.standing.assessed.sum() > COLUMNS_A_PAGE else []

    def students(self, search: str, order: Order) -> np.ndarray:
        """The codes of those whose names hold `search`."""
        room = self.standing.room
        if isinstance(order, tuple):
            codes = np.argsort(self.standing.mastery[:, room.concepts.get_loc(order[0])], kind="stable")
        elif order == BY_NAME:
            codes = by_name(room.students)
        else:
            codes = np.argsort(self.student_means * (1 if order == LOWEST_FIRST else -1), kind="stable")
        return codes[_holding(room.students, search)[codes]]

    def columns(
        self, search: str = "", weakest_first: bool = False, unassessed: bool = False, folded: Collection[str] = ()
    ) -> list[Column]:
        """Unit by unit, unless a search or the weakest concepts are asked for."""
        wanted = _holding(self.standing.room.concepts, search) & (self.standing.assessed | unassessed)
        codes = np.flatnonzero(wanted)
        if weakest_first:
            means = self.concept_means.mastery.mask(self.concept_means.untaught).to_numpy()
            codes = codes[np.argsort(means[codes], kind="stable")]
        if weakest_first or search.strip() or not any(self.units):
            return [Column((code,)) for code in codes.tolist()]
        columns = []
        for unit in self._unit_order():
            members = codes[self.units[codes] == unit].tolist()
            if unit not in folded:
                columns += [Column((code,), unit) for code in members]
            elif members:
                columns.append(Column(tuple(members), unit, folded=True))
        return columns

    def drawing(self, students: Sequence[int], columns: Sequence[Column], order: Order) -> dict[str, Any]:
        """What assets/components/heatmap.js draws."""
        room = self.standing.room
        concepts = np.concatenate([column.concepts for column in columns])
        shown = self._drawn(cells.of_students(self.standing, np.array(students), concepts), columns)
        dense = len(columns) > _ROOMY_UP_TO
        names = [column.unit if column.folded else room.concepts[column.concepts[0]] for column in columns]
        labels = short_names(names, 32 if dense else 48)
        return {
            "columns": [
                {"name": name, "label": labels[name], "unit": column.unit, "folded": column.folded}
                for name, column in zip(names, columns, strict=True)
            ],
            "dense": dense,
            "sorted": order[0] if isinstance(order, tuple) else None,
            "means": self._drawn(self.concept_means.iloc[concepts], columns)[0],
            "rows": [
                {"student": room.students[code], "mean": percent(self.student_means[code]), "cells": row}
                for code, row in zip(students, shown, strict=True)
            ],
        }

    def _unit_order(self) -> list[str]:
        """The course's own, and not that of the prerequisites."""
        return list(dict.fromkeys([*filter(None, self.standing.room.background.units.values()), OTHER_CONCEPTS]))

    def _drawn(self, described: pd.DataFrame, columns: Sequence[Column]) -> list[list[list[str]]]:
        """[rows, columns] of what the script needs, from a cell for each row and each concept of each column."""
        sizes = [len(column.concepts) for column in columns]
        rows = len(described) // sum(sizes)
        place = np.repeat(np.arange(rows * len(columns)), np.tile(sizes, rows))
        described = described.set_axis(place)
        folded = np.tile([column.folded for column in columns], rows)[place]
        if folded.any():
            units = cells.of_unit(described[folded], self.standing.thresholds)
            described = pd.concat([described[~folded], units]).sort_index()
        blank = described.look.isin([NOT_ASSESSED, cells.NOT_TAUGHT])
        figures = [percent(mastery).removesuffix("%") for mastery in described.mastery.mask(blank)]
        table = described[["symbol", "fill", "look", "tip"]].assign(figure=figures)
        return table.to_numpy(object).reshape(rows, len(columns), -1).tolist()


def by_name(names: pd.Index) -> np.ndarray:
    """Alphabetical order whatever the case and accents, with "Student 9" before "Student 10"."""
    return _bare(names).str.replace(r"\d+", lambda digits: digits[0].zfill(20), regex=True).argsort()


def order_name(order: Order) -> str:
    return f"Lowest in {order[0]}" if isinstance(order, tuple) else order


def _holding(names: pd.Index, search: str) -> np.ndarray:
    return np.asarray(_bare(names).str.contains(_bare(pd.Index([search.strip()]))[0], regex=False), bool)


def _bare(names: pd.Index) -> pd.Index:
    return names.str.casefold().str.normalize("NFD").str.replace("[\u0300-\u036f]", "", regex=True)
