"""The options of the commands that read marks. Each says what a field of `ReadOptions` does."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kt_core.importing import ReadOptions

# The option, its field, what each word sets the field to, and the help.
_CHOICES = (
    ("students", "turned", {"rows": False, "columns": True}, "what each student has; reads any file as a plain table"),
    ("first", "day_first", {"day": True, "month": False}, "how to read a date such as 01/02/2026"),
    ("keys", "same_questions", {"same": True, "different": False}, "whether a paper's versions share questions"),
    ("numbers", "shares", {"marks": False, "shares": True}, "what 0.75 is under a maximum of 4"),
    ("namesakes", "namesakes", {"students": True, "attempts": False}, "what several rows with one name are"),
)


def add_to(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "reading", "How to read each file of marks. A refusal names the one that it needs."
    )
    group.add_argument("--sheet", help="the sheet to read, where a workbook has several")
    group.add_argument("--separator", help="of a text file, such as ; or tab; default: detected")
    group.add_argument("--encoding", help="of text files that are not Unicode, such as cp1250; default: detected")
    for name, example in (("--column", "E:H=question or Effort=ignored"), ("--row", "3=maximum or 2=key")):
        about = f"such as {example}; may be repeated"
        group.add_argument(name, action="append", default=[], type=_role, metavar="PLACE=ROLE", help=about)
    group.add_argument("--key", help="the right options in order, such as CABD or C,A,12")
    group.add_argument("--anonymous", action="store_true", help="number students who have no name or id")
    for name, _, values, about in _CHOICES:
        group.add_argument(f"--{name}", choices=list(values), help=about)


def given(args: argparse.Namespace) -> ReadOptions:
    from kt_core.importing import ReadOptions

    chosen = {field: values.get(getattr(args, name)) for name, field, values, _ in _CHOICES}
    return ReadOptions(
        sheet=args.sheet,
        separator="\t" if args.separator == "tab" else args.separator,
        encoding=args.encoding,
        rows=dict(args.row),
        columns=dict(args.column),
        key=args.key or {},
        anonymous=args.anonymous,
        **chosen,  # type: ignore[arg-type]
    )


def _role(text: str) -> tuple[str, str]:
    place, equals, role = text.rpartition("=")
    if not equals:
        raise argparse.ArgumentTypeError("give the place and its role, such as E=question or 3=maximum")
    return place, role
