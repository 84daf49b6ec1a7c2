"""Fuzzes the file readers: every input must give a sound result or a DataError.

python -m benchmarks.fuzz [--minutes 10] [--seed 0]
"""

import argparse
import csv
import io
import random
import time
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable
from functools import cache
from pathlib import Path

from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from kt_core import Classroom, DataError
from kt_core.importing import (
    ReadOptions,
    Upload,
    kind_of,
    read_concepts,
    read_log,
    read_prerequisites,
    read_qmatrix,
    read_sheet,
)

TESTS = Path(__file__).parents[1] / "tests"
WORDS = (
    "student|Name|question|correct|score|Out of|time|date|quiz|concept|Concepts|prerequisite|weight|level|id|email|Q1|"
    "Key|A|B|Q1 Key|Q1 Marks|Q2 (0)|1a|Total|Max|Mean|Topic|Surname|O|1/2|"
    "0|1|2|0.5|-1|1,5|1/0|1e999|nan|inf|50%|x|✓|abs|-|-- / 0|#REF!|'=1|a;b|a, b|<p>|\"|\n|"
    "03/04/2026|04/03/2026 25:61|2026-10-14T09:00Z|9999-12-31 23:59 -9999|9:30|46309|²|٣|||"
)

words = st.sampled_from(WORDS.split("|"))
cells = st.one_of(words, words, st.text(max_size=8), st.floats().map(str))
places = st.integers(0, 10**6)


@cache
def samples() -> list[bytes]:
    files = [*(TESTS / "exports").rglob("*.*"), *(TESTS / "importing").glob("marks.*")]
    kinds = (".csv", ".txt", ".xlsx", ".xls", ".ods")
    return [path.read_bytes() for path in sorted(files) if path.suffix in kinds and "expected" not in path.name]


def _is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK", b"\xd0\xcf"))


@st.composite
def _edited_table(draw: st.DrawFn) -> list[list[str]]:
    """A sample with some cells retyped, and some rows and columns dropped, doubled or filled."""
    text = draw(st.sampled_from([s for s in samples() if not _is_workbook(s)])).decode("utf-8-sig", "replace")
    rows = list(csv.reader(io.StringIO(text), delimiter=max("\t;,", key=text.partition("\n")[0].count)))
    rows = rows[: draw(st.integers(1, 20))]
    for edit, down, along, cell in draw(st.lists(st.tuples(st.integers(0, 6), places, places, cells), max_size=5)):
        row = 0 if edit == 0 else down % len(rows)
        column = along % max(len(rows[row]), 1)
        if edit < 3:
            rows[row] = [*rows[row][:column], cell, *rows[row][column + 1 :]]
        elif edit == 3:
            rows.insert(row, rows[row][: column + 1])
        elif edit == 4:
            rows[1:] = [[*own[:column], cell, *own[column + 1 :]] for own in rows[1:]]
        else:
            rows = [own[:column] + own[column : column + 1] * 2 * (edit - 5) + own[column + 1 :] for own in rows]
    return rows


@st.composite
def _saved(draw: st.DrawFn) -> bytes:
    made_up = st.integers(1, 5).flatmap(lambda n: st.lists(st.lists(cells, min_size=n, max_size=n), max_size=6))
    headers = ["student,question,correct,time,quiz", "Name,Q1,Q2,Essay,Date", "question,concept,quiz", ",0,1,x"]
    headers += ["Name,Q1,Q2", "Question,Max,Ann,Bo"]
    headed = st.tuples(st.sampled_from(headers), made_up).map(lambda p: [p[0].split(","), *p[1]])
    text = io.StringIO()
    rows = draw(st.one_of(_edited_table(), _edited_table(), headed, made_up))
    csv.writer(text, delimiter=draw(st.sampled_from(",;\t")), escapechar="\\").writerows(rows)
    return text.getvalue().encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"])), "replace")


@st.composite
def _damaged(draw: st.DrawFn) -> bytes:
    """A sample with bytes overwritten or cut off; in a zipped workbook, the bytes of one part."""

    def damage(content: bytes) -> bytes:
        for place, patch in draw(st.lists(st.tuples(places, st.binary(min_size=1, max_size=4)), max_size=4)):
            start = place % max(len(content), 1)
            content = content[:start] + patch + content[start + len(patch) :]
        return content[: draw(st.none() | places.map(lambda place: place % (len(content) + 1)))]

    content = draw(st.sampled_from(samples()) | st.sampled_from([s for s in samples() if _is_workbook(s)]))
    if not content.startswith(b"PK") or draw(st.booleans()):
        return damage(content)
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(buffer, "w") as target:
        victim = draw(st.sampled_from(source.namelist()))
        for name in source.namelist():
            target.writestr(name, damage(source.read(name)) if name == victim else source.read(name))
    return buffer.getvalue()


def uploads() -> st.SearchStrategy[Upload]:
    return st.one_of(_saved(), _saved(), _damaged(), st.binary(max_size=200)).map(lambda b: Upload("fuzz.csv", b))


def _read_twice(upload: Upload) -> None:
    """A log that is read must have sound credits, and giving it twice must add nothing."""
    receipt = read_log(upload)
    table = receipt.table()
    assert receipt.describe()
    assert table.credit.between(0, 1).all()
    assert not table.isna().any(axis=None)
    once, twice = (len(Classroom.from_files([upload] * times).credit) for times in (1, 2))
    assert twice == once >= len(table)


def _confirm(upload: Upload) -> None:
    """A sheet's grid must fit its roles, and the likelier roles can always be confirmed and remembered."""
    sheet = read_sheet(upload)
    assert [len(row) for row in sheet.cells] == [len(sheet.columns)] * len(sheet.rows)
    options = sheet.confirmed(ReadOptions())
    sheet.recall(read_sheet(upload, options).remember(options), ReadOptions())
    dice = random.Random(upload.content)
    rows, columns = (
        {dice.choice(lines).number: dice.choice(roles) for _ in range(dice.randrange(3))}
        for lines, roles in ((sheet.rows, sheet.row_roles), (sheet.columns, sheet.column_roles))
    )
    read_sheet(upload, ReadOptions(rows=rows, columns=columns, turned=dice.choice([None, None, False, True])))


def read_every_way(upload: Upload) -> list[str]:
    """Whether each reader read or refused the file. Any other exception, or a warning, is a fault."""
    readers: list[Callable[[Upload], object]] = [
        _read_twice,
        read_qmatrix,
        read_prerequisites,
        read_concepts,
        kind_of,
        _confirm,
    ]
    outcomes = []
    for reader in readers:
        with warnings.catch_warnings(action="error"):
            try:
                reader(upload)
                outcomes.append("read")
            except DataError:
                outcomes.append("refused")
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10, help="of processor time")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    logs: Counter[str] = Counter()
    end = time.process_time() + 60 * args.minutes
    while time.process_time() < end:

        @seed(f"{args.seed} {logs.total()}")
        @settings(
            max_examples=300,
            deadline=None,
            database=None,
            suppress_health_check=list(HealthCheck),
            phases=[Phase.generate, Phase.shrink],
        )
        @given(uploads())
        def batch(upload: Upload) -> None:
            logs[read_every_way(upload)[0]] += 1

        batch()
    print(f"{logs.total():,} files and no fault. As logs, {logs['read']:,} were read and {logs['refused']:,} refused.")


if __name__ == "__main__":
    main()
