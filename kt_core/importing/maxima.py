"""Each answer's maximum: the teacher's, the file's, or else the highest mark seen."""

import math

import numpy as np
import pandas as pd

from kt_core.classroom import questions
from kt_core.errors import counted, excerpt, listed
from kt_core.importing.marks import Marks, pick
from kt_core.importing.table import Table


def settle_maxima(table: Table, marks: Marks, answers: pd.DataFrame, keep: np.ndarray) -> dict[str, float]:
    """Adds each answer's maximum to `answers`, brings its points within range, and returns each question's."""
    codes, asked = questions.identify(answers)
    names = questions.unique_names(asked)
    points, maximum = answers.points.to_numpy(), pick(marks.maximum, keep).astype(float)
    chosen = np.array([table.options.maxima.get(name, math.nan) for name in names], float)
    if (chosen < 0).any() or np.isinf(chosen).any():
        raise table.refusal("a maximum must be a number from 0 up", "Correct it")
    if (chosen >= 0).any():
        np.copyto(maximum, chosen[codes], where=(chosen >= 0)[codes])
    if (unknown := np.isnan(maximum)).any():
        guessed = _guess_maxima(table, marks, names, codes[unknown], np.fmax(points, maximum), codes)
        maximum[unknown] = guessed[codes[unknown]]
    answers["points"] = _within_range(table, marks, keep, points, maximum)
    answers["maximum"] = pd.Series(maximum, answers.index, copy=False)
    highest = _highest(maximum, codes, len(names))
    if worthless := [excerpt(name) for name, most in zip(names, highest, strict=True) if most == 0]:
        table.assume(f"Worth 0, and so left out: {listed(worthless[:5], len(worthless))}.", "maxima")
    if count := int(((highest > 0)[codes] & (maximum == 0)).sum()):
        table.assume(f"Marked out of 0, and so left out: {counted(count, 'answer')}.", "maxima")
    return {name: most for name, most in zip(names, highest.tolist(), strict=True) if most > 0}


def _highest(values: np.ndarray, codes: np.ndarray, count: int) -> np.ndarray:
    highest = np.zeros(count)
    np.maximum.at(highest, codes, values)
    return highest


def _guess_maxima(
    table: Table, marks: Marks, names: list[str], wanted: np.ndarray, seen: np.ndarray, codes: np.ndarray
) -> np.ndarray:
    """The highest mark seen. Where that is 0 the question is hard, unless the total shows that it is worth nothing."""
    guessed = _highest(seen, codes, len(names))
    spare = marks.total - guessed.sum()
    unknown = np.flatnonzero(np.bincount(wanted))
    if len(unscored := unknown[guessed[unknown] == 0]) and not math.isclose(spare, 0, abs_tol=0.01):
        guessed[unscored] = spare if spare > 0 and len(unscored) == 1 else 1
        shown = listed((excerpt(names[code], 30) for code in unscored[:5]), len(unscored))
        table.assume(f"Nobody scored on {shown}. A maximum of 0 leaves a question out.", "maxima")
    shown = listed((f"{excerpt(names[code], 30)} {guessed[code]:g}" for code in unknown[:12]), len(unknown))
    text = f"With no maximum in the file, the highest mark seen was used: {shown}."
    if math.isclose(guessed.sum(), marks.total, abs_tol=0.01):
        text += f" The maxima add up to the quiz's total of {marks.total:g}."
    elif not math.isnan(marks.total):
        text += f" The maxima add up to {guessed.sum():g} but the quiz is out of {marks.total:g}, so check them."
    table.assume(text, "maxima")
    return guessed


def _within_range(table: Table, marks: Marks, keep: np.ndarray, points: np.ndarray, maximum: np.ndarray) -> np.ndarray:
    # An export rounds, so 0.67 out of 0.666… is full marks and not worth a remark.
    low, high = points < 0, (points > maximum) & (maximum > 0)
    if not (low.any() or high.any() or (maximum < 0).any()):
        return points
    outside = np.zeros(keep.shape, bool)
    outside[keep] = low | (high & (points > maximum + 0.006)) | (maximum < 0)
    for place, column in enumerate(marks.typed_in):
        if outside[:, place].any():
            most = maximum[np.count_nonzero(keep.ravel()[: outside[:, place].argmax() * keep.shape[1] + place])]
            remedy = "Correct the mark, or give the question's maximum in the file"
            table.reject(outside[:, place], column, f"is not a mark from 0 to {most:g}", remedy)
    if count := int(outside.sum()):
        table.assume(f"Penalties count as 0 and extra credit as full marks, which changes {counted(count, 'mark')}.")
    return np.clip(points, 0, maximum)
