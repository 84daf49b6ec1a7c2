"""Where a text mentions a student, and how surely."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from kt_core.classroom.mentions import everyday
from kt_core.classroom.mentions.words import Word, at_capitals, is_unspaced, key_of, runs_of, words_of

Kind = Literal["full", "part", "word"]

_IN_BRACKETS = re.compile(r"\(([^()]*[\d@][^()]*)\)")  # what tells namesakes apart: "Ann Lee (40110)"
_INSIDE_A_NAME = re.compile(r"[\s,_+'’‐‑–—-]*|\.")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue"})
_SURE_NUMBER = 5  # digits from which a number is taken for an id wherever it stands
_SURE_ID = 4  # the same for an id with letters in it
_SHORTEST_STEM = 3  # letters of a name that is found with an "s" after it, or cut short
_NOBODY: frozenset[Hashable] = frozenset()


class Mention(NamedTuple):
    """`text[start:end]`, and the students whom it may mean.

    "full" is two words of one name, an email or an id. "part" is less than that, but reads as a person. "word" is
    spelt like part of a name, but is used as an everyday word.
    """

    start: int
    end: int
    students: frozenset[Hashable]
    kind: Kind


class _Match(NamedTuple):
    first: int  # positions among the words
    last: int
    students: Iterable[Hashable]
    kind: Kind


class NameFinder:
    """Finds names in any order, case or accent. `spellings` has each student's names, emails and ids."""

    def __init__(self, spellings: Mapping[Hashable, Iterable[str]]) -> None:
        self._by_word: dict[str, set[Hashable]] = defaultdict(set)
        self._by_name: dict[tuple[str, ...], set[Hashable]] = defaultdict(set)  # a name's words, sorted
        self._by_joined_name: dict[str, set[Hashable]] = defaultdict(set)  # "annlee" and "leeann"
        self._by_id: dict[str, set[Hashable]] = defaultdict(set)  # the letters and digits of an id or an email
        self._initials: dict[Hashable, set[str]] = defaultdict(set)
        for student, own in spellings.items():
            for spelling in own:
                self._add(student, spelling)
        self._longest_id = max(map(len, self._by_id), default=0)

    @classmethod
    def of(cls, students: Iterable[str]) -> "NameFinder":
        """For students who are known by one name each."""
        return cls({name: [name] for name in students})

    def find(self, text: str) -> list[Mention]:
        """In order, and none overlaps another."""
        words = words_of(text, self._by_word)
        mentions: list[Mention] = []
        at = 0
        while at < len(words):
            match = self._id_at(words, at) or self._name_at(words, at) or self._altered_at(text, words, at)
            if match is None:
                at += 1
                continue
            if match.kind != "full":
                match = self._with_initial(words, match, free_from=mentions[-1].end if mentions else 0)
            start, end = words[match.first].start, words[match.last].end
            mentions.append(Mention(start, end, frozenset(match.students), match.kind))
            at = match.last + 1
        return mentions

    def _add(self, student: Hashable, spelling: str) -> None:
        for tag in _IN_BRACKETS.findall(spelling):
            if len(tag) >= _SURE_ID:
                self._add_id(student, tag)
        spelling = _IN_BRACKETS.sub(" ", spelling).strip()
        chunks = [chunk for chunk in spelling.split() if not re.search(r"[\d@]", chunk)]
        if len(chunks) < len(spelling.split()):
            self._add_id(student, spelling)
        if "@" in spelling:
            self._add_mailbox(student, spelling.partition("@")[0])
        for name in _ways_to_write(chunks):
            self._add_name(student, [key_of(word) for word in name])

    def _add_id(self, student: Hashable, spelling: str) -> None:
        if key := "".join(map(key_of, runs_of(spelling))):
            self._by_id[key].add(student)

    def _add_mailbox(self, student: Hashable, mailbox: str) -> None:
        if re.search(r"\d", mailbox):
            self._add_id(student, mailbox)
        if len(name := [run for run in runs_of(mailbox) if not run.isdigit()]) > 1 or mailbox.isalpha():
            self._add_name(student, [key_of(word) for word in name])

    def _add_name(self, student: Hashable, name: list[str]) -> None:
        if all(word in everyday.FILLERS for word in name) and len(name) < 2:
            return
        self._by_name[tuple(sorted(name))].add(student)
        for word in name:
            self._by_word[word].add(student)
            self._initials[student].add(word[:1])
        if len(name) > 1 and min(len(name[0]), len(name[-1])) > 1:
            for order in name, name[-1:] + name[:-1], [name[0], name[-1]]:
                self._by_joined_name["".join(order)].add(student)

    def _id_at(self, words: list[Word], first: int) -> _Match | None:
        """The longest id or email that starts here."""
        found = None
        key = ""
        for last in range(first, len(words)):
            key += words[last].key
            if len(key) > self._longest_id or (last > first and (len(words[last].gap) > 1 or key.isdigit())):
                break
            if key in self._by_id:
                found = last, key
        if found is None:
            return None
        last, key = found
        is_a_quantity = key.isdigit() and (len(key) < _SURE_NUMBER or key.endswith("000"))
        if len(key) >= _SURE_ID and not is_a_quantity:
            return _Match(first, last, self._by_id[key], "full")
        if everyday.means_an_id(words, first, last):
            return _Match(first, last, self._by_id[key], "part")
        return _Match(first, last, self._by_id[key], "word") if len(key) >= _SURE_ID else None

    def _name_at(self, words: list[Word], first: int) -> _Match | None:
        """The longest run of words from here that all belong to one student."""
        students = self._by_word.get(words[first].key)
        if not students:
            return None
        last = first
        while last + 1 < len(words) and _may_follow(words[last], words[last + 1]):
            longer = _sorted_keys(words[first : last + 2])
            shared = students & self._by_word.get(words[last + 1].key, _NOBODY)
            if not shared or (len(set(longer)) < len(longer) and longer not in self._by_name):
                break
            students = shared
            last += 1
        telling = [at for at in range(first, last + 1) if _tells(words[at])]
        whole = self._by_name.get(_sorted_keys(words[first : last + 1]), _NOBODY)
        if len(telling) > 1:
            return _Match(first, last, whole or students, "full")
        if whole and last > first and not all(word.lower for word in words[first : last + 1]):
            return _Match(first, last, whole, "full")
        if not telling:
            return None
        if not everyday.means_a_student(words, telling[0]):
            return _Match(telling[0], telling[0], students, "word")
        is_all_of_it = whole == students and not everyday.is_everyday(words[telling[0]].key)
        return _Match(first, last, students, "full" if is_all_of_it else "part")

    def _altered_at(self, text: str, words: list[Word], at: int) -> _Match | None:
        """A name run together ("annlee"), with an ending ("Anns"), or cut short to fit ("Annab…")."""
        word = words[at]
        if students := self._by_joined_name.get(word.key):
            return _Match(at, at, students, "full")
        if word.lower or len(word.key) < _SHORTEST_STEM or everyday.is_everyday(word.key):
            return None
        stem = word.key.removesuffix("s")
        if text.startswith("…", word.end):
            meant = [key for key in self._by_word if key.startswith(word.key)]
        else:
            meant = [stem] if stem in self._by_word and len(stem) >= _SHORTEST_STEM else []
        meant = [key for key in meant if not everyday.is_everyday(key) and key not in everyday.FILLERS]
        return _Match(at, at, set().union(*(self._by_word[key] for key in meant)), "part") if meant else None

    def _with_initial(self, words: list[Word], match: _Match, free_from: int) -> _Match:
        """Takes in the initial of "G. Long" or "Grace L", which also says who is meant."""
        before = match.first - 1
        could_lead = before >= 0 and words[match.first].gap in (".", ". ") and words[before].start >= free_from
        if could_lead and (students := self._having_initial(match.students, words[before])):
            return _Match(before, match.last, students, "part")
        after = match.last + 1
        could_trail = after < len(words) and words[after].gap in ("", " ", "_", ", ") and not words[match.last].lower
        if could_trail and (students := self._having_initial(match.students, words[after])):
            return _Match(match.first, after, students, "part")
        return match

    def _having_initial(self, students: Iterable[Hashable], word: Word) -> list[Hashable]:
        return [] if word.lower else [student for student in students if word.key in self._initials.get(student, ())]


def _ways_to_write(chunks: list[str]) -> Iterator[list[str]]:
    """A name's words as given, with "O'Brien" as one word, with "McLean" as two, and with "ü" as "ue"."""
    if not (runs := runs_of(" ".join(chunks))):
        return
    yield runs
    yield [joined for chunk in chunks if (joined := "".join(runs_of(chunk)))]
    yield [piece for run in runs for piece in at_capitals(run)]
    yield [run.translate(_UMLAUTS) for run in runs]
    if len(runs) == 1 and len(runs[0]) in (3, 4) and is_unspaced(runs[0]):
        yield [runs[0][:-2], runs[0][-2:]]  # a family name, and a given name of two characters


def _sorted_keys(words: list[Word]) -> tuple[str, ...]:
    return tuple(sorted(word.key for word in words))


def _tells(word: Word) -> bool:
    return word.end - word.start > 1 and word.key not in everyday.FILLERS


def _may_follow(word: Word, following: Word) -> bool:
    after_an_initial = len(word.key) == 1 and following.gap == ". "
    return after_an_initial or _INSIDE_A_NAME.fullmatch(following.gap) is not None
