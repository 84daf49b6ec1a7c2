"""Several concepts in one cell."""

import re
from collections.abc import Callable, Collection, Iterable

from kt_core.classroom.names import fold

_SURE = re.compile(r" ?(?:;|\||~~|\n)\s*")
_COMMA = re.compile(r" ?,\s*(?![^()]{0,200}\))")  # not inside brackets
_NOTHING = ("", "-", "–", "nan", "n/a", "#n/a")


def concept_splitter(
    cells: Iterable[str], a_list: bool = False, known: Collection[str] = ()
) -> Callable[[str], list[str]]:
    """How to split these cells into concepts.

    A comma may be part of a name, as in "Mean, median and mode". It separates where some part is a concept in its own
    right elsewhere, or where the column is headed as `a_list` and uses no other separator. `known` names stay whole.
    """
    pieces = [_SURE.split(_unbracketed(cell)) for cell in cells]
    whole = {fold(name) for name in known}
    alone = whole | {fold(piece) for own in pieces for piece in own if not _COMMA.search(piece)}
    only_commas = a_list and all(len(own) == 1 for own in pieces)

    def split(cell: str) -> list[str]:
        if fold(cell) in whole:
            return [cell] if cell else []
        names = []
        for piece in _SURE.split(_unbracketed(cell)):
            parts = [part.strip("'\"") for part in _COMMA.split(piece)]
            count = sum(fold(part) in alone for part in parts)
            # "Mean, median and mode" and "Ratio, rates, and scale" read as one phrase.
            phrase = re.search(r"(^|\s)(and|or|&)\s", parts[-1]) and fold(parts[-1]) not in alone
            a_comma_list = count == len(parts) or (not phrase and (count or only_commas or cell != _unbracketed(cell)))
            names += (
                parts
                if (len(parts) > 1 or cell.startswith(("['", '["'))) and a_comma_list and fold(piece) not in whole
                else [piece]
            )
        return [name.strip() for name in names if name.strip().lower() not in _NOTHING]

    return split


def _unbracketed(cell: str) -> str:
    """A list as a program prints it: "[3, 7]", "{3,7}" or "['Ratio', 'Scale']"."""
    return cell[1:-1] if re.fullmatch(r"\[[^\[\]]*\]|\{[^{}]*\}|\((\d+, ?)+\d*\)", cell) else cell
