"""Whether a lone word of a student's name means the student: "Long retake" does, and "Long division" does not.

A word means the student unless it is listed here and is used as the list expects. The lists are of English.
"""

from collections.abc import Sequence

from kt_core.classroom.mentions.words import Word


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Never a name by themselves: parts of surnames, and the words of made-up names such as "Test Student".
FILLERS = _set("""
    al ap bin binti bint da das de del della den der di do dos du el ibn jr la le mac mc san sr st ten ter van von zu
    and anon anonymous candidate child class group guest id learner math maths name no of player pupil quiz student
    team test the unknown user year
""")

# Children are called by these, so with a capital they are names.
_FIRST_NAMES = _set("""
    amber angel april art ash august autumn bill chance chase clay cliff crystal dawn dean drew earl ever fern frank
    gene grant guy hazel heath hope hunter iris ivy jade july june lily mark matt max may miles min nick olive pat
    pearl penny ray reed river rob rod rose ruby sandy sky sue summer violet wade will winter
""")

# With a capital these still read as words at the start of a title or a sentence.
_COMMON_WORDS = _set("""
    an are as at be bar can day go he how in is it lie low ma man me my new on or per say see so son sun tan to we you
    baker ball bank banks bass beach bean bell berry best bird bishop black block blue bond book box bridge bright
    brook brown bush butler case castle chain check child church close coin cook cox cross early east english fair
    farmer field fields fine fish fisher flower ford forest foster fox free french frost garden gates german glass gold
    good gray green grey hall hand hard hart head high hill hills house key king knight lake lamb land lane large law
    line little long lord love march mason mills money moon more moss much noble north page park parks path pool porter
    post potter price prince read ready reading real rice rich right ring rock root rose round rule sand sharp shepherd
    short silver sin singer small smart snow south spring star steel stone story street strong swift table wall walls
    ward waters weeks well wells west white wild winters wise wolf wood woods work young
""")

# Lessons are about these, so even "Newton's" or "Power" alone is no student.
_SUBJECTS = _set("""
    ampere archimedes avogadro bayes bohr boyle celsius coulomb darwin dickens einstein euclid euler faraday fermat
    fibonacci fleming gauss hertz hooke joule kepler lenz macbeth mendel newton ohm orwell pascal planck priestley
    punnett pythagoras rutherford shakespeare snell tudor venn watt
    angle area force light mass matter mean power powers rate speed time times water wave
""")

# The words that make a term of the one before them, wherever it stands and however it is written.
_SITTING = "assessment exam exams half holiday homework mock mocks paper quiz term test tests"
_COMMAND = "a all an each every i it that the there these they this we you your"
_TERMS = {
    word: _set(followers)
    for words, followers in {
        "long short": "answer answers division multiplication question questions vowel vowels",
        "april august autumn july june march spring summer winter": _SITTING,
        "may": f"{_SITTING} {_COMMAND}",
        "will": _COMMAND,
        "mark": f"{_COMMAND} book on out question questions scheme schemes sheet",
        "max min": "and height mark marks or point points score speed value values",
        "ray": "box diagram diagrams model tracing",
        "gene": "expression mutation mutations pool therapy",
        "river": "erosion landforms processes",
        "art": "and history",
        "bell": "curve",
        "box": "plot plots",
        "bar": "chart charts model models",
        "chain": "rule",
        "cross": "multiplication product section sections",
        "key": "stage terms words",
        "young": "modulus",
        "charles": "law",
        "taylor": "series",
        "pearson": "correlation",
        "simpson": "paradox rule",
        "kelvin": "scale",
        "henry": "v vii viii",
    }.items()
    for word in words.split()
}
_MONTHS = _set("march april may june july august")

_ABOUT_ONE_CHILD = _set("""
    absence absent catch catchup intervention makeup missed redo resit resits retake retakes retest tuition tutoring
""")
_BEFORE_A_NAME = _set("by dear for from miss mr ms with")
_AFTER_A_NAME = _set("and can did does extra got had has is must needs only said says scored should was will wrote")
_BEFORE_AN_ID = _set("candidate id pupil student")
_SPACES = " _-'’"
_SHORTEST_IN_SMALL_LETTERS = 3  # "li" and "bo" may be anything


def is_everyday(key: str) -> bool:
    return key in _FIRST_NAMES or key in _COMMON_WORDS or key in _SUBJECTS


def means_a_student(words: Sequence[Word], at: int) -> bool:
    """For `words[at]`, which is one word of a student's name."""
    word = words[at]
    possessive = _after(words, at) == "s" and words[at + 1].gap in ("'", "’")
    before = _before(words, at)
    after = _after(words, at + possessive)
    if after in _TERMS.get(word.key, ()) or (word.key in _MONTHS and (before.isdigit() or after.isdigit())):
        return False
    if _beside(words, at, at + possessive) & _ABOUT_ONE_CHILD:
        return True
    if not is_everyday(word.key):
        return not word.lower or len(word.key) >= _SHORTEST_IN_SMALL_LETTERS or len(words) == 1
    if word.key in _SUBJECTS:
        return False
    if possessive or len(words) == 1:
        return True
    if word.lower:
        return False
    if word.key in _FIRST_NAMES or before in _BEFORE_A_NAME or after in _AFTER_A_NAME:
        return True
    opens_a_phrase = (not before or before.isdigit()) and bool(after)
    return not opens_a_phrase


def means_an_id(words: Sequence[Word], first: int, last: int) -> bool:
    """For a short id, which is more often a number or a question's label."""
    if _before(words, first) in _BEFORE_AN_ID:
        return True
    length = words[last].end - words[first].start
    return length >= _SHORTEST_IN_SMALL_LETTERS and bool(_beside(words, first, last) & _ABOUT_ONE_CHILD)


def _before(words: Sequence[Word], at: int) -> str:
    """The word before in the same phrase, or ""."""
    return words[at - 1].key if at > 0 and _within_a_phrase(words[at].gap) else ""


def _after(words: Sequence[Word], at: int) -> str:
    return words[at + 1].key if at + 1 < len(words) and _within_a_phrase(words[at + 1].gap) else ""


def _beside(words: Sequence[Word], first: int, last: int) -> set[str]:
    """The words on either side, across any punctuation."""
    return {words[at].key for at in (first - 1, last + 1) if 0 <= at < len(words)}


def _within_a_phrase(gap: str) -> bool:
    return len(gap) <= 1 and gap in _SPACES
