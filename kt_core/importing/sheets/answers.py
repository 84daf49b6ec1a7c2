"""The cells under a gradebook's questions, to points: typed marks as they are, and chosen options by the key."""

import re

import numpy as np

from kt_core.errors import excerpt, listed
from kt_core.importing.cells import MARKED_OPTION, Texts, mark, signs
from kt_core.importing.sheets import keys
from kt_core.importing.sheets.questions import Question
from kt_core.importing.table import Table
from kt_core.importing.upload import Undecided

_AWAY = re.compile("absent|absence|abs$|away|krank|fehlt|ausente|assente|afwezig")


def answers_to(table: Table, asked: list[Question]) -> tuple[np.ndarray, np.ndarray, Texts | None, Texts | None]:
    """[rows, questions] of points and maxima and, where there are any, of choices and keys."""
    stated = np.array([[own.maximum for own in asked]])
    by_hand = [place for place, own in enumerate(asked) if own.marks is not None]
    cells = table.block([own.column for own in asked])
    away = _spelt_across(cells, len(by_hand) == len(asked))
    table.leave_out(away & ~(cells.numbers() >= 0).any(axis=1) if away.any() else away, "no marks")
    points, maximum = _typed_marks(table, [asked[place] for place in by_hand], cells.at(np.s_[:, by_hand]), away)
    if all(own.choices is None for own in asked) and not any(map(MARKED_OPTION.fullmatch, cells.values)):
        return points, maximum, None, None
    options = cells.renamed(lambda text: match[1] if (match := MARKED_OPTION.fullmatch(text)) else "")
    choices = [
        options.at(np.s_[:, place]) if own.choices is None else keys.chosen(table.texts(own.choices))
        for place, own in enumerate(asked)
    ]
    key = Texts.beside([table.texts(own.keys) for own in asked])
    key = key.joined(Texts.across([own.key for own in asked]), lambda in_column, stated: stated or in_column)
    unkeyed = [
        place
        for place, own in enumerate(asked)
        if own.marks is None and key.blank[table.kept, place].all() and not choices[place].blank[table.kept].all()
    ]
    if unkeyed:
        raise keys.key_needed(table, [asked[p].label for p in unkeyed], [choices[p].at(table.kept) for p in unkeyed])
    choice, worth = Texts.beside(choices), np.nan_to_num(stated, nan=1).repeat(len(table), axis=0)
    earned = keys.marked(choice, key) * worth
    earned[:, by_hand], worth[:, by_hand] = points, maximum
    return earned, worth, choice, key


def _spelt_across(cells: Texts, all_marks: bool) -> np.ndarray:
    """The rows with a word such as ABSENT typed a letter to a cell, whose N is no "no" and whose B is no option."""
    letters = cells.where(lambda text: len(text) == 1 and text.isalpha())
    away = np.zeros(len(letters), bool)
    foreign = cells.where(lambda text: text.lower() in "sklhw" and text)
    numeric = all_marks and (cells.numbers() >= 0).sum() > letters.sum()
    for row in np.flatnonzero((letters.sum(axis=1) > 2) & (foreign.any(axis=1) | numeric)).tolist():
        word = "".join(cells.at(np.s_[row, letters[row]]).tolist()).lower()
        away[row] = bool(_AWAY.search(word)) or (numeric and len(set(word) - set("aynx")) > 1)
    return away


def _typed_marks(table: Table, asked: list[Question], cells: Texts, away: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if not asked:
        return np.empty((len(table), 0)), np.empty((1, 0))
    columns, kept = [own.column for own in asked], table.kept & ~away
    also = signs(cells.at(kept).used())
    points, in_cells = table.marks(columns, also=also)
    if away.any():
        points = np.where(away[:, None] & cells.where(str.isalpha), np.nan, points)
    maximum = np.array([[own.maximum for own in asked]])
    if any(own.maxima is not None for own in asked):
        in_columns = Texts.beside([table.texts(own.maxima) for own in asked]).numbers()
        maximum = np.where(np.isnan(in_columns), maximum, in_columns)
    _reject_two_meanings(table, columns, cells, np.fmax(points, maximum), "x" in also)
    if (in_cells >= 0).any():
        # "75%" under "Q1 (4)" is 3 marks, and a tick there is 4.
        rescaled = (maximum > 0) & cells.where(lambda text: "/" not in text and " of " not in text) & (in_cells > 0)
        points = np.where(rescaled, points * maximum / np.where(rescaled, in_cells, 1), points)
        return points, np.where(rescaled | np.isnan(in_cells), maximum, in_cells)
    return _with_shares(table, asked, points, maximum)


def _with_shares(
    table: Table, asked: list[Question], points: np.ndarray, maximum: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A workbook holds 60% as 0.6."""
    given = points[table.kept]
    small = ~(given > 1).any(axis=0) & (given > 0).any(axis=0)
    fine = (given % 0.5 > 0).any(axis=0) if small.any() else small
    if np.isnan(maximum).all():
        if (given > 1).any() or not fine.any():
            return points, maximum
        table.assume("The marks all lie from 0 to 1, so they were read as shares of each question.", "maxima")
        return points, np.ones((1, 1))
    larger = (maximum > 1).any(axis=0) & (given > 0).any(axis=0)
    every = not (larger & ~small).any() and ((given[:, larger] >= 0).sum() >= 12 or (given[:, larger] % 1 > 0).any())
    shares = larger & small & (fine | every)
    if shares.any() and table.options.shares is None:
        names = [excerpt(own.label, 30) for own, share in zip(asked, shares, strict=True) if share]
        raise Undecided(
            f"{table.problems.source}: no number under {listed(names[:5], len(names))} is above 1, though the maximum "
            "is. They could be marks, or percentages as a workbook holds them. Say which on the upload page, or with "
            "--numbers shares or --numbers marks.",
            "shares",
            {"Percentages: 1 is full marks": True, "Marks: 1 is one mark": False},
        )
    return (np.where(shares, points * maximum, points) if table.options.shares else points), maximum


def _reject_two_meanings(table: Table, columns: list[int], cells: Texts, reach: np.ndarray, crosses_ok: bool) -> None:
    """`reach` is the least that each cell's question is out of."""
    if not {"x", "X", "1/2"} & set(cells.values):
        return
    kept = table.kept[:, None]
    crosses, halves = cells.where(lambda text: text in ("x", "X") and not crosses_ok), cells.where("1/2".__eq__)
    fractions = cells.where(lambda text: mark(text).maximum > 0) & ~halves
    plain = (kept & (cells.numbers() >= 0)).any(axis=0) & ~(kept & fractions).any(axis=0)
    halves &= plain & (kept & (reach > 1)).any(axis=0)
    for place, column in enumerate(columns):
        remedy = "Type 1 for right, 0 for wrong, or leave the cell blank for no answer"
        table.reject(crosses[:, place], column, "could mean right, wrong or absent", remedy)
        table.reject(halves[:, place], column, "could mean half a mark or 1 out of 2", "Type 0.5 or 1")
