"""A sheet's own totals, as a check on its reading: they explain some columns, and cast doubt on others."""

import re

import numpy as np

from kt_core.importing.roles import Role
from kt_core.importing.sheets import labels
from kt_core.importing.sheets.columns import ODD_HEADING, UNEXPLAINED
from kt_core.importing.sheets.sample import Sample

_QUESTION = re.compile(r"q|item|\d", re.IGNORECASE)  # as opposed to "Part 1"
_LONGEST_SEARCH = 300  # questions, among which a total's run is looked for


class Totals:
    """`points` is [students, columns], with chosen options marked."""

    def __init__(self, sample: Sample, points: np.ndarray, maxima: np.ndarray) -> None:
        self.sample = sample
        self.roles = sample.table.column_roles
        self.rows = np.array(sample.rows)[sample.having(Role.STUDENT)]
        self.points = points
        self.maxima = maxima

    def check(self) -> bool:
        """Whether the totals agree with the questions, and leave none of them out."""
        self._find_subtotals()
        asked, heads = self._asked(), self.sample.headings
        totals = [column for column in self.roles.having(Role.TOTAL) if not np.isnan(self.points[:, column]).all()]
        runs = {column: self._run(column, asked) or self._share(column, asked) for column in totals}
        unexplained = [column for column in self.roles.doubts if not heads[column].numbered and column not in runs]
        for column in unexplained:
            run = self._run(column, asked) or self._share(column, asked)
            if len(run) > 1 and self._varied(column, 2 if run == asked else 3):
                self.roles.set(column, Role.TOTAL)
                runs[column] = run
        covered = {column for run in runs.values() for column in run}
        for column in [column for column, run in runs.items() if not run]:
            self._differs(column, asked, agreed=bool(covered))
        complete = bool(asked) and covered == set(asked) and self.roles.doubts.keys().isdisjoint(totals)
        for column in unexplained if complete else ():
            # It is no part of a paper whose total is accounted for.
            if self.roles.doubts.get(column) in (UNEXPLAINED, ODD_HEADING):
                self.roles.set(column, Role.IGNORED)
        self._doubt_uncovered([column for column in asked if covered and column not in covered], runs)
        return complete

    def _asked(self) -> list[int]:
        sure = [c for c in self.roles.having(Role.QUESTION, Role.CHOICE) if c not in self.roles.doubts]
        return [column for column in sure if not np.isnan(self.points[:, column]).all()]

    def _varied(self, column: int, rows: int) -> bool:
        """Whether it has enough different numbers that agreeing with a sum is no accident."""
        own = self.points[:, column]
        return bool((own > 0).sum() >= rows and len(np.unique(own[own >= 0])) > 1)

    def _find_subtotals(self) -> None:
        """A column that looks like a question may add up its neighbours: "Section A (10)", or "Q1" after 1a and 1b."""
        heads, asked = self.sample.headings, self._asked()
        for column in list(asked) if len(asked) <= _LONGEST_SEARCH else ():
            others = [other for other in asked if other != column]
            parts = [other for other in others if _is_part(heads[other].number, heads[column].number)]
            if not parts and _QUESTION.match(heads[column].numbered):
                continue
            if (doubt := self._as_subtotal(column, parts, others)) is not None:
                self.roles.set(column, Role.TOTAL, doubt)
                asked.remove(column)

    def _as_subtotal(self, column: int, parts: list[int], others: list[int]) -> str | None:
        """None if it is no subtotal. Else the doubt that it is one, or "" for none."""
        run = self._run(column, parts) or self._run(column, others, whole=not self._varied(column, 3))
        gap = abs(self.maxima[column] - self.maxima[run].sum())  # NaN where they are not stated
        if (len(run) > 1 or (run and run == parts)) and not gap > 0.01:
            sure = run == parts or self._varied(column, 3 if self.maxima[column] > 1 else 8)
            return "" if sure else "may be a question, or the sum of those beside it"
        if parts:
            return "is numbered like the whole of a question, but is not its parts' sum"
        return "" if len(others) > 2 and self._varied(column, 3) and self._share(column, others) else None

    def _run(self, column: int, asked: list[int], whole: bool = False) -> list[int]:
        """All of `asked`, or else the longest run of them, that adds up to this column in every row."""
        given = ~np.isnan(self.points[:, column])
        own, points = self.points[given, column], np.nan_to_num(self.points[given][:, asked])
        if not asked or not given.any():
            return []
        if _equal(points.sum(axis=1), own).all():
            return asked
        if whole or len(asked) > _LONGEST_SEARCH:
            return []
        sums = np.cumsum(np.c_[np.zeros(len(own)), points], axis=1)
        ends = sums.sum(axis=0)
        starts, stops = np.nonzero(abs(ends[None] - ends[:, None] - own.sum()) <= 0.051 * len(own))
        for start, stop in sorted(zip(starts, stops, strict=True), key=lambda run: run[0] - run[1])[:50]:
            if stop > start and _equal(sums[:, stop] - sums[:, start], own).all():
                return asked[start:stop]
        return []

    def _share(self, column: int, asked: list[int]) -> list[int]:
        """The questions of which it is the sum on another scale, such as a percentage: all, or those of one total."""
        runs = [self._run(total, asked) for total in self.roles.having(Role.TOTAL)[:20] if total != column]
        for run in filter(None, (asked, *runs)):
            given = ~np.isnan(self.points[:, column])
            own, total = self.points[given, column], np.nansum(self.points[given][:, run], axis=1)
            # Small whole numbers are near enough to any sum, once rounding is allowed for.
            step = next((step for step in (1, 0.5, 0.1) if np.allclose(own / step, (own / step).round())), 0.01)
            if np.isclose(total.sum(), 0) or own.max() < 15 * step:
                continue
            stated, fitted = self.maxima[run].sum(), own.sum() / total.sum()
            scales = [(top / stated, 0.51) for top in (1, 100, self.maxima[column]) if top > 0 and stated > 0]
            # On the scale of the marks themselves, rounding would hide a question that is missing.
            scales += [(fitted, 1)] if not 0.5 < fitted < 2 and self._varied(column, 2) else []
            if any((abs(own - scale * total) <= slack * step).all() for scale, slack in scales if scale != 1):
                return run
        return []

    def _differs(self, column: int, asked: list[int], agreed: bool) -> None:
        """A total that the sure questions do not add up to. With the doubtful ones, they may."""
        label = self.sample.headings[column].label
        doubted = [other for other in self.roles.having(Role.QUESTION, Role.IGNORED) if other in self.roles.doubts]
        candidates = sorted({*asked, *doubted})
        run = self._run(column, candidates) if doubted else []
        if run and not set(run) <= set(asked):
            for other in doubted:
                if labels.is_sum(label) or other in run:
                    self.roles.set(other, Role.QUESTION if other in run else Role.IGNORED, self.roles.doubts[other])
            return self.roles.set(column, Role.TOTAL, "adds up columns that are not surely questions")
        # Beside a total that agrees, "Mark" may be a grade and "%" may be of something else.
        if not asked or (agreed and ("%" in label or "total" not in label.lower())):
            return None
        own, total = self.points[:, column], np.nansum(self.points[:, asked], axis=1)
        wrong = np.flatnonzero(~np.isnan(own) & ~_equal(own, total))
        place = f"{self.sample.table.row_roles.word} {self.sample.table.row_roles.name(int(self.rows[wrong[0]]))}"
        found = f"has {own[wrong[0]]:g} in {place}, where the questions add up to {total[wrong[0]]:g}"
        return self.roles.set(column, Role.IGNORED, f"{found}, so a question or a mark may be missing or wrong")

    def _doubt_uncovered(self, uncovered: list[int], runs: dict[int, list[int]]) -> None:
        """The one total of a sheet should leave out no question before it, and no total a column headed by words."""
        heads = self.sample.headings
        grand = sorted(column for column, run in runs.items() if run and labels.is_sum(heads[column].label))
        for column in [column for column in uncovered if grand and np.nansum(self.points[:, column])]:
            total_first = grand[-1] < min(runs[grand[-1]])
            if not heads[column].numbered:
                self.roles.set(column, Role.IGNORED, "is not in the sheet's own total")
            elif column < grand[-1] or total_first:
                self.roles.set(column, self.roles[column] or Role.QUESTION, "is not in the sheet's own total")


def _equal(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return abs(first - second) <= 0.051


def _is_part(number: str, whole: str) -> bool:
    """Whether it is "1a" or "1.2" to the other's "1"."""
    rest = number.removeprefix(whole)
    return bool(whole and rest and rest != number) and not rest[0].isdigit() and not (whole[-1] + rest[0]).isalpha()
