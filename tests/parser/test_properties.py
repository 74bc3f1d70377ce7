"""Seeded random formulas in mixed dialects, and seeded random rubbish."""

import math
import random

import pytest

from adcli.parser import parse_formula
from tests.parser.checks import PIECES, check_graph, read_or_refuse, values

AT = {"x": 0.8, "y": 1.9, "theta_1": -0.3}
LEAVES = {
    "x": 0.8,
    "𝑦": 1.9,
    r"\theta_{1}": -0.3,
    "θ₁": -0.3,
    "3": 3,
    "2.5e-1": 0.25,
    "π": math.pi,
    "np.e": math.e,
}
SUM, PRODUCT, SIGN, POWER, ATOM = range(5)

# A form's spellings, how tightly it binds, how tightly each part must, and its value.
FORMS = [
    (["A + B", "A+B", "A +\nB"], SUM, (SUM, PRODUCT), lambda a, b: a + b),
    (["A - B", "A−B"], SUM, (SUM, PRODUCT), lambda a, b: a - b),
    (["A*B", "A .* B", "A×B", r"A \cdot B"], PRODUCT, (PRODUCT, SIGN), lambda a, b: a * b),
    (["(A)(B)", r"{A}\,{B}"], PRODUCT, (SUM, SUM), lambda a, b: a * b),
    (["A/exp(B)", "A ÷ e^{B}"], PRODUCT, (PRODUCT, SUM), lambda a, b: a / math.exp(b)),
    ([r"\frac{A}{\cosh(B)}"], ATOM, (SUM, SUM), lambda a, b: a / math.cosh(b)),
    (["-A", "–A"], SIGN, (SIGN,), lambda a: -a),
    (["A^2", "A**2", "A²", "A^{2}"], POWER, (ATOM,), lambda a: a**2),
    (["sin(A)", "Sin[A]", r"\sin\left(A\right)", "math.sin(A)"], ATOM, (SUM,), math.sin),
    (["cos^2(A)", "cos²(A)"], POWER, (SUM,), lambda a: math.cos(a) ** 2),
    ([r"\left|A\right|", "|(A)|", "abs(A)"], ATOM, (SUM,), abs),
    (["max(A, B)", "(A if A > B else B)", "(A < B ? B : A)"], ATOM, (SUM, SUM), max),
]


def formula(rng, depth, least=SUM):
    """Some text with no more brackets than it needs, and its value."""
    if not depth:
        return rng.choice(list(LEAVES.items()))
    spellings, binds, needs, function = rng.choice(FORMS)
    texts, numbers = zip(*(formula(rng, rng.randrange(depth), n) for n in needs), strict=True)
    text = rng.choice(spellings).translate(dict(enumerate(texts, ord("A"))))
    return f"({text})" if binds < least else text, function(*numbers)


def test_a_random_formula_has_the_value_that_it_was_built_to_have():
    rng = random.Random(1)
    for _ in range(2_000):
        text, value = formula(rng, 4)
        graph = parse_formula(text, AT).graph
        check_graph(graph)
        assert values(graph, **AT) == pytest.approx([value], rel=1e-9, abs=1e-12), text


def test_rubbish_is_read_or_cleanly_refused():
    rng = random.Random(2)
    read = 0
    for _ in range(20_000):
        text, *at = "".join(rng.choices(PIECES, k=rng.randint(1, 7))).split("§")
        read += read_or_refuse(text, at)
    assert read > 500
