"""The largest input that Trellis takes. Anything larger is refused before the work starts."""

from kt_core.errors import DataError

FILE_BYTES = 1_000_000_000
UNPACKED_WORKBOOK_BYTES = 300_000_000
SHEET_CELLS = 10_000_000  # rows × columns of a workbook's sheet, empty cells included
ROWS = 20_000_000
COLUMNS = 20_000
CONCEPTS = 10_000
NAME_LENGTH = 200  # a student, concept or quiz
QUESTION_LENGTH = 10_000  # many exports know a question only by its whole text
PRACTICE_ROWS = 5_000  # in one file
PRACTICE_LENGTH = 1_500  # a practice question or its answer: about a third of a page
LINKS = 20  # for one concept
LINK_LENGTH = 500
PICTURE_BYTES = 20_000_000
PICTURE_PIXELS = 60_000_000


def require_within(size: int, limit: int, what: str, source: str, remedy: str) -> None:
    if size > limit:
        raise DataError(f"{source}: {size:,} {what} is over the limit of {limit:,}. {remedy}.")
