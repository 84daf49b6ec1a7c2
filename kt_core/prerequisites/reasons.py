"""Says in plain words why an edge is suggested."""

from collections.abc import Iterator

import numpy as np

from kt_core.errors import excerpt, listed
from kt_core.prerequisites.candidates import WEIGHTS, Candidates
from kt_core.prerequisites.wording import Wording

MOST_REASONS = 2  # besides the teaching order

# signal: (the least that it must add to the log odds to be worth saying, the sentence)
_SENTENCES = {
    "starter": (0.9 * WEIGHTS["starter"], "The starter course links them."),
    "series": (1.0, "They are numbered one after the other."),
    "mention": (0.8 * WEIGHTS["mention"], "{after} mentions {before}."),
    "questions": (0.3, "Some questions test both."),
    "together": (1.0, "Students who work on one tend to work on the other."),
    "learned": (0.7, "It is like the links that you have accepted."),
    "marks": (0.25, "Students who do well on one tend to do well on the other."),
    "meaning": (0.35 * WEIGHTS["meaning"], "They are close in meaning."),
    "went_on": (0.4, "Students who went on to {after} had done well on {before}."),
    "foundation": (0.45, "Several concepts mention {before}."),
    "basic": (0.5, "{before} sounds introductory."),
    "wider": (0.6, "More students have reached {before}."),
}


def reasons(found: Candidates, rows: np.ndarray, learned: np.ndarray) -> list[str]:
    """`learned` is what the teacher's decisions add to the log odds of each of these rows."""
    names, level = found.concepts.concept.tolist(), found.concepts.level.rank(method="dense").to_numpy()
    signals = found.signals.iloc[rows].assign(learned=learned)
    signals["meaning"] /= found.wording.emphasis
    said = []
    for before, after, own in zip(found.before[rows], found.after[rows], signals.to_dict("records"), strict=True):
        sentences = list(_evidence(own, _shared_words(found.wording, before, after)))[:MOST_REASONS]
        sentences += _order(level[after] - level[before], own["asked_first"] > 0)
        ends = {"before": excerpt(names[before]), "after": excerpt(names[after])}
        said.append(" ".join(sentences).format(**ends) or "A guess: little is known about these two.")
    return said


def _evidence(signals: dict[str, float], shared: str) -> Iterator[str]:
    strong = [name for name, (least, _) in _SENTENCES.items() if signals.get(name, 0) >= least]
    if shared and not {"starter", "series", "mention"} & set(strong):
        yield shared
    yield from (_SENTENCES[name][1] for name in strong)


def _shared_words(wording: Wording, before: int, after: int) -> str:
    """The rarest few. One that most concepts have explains nothing."""
    common = max(3, len(wording.all_words) / 2)
    for words, subject in ((wording.name_words, "Their names share"), (wording.all_words, "Both involve")):
        shared = sorted((wording.uses[stem], word) for stem, word in words[after].items() if stem in words[before])
        if telling := [excerpt(word) for uses, word in shared[:3] if uses <= common]:
            return f"{subject} {listed(telling)}."
    return ""


def _order(steps: float, asked_first: bool) -> list[str]:
    if np.isnan(steps):
        return []
    if steps == 0:
        return ["{before} is assessed first." if asked_first else "They are taught at the same stage."]
    return ["{before} is taught " + ("just before." if steps == 1 else "earlier." if steps > 0 else "later, though.")]
