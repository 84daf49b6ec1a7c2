"""What a column's heading says about it, and what a row's label does."""

import math
import re
from typing import NamedTuple

from kt_core.classroom.names import fold, question_number, remembered
from kt_core.importing import headings
from kt_core.importing.cells import NUMBER, number
from kt_core.importing.roles import Role


def _words(names: str) -> frozenset[str]:
    return frozenset(headings.keys(names))


_UNIT = r"(?:marks?|mks?|m|points?|pts?|p|punkte?|pkt|be|puntos?|ptos?|punti|pontos?|pont|puan|b|分|点)\.?"
_OUT_OF = r"(?:/|out of|of|max\.?:?|maximum:?|von|sur)"
_BRACKETED = re.compile(rf"(.+?)[ ,:-]*[(\[] ?{_OUT_OF}? ?({NUMBER}) ?(?:{_UNIT})?(?: max)? ?[)\]](.*)", re.IGNORECASE)
_SPELT_OUT = re.compile(rf"(.+?)[ ,:-]*(?:out of|max\.?:?) ?({NUMBER}) ?(?:{_UNIT})?", re.IGNORECASE)
_WITH_UNIT = re.compile(rf"(.+?)[ ,:-]* ({NUMBER}) ?(?:marks?|mks|points?|pts?|punkte?)", re.IGNORECASE)
_SLASHED = re.compile(rf"(.+?)( ?)/ ?({NUMBER})")
_A_MAXIMUM = re.compile(rf"[(\[]? ?{_OUT_OF}? ?({NUMBER}) ?(?:{_UNIT})? ?[)\]]?", re.IGNORECASE)
_NUMBER_LAST = re.compile(r"(\D+?) ?[(\[ ](q[ .]?\d\w{0,3})[)\]]?", re.IGNORECASE)
_ASKING = re.compile(
    r"(what|which|why|how|who|when|where|is|are|do|does|can|find|work out|solve|calculate|write|explain|name|give|"
    r"state|describe|draw|show|simplify|expand|evaluate|convert|complete|define|list|prove) \S",
    re.IGNORECASE,
)

# Which side of a question a column holds, where it has several: "Q1 Answer", "Q1 Key", "Q1 Marks".
_ASPECTS = {
    word: role
    for role, names in {
        Role.QUESTION: "mark, marks, score, points, pts, earned, check, correct, result, credit, punkte, note",
        Role.CHOICE: "answer, answers, ans, response, option, options, choice, selected, stu, antwort, réponse",
        Role.KEY: "key, solution, correct answer, right answer, answer key, lösung",
        Role.MAXIMUM: "max, maximum, possible, out of, available, max points, max marks, max score",
        Role.TOTAL: "total, subtotal, sum, tot, %, percent",
        Role.IGNORED: "time, secs, seconds, rt, duration, attempts, tries, comment, comments, feedback, confidence",
    }.items()
    for word in names.split(", ")
}
_ASPECT = "|".join(sorted(_ASPECTS, key=len, reverse=True))
_ASPECT_LAST = re.compile(rf"(?P<stem>.+?)(?:[ ._:(\[-]+|(?<=\d))(?P<aspect>{_ASPECT})[)\]?]?", re.IGNORECASE)
_ASPECT_FIRST = re.compile(rf"(?P<aspect>{_ASPECT})(?:[ ._:(-]+|(?=\d))(?P<stem>q? ?\d\w{{0,4}})\)?", re.IGNORECASE)

# The number after one of these is no maximum: "Paper 2 marks".
_COUNTED = _words("section, paper, test, quiz, unit, week, term, exam, round, level, hw, homework, module, lesson, day")
SUMS = _words(
    "total, totals, sum, tot, score, mark, marks, points, pts, raw, %, percent, percentage, pct, summe,"
    "gesamt, gesamtpunkte, punkte, prozent, somme, suma, totale, σ, totaal, summa, razem, celkem, összesen, toplam,"
    "итого, 总分, 總分, 合計, 총점"
)
_BESIDE_SUMS = _words("overall, grand, final, test, quiz, exam, paper, out, of, the, in, earned, obtained, scored")
# A heading made only of these words is about the student, or about the whole paper.
_TRAITS = _words(
    "male, female, weight,"
    "mean, avg, average, scores, grade, level, band, rank, position, result, results, max, maximum, possible,"
    "correct, incorrect, wrong, accuracy, attempt, attempts, attempted, not, answers, answered, questions, time,"
    "taken, spent, duration, minutes, mins, seconds, age, year, no, nr, num, number, id, row, seat, table, set,"
    "group, class, period, room, effort, attendance, behaviour, behavior, comment, comments, note, notes, remarks,"
    "feedback, gender, sex, sen, send, eal, pp, fsm, iep, ell, ks2, ks3, cat, sats, baseline, prior, previous,"
    "last, expected, difference, diff, progress, gap, vs, present, absent, absences, late, pass, passed, reading,"
    "target, predicted, school, teacher, tutor, house, country, town, city, team, version, booklet, dob, birth,"
    "date, tier, phone, attainment, scaled, gpa, key, serial, sl, sr, s, bemerkung, moyenne, nota, media, promedio,"
    "voto, cijfer, betyg, ocena, lp, známka, jegy, sıra, оценка, 序号, 排名, 番号, 번호, copie, rang, ziel"
)
_ALWAYS_TRAITS = _words("target, predicted, grade, attendance, id, ks2, rank, baseline")
# These are also what a question may be about.
_ALSO_TOPICS = _words("mean, average, time, number, percentage, percent, reading, difference, table, set, sum")


class Heading(NamedTuple):
    label: str  # without the maximum
    maximum: float = math.nan
    numbered: str = ""  # the question's number as it is written: "Q1a" of "Q1a Ratio"
    words: str = ""  # what goes with the number: "Ratio"
    stem: str = ""  # the label without its aspect: "Q1" of "Q1 Key"
    aspect: Role | None = None

    @property
    def number(self) -> str:
        return question_number(self.numbered) or ""

    @property
    def question(self) -> str:
        """Equal for the columns that are about one question."""
        return self.number or question_number(self.stem) or fold(self.stem)

    @property
    def bare(self) -> bool:
        """Whether its number could as well be a mark or a day."""
        return number(self.numbered) >= 0


@remembered
def heading(text: str) -> Heading:
    text = " ".join(text.replace("（", "(").replace("）", ")").split())
    label, maximum = _without_maximum(text) if len(text) <= 300 else (text, math.nan)
    side = len(label) <= 300 and (_ASPECT_LAST.fullmatch(label) or _ASPECT_FIRST.fullmatch(label))
    stem, aspect = (side["stem"], _ASPECTS.get(side["aspect"].lower())) if side else (label, None)
    numbered, words = _number_and_words(label)
    if side and not numbered and stem[0] in "Qq" and question_number(stem):
        numbered, words = stem, side["aspect"]
    return Heading(label, maximum, numbered, words, stem, aspect)


def _without_maximum(text: str) -> tuple[str, float]:
    match = _BRACKETED.fullmatch(text)
    if match and number(match[2]) <= 1000 and (not match[3] or _is_number_and_topic(match[1], match[3])):
        return match[1] + match[3], number(match[2])
    if match := _SPELT_OUT.fullmatch(text):
        return match[1], number(match[2])
    if match := _WITH_UNIT.fullmatch(text):
        counted = headings.key(match[1].split()[-1]) in _COUNTED or question_number(f"{match[1]} {match[2]}")
        return (text, math.nan) if counted else (match[1], number(match[2]))
    # "Q1/4" and "Essay /4" are out of 4, but "Work out 1/3 + 1/4" is not.
    if match := _SLASHED.fullmatch(text):
        spaced = match[2] and re.fullmatch(r"\D+ ?\d{1,2}", match[1]) and "/ " not in text
        if question_number(match[1]) or match[1][-3:].isalpha() or spaced:
            return match[1], number(match[3])
    return text, math.nan


def _is_number_and_topic(before: str, after: str) -> bool:
    """Either side of the maximum in "Q1 (4) Ratio"."""
    return bool(question_number(before) and re.fullmatch(r"\W* \D+", after))


def _number_and_words(label: str) -> tuple[str, str]:
    if question_number(label):
        return label, ""
    for gap in reversed(list(re.finditer(r"[ _:-]+|(?<=\d)(?=[(%])|(?<=\d)\.(?=\D\D)", label[:20]))):
        start, rest = label[: gap.start()], label[gap.end() :]
        a_sum = start[:1].isdigit() and re.match(r"[\d+*/×÷=x-](?![^\W\d])", rest) and start[-1] not in ".)"
        if question_number(start) and not a_sum:
            return start.rstrip(".:"), rest[1:-1] if re.fullmatch(r"[(\[][^()]*[)\]]", rest) else rest
    match = _NUMBER_LAST.fullmatch(label[:100])
    return (match[2], match[1].strip(" -:")) if match and question_number(match[2]) else ("", "")


def maximum_in(cell: str) -> float:
    """Of "4", "/4", "(4 marks)" and the like."""
    return number(match[1]) if (match := _A_MAXIMUM.fullmatch(cell)) else number(cell)


def _own_words(label: str) -> set[str]:
    return {word for word in headings.words(label) if not word.isdigit()}


def is_sum(label: str) -> bool:
    """Whether it says only that it is the total: "Total marks", "Score", "%"."""
    words = _own_words(label)
    return bool(words & SUMS) and words <= SUMS | _BESIDE_SUMS


def is_subtotal(label: str) -> bool:
    """ "Section A total", but not "Total cost"."""
    words = headings.words(label)
    return bool(words) and (words[-1] in _words("total, subtotal, summe, gesamt, %") or words[0] == "subtotal")


def is_trait(label: str) -> bool:
    words = _own_words(label)
    short = len(words) < 4 and bool(words & _ALWAYS_TRAITS)
    return short or label == "#" or bool(words & _TRAITS and words <= _TRAITS | SUMS | _BESIDE_SUMS)


def is_wording(label: str) -> bool:
    """Whether it asks something: "Solve 2x = 8", "What is a prime?"."""
    return bool(_ASKING.match(label) or re.search(r"\w.* .* .*\?$|\d ?[+×÷=] ?\d", label[:300]))


def could_be_a_topic(label: str) -> bool:
    return headings.key(label) in _ALSO_TOPICS


_MAXIMA = _words(
    "marks, mark, points, pts, total marks, total points, value, punkte, be, puan, cotação, pontos, punti, puntos,"
    "poäng, perfect score, prob value, 满分, 滿分, 分值, 配点, 満点, 배점, 만점"
) | set(headings.MAXIMUM)
_KEYS = _words(
    "key, answer key, key answer, key answers, answers, answer, correct answer, correct answers, right answer,"
    "correct option, correct response, solution, solutions, mark scheme, master, ans key, lösung, lösungen, corrigé,"
    "clave, gabarito, anahtar, cevap anahtarı, klucz, ключ, 答案, 正解, 정답"
)
# Nobody has one of these in their name.
_AVERAGES = _words(
    "average, averages, avg, median, stdev, percentage, facility, durchschnitt, gesamtdurchschnitt, mittelwert,"
    "moyenne, promedio, gemiddelde, gemiddeld, średnia, průměr, átlag, ortalama, keskiarvo, среднее, средний, 平均,"
    "平均分, 평균"
)
_STATISTICS = _AVERAGES | _words(
    "ave, mean, mode, total, totals, sum, count, highest, lowest, minimum, min, range, sd, std, deviation, difficulty,"
    "discrimination, variance, %, percent, correct, incorrect, wrong, target, weight, weighting, pass, rate, boys,"
    "girls, national, lost, schnitt, summe, gesamt, somme, media, suma, totale, totaal, summa, medel, razem, celkem,"
    "toplam, итого, 合計, 合计"
)
_OF_MAXIMA = _words("max, maximum, maks, макс, máx, possible, available, out, allocation, allocated, worth, elérhető")
_FILLERS = _words(
    "class, group, set, year, overall, general, grand, question, per, mark, marks, score, scores, points, of, the, for,"
    "no, number, standard, full, success, index, item, students, pupils, de, la, classe, clase, générale, der,"
    "klasse, q, each, pts, punkte, punktzahl, punteggio, punti, puntos, pont, bodů, body, pkt, liczba, punktów, puan,"
    "балл"
)
_ALSO_NAMES = _words(
    "max, mark, marks, maximo, massimo, maks, worth, be, min, ave, sum, suma, medel, tema, sur, key, mean"
)


def row_role(label: str) -> Role:
    key, words = headings.key(label), {word for word in headings.words(label) if not word[0].isdigit()}
    if key in _MAXIMA:
        return Role.MAXIMUM
    if key in _KEYS or re.fullmatch(r"(answer )?key( key|[ _-]*\d+|[ _-]+\(?(version )?[a-d]\)?)", label.lower()):
        return Role.KEY
    if key in headings.CONCEPT:
        return Role.CONCEPT
    if key in headings.TIME[:12]:
        return Role.DATE
    if words <= _STATISTICS | _FILLERS | _OF_MAXIMA and words & (_STATISTICS | _OF_MAXIMA):
        return Role.MAXIMUM if words & _OF_MAXIMA else Role.TOTAL
    return (
        Role.TOTAL
        if words & _AVERAGES or key in ("stddev", "standarddev") or label in ("Ø", "ø", "⌀", "Σ")
        else Role.STUDENT
    )


def could_be_a_name(label: str) -> bool:
    """ "Max", "Min", "Max Worth"."""
    return (
        re.sub("[ ,]", "", label).isalpha()
        and _ALSO_NAMES.issuperset(headings.words(label))
        and label.lower() != "marks"
    )
