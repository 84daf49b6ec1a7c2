"""Reads the mathematics in a question, which word vectors and text models make little of."""

import re
import unicodedata

# LaTeX and typographic signs, in the order in which they become what a teacher would type.
_TYPED = [
    (r"\\(?:left|right|displaystyle|textbackslash|rm|quad|qquad)(?![a-z])|\\[,;! n](?![a-z])|[$~]", " "),
    (r"\\(?:text[a-z]*|math[a-z]*|operatorname|uline|underline|overline|begin|end)(?![a-z])", " "),
    (r"\\[dt]?frac\s*\{\s*(\w+)\s*\}\s*\{\s*(\w+)\s*\}", r" \1/\2 "),
    (r"\\[dt]?frac\s*\{((?:[^{}]|\{[^{}]*\})*)\}\s*\{((?:[^{}]|\{[^{}]*\})*)\}", r" (\1)/(\2) "),
    (r"\\[dt]?frac\s*(\d)\s*(\d)", r" \1/\2 "),
    (r"\\sqrt|\bsqrt\b", "√"),
    (r"\\(?:times|cdot)(?![a-z])|(?<=[\d)])\s*\*\s*(?=[\d(-])|(?<=\d) x (?=[\d(-])", " × "),
    (r"\\div(?![a-z])", " ÷ "),
    (r"\\leq?(?![a-z])|<=", " ≤ "),
    (r"\\geq?(?![a-z])|>=", " ≥ "),
    (r"\\(?:lt|textless)(?![a-z])", " < "),
    (r"\\(?:gt|textgreater)(?![a-z])", " > "),
    (r"\^\s*\{?\s*\\circ\s*\}?", "°"),
    (r"\\pi(?![a-z])", "π"),
    (r"\\int(?![a-z])", " ∫ "),
    (r"\\[lc]?dots", "..."),
    (r"[−–]", "-"),
    (r"[{}]", ""),
    (r"\\|_{2,}", " "),
    (r"\s+", " "),
]
_RAISED = re.compile(r"[⁻⁰¹²³⁴-⁹]+")

_LETTER = r"(?<![a-zA-Z'’])[b-z](?![a-zA-Z'’])"  # "a" is more often a word
_FRACTION = r"\d+\s*/\s*\d+"
_TERM_END = r"[\d)a-z]"
# What a teacher would call each piece of notation.
_GLOSSES = {
    "fractions": _FRACTION,
    "mixed numbers": rf"\d {_FRACTION}",
    "add fractions": rf"{_FRACTION}\s*\+\s*(\d+ )?{_FRACTION}",
    "subtract fractions": rf"{_FRACTION}\s*-\s*(\d+ )?{_FRACTION}",
    "multiply fractions": rf"{_FRACTION}\)?\s*×|×\s*\(?-?\s*{_FRACTION}",
    "divide fractions": rf"{_FRACTION}\)?\s*÷|÷\s*\(?-?\s*{_FRACTION}",
    "rational expressions": rf"/\s*\([^)]*{_LETTER}",
    "decimals": r"(?<![£\d])\d+\.\d",
    "percentages": r"\d\s*%",
    "ratio": r"\d\s*:\s*\d(?!\d\b)|\d : \d",
    "clock time": r"\b[012]?\d:[0-5]\d\b|\d ?[ap]\.?m\b",
    "negative numbers, integers": r"(^|[(×÷=,:+-]|[a-z]{2} )\s*-\s?\d",
    "addition": r"\d\)?\s*\+\s*\(?-?\d+(?![\d/a-z])",
    "subtraction": r"\d\)?\s*-\s*\(?-?\d+(?![\d/a-z])",
    "multiplication": "×",
    "division": "÷",
    "powers, exponents, indices": rf"{_TERM_END}\s*\^",
    "standard form, scientific notation": r"×\s*10\s*\^",
    "square roots": "√",
    "algebra, expressions": rf"\d{_LETTER}|{_LETTER}\s*[+^]",
    "polynomials": rf"{_LETTER}\^\d[^=]*[+-]\s*\d*[a-z]",
    "quadratic": rf"{_LETTER}\^2\s*[+=-]",
    "brackets": rf"{_TERM_END} ?\(\s*-?\d*[a-z]\s*[+-]",
    "equations": rf"{_LETTER}[^=,.;]{{0,30}}=\s*[-(\d]|=[^=,.;]{{0,30}}\d{_LETTER}",
    "simultaneous equations, systems": r"x\s*[+-]\s*\d*\s*y\s*=.{1,20}[xy].{0,12}=",
    "linear graphs, lines": r"\by\s*=[^=^,;]{0,12}x(?![a-z^])",
    "inequalities": "[<>≤≥]",
    "absolute value": r"\|[^|]{1,20}\|",
    "coordinates, points": r"\(\s*-?[\d.]+\s*,\s*-?[\d.]+\s*\)",
    "sequences": r"(\d+\s*,\s*){3}[^a-z]{0,30}(\.\.\.|\?)",
    "functions": r"\b[fgh]\s*\(\s*-?\w\s*\)",
    "trigonometry": r"\b(sin|cos|tan|sec|csc|cot)(?![a-z])",
    "logarithms": r"\b(log|ln)(?![a-z])",
    "limits": r"\blim(?![a-z])",
    "derivatives": r"\bdy?\)?/\(?d[xt]\b|\b[fgy]\s*['′](?!s)",
    "integrals": "∫",
    "probability": r"\bP\s*\(",
    "angles": r"\d\s*°(?!\s*[CF])|∠",
    "circles": "π",
}
_COMPILED = {gloss: re.compile(pattern) for gloss, pattern in _GLOSSES.items()}


def typed(text: str) -> str:
    """The text as it would be typed on one line: "\\frac{1}{2} x²" becomes "1/2 x^2"."""
    text = _RAISED.sub(lambda raised: f"^{raised[0]}", text)
    text = unicodedata.normalize("NFKC", re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)).replace("⁄", "/")
    for pattern, replacement in _TYPED:
        text = re.sub(pattern, replacement, text)
    return text.strip()


def glosses(text: str) -> list[str]:
    """The names of the notation in a typed text: "fractions" and "add fractions" for "1/3 + 1/4"."""
    return [gloss for gloss, pattern in _COMPILED.items() if pattern.search(text)]


def shape(text: str) -> list[str]:
    """A typed text's words and signs, with every number as 0 and every unknown as x."""
    text = re.sub(_LETTER, "x", re.sub(r"\d+(,\d{3})*", "0", text.lower()))
    return re.findall(r"[^\W\d_]+|\S", text)
