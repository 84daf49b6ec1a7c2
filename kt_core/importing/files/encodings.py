"""Which encoding a text file has."""

import re

import chardet

from kt_core.errors import DataError, excerpt
from kt_core.importing.upload import Upload

CODE_PAGES = {
    "cp1252": "Western European", "cp1250": "Central European", "cp1254": "Turkish", "cp1257": "Baltic",
    "cp1251": "Cyrillic", "cp1253": "Greek", "cp1255": "Hebrew", "cp1256": "Arabic", "cp874": "Thai",
    "cp932": "Japanese", "cp949": "Korean", "gb18030": "Chinese, simplified", "big5": "Chinese, traditional",
    "mac-roman": "Western European, Mac", "cp850": "Western European, MS-DOS",
}  # fmt: skip
UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# Offered the last three, chardet gives them to Windows-1252 class lists too.
_DETECTED = tuple(CODE_PAGES)[:-3]
# A class list has too little text to outweigh how common each code page is.
_ODDS = {"cp1252": 1.7, "gb18030": 2}
_SAMPLE_BYTES = 2_000_000


def encoding_of(upload: Upload, chosen: str | None) -> str:
    """A `chosen` code page holds only where the file is not Unicode."""
    content = upload.content
    if content.isascii() and b"\0" not in content and not content.startswith(b"%PDF") and not chosen:
        return "ascii"
    page = chosen or _code_page(content)
    try:
        found = chardet.detect(
            content, max_bytes=len(content) + 1, include_encodings=(*UNICODE, page), no_match_encoding=page
        )["encoding"]
    except ValueError:
        raise DataError(f"{upload.name}: {excerpt(chosen)} is not an encoding. Try one such as cp1250.") from None
    if found is None:
        raise DataError(f"{upload.name}: this is not a table. Give a CSV, TSV, xlsx, xls or ods file.")
    return found.lower() if found.lower() in UNICODE else page


def _code_page(content: bytes) -> str:
    """chardet sees only the accented words, since English headings and names would outvote them."""
    words = b" ".join(word for word in re.split(rb'[\s,;"]', content[:_SAMPLE_BYTES]) if not word.isascii())
    if not words:
        return _DETECTED[0]
    found = chardet.detect_all(words, ignore_threshold=True, include_encodings=_DETECTED, compat_names=False)
    likeliest = max(found, key=lambda guess: guess["confidence"] * _ODDS.get(guess["encoding"] or "", 1))
    return likeliest["encoding"] or _DETECTED[0]
