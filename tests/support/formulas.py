"""Random formulas for property tests. `tests.support.truth` evaluates them independently."""

SMOOTH = ["sin", "cos", "tanh", "atan", "asinh", "erf", "sigmoid", "softplus", "sech"]
RESTRICTED = ["ln", "sqrt", "log1p", "asin", "acosh", "atanh", "log2", "tan", "cbrt"]
ROUGH = ["abs", "relu", "sign", "floor", "ceil", "sqrt", "cbrt"]


def random_formula(rng, names=("x", "y"), depth=4, functions=SMOOTH + RESTRICTED, branches=False):
    """`branches` adds max, min, hypot and where."""

    def grow(depth):
        if depth == 0 or rng.random() < 0.1:
            return rng.choice([*names, *names, "1", "2", "3", "0.5"])
        a, b, choice = grow(depth - 1), grow(rng.randrange(depth)), rng.random()
        if choice < 0.3:
            return f"{rng.choice(functions)}({a})"
        if choice < 0.4:
            return f"({a})^{rng.choice(['2', '3', '(-1)', '1.5', '2'])}"
        if choice < 0.45:
            return f"(-{a})"
        if branches and choice < 0.55:
            return f"{rng.choice(['max', 'min', 'hypot'])}({a}, {b})"
        if branches and choice < 0.65:
            test = f"{rng.choice(names)} {rng.choice(['<', '>=', '==', '>'])} {grow(0)}"
            return f"where({test}, {a}, {b})"
        return f"({a} {rng.choice('++--**/')} {b})"

    return grow(depth)


def random_point(rng, names=("x", "y")):
    """Decimal text, so that the point is exactly what was typed."""
    return {name: f"{rng.uniform(-2, 3):.4f}" for name in names}


def at_text(point):
    return ",".join(f"{name}={value}" for name, value in point.items())
