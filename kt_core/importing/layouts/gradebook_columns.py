"""Which of a gradebook's columns are questions, and what their headings say."""

import math
import re
from collections.abc import Sequence

import numpy as np

from kt_core.classroom.names import question_number
from kt_core.importing import dates, headings, students
from kt_core.importing.cells import MADE_A_DATE, NUMBER, Texts, mark, number, signs
from kt_core.importing.layouts import gradebook_rows as rows
from kt_core.importing.table import Table

_UNIT = r"(?:marks?|mks?|m|points?|pts?|p|punkte?|pkt|be|puntos?|ptos?|punti|pontos?|pont|puan|b|分|点)\.?"
_OUT_OF = r"(?:/|out of|of|max\.?:?|maximum:?|von|sur)"
_WITH_MAXIMUM = [
    re.compile(rf"(.+?)[ ,:-]*{ending}", re.IGNORECASE)
    for ending in (
        rf"[(\[] ?{_OUT_OF}? ?({NUMBER}) ?(?:{_UNIT})?(?: max)? ?[)\]]",
        rf"(?:out of|max\.?:?) ?({NUMBER}) ?(?:{_UNIT})?",
        rf"(?<= )({NUMBER}) ?(?:marks?|points?|pts?|punkte?)",
    )
]
_SLASHED = re.compile(rf"(.+?) ?/ ?({NUMBER})")
_NUMBER_THEN_WORDS = re.compile(
    r"(?:(?:q|qu|question|item|problem|task|ex|exercise|aufgabe)[ ._]*\d{1,4}[a-z]?(?!\w)"
    r"|\d{1,2} ?[a-z]?(?:[.):] |\([a-z]\))).*",
    re.IGNORECASE,
)
_ROWS_COMPARED = 200  # in looking for totals
_PART = re.compile(r"\(?[a-h]\)?")

# A short heading with one of the first words, or any heading made only of the rest, is not a question.
_ALWAYS_ABOUT_THE_WHOLE = set(
    headings.keys("total, totals, subtotal, target, average, summe, gesamt, predicted, overall")
)
_ABOUT_THE_WHOLE = _ALWAYS_ABOUT_THE_WHOLE | set(
    headings.keys(
        "%, percent, percentage, pct, sum, tot, mean, avg, score, scores, mark, marks, points, pts, raw, final, grade,"
        "level, band, rank, position, result, max, maximum, possible, out, of, correct, incorrect, wrong, accuracy,"
        "attempt, attempts, time, taken, spent, duration, minutes, seconds, age, year, no, nr, number, id, row, seat,"
        "table, set, group, class, period, room, effort, attendance, behaviour, behavior, comment, comments,"
        "note, notes, remarks, feedback, gender, sex, sen, send, eal, pp, fsm, iep, ell, ks2, cat, baseline, prior,"
        "previous, last, expected, difference, diff, progress, gap, vs, present, absent, late, pass, passed,"
        "test, quiz, reading, the,"
        "punkte, gesamtpunkte, prozent, bemerkung, moyenne, somme, nota, media, promedio, suma, totale, voto, cijfer,"
        "σ, totaal, summa, betyg, razem, ocena, lp, celkem, známka, összesen, jegy, toplam, sıra, итого, оценка,"
        "总分, 總分, 序号, 排名, 合計, 番号, 총점, 번호"
    )
)
_ALSO_TOPICS = headings.keys("mean, time, number, percentage, reading, difference, table, set")
_NOT_THE_MARK = {"answer", "response", "time", "comment", "comments", "feedback", "total", "max", "topic", "key"}


def is_numbered(heading: str) -> bool:
    label = _split(heading)[0]
    return bool(question_number(label) or _NUMBER_THEN_WORDS.fullmatch(label))


def numbers_its_questions(table: Table) -> bool:
    """Whether the header is plainly one, and not a student's row of marks."""
    numbered = [_split(heading)[0] for heading in table.header if is_numbered(heading)]
    if all(number(label) >= 0 for label in numbered[is_numbered(table.header[0]) :]):
        numbered = [label for label in numbered if number(label) >= 0]
        first = not any(sum(number(cell) >= 0 for cell in row) > 2 for row in table.above)
        return (
            first and len(numbered) > 2 and [number(label) for label in numbered] == list(range(1, len(numbered) + 1))
        )
    return len(numbered) > 1


def dated(table: Table) -> list[int]:
    return [
        column for column in table.columns if table.keys[column] in headings.TIME and table.mostly(column, _is_date)
    ]


def question_columns(table: Table, who: students.Who) -> tuple[list[int], list[int]]:
    """The columns that are questions, and the others that have something in them."""
    taken = {*who.columns, who.section, *dated(table)}
    others = [column for column in table.columns if column not in taken and table.header[column]]
    pupils = rows.plain_rows(table, who)
    cells = table.block(others).at(pupils)
    also = signs(cells.at(np.s_[:, [is_numbered(table.header[column]) for column in others]]).used())
    cells = cells.renamed(lambda text: str(also.get(text.lower(), 0 if text in ("x", "X") else text)))
    points, in_cells = (cells.numbers(lambda text: mark(text)[part]) for part in (0, 1))  # noqa: B023
    stated = np.fmax(rows.stated_maxima(table, who, others)[0], [_split(table.header[c])[1] for c in others]) < 100
    stated |= 2 * (in_cells < 100).sum(axis=0) > (points >= 0).sum(axis=0)
    numbered, worded = _holding_marks(table, others, cells, points, stated)
    if numbered and len(numbered) >= len(worded) / 2:
        worded = [place for place in worded if stated[place]]
    elif not _could_be_topics(table, who, pupils, len(worded)):
        return [], []
    asked = [others[place] for place in _without_totals(points[:_ROWS_COMPARED], numbered, worded)]
    filled = {others[place] for place in np.flatnonzero((~cells.blank).any(axis=0)).tolist()}
    return asked, sorted(filled - set(asked))


def _holding_marks(
    table: Table, columns: list[int], cells: Texts, points: np.ndarray, stated: np.ndarray
) -> tuple[list[int], list[int]]:
    """The places among `columns` of those that hold marks: under a question's number, and under words."""
    marked, wordy = (~np.isnan(points)).sum(axis=0), cells.where(lambda text: not mark(text).understood).sum(axis=0)
    spoilt = cells.where(MADE_A_DATE.fullmatch).sum(axis=0)  # kept, so that the cause is reported
    numbered, worded = [], []
    for place, heading in enumerate(table.header[column] for column in columns):
        topic = stated[place] and headings.key(_split(heading)[0]) in _ALSO_TOPICS
        unmarked = not marked[place] or 2 * marked[place] < wordy[place]
        if (unmarked and not (spoilt[place] and is_numbered(heading))) or (_is_about_the_whole(heading) and not topic):
            continue
        if is_numbered(heading) or (_PART.fullmatch(heading) and table.above):
            numbered.append(place)
        elif marked[place] > wordy[place] and np.nanmax(points[:, place]) <= 100 and not _counts_up(points[:, place]):
            worded.append(place)
    return numbered, worded


def _counts_up(column: np.ndarray) -> bool:
    """Whether it numbers the rows."""
    given = column[~np.isnan(column)]
    return len(given) > 4 and bool((np.diff(given) == 1).all())


def _without_totals(points: np.ndarray, numbered: list[int], worded: list[int]) -> list[int]:
    asked = sorted(numbered + worded)
    for place in reversed(worded):
        if _is_a_total(points[:, place], points[:, [other for other in asked if other != place]]):
            asked.remove(place)
    kept: list[int] = []
    for place in asked:
        # "Q1" may add up 1a and 1b, but a few rows can agree by chance.
        if not _is_a_subtotal(points[:, place], points[:, kept[-30:]], rows_needed=3 if place in worded else 8):
            kept.append(place)
    return kept


def labels_and_maxima(header: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """ "Q1 (2)" is Q1, out of 2; but "1(1)" beside "1(2)" is a part of question 1."""
    labels, maxima = zip(*map(_split, header), strict=True)
    parts = len(set(labels)) < len(set(header)) and all(re.search(r"\S\(\d\)$", h) or h in labels for h in header)
    return (list(header), np.full((1, len(header)), np.nan)) if parts else (list(labels), np.array([maxima]))


def _split(heading: str) -> tuple[str, float]:
    heading = " ".join(heading.replace("（", "(").replace("）", ")").split())
    if len(heading) > 300:
        return heading, math.nan
    for pattern in _WITH_MAXIMUM:
        if match := pattern.fullmatch(heading):
            return match[1], number(match[2])
    # "Q1/4" and "Essay /4" are out of 4, but "Work out 1/3 + 1/4" is not.
    if (match := _SLASHED.fullmatch(heading)) and (question_number(match[1]) or match[1][-3:].isalpha()):
        return match[1], number(match[2])
    if (percent := re.fullmatch(r"(.+?) ?\(?%\)?", heading)) and (
        question_number(percent[1]) or (percent[1][-1].isalpha() and len(percent[1].split()) < 4)
    ):
        return percent[1], 100
    return heading, math.nan


def _is_about_the_whole(heading: str) -> bool:
    words = headings.words(_split(heading)[0])
    if is_numbered(heading):
        return len(words) < 5 and words[-1] in _NOT_THE_MARK
    short = len(words) < 4 and not _ALWAYS_ABOUT_THE_WHOLE.isdisjoint(words)
    return short or _ABOUT_THE_WHOLE.issuperset(words)


def _could_be_topics(table: Table, who: students.Who, pupils: np.ndarray, count: int) -> bool:
    """Columns headed by words are questions only in a plain class list, not in a log or a form's responses."""
    names = table.texts(who.columns[-1]).at(pupils).tolist()
    log = table.find("timestamp", *headings.QUESTION) is not None or (
        3 * len(set(names)) < 2 * len(names) and len(who.name) < 2
    )
    return count > 1 and bool(who.name) and not log


def _is_a_total(column: np.ndarray, others: np.ndarray) -> bool:
    """Whether it is the sum of the others, or that sum as a share, whatever its heading."""
    total = np.nansum(others, axis=1)
    compared = ~np.isnan(column) & (total > 0)
    column, total = column[compared], total[compared]
    if others.shape[1] < 2 or len(np.unique(total)) < 3:
        return False
    scale = np.median(column / total)
    return bool(scale > 0 and (abs(column - scale * total) <= 0.02 * column).mean() >= 0.85)


def _is_a_subtotal(column: np.ndarray, before: np.ndarray, rows_needed: int) -> bool:
    """Whether it is the sum of the last few columns before it, and not just a copy of one."""
    given = ~np.isnan(column)
    sums = np.nancumsum(before[given, ::-1], axis=1)
    equal = np.isclose(sums, column[given, None]).all(axis=0)
    varied = (column > 0).sum() >= rows_needed and len(np.unique(column[given])) > 2
    return bool(varied and equal[1:].any() and not equal[0])


def _is_date(text: str) -> bool:
    return dates.is_day(text) or 36526 <= number(text) < 54789
