"""The key and the maxima that a sheet states, and chosen options marked against the key."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from kt_core.classroom.names import fold, loosely
from kt_core.errors import counted, excerpt, listed
from kt_core.importing.cells import Texts, combinations, number, says_nothing
from kt_core.importing.roles import Role
from kt_core.importing.sheets import labels
from kt_core.importing.sheets.sample import Sample
from kt_core.importing.table import Table
from kt_core.importing.upload import KeyNeeded

_EITHER = re.compile(r"\s*(?:/|\||\bor\b)\s*")
_LETTERS = re.compile(r"[a-h](?:[ ,;+&]*[a-h])*")
_ANSWERS = Role.QUESTION, Role.CHOICE
_LARGEST_WORTH = 10  # in a key's row, a larger number is more likely an answer than a maximum


class Stated(NamedTuple):
    """An item for each column."""

    maxima: np.ndarray
    keys: list[str]


def stated_in(sample: Sample) -> Stated:
    """One row may do for both: it has the key of each question with options, and the maximum of each other."""
    roles, in_headings = sample.table.row_roles, _maxima_in_headings(sample)
    worth, keys = sample.stated(Role.MAXIMUM), sample.stated(Role.KEY)
    maxima = np.array([labels.maximum_in(text) for text in worth])
    free = [column for column in sample.table.columns if sample.table.column_roles[column] in (None, *_ANSWERS)]
    free = [column for column in free if not labels.is_sum(sample.headings[column].label)]
    for column in sample.table.columns:
        if column not in free or labels.row_role(keys[column]) == Role.KEY:
            keys[column] = ""
        if column in free and re.fullmatch("[A-Ha-h]", worth[column]):
            keys[column] = keys[column] or worth[column]
    if any(keys[column] for column in free if sample.headings[column].numbered):
        # The key's row may be filled in under "Class" or "Version" like any other.
        keys = [
            key if own.numbered or _is_an_option(key, own) else ""
            for key, own in zip(keys, sample.headings, strict=True)
        ]
    maxima = np.where(np.isnan(maxima), in_headings, maxima)
    for column in _maxima_among_keys(sample, keys):
        maxima[column], keys[column] = np.fmax(maxima[column], number(keys[column])), ""
    versions = {
        tuple(sample.line(row)[c] for c in free if keys[c]) for row in sample.place.keys() & roles.having(Role.KEY)
    }
    if len(versions) > 1:
        roles.set(roles.having(Role.KEY)[-1], Role.IGNORED, "is a second key. Give each version its own sheet")
    return Stated(maxima, keys)


def _is_an_option(key: str, heading: labels.Heading) -> bool:
    return labels.is_wording(heading.label) or (len(key) == 1 and key.isalpha() and not labels.is_trait(heading.label))


def _maxima_among_keys(sample: Sample, keys: list[str]) -> list[int]:
    """The columns whose key is a small number that no student passes, in a row where some such student has 0."""
    roles, marks = sample.table.row_roles, sample.numbers[sample.having(Role.STUDENT)]
    numbers = np.array(list(map(number, keys)))
    bounding = (numbers > 0) & (numbers <= _LARGEST_WORTH) & ~(marks > numbers).any(axis=0)
    bounding[sample.table.column_roles.having(Role.CHOICE)] = False
    mixed = (numbers >= 0).sum() < sum(map(bool, keys))
    row = roles.first(Role.KEY)
    if not bounding.any() or not (mixed or bounding.sum() == (numbers >= 0).sum()):
        return []
    zeros = (marks[:, bounding] == 0).any()
    if not (zeros and (mixed or (numbers[bounding] == 1).all())):
        roles.set(
            row, Role.MAXIMUM if zeros else Role.KEY, "has numbers that could be the right options, or the maxima"
        )
    return np.flatnonzero(bounding).tolist() if zeros and (mixed or row not in roles.chosen) else []


def _maxima_in_headings(sample: Sample) -> np.ndarray:
    """ "Q1 (2)" is Q1, out of 2; but "1(1)" beside "1(2)" is a part of question 1."""
    header = sample.table.header
    spellings = Counter(labels.heading(text).label for text in set(header))
    for column, own in enumerate(sample.headings):
        if spellings[own.label] > 1 and re.search(r"\S\(\d\)$", header[column]) and f"{own.label}(1)" in header:
            part = f"{own.label}.{own.maximum:g}"
            sample.headings[column] = labels.Heading(header[column], numbered=part, stem=header[column])
    return np.array([own.maximum for own in sample.headings])


def given_keys(table: Table, names: Sequence[str]) -> list[str]:
    """`ReadOptions.key` for each of these questions, or ""."""
    key = table.options.key
    if isinstance(key, Mapping):
        known = {loosely(name): option for name, option in key.items()}
        return [str(known.get(loosely(name), "")).strip() for name in names]
    options = (
        [option.strip() for option in key.split(",")] if "," in key or len(names) == 1 else [*"".join(key.split())]
    )
    if len(options) != len(names):
        fault = f"the key has {counted(len(options), 'answer')} for {counted(len(names), 'question')}"
        raise table.refusal(fault, "Give one for each, with commas between them")
    return options


def chosen(cells: Texts) -> Texts:
    """Blank where a cell says that there is no answer. Here "A" and "AB" are options, not absences."""
    return cells.renamed(lambda text: "" if says_nothing(text) and fold(text) not in ("a", "ab", "none") else text)


def marked(choices: Texts, keys: Texts) -> np.ndarray:
    """1 for the key, 0 for another option, and NaN where either is blank."""
    codes, pairs = combinations(Texts(np.broadcast_to(keys.codes, choices.codes.shape), keys.values), choices)
    return np.array([_is_right(choice, key) if key and choice else np.nan for key, choice in pairs], float)[codes]


def _is_right(choice: str, key: str) -> bool:
    """A key of "A/C" or "A or C" takes either, and one of "AC" needs both."""
    options = _EITHER.split(fold(key))
    accepted = options if all(re.fullmatch("[a-h]", own) for own in options) or " or " in fold(key) else [key]
    return _plain(choice) in map(_plain, accepted)


def _plain(option: str) -> str:
    text = fold(option).strip("().") if len(option) < 4 and not number(option) >= 0 else fold(option)
    if not np.isnan(value := number(text)):
        return f"{value:.12g}"
    several = _LETTERS.fullmatch(text) and (not text.isalpha() or option.isupper())
    return "".join(sorted(filter(str.isalpha, text))) if several else {"true": "t", "false": "f"}.get(text, text)


def key_needed(table: Table, names: Sequence[str], choices: Sequence[Texts]) -> KeyNeeded:
    options = {
        name: [option for option, _ in Counter(filter(None, own.tolist())).most_common(12)]
        for name, own in zip(names, choices, strict=True)
    }
    example = excerpt(next(iter(options.values()))[0], 30)
    return KeyNeeded(
        f"{table.problems.source}: there are words or letters such as {example}, not marks, under "
        f"{listed((excerpt(name, 30) for name in names[:5]), len(names))}. If they are chosen options, give the key: "
        'on the upload page, in a row called "Key", or with --key. If they are grades, replace each with its points.',
        options,
    )
