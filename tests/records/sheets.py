"""The lines of hand-kept sheets and of Google Forms downloads."""

import datetime as dt

import numpy as np

FIRST = "Ann Ben Cara Dev Eve Finn Gus Hana Ivo Jo Kit Lena Mo Nia Omar Pia Quinn Rae Sid Tia Uma Vik Wyn Zoe"
LAST = "Roe Ek Diaz Patel Long Muir Berg Sato Novak Walsh Osei Fischer Ali Price Hadi Cox Yu Orr Kay Fox Lam Das Ng Hu"
NAMES = [f"{first} {last}" for first, last in zip(FIRST.split(), LAST.split(), strict=True)]


def marks_of(seed, students=12, questions=5):
    return np.random.default_rng(seed).integers(0, 2, (students, questions))


def sheet(marks, labels=None, names=NAMES, title="", bands=(), topics=(), absent=(), classes=()):
    width = marks.shape[1] // max(len(bands), 1)
    labels = labels or [f"Q{column % width + 1}" for column in range(marks.shape[1])]
    rows = [[f'"{title}"']] if title else []
    rows += [["", *(cell for band in bands for cell in [band, *[""] * (width - 1)])]] if bands else []
    rows.append(["Name", *(["Class"] if classes else []), *labels])
    rows += [["Out of", *["1"] * len(labels)]] if " " in labels[0] else []
    rows += [["Topic", *topics]] if topics else []
    for row, own in enumerate(marks):
        rows.append([names[row], *classes[row : row + 1], *(["abs"] * len(own) if row in absent else own)])
    return [",".join(map(str, row)) for row in rows]


def form(marks, labels, names=NAMES, start=dt.datetime(2026, 10, 12, 9, 10, 20), classes=(), emails=()):
    asked = ["Your name", *(["Class"] if classes else []), *labels]
    header = [label + end for label in asked for end in ("", " [Score]", " [Feedback]")]
    rows = [["Timestamp", *(["Username"] if emails else []), "Total score", *header]]
    for row, own in enumerate(marks):
        when = f"{start + dt.timedelta(seconds=63 * row):%Y/%m/%d %I:%M:%S %p} GMT"
        about = [cell for text in (names[row], *classes[row : row + 1]) for cell in (text, "-- / 0", "")]
        cells = [cell for mark in own for cell in ("ab"[mark], f"{mark}.00 / 1", "")]
        rows.append([when, *emails[row : row + 1], f"{own.sum()}.00 / {len(own)}", *about, *cells])
    return [",".join(row) for row in rows]
