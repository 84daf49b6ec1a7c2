"""Questions in GIFT, which Moodle imports. Whatever they hold, their text arrives as text."""

import re
from collections.abc import Sequence

from kt_core.classroom.mentions import Mask, NameFinder
from kt_core.teaching.bank import Item

_MARKUP = re.compile(r"[~=#{}:\\<>&\[\]%\"]")  # of GIFT or of HTML
_ESCAPED_IN_GIFT = re.compile(r"[~=#{}:\\]")


def gift_file(items: Sequence[Item], title: str, names: NameFinder) -> bytes:
    """A question with options is multiple choice, one with an answer a short answer, and any other an essay."""
    mask = Mask(names)
    questions = [
        f"::{_plain(mask(title))} {number:02}::[html]{_stem(item, mask)}{{{_answers(item, mask)}}}\n"
        for number, item in enumerate(items, 1)
    ]
    return "\n".join(questions).encode()


def _stem(item: Item, mask: Mask) -> str:
    stem = _html(mask(item.text or f"Answer {item.title} again."))
    if item.picture is None:
        return stem
    return stem + _plain(f'<br><img alt="" src="{item.picture.address}">')


def _answers(item: Item, mask: Mask) -> str:
    if item.answers and set(item.answers) <= set(item.options):
        return " ".join(("=" if option in item.answers else "~") + _html(mask(option)) for option in item.options)
    return " ".join(f"=[plain]{_short_answer(mask(answer))}" for answer in item.answers)


def _short_answer(text: str) -> str:
    """Moodle reads a star as a wildcard, and an arrow as a matching question. GIFT has no escape for the arrow."""
    return _plain(text).replace("*", r"\*").replace("->", "→")


def _html(text: str) -> str:
    """An entity has a # of its own, which GIFT must not take for feedback."""
    return _plain(_MARKUP.sub(lambda sign: f"&#{ord(sign[0])};", text))


def _plain(text: str) -> str:
    return _ESCAPED_IN_GIFT.sub(r"\\\g<0>", " ".join(text.split()))
