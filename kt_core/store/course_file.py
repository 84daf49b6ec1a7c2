"""A course file: everything but the children, as JSON with one record a line."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta

from kt_core.classroom import limits
from kt_core.classroom.mentions import NameFinder, replaced
from kt_core.errors import DataError, excerpt
from kt_core.importing import Source, Upload
from kt_core.importing.people import distinguished
from kt_core.importing.pictures import read_picture
from kt_core.records import concepts, courses, graph, questions, roster, rows, settings, tags
from kt_core.records.ledger import Ledger
from kt_core.store import difficulties

T = TypeVar("T")

SUFFIX = ".trellis.json"
VERSION = 1
ABOUT = "about"  # the setting that says where a course came from
FILE_BYTES = 100_000_000
_MARKER = "trellis_course"
_NAMING_FIELDS = frozenset(["name", "unit", "prerequisite", "concept", "paper"])
_SOMEONE = "(a student)"
_LARGEST = 1e9  # keeps out infinity and NaN

Name = Annotated[str, Meta(pattern=r"\S", max_length=limits.NAME_LENGTH)]
Text = Annotated[str, Meta(max_length=limits.QUESTION_LENGTH)]
Number = Annotated[float, Meta(ge=-_LARGEST, le=_LARGEST)]
Positive = Annotated[float, Meta(gt=0, le=_LARGEST)]


class _Record(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    def __post_init__(self) -> None:
        """In a file written by hand, a stray space must not make a second concept or paper."""
        for field in _NAMING_FIELDS.intersection(self.__struct_fields__):
            if isinstance(name := getattr(self, field), str):
                setattr(self, field, _tidy(name))


class Concept(_Record):
    name: Name
    unit: Annotated[str, Meta(max_length=limits.NAME_LENGTH)] = ""
    description: Text = ""
    level: Number | None = None
    wording: list[Text] = []
    resources: list[Text] = []


class Link(_Record):
    prerequisite: Name
    concept: Name
    weight: Annotated[float, Meta(ge=0, le=_LARGEST)] = 1.0


class Paper(_Record):
    name: Name
    pitch: Literal["", "easier", "harder"] = ""
    boundaries: dict[Name, Number] = {}  # the least marks for each grade


class Difficulty(_Record):
    logit: Number
    doubt: Positive


class Picture(_Record):
    media_type: Annotated[str, Meta(pattern=r"^image/(png|jpeg|gif|webp)$")]
    content: bytes


class Question(_Record):
    label: Annotated[str, Meta(pattern=r"\S", max_length=limits.QUESTION_LENGTH)]
    paper: Name | None = None
    text: Text = ""
    vendor_id: Text = ""
    maximum: Positive = 1.0
    key: Text = ""
    accepted: tuple[Text, ...] = ()
    practice: bool = False
    concepts: list[Name] = []
    repeats: Annotated[int, Meta(ge=1)] | None = None  # the place in this file of the same question, counting from 1
    difficulty: Difficulty | None = None
    picture: Picture | None = None


class Course(_Record):
    trellis_course: int
    name: Name
    about: Text = ""
    concepts: Annotated[list[Concept], Meta(max_length=limits.CONCEPTS)] = []
    links: list[Link] = []
    papers: list[Paper] = []
    questions: list[Question] = []


def is_course_file(upload: Upload) -> bool:
    start = upload.content[:4096].replace(b"\0", b"")  # UTF-16 too
    return start.lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").startswith(b"{") and (
        f'"{_MARKER}"'.encode() in start or upload.name.endswith(SUFFIX)
    )


def write(ledger: Ledger) -> bytes:
    entries = []
    for key, value in msgspec.to_builtins(_Writer(ledger).course()).items():
        if isinstance(value, list):
            entries.append(f'"{key}": [\n' + ",\n".join(f"  {_json(record)}" for record in value) + "\n]")
        else:
            entries.append(f'"{key}": {_json(value)}')
    return ("{\n" + ",\n".join(entries) + "\n}\n").encode()


def read(source: Source) -> Ledger:
    """A course with no class, for `joining.adopt`."""
    upload = Upload.of(source)
    limits.require_within(len(upload.content), FILE_BYTES, "bytes", upload.name, "Leave out its largest pictures")
    try:
        content = json.loads(upload.content)
        version = content.get(_MARKER) if isinstance(content, dict) else None
        if isinstance(version, int) and version > VERSION:
            raise DataError("it was written by a newer Trellis. Upgrade Trellis to open it")
        return _ledger(msgspec.convert(content, Course, strict=False))
    except DataError as error:
        raise DataError(f"{upload.name}: {str(error).removesuffix('.')}.") from error
    except (ValueError, RecursionError) as error:
        raise DataError(f"{upload.name} is not a sound course file: {error}. Ask for a fresh copy.") from error


def _tidy(name: str) -> str:
    return " ".join(name.split())


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


class _Writer:
    """Takes only the course's own tables, and takes the students' names out of their texts."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.finder = NameFinder(dict(roster.spellings(ledger).items()))
        self.concept_names = self._unique(concepts.names(ledger))
        self.paper_names = self._unique([paper.name for paper in ledger.papers])

    def course(self) -> Course:
        ledger = self.ledger
        names = self.concept_names
        return Course(
            VERSION,
            self._nameless(courses.title(ledger)),
            self._nameless(settings.get(ledger, ABOUT, "")),
            list(self._concepts()),
            [Link(names[first], names[then], weight) for (first, then), weight in graph.edges(ledger).items()],
            list(self._papers()),
            list(self._questions()),
        )

    def _concepts(self) -> Iterator[Concept]:
        by_id = concepts.names_by_id(self.ledger)
        for concept in concepts.listed(self.ledger):
            resources = [own.text for own in self.ledger.resources if by_id[own.concept] == concept.name]
            yield Concept(
                self.concept_names[concept.name],
                self._nameless(concept.unit),
                self._nameless(concept.description),
                concept.level,
                self._nameless(concept.wording).splitlines(),
                list(map(self._nameless, resources)),
            )

    def _papers(self) -> Iterator[Paper]:
        for paper in self.ledger.papers:
            boundaries = {
                self._nameless(own.grade): own.points for own in self.ledger.boundaries if own.paper == paper.id
            }
            yield Paper(self.paper_names[paper.name], paper.pitch, boundaries)  # type: ignore[arg-type]

    def _questions(self) -> Iterator[Question]:
        ledger = self.ledger
        in_order = sorted(ledger.questions, key=lambda asked: (asked.paper or 0, asked.position))
        places = {asked.id: place for place, asked in enumerate(in_order, 1)}
        heads = questions.heads(ledger)
        tagged = tags.by_question(ledger)
        known = {
            row.question: Difficulty(*(round(value, 3) for value in row[1:])) for row in difficulties.of_course(ledger)
        }
        labels = self._unique(list(dict.fromkeys(asked.label for asked in in_order)))
        for asked in in_order:
            picture = ledger.pictures.get(asked.id)
            yield Question(
                labels[asked.label],
                None if asked.paper is None else self.paper_names[ledger.papers[asked.paper].name],
                self._nameless(asked.text),
                self._nameless(asked.vendor_id),
                asked.maximum,
                self._nameless(asked.key),
                tuple(map(self._nameless, asked.accepted)),
                asked.practice,
                [self.concept_names[name] for name in tagged.get(asked.id, ())],
                None if heads[asked.id] == asked.id else places[heads[asked.id]],
                known.get(asked.id),
                None if picture is None else Picture(picture.media_type, picture.content),
            )

    def _nameless(self, text: str) -> str:
        """A word in everyday use, as in "Long division", stays."""
        return replaced(text, [(mention, _SOMEONE) for mention in self.finder.find(text) if mention.kind != "word"])

    def _unique(self, names: list[str]) -> dict[str, str]:
        return dict(zip(names, distinguished(map(self._nameless, names)), strict=True))


def _ledger(course: Course) -> Ledger:
    ids = count(len(course.questions) + 1)
    concept_id = _numbered([concept.name for concept in course.concepts], ids, "concept")
    paper_id = _numbered([paper.name for paper in course.papers], ids, "paper")
    new: list[Any] = []
    for concept in course.concepts:
        own = concept_id(concept.name)
        wording = "\n".join(concept.wording)
        new.append(rows.Concept(own, concept.name, concept.description, concept.level, concept.unit, wording))
        new += [rows.Resource(next(ids), own, text) for text in concept.resources]
    new += [rows.Edge(concept_id(link.prerequisite), concept_id(link.concept), link.weight) for link in course.links]
    for paper in course.papers:
        new.append(rows.Paper(paper_id(paper.name), paper.name, pitch=paper.pitch))
        new += [rows.Boundary(paper_id(paper.name), *boundary) for boundary in paper.boundaries.items()]
    _require_once([f"{own.paper}: {own.label}" for own in course.questions if own.paper is not None], "question")
    for place, question in enumerate(course.questions, 1):
        repeated = question.repeats
        if repeated and (repeated > len(course.questions) or course.questions[repeated - 1].repeats):
            raise DataError(f"question {place} repeats question {repeated}, which is missing or is itself a repeat")
        new += _question_rows(question, place, concept_id, paper_id)
    ledger = Ledger(course.name, next(ids)).put(*new)
    return concepts.checked(settings.put(ledger, ABOUT, course.about) if course.about else ledger)


def _question_rows(
    question: Question, place: int, concept_id: Callable[[str], int], paper_id: Callable[[str], int]
) -> Iterator[Any]:
    """A question's id is its place in the file."""
    yield rows.Asked(
        place,
        None if question.paper is None else paper_id(question.paper),
        question.label,
        position=place,
        text=question.text,
        vendor_id=question.vendor_id,
        maximum=question.maximum,
        key=question.key,
        accepted=question.accepted,
        practice=question.practice,
        same_as=question.repeats,
    )
    if question.concepts:
        yield rows.Tagging(place, False, tuple(dict.fromkeys(concept_id(_tidy(name)) for name in question.concepts)))
    if question.difficulty:
        yield rows.Difficulty(place, question.difficulty.logit, question.difficulty.doubt)
    if question.picture:
        yield rows.Picture(place, *read_picture(Upload(f"the picture of question {place}", question.picture.content)))


def _numbered(names: Sequence[str], ids: Iterator[int], noun: str) -> Callable[[str], int]:
    """Gives each name an id, and returns the way to look one up."""
    _require_once(names, noun)
    known = dict(zip(names, ids, strict=False))

    def id_of(name: str) -> int:
        if name not in known:
            raise DataError(f'the {noun} {excerpt(name)} is used, but is not listed under "{noun}s"')
        return known[name]

    return id_of


def _require_once(names: Sequence[str], noun: str) -> None:
    if twice := [name for name, times in Counter(names).items() if times > 1]:
        raise DataError(f"the {noun} {excerpt(twice[0])} is listed twice")
