"""`suggest_tags`: checks a program's lists and tables, and answers with a table."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from kt_core.classroom import limits
from kt_core.classroom.frames import Checker
from kt_core.classroom.spelling import usual_spellings
from kt_core.errors import DataError
from kt_core.suggesting import starter, text
from kt_core.suggesting.tags import Item, chances

MOST_PAIRS = 20_000_000  # questions × concepts


def suggest_tags(
    questions: Iterable[str] | pd.DataFrame,
    concepts: Iterable[str] | pd.DataFrame,
    tagged: pd.DataFrame | None = None,
    top: int = 3,
) -> pd.DataFrame:
    """question, concept, score (0 to 1): the `top` concepts for each question, the best first.

    `questions` are texts in their paper's order, or a frame of question and optionally quiz and options. `concepts`
    are names, or a frame of concept and optionally description. `tagged` has question and concept, a row a tag. A
    text model is used if one is on this machine (see `text.default_model`); none is ever downloaded.
    """
    require_top(top)
    items = _items(questions)
    table = starter.filled_in(_concepts(concepts))
    limits.require_within(len(items) * len(table), MOST_PAIRS, "pairs", "questions × concepts", "Ask paper by paper")
    examples = [] if tagged is None else _examples(tagged, table.concept.tolist())
    embed = text.question_reader(text.default_model())
    scores = chances(items, table, examples, embed) if items else np.zeros((0, len(table)))
    best = np.argsort(-scores, axis=1, kind="stable")[:, :top]
    columns = {
        "question": pd.array([item.text for item in items], "str").repeat(best.shape[1]),
        "concept": table.concept.array[best.ravel()],
        "score": np.take_along_axis(scores, best, axis=1).ravel(),
    }
    return pd.DataFrame(columns)


def require_top(top: object) -> None:
    if not isinstance(top, int | np.integer) or top < 1:
        raise DataError(f"top must be a whole number from 1 up, not {top!r}.")


def _checker(given: Iterable[str] | pd.DataFrame, role: str, column: str) -> Checker:
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise DataError(f'{role}: expected a list of texts, or a DataFrame with a "{column}" column.')
    frame = given if isinstance(given, pd.DataFrame) else pd.DataFrame({column: pd.Series(list(given), dtype=object)})
    return Checker(frame, role, (column,))


def _items(questions: Iterable[str] | pd.DataFrame) -> list[Item]:
    """Each text once, exactly as it was given, so that the result can be joined to the caller's table."""
    check = _checker(questions, "questions", "question")
    worded = check.names("question", limits.QUESTION_LENGTH).notna()
    columns = {"text": check.column("question").to_numpy(object), "paper": check.names("quiz")}
    table = check.result(columns | {"options": check.names("options", limits.QUESTION_LENGTH)}, worded)
    table = table.astype("str").fillna("").drop_duplicates("text")
    return [Item(own, (), paper, (options,) if options else ()) for own, paper, options in table.to_numpy()]


def _concepts(concepts: Iterable[str] | pd.DataFrame) -> pd.DataFrame:
    check = _checker(concepts, "concepts", "concept")
    named = check.names("concept").notna()
    columns = {name: check.names(name, limits.QUESTION_LENGTH) for name in ("description", "wording")}
    table = check.result({"concept": check.column("concept").to_numpy(object)} | columns, named).astype("str")
    if table.empty:
        raise DataError("concepts: no concept is named. Give at least one.")
    table = table.groupby("concept", sort=False, as_index=False).first().fillna("")
    limits.require_within(len(table), limits.CONCEPTS, "concepts", "concepts", "Split them by subject")
    return table


def _examples(tagged: pd.DataFrame, names: list[str]) -> list[Item]:
    check = Checker(tagged, "tagged", ("question", "concept"))
    question = check.names("question", limits.QUESTION_LENGTH)
    concept = check.names("concept")
    table = check.result({"question": question, "concept": concept}, question.notna() & concept.notna())
    spelling = usual_spellings([*concept.categories, *names], names)
    tags = defaultdict(list)
    for own, name in table.to_numpy():
        tags[own].append(spelling[name])
    return [Item(own, tuple(dict.fromkeys(given))) for own, given in tags.items()]
