"""What a ledger records, a type for each table.

A field is a bool, int, float, str or bytes, which may be optional, or a tuple of one of them. Days and times are
ISO 8601 text.
"""

from typing import Annotated, NamedTuple

# Steps and rows are numbered from one counter. Undo, erasure and joining find what a row refers to by this mark.
Id = Annotated[int, "id"]

NO_SECTION = "-"


# The history


class Entry(NamedTuple):
    """One step of the history: an upload, or an edit by hand."""

    step: Id
    class_id: Id | None  # the class that was open
    kind: str  # edit, or an upload's: log, qmatrix, prerequisites, concepts, or copy (from another course)
    summary: str  # "Added a link". It never names a student.
    added: str  # with the offset from UTC
    file: str = ""
    layout: str = ""


class Log(NamedTuple):
    """How an upload's answers stand to those before it."""

    step: Id
    stamped: bool = False  # whether the times are the students' own
    dated: bool = False
    whole_attempts: bool = False  # whether it gives each attempt in full, where a running log may give a part
    replaces: bool = False  # earlier copies of its attempts
    older: bool = False  # whether it was exported before those copies, which then stay
    every_attempt: bool = False  # whether it is a later export, so that an attempt which it lacks has been deleted
    retimed: bool = False  # whether it gives earlier attempts other times or dates, so that those tell nothing


# The course


class Concept(NamedTuple):
    id: Id
    name: str
    description: str = ""
    level: float | None = None  # its place in the teaching order
    unit: str = ""
    wording: str = ""  # typical questions, one a line
    merged_into: Id | None = None


class Edge(NamedTuple):
    prerequisite: Id
    concept: Id
    weight: float = 1.0


class Decision(NamedTuple):
    """What the teacher said to a suggested edge."""

    prerequisite: Id
    concept: Id
    accepted: bool


class Paper(NamedTuple):
    """A class sits a paper once. Setting it again makes another paper of the same questions."""

    id: Id
    name: str
    name_in_files: str = ""
    pitch: str = ""  # "harder" or "easier" than usual, by the teacher's word


class Boundary(NamedTuple):
    paper: Id
    grade: str
    points: float  # the least that earns the grade


class Asked(NamedTuple):
    """A question as one paper sets it. With no paper, it is from a log, is for practice, or waits for its answers."""

    id: Id
    paper: Id | None
    label: str  # its heading in files: a number, an id or its wording
    position: int = 0  # on the paper
    text: str = ""  # its wording, where the label is not that
    vendor_id: str = ""
    maximum: float = 1.0
    maximum_fixed: bool = False  # whether the teacher's maximum overrides the files'
    key: str = ""  # the right answer
    accepted: tuple[str, ...] = ()  # if any, the answers with a choice are marked again: these alone earn the marks
    left_out: bool = False
    checked: bool = False  # whether the teacher has looked at its flag and found it fine
    practice: bool = False  # whether it was written for practice, and so waits for no file
    same_as: Id | None = None  # the question that it repeats, which holds the tags and the difficulty of both


class Picture(NamedTuple):
    question: Id
    content: bytes
    media_type: str


class Tagging(NamedTuple):
    """All of a question's concepts."""

    question: Id
    carried: bool  # whether they came inside a file of marks. Those count only where there are no others.
    concepts: tuple[Id, ...]


class Difficulty(NamedTuple):
    """What classes that are no longer in the ledger showed about a question."""

    question: Id
    logit: float
    doubt: float


class Resource(NamedTuple):
    """A link or a code for the school's own material."""

    id: Id
    concept: Id
    text: str


# The classes


class Class(NamedTuple):
    id: Id
    name: str
    handle: str  # its name in the store and in addresses, which no edit changes
    past: bool = False  # whether it is an earlier year's


class Student(NamedTuple):
    id: Id
    class_id: Id  # the class that they are in now
    name: str  # as first given
    corrected_name: str = ""
    section: str = ""  # set by hand; NO_SECTION takes them out of the files' section
    merged_into: Id | None = None
    presumed: bool = False  # whether the merge rests on the names alone, so that a file with both undoes it


class Listing(NamedTuple):
    """A student as one upload knows them."""

    step: Id
    student: Id
    name: str
    number: str = ""  # the id that the file gives them
    email: str = ""
    section: str = ""
    system: str = ""  # who issued the number
    corrects: bool = False  # whether it takes the place of the name in an earlier copy of the file


class Lookalikes(NamedTuple):
    """Two students with similar names who, the teacher says, are different people."""

    first: Id
    second: Id


class Absence(NamedTuple):
    """An upload has no marks for this student on this paper."""

    step: Id
    student: Id
    paper: Id
    withdraws: bool = False  # whether the marks that earlier uploads gave them go


class Sitting(NamedTuple):
    """The teacher's date for a class's quiz. It dates every answer that has no time of the student's own."""

    class_id: Id
    paper: Id
    day: str


class Mark(NamedTuple):
    """A mark that was typed. It takes the place of the student's last answer in any upload, earlier or later."""

    student: Id
    question: Id
    points: float | None  # None for no mark
    class_id: Id  # the class that they sat it in
    absent: bool = False


class Coverage(NamedTuple):
    """The teacher's word on whether a class has been taught a concept. With none, it has."""

    class_id: Id
    concept: Id
    taught: bool


class Reteach(NamedTuple):
    """A lesson that the teacher recorded."""

    id: Id
    class_id: Id
    day: str
    concept: Id
    students: tuple[Id, ...]
    recheck: Id | None = None  # the paper that was set to check it
    earlier: tuple[Id, ...] = ()  # papers that came before it, though they have its date or none


class Group(NamedTuple):
    id: Id
    class_id: Id
    number: int
    concept: Id | None = None


class Member(NamedTuple):
    student: Id
    group: Id | None  # None if they are kept out of every group
    concept: Id | None = None  # what they are to be taught along with everyone else


class Note(NamedTuple):
    """Text for a report."""

    about: Id  # a student or a class
    text: str


class Setting(NamedTuple):
    class_id: Id | None  # None for the whole course
    name: str
    value: str  # JSON


class SheetRoles(NamedTuple):
    """How the teacher said to read the sheets with these headings."""

    signature: str
    value: str  # JSON
