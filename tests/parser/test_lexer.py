import random

from adcli.parser import lexer


def test_the_quick_pattern_cuts_as_the_full_one_does():
    rng, quick = random.Random(3), 0
    parts = [*"xe1.0_()[],;\n +-*/^=%#<>", "log_", "np", "1e", "**", "x[0]", "sin", "\t"]
    for _ in range(20_000):
        text = "".join(rng.choices(parts, k=rng.randint(1, 5)))
        if pieces := lexer._ordinary_pieces(text):
            assert pieces == lexer._pieces(lexer._TOKEN, text), text
            quick += 1
    assert quick > 3000
