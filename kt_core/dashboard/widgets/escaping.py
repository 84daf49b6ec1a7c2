"""Users' text in Streamlit's Markdown, where an image in a name would be fetched and a star would be lost."""

import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit finds addresses, :shortcodes: and arrows after it has undone the backslashes.
_JOINS = re.compile(r"(?<=:)(?=[^\s\d])|(?<=:)(?=\d\w*:)|(?<=\S)(?=@)|(?<=www)(?=\.)|(?<=[-<>~=])(?=[->=])", re.I)
_WORD_JOINER = "\u2060"  # invisible, and no break
# Between two Arabic or Hebrew names, an arrow would join their run and point from the second to the first.
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")
_ARROW = re.compile("(?= [→>] )")
_LEFT_TO_RIGHT = "\u200e"


def escape(text: object) -> str:
    """Markdown that shows exactly `text`, on one line."""
    line = _JOINS.sub(_WORD_JOINER, " ".join(str(text).split()))
    if _RIGHT_TO_LEFT.search(line):
        line = _ARROW.sub(_LEFT_TO_RIGHT, line)
    return _PUNCTUATION.sub(r"\\\g<0>", line)


def escape_lines(text: object) -> str:
    """The same for a message of several lines."""
    return "  \n".join(map(escape, str(text).splitlines()))
