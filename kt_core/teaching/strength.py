"""How strong each student is, as seen from one question: by their marks on all the others."""

import numpy as np
import pandas as pd
from scipy import sparse

from kt_core.classroom import Classroom, owners
from kt_core.teaching.markbook import ratio


def against_the_rest(room: Classroom) -> pd.DataFrame:
    """student, question, credit, strength, others: a row for each question that a student met, sorted by both codes.

    credit is the mean of their tries. strength is their marks on the `others` other questions that they met, in
    standard deviations among those who met this one. It is NaN with no others.
    """
    count = len(room.questions)
    # One sparse sum gathers both the credit (real part) and the number of tries (imaginary part).
    tries = sparse.coo_array((room.credit + 1j, (room.student, room.question)), (len(room.students), count)).tocsr()
    student = owners(tries.indptr)
    question = tries.indices
    credit = tries.data.real / tries.data.imag

    def question_mean(values: np.ndarray) -> np.ndarray:
        known = ~np.isnan(values)
        return ratio(np.bincount(question[known], values[known], count), np.bincount(question, known, count))

    # Marks are taken relative to each question's mean, so a student who was set harder ones does not look weaker.
    lead = credit - question_mean(credit)[question]
    others = np.diff(tries.indptr)[student] - 1
    rest = ratio(np.bincount(student, lead)[student] - lead, others)
    rest = (rest - question_mean(rest)[question]).round(12)
    spread = np.sqrt(question_mean(rest**2))
    strength = rest / np.where(spread > 0, spread, 1)[question]
    columns = {"student": student, "question": question, "credit": credit, "strength": strength, "others": others}
    return pd.DataFrame(columns, copy=False)
