"""A tidy class of 30 invented students and a simulated term, with no text, choices or part marks."""

from pathlib import Path

import pandas as pd

from kt_core.simulation import Course, Simulated, simulate

ONE_CLASS_FILES = [
    Path(__file__).parent / "one-class" / f"{name}.csv" for name in ("responses", "qmatrix", "prerequisites")
]
NAMES = (
    "Amara Okonjo, Ben Thistlewood, Chloé Marchand, Dev Raghunath, Elif Karaduman, Finn Galloway, Grace Oyelaran, "
    "Hugo Lindgren, Isla Penrose, Jun Takemura, Kofi Ansah, Lucía Barrantes, Mateo Quiroga, Nadia Haddou, "
    "Oscar Whitlow, Priya Nandakumar, Quentin Ashby, Rosa Valente, Samir Darwish, Tess Holloway, Umar Siddiq, "
    "Vera Kovalenko, Wei Luo, Ximena Ibarra, Yusuf Demirel, Zofia Wróbel, Arlo Fenwick, Bea Santangelo, "
    "Callum Rennick, Dalia Mansour"
)

# Each concept with its prerequisites, in teaching order.
CURRICULUM = {
    "Factors and multiples": ["Times tables"],
    "Equivalent fractions": ["Factors and multiples", "Meaning of a fraction"],
    "Simplifying fractions": ["Equivalent fractions"],
    "Comparing fractions": ["Equivalent fractions"],
    "Adding like fractions": ["Meaning of a fraction"],
    "Adding unlike fractions": ["Adding like fractions", "Equivalent fractions"],
    "Mixed numbers": ["Adding like fractions"],
    "Multiplying fractions": ["Simplifying fractions"],
    "Dividing fractions": ["Multiplying fractions", "Mixed numbers"],
    "Fractions as decimals": ["Comparing fractions"],
}


def one_class() -> Simulated:
    edges = [(prerequisite, concept) for concept, needed in CURRICULUM.items() for prerequisite in needed]
    made = simulate(
        Course(absence=0.04), seed=3, prerequisites=pd.DataFrame(edges, columns=["prerequisite", "concept"])
    )
    names = dict(zip(made.truth.index, NAMES.split(", "), strict=True))
    responses = made.responses.assign(student=made.responses.student.cat.rename_categories(names))
    return Simulated(responses.astype({"correct": int}), made.qmatrix, made.prerequisites, made.truth.rename(names))
