"""Which of the course's papers a file's quiz is, if any. Marks that are only similar are no evidence."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kt_core.classroom.names import fold
from kt_core.importing.titles import title_of
from kt_core.records import papers, questions, replacing, wording
from kt_core.records.attempts import DAY, MINUTE, has_seconds
from kt_core.records.ledger import Ledger
from kt_core.records.replacing import NO_PAPER
from kt_core.records.rows import Paper
from kt_core.records.uploads import comparing, labels
from kt_core.records.uploads.earlier import LARGEST_COMPARED, NOBODY, Earlier, Sat, attempts_of
from kt_core.records.uploads.labels import Columns
from kt_core.records.uploads.likeness import Likeness
from kt_core.records.uploads.parts import Part
from kt_core.records.uploads.preview import Certainty

_ENOUGH_SECONDS = 3  # attempts that share their second and their marks, where no name shows whose they are
STRAYS = 0.2  # of another class's students may have sat the paper already: namesakes, and those who changed class
_MOST_QUIZZES_COMPARED = 100  # in a log. With more, it knows its quizzes by their names and times alone.
_TIME_ZONES = 15 * MINUTE  # are multiples of this apart


class Placement(NamedTuple):
    paper: int | None  # None for a new one
    columns: Columns
    certainty: Certainty
    original: Sat | None = None  # the upload whose attempts it holds again
    retimed: bool = False  # whether those attempts now have other times
    other_students: bool = False  # whether it is another class's sitting, or another section's


def recognise(earlier: Earlier, parts: Sequence[Part]) -> tuple[list[Part], list[Placement]]:
    """No two parts get one paper. One that holds several papers side by side is cut up."""
    ledger = earlier.ledger
    answered = questions.papers_answered(ledger)
    # A running log knows its quizzes by name.
    named = [_named_in_log(earlier, part, answered) for part in parts]
    taken = {placement.paper for placement in named if placement}
    found = []
    for part, placement in zip(parts, named, strict=True):
        if placement is None and ledger.papers:
            placement = _by_times(earlier, part, taken) or _by_marks(earlier, part, taken)
            placement = placement or _by_name_or_wording(earlier, part, taken)
        if placement is None:
            placement = new_paper(part, Certainty.LIKELY if part.sheet else Certainty.SURE)
        taken.add(placement.paper)
        found += _side_by_side(earlier, part, placement, taken)
    return [part for part, _ in found], [placement for _, placement in found]


def _side_by_side(
    earlier: Earlier, part: Part, placement: Placement, taken: set[int | None]
) -> list[tuple[Part, Placement]]:
    """A copy of one paper may have the marks of another in its other columns."""
    rest = [column for column, own in enumerate(placement.columns) if own is None]
    if placement.original is None or not rest or not part.sheet or part.timed:
        return [(part, placement)]
    others = part.only(rest)
    other = _by_marks(earlier, others, taken)
    alike = comparing.compared(earlier, others, other.original) if other and other.original else None
    if other is None or alike is None or not alike[1].conclusive:
        return [(part, placement)]
    taken.add(other.paper)
    own = [column for column, known in enumerate(placement.columns) if known is not None]
    first = part.only(own), placement._replace(columns=[placement.columns[column] for column in own])
    return [first, *_side_by_side(earlier, others, other, taken)]


def new_paper(part: Part, certainty: Certainty) -> Placement:
    return Placement(None, [None] * len(part.labels), certainty)


def _named_in_log(earlier: Earlier, part: Part, answered: frozenset[int | None]) -> Placement | None:
    named = [] if part.sheet else [own.id for own in papers.ever_named(earlier.ledger, part.name) if own.id in answered]
    if part.name and not named:
        return None
    paper = named[0] if part.name else None
    columns = labels.by_label(earlier.ledger, part, paper)
    sat = earlier.latest(paper or NO_PAPER) if len(part.column) <= LARGEST_COMPARED else None
    copy = sat and _copy_in_log(earlier, part, sat, columns)
    return copy._replace(paper=paper) if copy else Placement(paper, columns, Certainty.SURE)


def _copy_in_log(earlier: Earlier, part: Part, sat: Sat, columns: Columns) -> Placement | None:
    """If a log repeats that upload with a name, a label or a date corrected. Other repeats need no placing."""
    anything_new = None in columns or NOBODY in earlier.student[part.people]
    if part.timed and sat.timed:
        if not (anything_new and has_seconds(part.time)):
            return None
        new, old = attempts_of(part, sat)
        if 2 * len({(int(earlier.student[person]), time) for person, time in new} & old) <= len(old):
            return None
        return Placement(sat.paper, comparing.reworded_in_log(earlier, part, sat, columns), Certainty.SURE, sat)
    redated = part.stamped and share_a_day(part, sat) is False
    if not (anything_new or redated) or len(earlier.student) * len(part.labels) > LARGEST_COMPARED:
        return None
    found = comparing.compared(earlier, part, sat)
    if found is None or not (found[1].identical and found[1].conclusive):
        return None
    return Placement(sat.paper, found[0], Certainty.LIKELY, sat, retimed=redated)


def _by_times(earlier: Earlier, part: Part, taken: set[int | None]) -> Placement | None:
    """The same students at the same moments, even if names or wording were corrected."""
    for sat in earlier.at_the_same_times(part):
        if sat.paper in taken or not sat.timed:
            continue
        new, old = attempts_of(part, sat)
        same_students = len({(int(earlier.student[person]), time) for person, time in new} & old)
        same_moments = comparing.moments_with_the_same_marks(part, sat)
        to_the_second = has_seconds(part.time) and has_seconds(sat.time)
        fewer = min(len(new), len(old))
        renamed = to_the_second and same_moments >= _ENOUGH_SECONDS and 2 * same_moments > fewer
        if not same_students and not renamed:
            continue
        columns = labels.by_label(earlier.ledger, part, sat.paper)
        asked = questions.on_paper(earlier.ledger, sat.paper)
        same_questions = 2 * labels.count(columns) > min(len(columns), len(asked))
        # A child can hand in two short quizzes within a minute, but not within a second.
        if to_the_second and part.sheet:
            evidence = renamed or same_questions or 2 * same_students > fewer
        else:
            alike = comparing.compared(earlier, part, sat)
            same_marks = alike is not None and alike[1].conclusive
            same_title = not _titles_differ(part, earlier.ledger.papers[sat.paper])
            most = 2 * same_students > fewer and (to_the_second or (alike is not None and alike[1].close))
            evidence = same_marks or (same_questions and (same_title or most or labels.are_worded(part, columns)))
        if evidence:
            alike = comparing.compared(earlier, part, sat)
            columns = labels.with_rest_in_order(alike[0] if alike else columns, asked)
            return Placement(sat.paper, columns, Certainty.SURE, sat)
    return None


def _by_marks(earlier: Earlier, part: Part, taken: set[int | None]) -> Placement | None:
    """The same marks, under any heading or date."""
    if not part.sheet and len(earlier.parts) > _MOST_QUIZZES_COMPARED:
        return None
    ledger = earlier.ledger
    found = []
    for sat in earlier.with_similar_marks(part, _named(ledger, part) | labels.paper_worded_alike(ledger, part)):
        if sat.paper in taken or (compared := comparing.compared(earlier, part, sat)) is None:
            continue
        columns, alike = compared
        paper = earlier.ledger.papers[sat.paper]
        if part.timed and sat.timed:
            certainty = Certainty.SURE if alike.close and _only_the_zone_differs(earlier, part, sat) else None
        elif labels.vendors_differ(earlier.ledger, part, columns):
            certainty = None
        else:
            retitled = _titles_differ(part, paper) and not _heading_is_gone(earlier, part, sat)
            against = retitled + (share_a_day(part, sat) is False)
            reused = len(papers.ever_named(earlier.ledger, paper.name_in_files or paper.name)) > 1
            certainty = _judged(alike, against, reused)
            if certainty is None and not against and sat.paper in _named(ledger, part) and not alike.plainly_different:
                certainty = Certainty.OPEN  # the marks are too few, or too easy, to show that it is another quiz
        if certainty is not None:
            retimed = part.stamped and sat.log.stamped and (part.timed or sat.timed or share_a_day(part, sat) is False)
            found.append(Placement(sat.paper, columns, certainty, sat, retimed))
    return min(found, key=lambda placement: list(Certainty).index(placement.certainty), default=None)


def _heading_is_gone(earlier: Earlier, part: Part, sat: Sat) -> bool:
    """Whether the file has that upload's other quizzes under their names, and none under this paper's."""
    named = {own for other in earlier.parts for own in _named(earlier.ledger, other)} if part.named_inside else set()
    return sat.paper not in named and not named.isdisjoint(replacing.papers_in(earlier.ledger, sat.log.step))


def _judged(alike: Likeness, against: int, reused_title: bool) -> Certainty | None:
    """How sure it is that these are the same sitting, when its title, its date or both (`against`) say otherwise."""
    if against == 0:
        if alike.identical and (alike.suggestive or not reused_title):
            return Certainty.SURE
        one_slip = alike.differing == 1 and alike.suggestive and not reused_title
        if alike.conclusive or one_slip:
            return Certainty.LIKELY
        return Certainty.OPEN if alike.close else None
    if alike.identical and alike.conclusive:
        return Certainty.LIKELY if against == 1 else Certainty.OPEN
    corrected = alike.conclusive and (alike.few_differ or alike.one_question_remarked)
    return Certainty.OPEN if against == 1 and (corrected or (alike.identical and alike.suggestive)) else None


def _only_the_zone_differs(earlier: Earlier, part: Part, sat: Sat) -> bool:
    """Whether most attempts have moved by the same few hours, as when the clocks change between two exports."""
    before = dict(zip(sat.student.tolist(), sat.time // MINUTE * MINUTE, strict=True))
    now = dict(zip(earlier.student[part.person].tolist(), part.time // MINUTE * MINUTE, strict=True))
    shifts = Counter(now[student] - before[student] for student in now.keys() & before.keys())
    shift, count = shifts.most_common(1)[0]
    most = count >= _ENOUGH_SECONDS and 2 * count > shifts.total()
    return bool(most and 0 < abs(shift) < DAY and shift % _TIME_ZONES == 0)


def _by_name_or_wording(earlier: Earlier, part: Part, taken: set[int | None]) -> Placement | None:
    """A paper that waits for its answers or that other students have sat, or else a sitting on the same day."""
    ledger = earlier.ledger
    named = _named(ledger, part)
    worded = labels.paper_worded_alike(ledger, part)
    found = [
        ranked
        for paper in sorted((named | worded) - taken)
        for ranked in _ranked(earlier, part, paper, paper in named, paper in worded)
    ]
    return min(found, key=lambda ranked: ranked[0])[1] if found else _awaited(ledger, part, taken)


def _awaited(ledger: Ledger, part: Part, taken: set[int | None]) -> Placement | None:
    """The only paper that nobody has sat with as many questions and a name that stands in the file's."""
    answered = questions.papers_answered(ledger)
    fitting = [
        paper.id
        for paper in ledger.papers
        if paper.id not in answered
        and paper.id not in taken
        and len(questions.on_paper(ledger, paper.id)) == len(part.labels)
        and wording.stands_in_title(title_of([], paper.name).paper, part.name)
    ]
    if len(fitting) != 1:
        return None
    columns = labels.by_label_or_number(ledger, part, fitting[0])
    return None if None in columns else Placement(fitting[0], columns, Certainty.LIKELY)


def _named(ledger: Ledger, part: Part) -> set[int]:
    return {paper.id for name in (part.title, part.name) for paper in papers.ever_named(ledger, name)}


def _ranked(
    earlier: Earlier, part: Part, paper: int, named: bool, worded: bool
) -> Iterator[tuple[tuple[float, ...], Placement]]:
    """The placement on this paper, if there is a case for it. The lowest rank is the best."""
    ledger = earlier.ledger
    asked = questions.on_paper(ledger, paper)
    if not (sat_it := earlier.students_on(paper)):
        columns = labels.by_label_or_number(ledger, part, paper)
        if labels.count(columns) or not asked or not part.sheet:
            yield (0, not named), Placement(paper, columns, Certainty.SURE)
        return
    own = set(earlier.student[part.people].tolist())
    others = len(own & sat_it) <= STRAYS * len(part.people)
    if not (others or part.named_inside or part.dated):
        return
    sittings = earlier.sittings(paper)
    sat_before = [sat for sat in sittings if not own.isdisjoint(sat.student.tolist())]
    days = [share_a_day(part, sat) for sat in sat_before]
    if not (others or (named and (part.named_inside or any(days)))):
        return
    columns = labels.by_label(ledger, part, paper)
    if 2 * labels.count(columns) <= max(len(columns), len(asked)):
        return
    if others:
        enough = wording.names_a_quiz(part.title) or labels.count(columns) == len(columns) == len(asked)
        if (named or part.sheet) and (worded or (enough and labels.maxima_agree(ledger, part, columns))):
            gap = min(_days_apart(part, sat) for sat in sittings)
            certainty = Certainty.SURE if worded else Certainty.LIKELY
            yield (1, not named, gap), Placement(paper, columns, certainty, other_students=True)
    elif part.stamped and all(sat.log.stamped for sat in sat_before):
        if part.named_inside or worded:  # further attempts
            yield (2,), Placement(paper, columns, Certainty.LIKELY)
    elif any(days):
        yield (3,), Placement(paper, columns, Certainty.OPEN)
    elif None in days:
        yield (4,), new_paper(part, Certainty.OPEN)


def share_a_day(part: Part, sat: Sat) -> bool | None:
    """None if either has no date."""
    if not (part.dated and sat.log.dated):
        return None
    new, old = (set(np.unique(time[~np.isnan(time)] // DAY).tolist()) for time in (part.time, sat.time))
    return not new.isdisjoint(old) if new and old else None


def _days_apart(part: Part, sat: Sat) -> float:
    if share_a_day(part, sat) is None:
        return np.inf
    return abs(np.nanmin(part.time) - np.nanmin(sat.time)) // DAY


def _titles_differ(part: Part, paper: Paper) -> bool:
    """A title that is only the file's name, less its class and date, is compared with those left in."""
    if fold(part.name) == fold(paper.name_in_files) and fold(part.title) in fold(part.name):
        return False
    if fold(part.title) in fold(part.name) and fold(part.title) in fold(paper.name_in_files):
        return wording.name_different_quizzes(part.name, paper.name_in_files)
    return wording.name_different_quizzes(part.title, paper.name)
