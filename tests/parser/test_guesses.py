"""Names that were run together, definitions out of order, and named values in --wrt."""

import math

import pytest

from adcli import Formula
from adcli.analysis.task import formula_task
from adcli.diagnostics import InputError
from adcli.parser import read
from tests.parser.checks import check_graph, in_python, values

AT = {"a": 0.3, "b": 2.5, "c": 1.1, "t": 0.4, "x": 1.7, "y": 0.6, "x1": 2.0, "x2": 5.0}

GUESSES = [
    ("x^3 + y^3 - 6xy", "x**3 + y**3 - 6*x*y"),
    ("x1x2 + ln(x1)", "x1*x2 + log(x1)"),
    ("sqrt(b^2 - 4ac)", "sqrt(b*b - 4*a*c)"),
    (r"\frac{ab^2}{2}", "a*b*b/2"),
    ("xe^x", "x*exp(x)"),
    ("2sinxcosx", "sin(2*x)"),
    ("xlnx + xcosy", "x*log(x) + x*cos(y)"),
    ("x*sin(xy)", "x*sin(x*y)"),
    ("acsinx1cosy - btlnx2", "a*c*sin(x1)*cos(y) - b*t*log(x2)"),
    ("e^(2tansqrtx) + logsinx", "exp(2*tan(sqrt(x))) + log(sin(x))"),
    ("ae^(-b*t) + xe^(2*x)", "a*exp(-b*t) + x*exp(2*x)"),
    ("pix^2", "pi*x*x"),
    ("f = x^2 + 2*y; x = sin(t); y = cos(t)", "sin(t)**2 + 2*cos(t)"),
    ("f(x, y) = x*y; x = 2*t; y = x + t", "6*t*t"),
    ("f = x^2; f += y; x = t; y = 2*x", "t*t + 2*t"),
    ("s = a; u = s*z; z = s + 1; s = b; u + s", "a*(a + 1) + b"),
    ("x + y; x - y; y = 2*t", "x + 2*t, x - 2*t"),
    ("f = xy + x/y; xy = 3", "3 + x/y"),
]


@pytest.mark.parametrize(("typed", "python"), GUESSES)
def test_a_guess_is_what_the_author_meant_and_says_so(typed, python):
    graph, _, notes = read(typed)
    check_graph(graph)
    assert values(graph, **AT) == pytest.approx(in_python(python, **AT))
    assert notes


@pytest.mark.parametrize(
    "typed",
    [
        "rate*time + t",
        "Vmax*S/(Km + S)",
        "dx/x",
        "age + a",
        "cost*t",
        "P*(1 + r)^T",
        "mu + m + u",
        "fx*x/z + cx",
        "a^Tc*b",
        "constant + unitcost + distance",
        "length/width + EBITDA",
    ],
)
def test_ordinary_names_stay_whole_with_no_note(typed):
    graph, _, notes = read(typed)
    assert set(graph.inputs) == set("".join(c if c.isalpha() else " " for c in typed).split())
    assert not notes


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("L₁sinθ₁ + L₂sin(θ₁ + θ₂)", "L_1 L_2 θ_1 θ_2"),
        ("mgsinθ + RTlnK", "m g θ R T K"),
        ("I_0cos^2 θ", "I_0 θ"),
        (r"\sqrt{N_Ak_BT} \ln N_A", "N_A k_B T"),
        ("C(t) = e^{-k_et}", "k_e t"),
        ("x^T Σ x", "x Σ"),
    ],
)
def test_a_function_or_a_subscript_swallows_no_factor(typed, names):
    assert set(read(typed).graph.written.inputs) == set(names.split())


@pytest.mark.parametrize(
    "typed",
    [
        "ρghA",
        "GMmr + r",
        "C_pT + T",
        "a_nx^n",
        "a*sinθ1",
        "Σ_i B_i",
        "Acos(x)",
        "k_B T/e",
        "mv_{0}^2",
        r"\frac{3}{2}Nk_BT",
        "U = nC_vT",
        "$AC_Dv^2$",
        "ρghA_12",
    ],
)
def test_what_stays_whole_but_is_no_word_has_a_note(typed):
    assert read(typed).notes


@pytest.mark.parametrize("typed", ["0.5*mv^2", "A*cos(wt + b)", "D*e^(-k_et)", "2*k_BT + T"])
def test_a_textbooks_product_among_signs_has_a_note(typed):
    assert "one variable" in read(typed).notes[0].message


@pytest.mark.parametrize("typed", ["(1/12)*(bh^3)", "(1/12)*bh^3", "C0 erfc(x/(2*sqrt(Dt)))"])
def test_a_sign_that_only_settles_a_fraction_costs_no_note(typed):
    assert "one variable" in read(typed).notes[0].message


@pytest.mark.parametrize("typed", ["V_GS - V_T", "x_ij + T_amb", r"\frac{V_max S}{K_m + S}"])
def test_a_long_subscript_alone_has_none(typed):
    assert not read(typed).notes


def test_a_word_with_a_subscript_has_none():
    assert not read("rate_1 + 2 SOC_max + lr_decay + dt_max + Vmax_f + dN_dt + x_hat_1").notes


def test_sizes_of_type_are_passed_over():
    assert set(read(r"$\large 2x \space y$").graph.inputs) == {"x", "y"}


def test_a_name_that_may_be_a_product_has_a_note_until_wrt_settles_it():
    graph, _, notes = read("ax^2 + c")
    assert list(graph.inputs) == ["ax", "c"]
    assert "a*x" in notes[0].message
    assert list(formula_task("ax^2 + c", wrt="x").graph.inputs) == ["a", "c", "x"]


def test_a_sign_elsewhere_does_not_make_a_product_one_name():
    assert "k*t" in read("t*e^(-kt)").notes[0].message
    assert list(formula_task("t*e^(-kt)", wrt="t").graph.inputs) == ["k", "t"]


def test_wikipedias_latex():
    graph = read(r"{\displaystyle L(\hat{y}, y)=(\hat y - y)^{2}}").graph
    assert values(graph, y_hat=3.0, y=1.0) == [4]


def test_bare_values_are_counted_before_anything_is_guessed():
    assert list(read("x + xy + y", ["1, 2, 3"]).point) == ["x", "xy", "y"]
    assert list(read("x + xy + y", ["1, 2"]).point) == ["x", "y"]


@pytest.mark.parametrize(
    ("typed", "at", "python"),
    [
        ("a = -x; y += a*t; x = x + y*t; x", [], "x + (y - x*t)*t"),
        ("a = b + 1; b = 2*a", ["b=1"], "2*(b + 1)"),
        ("def f(x, y):\n u = x\n x = y\n return u*x", [], "x*y"),
        ("a = e^x; e = a - y; e^2", [], "(exp(x) - y)**2"),
    ],
)
def test_rebinding_runs_from_the_top(typed, at, python):
    graph, _, notes = read(typed, at)
    assert values(graph, **AT) == pytest.approx(in_python(python, **AT))
    assert not notes


def test_a_time_steps_last_update_is_its_output():
    graph, _, (note,) = read("a = -x; y += a*t; x = x + y*t")
    assert values(graph, **AT) == pytest.approx(in_python("x + (y - x*t)*t", **AT))
    assert note.message.endswith("not an output: y")


def test_a_definition_that_the_point_overrules_has_a_note():
    assert "later definition" in read("f = x^2; x = sin(t)", ["x=1, t=2"]).notes[0].message


def test_a_cycle_of_definitions_is_refused():
    with pytest.raises(InputError, match="depend on each other: a, b"):
        read("f = a; a = b + 1; b = 2*a")


def test_a_long_chain_of_definitions_costs_no_stack():
    text = ";".join(f"t{i} = t{i + 1} + 1" for i in range(5_000))
    assert values(read(text).graph, t5000=0.0) == [5_000]


@pytest.mark.parametrize("ending", ["", "; f"])
def test_an_array_set_item_by_item_is_given_in_index_order(ending):
    graph = read("f[0] = x; f[10] = y; f[2] = -f[0] - f[10]" + ending).graph
    assert list(graph.output_names) == ["f[0]", "f[2]", "f[10]"]
    assert values(graph, x=1.0, y=2.0) == [1, -3, 2]


def test_a_vector_parameter_stands_for_its_items():
    assert list(read("lambda w, b: w[1]*b + w[0]").graph.inputs) == ["w[0]", "w[1]", "b"]


def test_wrt_takes_a_named_value():
    answer = Formula("S = 100; C = S^2*K").grad("K=2", wrt="S,K")
    assert answer["jacobian"] == [[400, 10_000]]
    answer = Formula("z = w*x; L = sin(z) + w").grad("w=2, x=pi/7", wrt="z")
    assert answer["jacobian"][0] == pytest.approx([math.cos(2 * math.pi / 7)])
    assert answer["value"] == pytest.approx([math.sin(2 * math.pi / 7) + 2])


@pytest.mark.parametrize(
    ("typed", "at", "wrt", "cause"),
    [
        ("z = 1; z += 1; z^2", [], ["z"], "more than once"),
        ("z = 2*x", ["x=1"], ["z"], "as an output"),
    ],
)
def test_wrt_refuses_a_named_value_that_has_no_one_adjoint(typed, at, wrt, cause):
    with pytest.raises(InputError, match=cause):
        formula_task(typed, at, ",".join(wrt))


def test_a_free_index_beside_its_array_has_a_note():
    notes = read(r"\frac{e^{z_i}}{\sum_j e^{z_j}}").notes
    assert any("z_i is read as a variable of its own" in note.message for note in notes)


@pytest.mark.parametrize("text", ["x^3/3 + x^2/2", "m*L^2/3", "x^2/3 + y^2/4"])
def test_an_ordinary_power_over_a_number_has_no_note(text):
    assert read(text).notes == []


@pytest.mark.parametrize(
    "text",
    [
        *(r"x^{\mathsf{T}} A x", r"x^\mathsf{T} A x", r"x^{\mathsf T} A x", r"x^{\mathrm{T}} A x"),
        *("T = x^T A x", "T = x^TAx", f"T = {'0 + ' * 30}x^T A x"),
    ],
)
def test_a_transpose_in_any_font_or_beside_a_result_named_t_is_no_power(text):
    assert read(text).graph.written.input_shapes == {"A": (3, 3), "x": (3,)}


def test_a_t_that_is_set_elsewhere_is_an_exponent():
    assert list(read("y = a^T*b; T = 3").graph.inputs) == ["a", "b"]


def test_an_ambiguity_names_the_guess_that_it_rests_on():
    with pytest.raises(InputError, match="ambiguous") as caught:
        read("pKa + log(A/HA)")
    assert "HA is read as H*A" in caught.value.help


@pytest.mark.parametrize(
    "typed", ["y = acosh(x/a)", "acos(t) + b*sin(t)", "x = acos θ", "asin(ωt)"]
)
def test_an_inverse_function_that_may_be_a_product_has_a_note(typed):
    assert "a times" in str(read(typed).notes)


@pytest.mark.parametrize("typed", ["acos(t)", "asin(x/a)", "2*acosh(x/a)", "math.asin(θ)"])
def test_one_that_is_plainly_meant_has_none(typed):
    assert not read(typed).notes


@pytest.mark.parametrize(
    ("typed", "said"), [("L = m r × v", "cross product"), ("v(t) = 170 sin(120πt) V", "unit")]
)
def test_a_cross_product_and_a_unit_have_notes(typed, said):
    assert said in str(read(typed).notes)


@pytest.mark.parametrize("typed", ["V = l x w x h", "Q = m x c x T"])
def test_a_chain_of_x_signs_has_a_note(typed):
    assert "times sign" in str(read(typed).notes)


@pytest.mark.parametrize("typed", ["m = 2 kg\nE = m*v^2", "R = 100ohm; P = I^2*R", "L = 2 m; F*L"])
def test_a_constants_unit_has_a_note(typed):
    assert "not as a unit" in str(read(typed).notes)


def test_a_multiple_of_a_variable_is_no_unit():
    assert not read("M = 2m; F*M").notes
    assert not read("M = 2 m; F*M", ["m=1,F=2"]).notes


@pytest.mark.parametrize(
    ("typed", "product"),
    [("N_0 exp(-k_dt)", "k_d*t"), ("½ρv²C_DA", "C_D*A"), ("mc_p*(T_2 - T_1)", "m*c_p")],
)
def test_a_subscript_may_run_into_the_next_factor(typed, product):
    assert f"not as {product}" in str(read(typed).notes)


def test_d_is_a_coefficient_after_a_b_and_c():
    assert "not as d*y" in str(read("ax - bxy, cxy - dy").notes)


@pytest.mark.parametrize("typed", [r"\frac{u \cdot v}{v \cdot v} v", "(a·b)/(b·b)"])
def test_a_projection_has_a_note(typed):
    assert "dot product" in str(read(typed).notes)


def test_a_delta_that_stands_alone_too_is_a_coefficient():
    assert set(read("y = (1-δ)K + δL").graph.inputs) == {"δ", "K", "L"}
    assert set(read("y = δx/x").graph.inputs) == {"δx", "x"}
    assert "not as δ*K" in read("Q*(δK^r + (1 - δ)*L^r)").notes[0].message


def test_a_word_after_a_latex_subscript_sign_has_a_note():
    assert "only one letter" in read(r"\sigma_prime + 1").notes[0].message
    assert not read(r"\sigma_{prime} + 1").notes
