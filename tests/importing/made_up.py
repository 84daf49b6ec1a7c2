"""Gradebooks as teachers keep them, made up at random together with the marks that they hold."""

import csv
import io
import random

import xlsxwriter

from kt_core.importing import Upload

FIRST = [
    "Ann", "Bo", "Cy", "Dev", "Eli", "Fay", "Gus", "Hana", "Ivo", "Jade", "Kofi", "Lena", "Mark", "Max", "Min", "Noor",
    "Omar", "Pia", "Quinn", "Rosa", "Sam", "Tia", "Uma", "Vic",
]  # fmt: skip
LAST = [
    "Roe", "Ek", "Diaz", "Patel", "Cohen", "Fox", "Gray", "Hill", "Ito", "Jones", "Key", "Lee", "Marks", "Moss",
    "Novak", "Okafor", "Park", "Quaye", "Singh", "Sum", "Tran", "Usman", "Vega", "Webb", "Young",
]  # fmt: skip
TOPICS = [
    "Ratio",
    "Mean",
    "Time",
    "Total cost",
    "Average speed",
    "Angles",
    "Place value",
    "Percentages",
    "Area",
    "Sets",
]
NUMBERINGS = [
    "Q{}",
    "Q{}",
    "Q {}",
    "Question {}",
    "{}",
    "Item{}",
    "q{}",
    "Q{} Marks",
    "parts",
    "parts",
    "topics",
    "words",
]
TRAITS = {
    "Target": (3, 9), "KS2": (90, 120), "Effort": (1, 4), "Attendance": (70, 100), "Reading age": (8, 16),
    "Age": (12, 14), "Grade": (1, 9), "Rank": (1, 30), "Time taken": (10, 50), "Last test": (5, 40),
    "Merits": (0, 9), "Locker": (1, 99), "Homework": (0, 5), "MidYIS": (80, 130), "Days off": (0, 3),
}  # fmt: skip
REMARKS = {
    "Comment": ["", "", "see me", "good work"], "PP": "YN", "SEN": ["", "K", "E"], "Gender": "MF", "Tier": "HF",
    "School": ["Hill Lane", "Quarry School", "Valley College"], "Class": ["8A", "8B"], "Band": "ABCD",
}  # fmt: skip
SUMMARIES = {
    "Average": "mean", "Class average": "mean", "Mean": "mean", "Total": "sum", "Highest": "most", "% correct": "share",
    "Facility": "share", "Wastani": "mean", "": "mean", "Cohort": "mean",
}  # fmt: skip


class Gradebook:
    """`marks` is {student: [credit or None for each question]}."""

    def __init__(self, seed):
        self.dice = dice = random.Random(seed)
        self.maxima = [
            dice.choice(worth) for worth in [dice.choice([[1], [1, 2, 3], [2, 4, 5, 10]])] * dice.randint(2, 12)
        ]
        names = dice.sample([(first, last) for first in FIRST for last in LAST], dice.randint(5, 32))
        self.style = dice.choice(["full", "full", "comma", "two", "two", "first", "id"])
        if self.style == "first":
            names = [(first, "") for first in dice.sample(FIRST, min(len(names), 20))]
        self.names = [(f"S{1000 + 7 * n}", "") for n in range(len(names))] if self.style == "id" else names
        self.halves = dice.random() < 0.15
        self.points = [self._row() for _ in self.names]
        self.stated = dice.choice(["row", "row", "row", "above", "foot", "heading", "heading", "none"])
        if self.stated == "none":  # then the highest mark is taken for the maximum
            self.points[dice.randrange(len(names))] = list(self.maxima)
        self.marks = {
            " ".join(name).strip(): [None if p is None else p / most for p, most in zip(row, self.maxima, strict=True)]
            for name, row in zip(self.names, self.points, strict=True)
        }
        self.rows = self._laid_out()
        if dice.random() < 0.2:
            self.rows = [list(row) for row in zip(*self.rows, strict=True)]
        titles = [[["8B maths"]], [["Unit test, 14 October 2026"], []], [["Teacher:", "Ms Reed"], ["Total marks", 40]]]
        self.rows = [*dice.choice([[], [], *titles]), *self.rows]

    def _row(self):
        dice, skill = self.dice, self.dice.uniform(0.2, 0.95)
        if dice.random() < 0.05:
            return [None] * len(self.maxima)
        steps = 2 if self.halves else 1
        row = [sum(dice.random() < skill for _ in range(most * steps)) / steps for most in self.maxima]
        return [None if dice.random() < 0.02 else points for points in row]

    def _labels(self):
        numbering, count = self.dice.choice(NUMBERINGS), len(self.maxima)
        if numbering == "parts":
            return [f"{self.dice.choice(['Q'])}{n // 2 + 1}{'ab'[n % 2]}" for n in range(count)]
        if numbering == "topics":
            return [f"Q{n + 1} {self.dice.choice(TOPICS)}" for n in range(count)]
        if numbering == "words" and count <= len(TOPICS):
            return self.dice.sample(TOPICS, count)
        return [numbering.replace("words", "Q{}").format(n + 1) for n in range(count)]

    def _columns(self):
        """Each is (heading, maximum, cells, whether it is a question)."""
        dice, away = self.dice, self.dice.choice(["", "abs", "A", "-"])
        labels = self._labels()
        if self.stated == "heading":
            form = dice.choice(["{} ({})", "{} /{}", "{} [{} marks]", "{} (out of {})"])
            labels = [form.format(*own) for own in zip(labels, self.maxima, strict=True)]
        asked = [
            (label, most, [away if row[n] is None else row[n] for row in self.points], True)
            for n, (label, most) in enumerate(zip(labels, self.maxima, strict=True))
        ]

        def sums(heading, start, stop, scale=1):
            cells = [
                round(scale * sum(filter(None, row[start:stop])), dice.choice([1]) if scale == 1 else 0)
                for row in self.points
            ]
            return heading, round(scale * sum(self.maxima[start:stop])), cells, False

        if len(asked) > 4 and dice.random() < 0.2:
            asked.insert(3, sums(dice.choice(["Section A", "Subtotal", "Part 1", "Non-calc"]), 0, 3))
        totals = [sums(dice.choice(["Total", "Total", "Score", "Mark", "Jumla"]), 0, None)] * (dice.random() < 0.7)
        totals += [sums(dice.choice(["%", "Percentage"]), 0, None, 100 / sum(self.maxima))] * (dice.random() < 0.4)
        extras = [
            (name, "", [dice.randint(*TRAITS[name]) for _ in self.names], False)
            for name in dice.sample(list(TRAITS), dice.choice([0, 0, 1, 2]))
        ]
        extras += [
            (name, "", [dice.choice(REMARKS[name]) for _ in self.names], False)
            for name in dice.sample(list(REMARKS), dice.choice([0, 1, 2]))
        ]
        dice.shuffle(extras)
        cut = dice.randint(0, len(extras))
        body = [*totals, *asked] if dice.random() < 0.15 else [*asked, *totals]
        return [*extras[:cut], *body, *extras[cut:]]

    def _identity(self):
        dice, names = self.dice, self.names
        heading = dice.choice(["Name", "Name", "Student", "Pupil", "Student name", "", "Mwanafunzi"])
        columns = {
            "two": [("Surname", [last for _, last in names]), ("First name", [first for first, _ in names])],
            "comma": [(heading, [f"{last}, {first}" for first, last in names])],
            "id": [(dice.choice(["ID", "Roll No", "Candidate"]), [first for first, _ in names])],
        }.get(self.style, [(heading, [" ".join(name).strip() for name in names])])
        self.label_column = int(dice.random() < 0.2)
        return [(dice.choice(["No.", "#"]), list(range(1, len(names) + 1)))] * self.label_column + columns

    def _laid_out(self):
        dice, who, columns = self.dice, self._identity(), self._columns()

        def labelled(label, cells):
            return [label if place == self.label_column else "" for place in range(len(who))] + list(cells)

        header = [own[0] for own in (*who, *columns)]
        students = [[own[1][n] for own in who] + [own[2][n] for own in columns] for n in range(len(self.names))]
        if dice.random() < 0.15:
            students.insert(dice.randrange(1, len(students)), [""] * len(header))
        maxima = labelled(
            dice.choice(["Out of", "Max", "Max marks", "Marks available", "Possible", "Marks"]),
            (own[1] for own in columns),
        )
        top = [maxima, header] if self.stated == "above" else [header, maxima] if self.stated == "row" else [header]
        if dice.random() < 0.2:
            top.append(labelled("Topic", (dice.choice(TOPICS) if own[3] else "" for own in columns)))
        foot = [
            labelled(label, (self._summary(SUMMARIES[label], own) for own in columns))
            for label in dice.sample(list(SUMMARIES), dice.choice([0, 0, 1, 2]))
        ]
        foot += [maxima] * (self.stated == "foot")
        gap, note = [[""] * len(header)], [["Resit on Friday"] + [""] * (len(header) - 1)]
        return [*top, *students, *gap * (dice.random() < 0.5), *foot, *(gap + note) * (dice.random() < 0.1)]

    @staticmethod
    def _summary(kind, column):
        _, most, cells, asked = column
        given = [cell for cell in cells if not isinstance(cell, str)]
        if not asked or not given:
            return ""
        mean = sum(given) / len(given)
        return {"mean": round(mean, 2), "sum": sum(given), "most": max(given), "share": f"{mean / most:.0%}"}[kind]

    def upload(self):
        if self.dice.random() < 0.15:
            buffer = io.BytesIO()
            with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
                sheet = book.add_worksheet()
                for number, row in enumerate(self.rows):
                    sheet.write_row(number, 0, row)
            return Upload("marks.xlsx", buffer.getvalue())
        text = io.StringIO()
        rows = [[f"{cell:g}" if isinstance(cell, float) else cell for cell in row] for row in self.rows]
        width = max(map(len, rows))
        csv.writer(text, delimiter=self.dice.choice(",,;\t")).writerows(row + [""] * (width - len(row)) for row in rows)
        return Upload("marks.csv", text.getvalue().encode())

    def agrees_with(self, receipt):
        """Whether each student has their credits, in the questions' order."""
        found = {}
        for student, _, credit in receipt.table().itertuples(index=False):
            found.setdefault(student, []).append(round(credit, 6))
        given = {name: [round(own, 6) for own in row if own is not None] for name, row in self.marks.items()}
        return found == {name: row for name, row in given.items() if row}
