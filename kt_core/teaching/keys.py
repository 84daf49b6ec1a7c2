"""Whether another answer looks more like a question's key than the one that it was marked against.

A true key is given by more students than a guess would bring, and more often by the stronger ones. A wrong answer is
usually rare, and leans towards the weaker. Each answer gets a log likelihood ratio between those two roles, from how
many gave it and how strong they were. A key is flagged when another answer's ratio beats its own by enough.
"""

import numpy as np
import pandas as pd
from scipy.special import betaln, logsumexp

from kt_core.classroom import Classroom
from kt_core.classroom.choices import plainly
from kt_core.teaching.choices import last_answers

ENOUGH_EVIDENCE = 5.75  # the log of the odds by which the other answer must win
KNOWN_CHOICES = 0.5  # the share of a question's answers whose choice must be known

GUESS = 0.24  # the share below which a true key seldom falls, when there are options to choose from
MOST_OPTIONS = 8  # with more distinct answers than this, students wrote their own and could not guess
KEY_SHARE = (2.0, 2.5)  # a beta distribution, for the share of the others who know the answer
WRONG_SHARE = (0.4, 2.6)  # a beta distribution, for the share who give one wrong answer
# The mean and standard deviation of an answer's lean: its rise in log odds for each standard deviation of strength.
KEY_LEAN = (0.55, 0.35)
WRONG_LEAN = (-0.45, 0.25)
HALF_RELIABLE = 3  # other questions, at which half the variance in a student's measured strength is real

_SHARES = np.linspace(0.01, 0.99, 50)
_KEY = ""  # stands for every answer that earned the marks


def likelier_keys(room: Classroom, pairs: pd.DataFrame, has_key: np.ndarray, peers: pd.DataFrame) -> pd.DataFrame:
    """likely_key and reason, indexed by the codes of the questions whose choices can be judged.

    Both are "" where the key looks right. `pairs` is from `against_the_rest`. `has_key` marks the questions to look
    at, and `peers` has the facility of the other questions `on_concept` and `on_quiz`.
    """
    given = _judgeable(room, last_answers(room, has_key[room.question] & (len(room.choices) > 0)))
    verdicts = pd.DataFrame({"likely_key": "", "reason": ""}, given.question.unique(), dtype="str")
    if given.empty:
        return verdicts
    given = given.merge(pairs.rename(columns={"credit": "mean_credit"}), on=["student", "question"])
    given["stronger"] = given.strength > 0
    given["strength"] = _in_log_odds(given, pairs)
    options = _options(given)
    options["evidence"] = _by_share(options, peers.iloc[options.question]) + _by_lean(options)

    key = options[options.form == _KEY].set_index("question")
    # An answer that itself looks like a wrong one is never named, however badly the key did.
    rivals = options[(options.form != _KEY) & (options.evidence > 0)]
    best = rivals.loc[rivals.groupby("question").evidence.idxmax()].set_index("question")
    for code, rival in best[best.evidence - key.evidence[best.index] > ENOUGH_EVIDENCE].iterrows():
        spelling = room.choices[given.choice[(given.question == code) & (given.form == rival.form)].mode()[0]]
        verdicts.loc[code] = spelling, _reason(rival, key.loc[code])
    return verdicts


def _judgeable(room: Classroom, given: pd.DataFrame) -> pd.DataFrame:
    """Without the questions that have few known choices, or where one choice was right for some and wrong for others.

    The latter were shuffled or had other numbers for each student, so their choices cannot be compared.
    """
    chosen = given[given.choice >= 0]
    credit = chosen.groupby(["question", "choice"]).credit
    mixed = (credit.transform("min") < credit.transform("max")).groupby(chosen.question).mean() > KNOWN_CHOICES
    known = (given.choice >= 0).groupby(given.question).mean() >= KNOWN_CHOICES
    given = given[given.question.isin(known.index[known].difference(mixed.index[mixed]))]
    forms = map(plainly, room.choices)
    return given.assign(form=np.where(given.credit == 1, _KEY, np.array([*forms, None], object)[given.choice]))


def _in_log_odds(given: pd.DataFrame, pairs: pd.DataFrame) -> pd.Series:
    """Each student's marks on the other questions as log odds, in standard deviations among those who met this one.

    On this scale the very best and the very weakest stand further out, and their answers say the most about a key.
    """
    facility = pairs.groupby("question").credit.mean()
    lead = (pairs.credit - facility[pairs.question].to_numpy()).groupby(pairs.student).sum()
    own_lead = given.mean_credit - facility[given.question].to_numpy()
    right = (given.others * facility.mean() + lead[given.student].to_numpy() - own_lead).clip(0, given.others)
    odds = np.log((right + 0.5) / (given.others - right + 0.5)).round(12)
    by_question = odds.groupby(given.question)
    spread = by_question.transform("std", ddof=0)
    return ((odds - by_question.transform("mean")) / spread).where(spread > 0, 0)


def _options(given: pd.DataFrame) -> pd.DataFrame:
    """A row for each distinct answer to each question, and for its key even if nobody gave that."""
    questions = given.groupby("question").agg(
        sat=("student", "size"),
        all_stronger=("stronger", "sum"),
        others=("others", "median"),
        distinct=("form", "nunique"),
    )
    options = given.groupby(["question", "form"]).agg(
        gave=("student", "size"), stronger=("stronger", "sum"), strength=("strength", "sum")
    )
    keys = pd.MultiIndex.from_product([questions.index, [_KEY]], names=options.index.names)
    return options.reindex(options.index.union(keys), fill_value=0).reset_index().join(questions, on="question")


def _by_share(options: pd.DataFrame, peers: pd.DataFrame) -> np.ndarray:
    """The log likelihood ratio, key against wrong answer, of how many gave each.

    Where the questions around it went badly too, a true key is rarer: one slip can then sweep a class.
    """
    floor = np.fmin(GUESS, peers.on_concept.fillna(peers.on_quiz).to_numpy() / 2)
    floor *= options.distinct.to_numpy() <= MOST_OPTIONS
    ceiling = np.fmin(1, GUESS + 2 * peers.on_quiz.to_numpy())
    gave = options.gave.to_numpy()
    rest = options.sat.to_numpy() - gave
    share = floor[:, None] + (ceiling - floor)[:, None] * _SHARES  # [options, shares]
    prior = _SHARES ** (KEY_SHARE[0] - 1) * (1 - _SHARES) ** (KEY_SHARE[1] - 1)
    as_key = logsumexp(gave[:, None] * np.log(share) + rest[:, None] * np.log1p(-share), 1, prior / prior.sum())
    as_wrong = betaln(gave + WRONG_SHARE[0], rest + WRONG_SHARE[1]) - betaln(*WRONG_SHARE)
    return as_key - as_wrong


def _by_lean(options: pd.DataFrame) -> np.ndarray:
    """The log likelihood ratio, key against wrong answer, of how strong those who gave each were.

    The sum of their strengths is the score statistic of a logistic regression: nearly normal, with the mean
    lean × information and the variance `information`. Doubt about the lean adds to that variance.
    """
    information = (options.gave * (1 - options.gave / options.sat)).clip(lower=1e-9)
    reach = information * np.sqrt(options.others / (options.others + HALF_RELIABLE))

    def likelihood(lean: float, doubt: float) -> np.ndarray:
        variance = information + (doubt * reach) ** 2
        return np.asarray(-0.5 * ((options.strength - lean * reach) ** 2 / variance + np.log(variance)))

    return likelihood(*KEY_LEAN) - likelihood(*WRONG_LEAN)


def _reason(rival: pd.Series, key: pd.Series) -> str:
    """It leaves the answer itself out, so that it holds no text from a file."""
    reason = f"{rival.gave:,} of {rival.sat:,} students gave the same other answer"
    if rival.all_stronger:
        reason += f", among them {rival.stronger:,} of the {rival.all_stronger:,} who did best on the other questions"
    return f"{reason}. {f'Only {key.gave:,}' if key.gave else 'Nobody'} got the marks."
