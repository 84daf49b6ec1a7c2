"""Turns a Typst template and its data into a PDF. The data travel as JSON, so no name is ever read as markup."""

import json
import re
from functools import cache
from typing import TYPE_CHECKING, Any

from kt_core.errors import DataError
from kt_core.paths import ASSETS
from kt_core.views.scale import ACCENT, INK, LEVEL_COLOURS

if TYPE_CHECKING:
    import typst

_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ufeff\u202a-\u202e]+")  # nothing to draw, or would reverse a sentence
_NO_GLYPH = re.compile(r"the text `?(\".*?\")`? could not be displayed")
_PREVIEW_PPI = 130


class Printer:
    """One template, ready to print many times. It prints one document at a time."""

    def __init__(self, template: str) -> None:
        import typst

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
        inputs = {"data": json.dumps(_one_line(data), allow_nan=False), "palette": json.dumps(palette)}
        try:
            return self._compiler.compile(sys_inputs=inputs, **options)
        except typst.TypstError as error:
            if (missing := _NO_GLYPH.search(error.message)) is None:
                raise DataError(f"{error.message}.") from error
            raise DataError(
                f"no font on this computer can draw {missing[1]}. Install one for that script, such as a Noto font, "
                "and restart Trellis, or change the spelling."
            ) from error


@cache
def _fonts() -> "typst.Fonts":
    import typst

    return typst.Fonts()


def _one_line(value: Any) -> Any:
    if isinstance(value, str):
        return _CONTROL.sub(" ", value).strip()
    if isinstance(value, dict):
        return {key: _one_line(item) for key, item in value.items()}
    return [_one_line(item) for item in value] if isinstance(value, list) else value
