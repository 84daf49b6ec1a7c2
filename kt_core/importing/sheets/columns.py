"""Which of a sheet's columns are questions: those that are numbered as one, or have a stated maximum or key."""

import re
from collections import Counter, defaultdict

import numpy as np

from kt_core.importing.cells import MADE_A_DATE, mark, number, says_nothing
from kt_core.importing.roles import Role
from kt_core.importing.sheets import header, labels
from kt_core.importing.sheets.keys import Stated
from kt_core.importing.sheets.sample import Sample

UNEXPLAINED = "holds numbers, but has no question number and no maximum"
ODD_HEADING = "has a maximum, but is not headed like a question"

_CODE = re.compile(r"[^\W\d_]{1,12}[._ ]?\d[\w.]{0,12}")  # an item in a research data set: "FRA01", "M032166"
_MOST_POINTS = 100


def find_columns(sample: Sample, stated: Stated) -> None:
    table, roles = sample.table, sample.table.column_roles
    pupils = sample.having(Role.STUDENT)
    cells = sample.cells.at(pupils)
    points = sample.points[pupils]
    # An "x" and a mark that became a date are refused later, with their cause. An "A" may be an option.
    meant = cells.where(lambda text: text in ("x", "X") or MADE_A_DATE.fullmatch(text))
    marked = (~np.isnan(points) | meant).sum(axis=0)
    worded = (np.isnan(points) & cells.where(lambda text: text in ("a", "A") or not says_nothing(text))).sum(axis=0)
    lettered = (worded > marked) & (3 * worded > sample.filled[pupils].sum(axis=0).max(initial=0))
    numeric = cells.where(lambda text: re.search(r"\d", text) and mark(text).understood).any(axis=0) & ~lettered
    in_cells = 2 * cells.where(lambda text: "/" in text and mark(text).maximum > 0).sum(axis=0) > np.maximum(marked, 1)
    has_maximum = (stated.maxima >= 0) | in_cells

    free = [column for column in table.columns if not roles[column]]
    for column in free:
        if stated.keys[column]:
            odd = not sample.headings[column].numbered and any(own.numbered for own in sample.headings)
            roles.set(column, Role.CHOICE, "has a key, but is not numbered like the questions" if odd else "")
    _find_sides(sample, has_maximum, lettered)
    numbered = [own for own in sample.headings if own.numbered]
    bare = [own for own in numbered if own.bare and (not own.aspect or own.aspect == Role.QUESTION)]
    in_order = header.counts_up(bare, len(bare) < len(numbered))
    coded = _coded_items(sample, free, points)
    for column in [column for column in free if not roles[column]]:
        own = sample.headings[column]
        if own.numbered or column in coded:
            stray = own.bare and not in_order and not (has_maximum[column] and _is_chosen_from_a_paper(bare))
            doubt = "is headed by a number that does not follow the others" if stray and marked[column] else ""
            roles.set(column, Role.CHOICE if lettered[column] else Role.QUESTION, doubt)
        elif lettered[column] or not marked[column]:
            roles.set(column, Role.IGNORED)
        elif labels.is_wording(own.label) and numeric[column] and not (points[:, column] > 1).any():
            roles.set(column, Role.QUESTION)  # a larger number could be the answer, and not its mark
        elif has_maximum[column]:
            roles.set(column, *_with_maximum(own, stated.maxima[column]))
        elif numeric[column]:
            roles.set(column, *_without_maximum(own, points[:, column]))
    if 2 * (len(numbered) + len(coded)) > len(roles.doubts):
        # A paper that numbers its questions likely numbers them all.
        for column in [column for column, doubt in roles.doubts.items() if doubt == UNEXPLAINED]:
            roles.set(column, Role.IGNORED, UNEXPLAINED)
    ticked = [column for column in free if not roles[column]]
    alone = not roles.having(Role.QUESTION, Role.CHOICE)
    for column in ticked:
        if (alone or cells.at(np.s_[:, column]).where(_is_a_tick).any()) and not labels.is_trait(table.header[column]):
            roles.set(column, Role.QUESTION, "holds right and wrong, but has no question number")
        else:
            roles.set(column, Role.IGNORED)
    _find_word_choices(sample, numeric)


def _is_chosen_from_a_paper(bare: list[labels.Heading]) -> bool:
    """ "3, 7, 12": some of a paper's questions, as opposed to ids or days."""
    places = [number(own.numbered) for own in bare]
    return places == sorted(set(places)) and places[-1] < 100


def _is_a_tick(text: str) -> bool:
    return not text.isascii() and mark(text).maximum == 1


def _find_sides(sample: Sample, has_maximum: np.ndarray, lettered: np.ndarray) -> None:
    """One question may have several columns. Alone, or with a maximum, "Q3 Time" is a question about time."""
    roles, heads = sample.table.column_roles, sample.headings
    groups = defaultdict(list)
    for column, own in enumerate(heads):
        if own.label and roles[column] in (None, Role.CHOICE, Role.QUESTION):
            groups[own.question].append(column)
    for group in groups.values():
        aspects = {heads[column].aspect for column in group}
        numbered = any(heads[column].numbered for column in group)
        several = len({heads[column].label for column in group}) > 1
        if not (several and (numbered or Role.MAXIMUM in aspects or {Role.CHOICE, Role.KEY} & aspects)):
            continue
        marks = [column for column in group if heads[column].aspect == Role.QUESTION and not lettered[column]]
        for column in [column for column in group if not roles[column]]:
            own = heads[column]
            if own.maximum >= 0 or (has_maximum[column] and own.aspect in (None, Role.QUESTION, Role.IGNORED)):
                roles.set(column, Role.CHOICE if lettered[column] else Role.QUESTION)
            elif column in marks and own.label != heads[marks[0]].label:
                same = np.array_equal(sample.points[:, column], sample.points[:, marks[0]], equal_nan=True)
                roles.set(column, Role.IGNORED, "" if same else "is a second column of marks for one question")
            elif own.aspect:
                roles.set(column, Role.IGNORED if own.aspect == Role.QUESTION and lettered[column] else own.aspect)
            elif own.words and any(not heads[other].words for other in group) and not lettered[column]:
                roles.set(column, Role.IGNORED, "is a second column for one question, and has no maximum")
            elif not own.words:
                answers = marks or lettered[column] or (Role.KEY in aspects and Role.CHOICE not in aspects)
                roles.set(column, Role.CHOICE if answers else Role.QUESTION)
    for column, own in enumerate(heads):
        if own.aspect == Role.CHOICE and own.stem[-1].isdigit() and not (roles[column] or has_maximum[column]):
            roles.set(column, Role.CHOICE)


def _coded_items(sample: Sample, free: list[int], points: np.ndarray) -> list[int]:
    """A research data set has no names, and a code for each item. Beside names, "HW1" may be a whole paper."""
    coded = [c for c in free if _CODE.fullmatch(sample.table.header[c]) and not labels.is_trait(sample.table.header[c])]
    values = points[:, coded][~np.isnan(points[:, coded])]
    named = sample.table.column_roles.having(Role.STUDENT)
    scored = np.isin(values, (0, 1)).all() or (not named and np.isin(values, range(10)).all())
    return coded if len(coded) > 2 and scored and len(values) else []


def _with_maximum(own: labels.Heading, maximum: float) -> tuple[Role, str]:
    """A stated maximum outranks a word in the heading, unless the heading says nothing else."""
    topic = labels.could_be_a_topic(own.label) and maximum != _MOST_POINTS
    if not topic and (labels.is_sum(own.label) or labels.is_subtotal(own.label)):
        return Role.TOTAL, ""
    if not topic and (labels.is_trait(own.label) or not own.label):
        return Role.IGNORED, ODD_HEADING
    return Role.QUESTION, ""


def _without_maximum(own: labels.Heading, points: np.ndarray) -> tuple[Role, str]:
    given = points[~np.isnan(points)]
    if labels.is_sum(own.label) or labels.is_subtotal(own.label):
        return Role.TOTAL, ""
    counts_rows = len(given) > 3 and bool((np.diff(given) == 1).all())
    if counts_rows or (labels.is_trait(own.label) and not labels.could_be_a_topic(own.label)):
        return Role.IGNORED, ""
    if not len(given) or given.min() > _MOST_POINTS:  # an id, a year or a date
        return Role.IGNORED, ""
    constant = len(given) > 3 and len(set(given)) == 1
    likely = own.label and not constant and np.median(given) <= 20 and not labels.is_trait(own.label)
    return Role.QUESTION if likely else Role.IGNORED, UNEXPLAINED


def _find_word_choices(sample: Sample, numeric: np.ndarray) -> None:
    """Among columns of options that are still to be marked, "True" and "No" are options too."""
    roles = sample.table.column_roles
    marked = Counter(sample.headings[column].question for column in roles.having(Role.QUESTION))
    if any(not marked[sample.headings[column].question] for column in roles.having(Role.CHOICE)):
        wordy = sample.cells.at(sample.having(Role.STUDENT)).where(str.isalpha).sum(axis=0)
        for column in roles.having(Role.QUESTION):
            if wordy[column] and not numeric[column] and sample.headings[column].aspect is None:
                roles.set(column, Role.CHOICE)
