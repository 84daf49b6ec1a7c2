"""Turns a Typst template and its data into a PDF. The data travel as JSON, so no name is ever read as markup.

Students' names are replaced in every text, so that a handout cannot name another child. Inside a dict that has a
"student", that student's own name stays.
"""

import json
import re
from functools import cache
from typing import TYPE_CHECKING, Any

import regex

from kt_core.classroom.mentions import Mask, NameFinder
from kt_core.errors import DataError
from kt_core.paths import ASSETS
from kt_core.views.scale import ACCENT, INK, LEVEL_COLOURS

if TYPE_CHECKING:
    import typst

_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ufeff\u202a-\u202e]+")  # nothing to draw, or would reverse a sentence
_NO_GLYPH = re.compile(r"the text `?(\".*?\")`? could not be displayed")
_PREVIEW_PPI = 130
# Word keeps the Symbol font's signs at private-use code points, which PDF/A forbids.
_SYMBOL_FONT = {
    **{0xF000 + ord(sign): sign for sign in " !%()+,./0123456789:;<=>?[]{|}"},
    **{0xF000 + ord(typed): greek for typed, greek in zip("abdfglmpqrstwDSW", "αβδφγλμπθρστωΔΣΩ", strict=True)},
    **{0xF02D: "−", 0xF0A2: "′", 0xF0A3: "≤", 0xF0A5: "∞", 0xF0AC: "←", 0xF0AE: "→", 0xF0B0: "°", 0xF0B1: "±"},
    **{0xF0B3: "≥", 0xF0B4: "×", 0xF0B7: "•", 0xF0B8: "÷", 0xF0B9: "≠", 0xF0BA: "≡", 0xF0BB: "≈", 0xF0D0: "∠"},
    **{0xF0D6: "√", 0xF0D7: "·"},
}
_NO_CHARACTER = regex.compile(r"[\p{Co}\p{Cs}\p{Cn}]")  # private, half of a pair, or not in Unicode


class Verbatim(str):
    """Text that is printed with its names, such as the roll on a sheet for the teacher alone."""


class Printer:
    """One template, ready to print many times. It prints one document at a time.

    `names` should know the whole course, and not only the students who are printed.
    """

    def __init__(self, template: str, names: NameFinder | None = None) -> None:
        import typst

        self._names = names or NameFinder.of([])
        self._compiler = typst.Compiler(ASSETS / template, root=ASSETS, font_paths=_fonts())

    def pdf(self, data: dict[str, Any]) -> bytes:
        """Raises DataError for a character that no installed font can draw."""
        # Under PDF/A, a missing glyph is an error. Otherwise it is silently printed as a box.
        return self._compile(data, format="pdf", pdf_standards=["a-2b"])

    def picture(self, data: dict[str, Any]) -> bytes:
        """A PNG, of a document with one page."""
        return self._compile(data, format="png", ppi=_PREVIEW_PPI)

    def _compile(self, data: dict[str, Any], **options: Any) -> Any:
        import typst

        palette = {"ink": INK, "accent": ACCENT, "levels": LEVEL_COLOURS}
        printable = self._printable(data, Mask(self._names))
        inputs = {"data": json.dumps(printable, allow_nan=False), "palette": json.dumps(palette)}
        try:
            return self._compiler.compile(sys_inputs=inputs, **options)
        except typst.TypstError as error:
            if (missing := _NO_GLYPH.search(error.message)) is None:
                raise DataError(f"{error.message}.") from error
            raise DataError(
                f"no font on this computer can draw {missing[1]}. Install one for that script, such as a Noto font, "
                "and restart Trellis, or change the spelling."
            ) from error

    def _printable(self, value: Any, mask: Mask) -> Any:
        if isinstance(value, dict):
            if "student" in value:
                mask = Mask(self._names, reader=value["student"])
                value = value | {"student": Verbatim(value["student"])}
            return {key: self._printable(item, mask) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._printable(item, mask) for item in value]
        if not isinstance(value, str):
            return value
        # The templates look a level's colour up by its name.
        return _drawable(value) if isinstance(value, Verbatim) or value in LEVEL_COLOURS else mask(_drawable(value))


@cache
def _fonts() -> "typst.Fonts":
    import typst

    return typst.Fonts()


def _drawable(text: str) -> str:
    """On one line, and with no character that cannot be in a PDF."""
    text = _NO_CHARACTER.sub("\N{REPLACEMENT CHARACTER}", text.translate(_SYMBOL_FONT))
    return _CONTROL.sub(" ", text).strip()
