"""Whether a question's wording says enough to know it by, and whether two titles name different quizzes."""

import re

from kt_core.classroom.names import fold, question_number
from kt_core.classroom.questions import Question

# What any question may begin with. The question itself is then in a picture, or on paper.
_PROMPTS = frozenset(
    """
    a all an and answer answers apply are as autograder best box by calculate choice choose complete correct do does
    equal equals estimate evaluate expand explain expression equation factorise factorize false fill find following for
    from fully give hence how identify in incorrect is it item its many mark marks match missing much name not number
    of on one option options or out part please problem question questions result right s score select show simplify
    solution solve state statement statements task text that the tick to total true type untitled value values was
    what which why with work working write wrong x y you your
    antwort aussage berechne das der die falsch frage ist oder richtig wahr was welche
    calcula correcta cual cuál el es falso la o pregunta que qué respuesta resuelve verdadero
    bonne calcule correcte est faux le ou quel quelle réponse vrai
    """.split()  # noqa: SIM905
)
_POINTERS = frozenset("above below diagram figure following graph here image picture shown these this".split())  # noqa: SIM905
_NUMBERING = re.compile(
    r"^(?:q(?:uestion)?\.? ?)?\d+(?:\.\d+)*[a-z]?[.:)] |\(\d+\)$|[(\[]\d+ (?:marks?|points?|pts)[)\]]$"
)
_WORD = re.compile(r"[^\W\d_]+")
_FORMULA = re.compile(r"[\d=+×÷^√²³½¼¾]")
_REFERENCE = re.compile(r".*\b(q|qu|question|item|task|exercise|problem|no)\.? ?#?\d+[a-z]?\)?", re.IGNORECASE)
# Up to five plain words, perhaps numbered, unless the first one gives an order: "Adding fractions 2", "3a Ratio".
_TOPIC = re.compile(r"([Qq]?\d+[a-z]?[.:)]? )?[^\W\d_]+([ ,&-]+[^\W\d_]+){,4}( \(?\d{1,2}[a-z]?\)?)?")
_OPENERS = frozenset(
    """
    calculate convert define describe double draw estimate evaluate expand explain factorise factorize find give halve
    how list name round simplify solve spell square state translate what when where which who why work write
    """.split()  # noqa: SIM905
)
_LONG_WORD = 12  # letters: in a script with no spaces, a sentence is one word

# What a person adds to a file's name to tell copies of one quiz apart.
_COPY_WORDS = frozenset(
    """
    amended checked copy corrected csv data download edited export final fixed gradebook grades late latest markbook
    marked marks new old remarked responses results revised scores sheet updated v version
    """.split()  # noqa: SIM905
)
_COPY_NUMBER = re.compile(r"\(\d+\)|\bv(?:ersion)? ?\d+\b")


def says_something(label: str) -> bool:
    """True for "Expand 3(x + 4)", and false for "Q3", "Which is correct?" and "Find the area of this shape"."""
    if question_number(label) is not None:
        return False
    text = _NUMBERING.sub("", fold(label))
    words = _WORD.findall(text)
    if _FORMULA.search(text):
        return True
    if not _POINTERS.isdisjoint(words):
        return False
    own = [word for word in words if word not in _PROMPTS]
    return len(own) > 1 or any(len(word) >= _LONG_WORD and not word.isascii() for word in own)


def wording_of(question: Question) -> str:
    """The question as a student would read it, or "" where its label is a number, an id, a reference or a topic."""
    label = question.label
    if question.text or " " not in label or question_number(label) or _REFERENCE.fullmatch(label):
        return question.text
    is_topic = _TOPIC.fullmatch(label) and fold(label).split()[0] not in _OPENERS
    return "" if is_topic else label


def identifies(label: str) -> bool:
    """Whether it says something, or is an id such as "frac_01" or "add"."""
    return question_number(label) is None and (" " not in label or says_something(label))


def name_different_quizzes(first: str, second: str) -> bool:
    """True for "Test" and "Test resit". "Test" and "Test corrected" may be one quiz, and "marks" may be any."""
    one, other = map(_title_words, (first, second))
    return bool(one and other) and one != other


def stands_in_title(name: str, title: str) -> bool:
    """Whether the title has every word of the name, as "MATH8-Recheck 2-grades" has of "Recheck 2"."""
    return names_a_quiz(name) and _title_words(name) <= _title_words(title)


def names_a_quiz(title: str) -> bool:
    """False for "grades" and "Quiz (2)"."""
    return bool(_title_words(title) - {"quiz", "test"})


def _title_words(title: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+|\d+", _COPY_NUMBER.sub("", fold(title)))) - _COPY_WORDS
