"""A fitted PDKT-C+'s numbers, by name."""

import numpy as np
import pandas as pd

from kt_core.classroom.background import KnownDifficulty
from kt_core.models.base import State
from kt_core.models.outline import Outline
from kt_core.models.plus.kernel import Dynamics
from kt_core.models.plus.standings import Spreads

FEWEST_STUDENTS = 5  # a question's difficulty is kept only if so many answered it, so that it tells of none of them


def parameter_tables(state: State, outline: Outline) -> dict[str, pd.DataFrame]:
    """A difficulty is in logits, beside a typical question on the same concepts. A doubt is a standard deviation."""
    answered = state["question_students"] > 0
    questions = pd.DataFrame(
        {
            "question": outline.questions,
            "students": state["question_students"],
            "difficulty": -state["question_ease"],
            "difficulty_doubt": np.sqrt(state["question_variance"]),
            "slope": state["question_slope"].astype(float),
            "slope_doubt": np.sqrt(state["question_slope_variance"]),
        }
    )
    paper = state["question_paper"]
    on_papers = pd.Series([source.quiz for source in outline.sources], dtype="str")[paper >= 0].groupby(
        paper[paper >= 0]
    )
    papers = pd.DataFrame(
        {
            "paper": on_papers.first(),
            "questions": on_papers.size(),
            "difficulty": -state["paper_ease"],
            "difficulty_doubt": np.sqrt(state["paper_variance"]),
        }
    )
    classes = pd.MultiIndex.from_product([outline.classes, outline.concepts], names=["class", "concept"])
    standings = classes.to_frame(index=False).assign(
        standing=state["last_standing"][:-1].ravel().astype(float),
        standing_doubt=np.sqrt(state["standing_variance"][:-1].ravel(), dtype=float),
    )
    return {
        "questions": questions[answered].reset_index(drop=True),
        "papers": papers.reset_index(drop=True),
        "standings": standings,
        "dynamics": pd.DataFrame({"name": Dynamics._fields, "value": state["dynamics"]}),
        "spreads": pd.DataFrame({"name": Spreads._fields, "variance": state["spreads"]})[1:].reset_index(drop=True),
    }


def known_difficulties(state: State, outline: Outline) -> dict[tuple[str, str], KnownDifficulty]:
    kept = np.flatnonzero((state["question_students"] >= FEWEST_STUDENTS) | state["question_measured"])
    logit = -state["question_ease"]
    doubt = np.sqrt(state["question_variance"])
    return {outline.sources[code].key: KnownDifficulty(float(logit[code]), float(doubt[code])) for code in kept}
