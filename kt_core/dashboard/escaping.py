"""Users' text in Streamlit's Markdown, where an image in a name would be fetched and a star would be lost."""

import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit finds addresses, :shortcodes: and arrows after it has undone the backslashes.
_JOINS = re.compile(r"(?<=:)(?=[^\s\d])|(?<=:)(?=\d\w*:)|(?<=\S)(?=@)|(?<=www)(?=\.)|(?<=[-<>~=])(?=[->=])", re.I)
_WORD_JOINER = "\u2060"  # invisible, and no break


def escape(text: object) -> str:
    """Markdown that shows exactly `text`, on one line."""
    line = _JOINS.sub(_WORD_JOINER, " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", line)


def escape_lines(text: object) -> str:
    """The same for a message of several lines."""
    return "  \n".join(map(escape, str(text).splitlines()))
