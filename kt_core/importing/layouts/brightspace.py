"""Brightspace's Attempt Details: a row for each option of each question, all of which repeat its score."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kt_core.importing import headings, students
from kt_core.importing.cells import Texts, combinations, number, without_html
from kt_core.importing.marks import Marks
from kt_core.importing.people import distinguished
from kt_core.importing.table import Table
from kt_core.importing.times import read_times

TITLE = "Brightspace attempt details"

_TYPED = headings.keys("SA, FIB, MSA, Short Answer, Fill in the Blanks")


def fits(table: Table) -> bool:
    return table.has("qtype", "score", "outof") and table.find("qtext", "qtitle") is not None


def read(table: Table) -> Marks:
    who = students.by_headings(table, ids=("orgdefinedid", "username"))
    who = replace(who if who.columns else students.Who(name=(0,)), section=None)  # "Section #" is the quiz's
    text, title = (table.texts(table.find(name)) for name in ("qtext", "qtitle"))
    wording = text.joined(title, lambda text, title: text or title)
    # "Q #" is the place in one attempt, where questions may be shuffled or drawn from a pool.
    of_attempt = [table.texts(column) for column in (*who.columns, table.find("attemptstart"))]
    of_attempt.append(table.texts(table.find("attempt")).renamed(lambda text: str(number(text))))
    of_place = [table.texts(table.find(name)) for name in ("section", "q")] if table.has("q") else [wording]
    attempt, answer = combinations(*of_attempt)[0], combinations(*of_attempt, *of_place)[0]
    again = pd.Series(answer).duplicated().to_numpy()
    table.leave_out(again, "")
    table.leave_out_extras(0, table.need("Q Type"))
    return Marks(
        who=who,
        question=_questions(table, wording, attempt, again),
        points=table.marks([table.need("Score")])[0],
        maximum=table.maxima([table.need("Out Of")]),
        time=read_times(table, table.find("attemptend", "attemptstart")),
        choice=_choices(table, answer),
    )


def _questions(table: Table, wording: Texts, attempt: np.ndarray, again: np.ndarray) -> Texts:
    labels = distinguished(without_html(text) or "Question without words" for text in wording.values)
    return Texts(wording.codes, labels).counted_within(np.where(again, -1 - np.arange(len(again)), attempt))


def _choices(table: Table, answer: np.ndarray) -> Texts:
    """The options that are "Checked", or what was typed. A written response is an essay."""
    option, match, kind = (table.texts(table.find(name)) for name in ("answer", "answermatch", "qtype"))
    checked = match.where(lambda text: text.lower() == "checked")
    typed = kind.where(lambda text: headings.key(text) in _TYPED)
    texts = pd.Series(np.select([checked, typed], [option.renamed(without_html).tolist(), match.tolist()], ""))
    joined = texts[texts != ""].groupby(answer[texts != ""]).agg("; ".join).reindex(answer, fill_value="")
    codes, values = pd.factorize(joined)
    return Texts(codes, list(values))
