"""The subcommands of `trellis`, which do what the pages do."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from kt_core import reading_options
from kt_core.classroom import Classroom
from kt_core.errors import SHOWN_PROBLEMS, DataError, counted, excerpt, listed
from kt_core.models import DEFAULT_MODEL, MODELS, TITLES, FitError, Model, create_model
from kt_core.models.base import DEVICES
from kt_core.models.caution import too_few_students
from kt_core.records.uploads.preview import typed_replies
from kt_core.spreadsheet import write_csv
from kt_core.writing import whole_file

BAD_INPUT = 2


def run(words: Sequence[str]) -> int:
    """Returns the exit status."""
    args = _parser().parse_args(words)
    try:
        _require_inputs_kept(args)
        args.work(args)
    except BrokenPipeError:  # `trellis mastery ... | head` is not a fault
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (DataError, FitError) as error:
        _tell(str(error))
        return BAD_INPUT
    except OSError as error:
        _tell(f"{error.filename or 'trellis'}: {error.strerror or error}.")
        return BAD_INPUT
    return 0


def _require_inputs_kept(args: argparse.Namespace) -> None:
    given = dict(vars(args))
    out = given.pop("out", None)
    if out is None or not out.is_file():
        return
    for path in [*given.pop("logs", []), *given.values()]:
        if isinstance(path, Path) and path.exists() and path.samefile(out):
            raise DataError(f"--out {out} would overwrite {path}, which is an input. Choose another name.")


def _convert(args: argparse.Namespace) -> None:
    from kt_core.importing import read_log

    receipt = read_log(args.file, reading_options.given(args))
    _tell(receipt.describe())
    oldest_first = receipt.answers.time.to_numpy().argsort(kind="stable")
    _write(receipt.table().iloc[oldest_first], args.out)


def _mastery(args: argparse.Namespace) -> None:
    from kt_core.teaching.levels import assessed, with_levels, without_unassessed

    room = _room(args)
    table = _fitted(room, args).mastery(room)
    if len(unassessed := room.concepts[~assessed(room)]):
        table = without_unassessed(with_levels(table))[table.columns]
        _tell(f"Not assessed, so left blank: {listed(map(excerpt, unassessed[:SHOWN_PROBLEMS]), len(unassessed))}.")
    _write(table, args.out)


def _compare(args: argparse.Namespace) -> None:
    from kt_core.evaluation import compare
    from kt_core.importing import ReadOptions
    from kt_core.importing.folds import read_folds

    folds = read_folds(args.folds, ReadOptions(encoding=args.encoding)) if args.folds else None
    settings = {name: {"device": args.device} for name in args.model or MODELS}
    _write(compare(_room(args), args.model, args.protocol, args.repeats, args.seed, settings, folds), args.out)


def _suggest(args: argparse.Namespace) -> None:
    from kt_core.importing import ReadOptions, read_concepts
    from kt_core.prerequisites import suggest_prerequisites
    from kt_core.suggesting import text

    if not args.logs and not args.concepts:
        raise DataError("Give a log of answers, a --concepts file, or both.")
    room = _room(args) if args.logs else None
    concepts = read_concepts(args.concepts, ReadOptions(encoding=args.encoding)) if args.concepts else None
    if text.default_model() is None:
        _tell("No text model is in use. For better suggestions, run: trellis download")
    _write(suggest_prerequisites(room, concepts, args.top), args.out)


def _tag(args: argparse.Namespace) -> None:
    from kt_core.records import intake
    from kt_core.records.ledger import Ledger
    from kt_core.suggesting import course, text

    empty = Ledger.for_class("")
    ledger = intake.add_all(empty, intake.read_all(empty, args.logs, reading_options.given(args)), split=True)
    table = course.completed_qmatrix(ledger, text.question_reader(text.default_model()))
    if table.empty:
        raise DataError("These files have no questions. Give a quiz's results, or a file of tags.")
    if blank := table.concept.eq("").sum():
        _tell(f"{counted(blank, 'question')} got no suggestion, for want of wording or of concepts to choose from.")
    _write(table, args.out)


def _report(args: argparse.Namespace) -> None:
    from kt_core.views.report import write_reports

    room = _room(args)
    written = write_reports(room, _fitted(room, args).mastery(room), args.out)
    _tell(f"Wrote {len(written):,} reports to {args.out}.")


def _download(args: argparse.Namespace) -> None:
    from kt_core.suggesting import text
    from kt_core.suggesting.downloading import download

    _tell(f"The text model is in {download(args.name or next(iter(text.OFFERS)))}.")


def _room(args: argparse.Namespace) -> Classroom:
    files = args.logs, args.qmatrix, args.prerequisites
    room = Classroom.from_files(*files, replies=typed_replies(args.reply), options=reading_options.given(args))
    for note in room.notes:
        _tell(note)
    return room


def _fitted(room: Classroom, args: argparse.Namespace) -> Model:
    model = create_model(args.model, seed=args.seed, device=args.device).fit(room)
    _tell(f"{TITLES[model.name]} was trained on {model.trained_on}.")
    if caution := too_few_students(model.name, room):
        _tell(caution)
    return model


def _write(table: pd.DataFrame, out: Path | None) -> None:
    if out is None:
        write_csv(table, sys.stdout.buffer)
        sys.stdout.buffer.flush()
    else:
        with whole_file(out) as file:
            write_csv(table, file)


def _tell(message: str) -> None:
    print(message, file=sys.stderr)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="trellis",
        description="With no command, starts the dashboard; options such as --server.port 8600 go to Streamlit.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(work: Callable[[argparse.Namespace], None], summary: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(work.__name__.lstrip("_"), help=summary, description=summary)
        sub.set_defaults(work=work)
        return sub

    convert = command(_convert, "Print a quiz download as student, question, credit")
    mastery = command(_mastery, "Print each student's mastery of each concept")
    compare = command(_compare, "Score the models on held-out answers")
    suggest = command(_suggest, "Suggest prerequisites")
    tag = command(_tag, "Print a Q-matrix with a suggested concept for each untagged question")
    report = command(_report, "Write a one-page PDF for each student")
    download = command(_download, "Download a text model from Hugging Face, for better suggestions")

    tag.add_argument("logs", nargs="+", type=Path, metavar="FILE", help="results, and any tags or list of concepts")
    download.add_argument("name", nargs="?", metavar="NAME", help="default: the best for English, 439 MB")
    convert.add_argument("file", type=Path, metavar="FILE")
    for sub in (mastery, compare, suggest, report):
        sub.add_argument("logs", nargs="*" if sub is suggest else "+", type=Path, metavar="LOG")
        sub.add_argument("--qmatrix", type=Path, metavar="FILE", help="the concepts of each question")
        sub.add_argument("--prerequisites", type=Path, metavar="FILE", help="the prerequisite graph")
        sub.add_argument(
            "--reply",
            action="append",
            default=[],
            metavar="ABOUT=REPLY",
            help="answers a question about the files, such as marks=later; may be repeated",
        )
    for sub in (convert, mastery, compare, suggest, tag, report):
        reading_options.add_to(sub)
    for sub in (convert, mastery, compare, suggest, tag):
        sub.add_argument("--out", type=Path, metavar="FILE", help="default: standard output")
    report.add_argument("--out", type=Path, metavar="FOLDER", default=Path("reports"), help="default: reports")
    for sub in (mastery, report):
        sub.add_argument("--model", choices=MODELS, default=DEFAULT_MODEL)
    for sub in (mastery, compare, report):
        sub.add_argument("--seed", type=int, default=0)
        sub.add_argument("--device", choices=DEVICES, default="auto", help="default: a GPU if it helps and works")
    compare.add_argument("--model", choices=MODELS, action="append", help="may be repeated; default: all")
    compare.add_argument("--protocol", default="students", help="students (the default) or quizzes")
    compare.add_argument("--repeats", type=int, default=10)
    compare.add_argument("--folds", type=Path, metavar="FILE", help="student, fold: a fixed split, in place of repeats")
    suggest.add_argument("--concepts", type=Path, metavar="FILE", help="concept, description, level")
    suggest.add_argument("--top", type=int, default=5, help="suggestions for each concept")
    suggest.add_argument("--model", choices=MODELS, help="accepted for uniformity: suggestions use no mastery model")
    return parser
