"""The sample's concepts, each with a way to write a question on it and the slips that students make."""

from collections.abc import Callable
from fractions import Fraction
from math import gcd, lcm
from typing import NamedTuple


class Numbers(NamedTuple):
    """Two different proper fractions in their lowest terms, a/b and c/d, and a small multiplier."""

    a: int
    b: int
    c: int
    d: int
    k: int

    @property
    def first(self) -> Fraction:
        return Fraction(self.a, self.b)

    @property
    def second(self) -> Fraction:
        return Fraction(self.c, self.d)


class Written(NamedTuple):
    text: str
    key: object
    slips: tuple[object, ...]  # the commonest first


class Concept(NamedTuple):
    name: str
    unit: str
    needs: tuple[str, ...]
    write: Callable[[Numbers], Written]


def _times(n: Numbers) -> Written:
    left = n.b + 2
    right = n.d + 1
    return Written(f"Work out {left} × {right}", left * right, (left * (right - 1), left + right, left * (right + 1)))


def _factors(n: Numbers) -> Written:
    left = n.b * n.k
    right = n.d * n.k
    text = f"Find the highest common factor of {left} and {right}"
    return Written(text, gcd(left, right), (lcm(left, right), min(left, right), 1))


def _meaning(n: Numbers) -> Written:
    text = f"A bag holds {n.a} red and {n.d} blue counters. What fraction are red?"
    whole = n.a + n.d
    return Written(text, f"{n.a}/{whole}", (f"{n.a}/{n.d}", f"{n.d}/{whole}", f"{whole}/{n.a}"))


def _equivalent(n: Numbers) -> Written:
    below = n.b * n.k
    return Written(f"Fill the gap: {n.first} = ?/{below}", n.a * n.k, (n.a + below - n.b, n.a, n.a + n.k))


def _simplifying(n: Numbers) -> Written:
    above = 2 * n.k * n.a
    below = 2 * n.k * n.b
    slips = f"{above // 2}/{below // 2}", f"{n.a}/{below}", f"{n.b}/{n.a}"
    return Written(f"Write {above}/{below} in its simplest form", n.first, slips)


def _comparing(n: Numbers) -> Written:
    text = f"Which is larger, {n.first} or {n.second}?"
    return Written(text, max(n.first, n.second), (min(n.first, n.second), "They are equal"))


def _adding_like(n: Numbers) -> Written:
    below = n.b + n.d
    total = n.a + n.c
    slips = f"{total}/{2 * below}", f"{n.a * n.c}/{below}", total
    return Written(f"Work out {n.a}/{below} + {n.c}/{below}", Fraction(total, below), slips)


def _adding_unlike(n: Numbers) -> Written:
    slips = f"{n.a + n.c}/{n.b + n.d}", f"{n.a + n.c}/{n.b * n.d}", n.first * n.second
    return Written(f"Work out {n.first} + {n.second}", n.first + n.second, slips)


def _mixed(n: Numbers) -> Written:
    slips = f"{n.k + n.a}/{n.b}", f"{n.k * n.a}/{n.b}", f"{n.k * n.b}/{n.b}"
    return Written(f"Write {n.k} {n.first} as an improper fraction", n.k + n.first, slips)


def _multiplying(n: Numbers) -> Written:
    slips = n.first / n.second, f"{n.a * n.c}/{n.b + n.d}", n.first + n.second
    return Written(f"Work out {n.first} × {n.second}", n.first * n.second, slips)


def _dividing(n: Numbers) -> Written:
    return Written(f"Work out {n.first} ÷ {n.second}", n.first / n.second, (n.first * n.second, n.second / n.first))


def _decimals(n: Numbers) -> Written:
    below = (4, 5, 20, 25, 50)[n.d % 5]
    above = n.a * n.k % below or 1
    slips = f"{above}.{below}", f"0.{above}{below}", f"{below / above:.3g}"
    return Written(f"Write {above}/{below} as a decimal", f"{above / below:g}", slips)


NUMBER, FRACTIONS, CALCULATING = "Number facts", "Understanding fractions", "Calculating with fractions"

# In teaching order.
CONCEPTS = (
    Concept("Times tables", NUMBER, (), _times),
    Concept("Factors and multiples", NUMBER, ("Times tables",), _factors),
    Concept("Meaning of a fraction", FRACTIONS, (), _meaning),
    Concept("Equivalent fractions", FRACTIONS, ("Factors and multiples", "Meaning of a fraction"), _equivalent),
    Concept("Simplifying fractions", FRACTIONS, ("Equivalent fractions",), _simplifying),
    Concept("Comparing fractions", FRACTIONS, ("Equivalent fractions",), _comparing),
    Concept("Fractions as decimals", FRACTIONS, ("Comparing fractions",), _decimals),
    Concept("Adding like fractions", CALCULATING, ("Meaning of a fraction",), _adding_like),
    Concept("Adding unlike fractions", CALCULATING, ("Adding like fractions", "Equivalent fractions"), _adding_unlike),
    Concept("Mixed numbers", CALCULATING, ("Adding like fractions",), _mixed),
    Concept("Multiplying fractions", CALCULATING, ("Simplifying fractions",), _multiplying),
    Concept("Dividing fractions", CALCULATING, ("Multiplying fractions", "Mixed numbers"), _dividing),
)
