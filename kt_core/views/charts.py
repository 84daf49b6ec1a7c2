"""What every plotly figure shares: the house style, and names kept as text."""

import html
from collections.abc import Iterable
from os.path import commonprefix

import plotly.graph_objects as go

from kt_core.views.scale import SERIES


def shorten(text: str, width: int) -> str:
    """At most `width` characters. The middle goes, since long names often differ only at the end."""
    if len(text) <= width:
        return text
    tail = text[-(width // 3) :].split(" ", 1)[-1]
    head = text[: width - len(tail) - 2]
    words = head.rpartition(" ")[0]
    return f"{words if len(words) > len(head) - 6 > 0 else head}… {tail}"


def short_names(names: Iterable[str], width: int) -> dict[str, str]:
    """Each name in at most `width` characters, keeping the word that tells it from those that begin alike."""
    ordered, short = sorted(set(names)), {}
    for before, name, after in zip(["", *ordered], ordered, [*ordered[1:], ""], strict=False):
        shared = max(len(commonprefix([name, other])) for other in (before, after))  # noqa: RUF071 (not paths)
        telling = (name + " ").find(" ", min(shared + 1, len(name)))
        end = max(telling, name.rfind(" ", 0, width))
        short[name] = shorten(name if len(name) <= width or end == len(name) else name[:end] + "…", width)
    return short


def plain(text: str, width: int | None = None) -> str:
    """A user's text for a label or tooltip, where plotly would otherwise read tags, TeX and %{templates}."""
    escaped = html.escape(text if width is None else shorten(text, width), quote=False)
    return escaped.replace("$", "&#36;").replace("%{", "&#37;{")


def styled(figure: go.Figure, height: int = 320) -> go.Figure:
    """Sets the layout in place. Text and grid colours are left to the page's theme."""
    return figure.update_layout(
        height=height,
        margin={"l": 8, "r": 8, "t": 28, "b": 8},
        colorway=SERIES,
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "title": None},
        hoverlabel={"align": "left"},
        dragmode=False,
        xaxis_automargin=True,
        yaxis_automargin=True,
    )
