"""The list of concepts that suggestions start from, each with a description and a teaching level."""

import numpy as np
import pandas as pd

from kt_core.classroom import Classroom, limits
from kt_core.classroom.frames import Checker
from kt_core.classroom.spelling import twins, usual_spellings
from kt_core.errors import DataError

# Of students' moves from one new concept to the next, the share that must go up a level for there to be an order.
LEAST_AGREEMENT = 2 / 3


def concept_table(room: Classroom | None, concepts: pd.DataFrame | None) -> pd.DataFrame:
    """concept, description, level, stand_in: the room's concepts in its order and spelling, then those of `concepts`.

    A level that is not given comes from when the concept was first assessed, and is NaN if that is unknown too. A
    `stand_in` is only the name of a quiz whose questions have no tags.
    """
    if room is None and concepts is None:
        raise DataError("There is nothing to suggest from. Give a class, a table of concepts, or both.")
    given = _clean(pd.DataFrame(columns=["concept"]) if concepts is None else concepts)
    if room is None and given.empty:
        raise DataError("concepts: the table names no concept. Give a row for each.")
    # Spellings that the class, or with no class the table, tells apart are different concepts.
    apart = twins(given.concept if room is None else room.concepts)
    given = given.assign(listed=True)
    if room is not None:
        given = pd.concat([pd.DataFrame({"concept": room.concepts, "assessed": first_assessed(room)}), given])
    spelling = usual_spellings(given.concept, apart)
    table = given.groupby([spelling[name] for name in given.concept], sort=False).first().reset_index(drop=True)
    limits.require_within(len(table), limits.CONCEPTS, "concepts", "concepts", "Split them by subject")
    level = table.level if room is None else table.level.fillna(_on_given_scale(table.assessed, table.level))
    stand_in = table.listed.isna() & table.concept.isin([] if room is None else room.concepts[room.stand_ins])
    description = table.description.fillna("").astype("str")
    return table[["concept"]].assign(description=description, level=level, stand_in=stand_in)


def first_assessed(room: Classroom) -> np.ndarray:
    """[concepts]: 1 for those that the typical student met first, 2 for the next, and so on.

    NaN for a concept with no answers, and for all of them when the students followed no common order.
    """
    answer, concept = room.tagged
    first = ~pd.Index(room.student[answer].astype(np.int64) * len(room.concepts) + concept).duplicated()
    answer, concept = answer[first], concept[first]
    typical = pd.Series(_clock(room)[answer]).groupby(concept).quantile(0.5, interpolation="lower")
    level = typical.rank(method="dense").reindex(range(len(room.concepts))).to_numpy()
    # Within a sitting the rows follow the paper, which says nothing against the order of the sittings.
    later = (np.diff(room.student[answer]) == 0) & (np.diff(np.cumsum(room.opens_sitting)[answer]) > 0)
    moves = np.diff(level[concept])[later]
    agreed = (moves > 0).sum() >= LEAST_AGREEMENT * (np.abs(moves) > 0).sum()
    return level if agreed else np.full(len(level), np.nan)


def _clean(frame: pd.DataFrame) -> pd.DataFrame:
    check = Checker(frame, "concepts", ("concept",))
    concept, description = check.names("concept"), check.names("description", limits.QUESTION_LENGTH)
    written = check.names("level")
    level = pd.to_numeric(np.asarray(written, object), errors="coerce").astype(float)
    check.reject(written.notna() & ~np.isfinite(level), "level", "is not a number", "Give a week, year or grade")
    check.require(concept, "concept", description.notna() | written.notna())
    table = check.result({"concept": concept, "description": description, "level": level}, concept.notna())
    return table.astype({"concept": "str", "description": "str"})


def _clock(room: Classroom) -> np.ndarray:
    """[answers]: when each was given or, in a log with missing times, how many sittings its student had had."""
    if not pd.isna(room.time).any():
        return room.time.astype(float)
    sitting = np.cumsum(room.opens_sitting)
    return sitting - sitting[room.start[room.student]]


def _on_given_scale(assessed: pd.Series, given: pd.Series) -> pd.Series:
    """Places a concept among those with a given level, so that ranks are never compared with grades or ages."""
    anchors = given.groupby(assessed).median().dropna()
    if anchors.empty:
        return assessed.where(given.isna().all() & assessed.notna())
    beyond = assessed - assessed.clip(anchors.index.min(), anchors.index.max())
    return np.interp(assessed, anchors.index, anchors) + beyond
