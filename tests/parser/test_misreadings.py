"""What a reader of the printed formula would take it to mean, and refusals that name the cause."""

import pytest

from adcli import Formula
from adcli.diagnostics import InputError
from adcli.parser import read
from tests.parser.checks import floats, values
from tests.support.running import answer, invoke

V, X = "v=[1,-2,3]", "X=[[1,2],[4,4]]"
HYPOTHESIS = r"\theta_0 + \sum_{j=1}^{%s} \theta_j x_j"
CASES = r"\begin{cases} x & x > 0 \\ 7 & %s"
ANNUITY = 5 * (1 - 1.1**-4) / 0.1


def notes(text, at=None):
    return " ".join(note.message for note in read(text, [at] if at else []).notes)


@pytest.mark.parametrize(
    "text",
    ["U = -e^2/(4*pi*eps*r)", "F = e*E", "e*B/m", "h/(2*e)*f", "e/m", "a*(1 - e)", "pow(e, 2)*x"],
)
def test_e_as_a_factor_or_under_a_constant_power_has_a_note(text):
    assert "2.718" in notes(text)
    assert "2.718" not in notes(text, "e=0.5")


def test_the_note_points_at_the_e_that_is_doubtful():
    (note,) = read("I*e^(e*V/k)").notes
    assert note.span == (5, 6)


@pytest.mark.parametrize(
    "text",
    [
        *("e^x", "x/e", "x^e", "x + e", "x*e^(-k*t)", "log(x, e)", "pow(e, x)", "np.e*x", "2*e^2"),
        *("a/b*c", "a·b/c", "(a/b)·c", "a/(b·c)", "½·x", r"\frac{a}{b} \cdot c", "a/b × 100"),
        *("Vec[0]*x", "rate*time + t", "x^1 + x^2", "x/1 + x^2/2", "(x^n-1)/(x-1)", "√3/2*x"),
        *("1e-3*x", "2e3*x", "x1 + x2", "x2*y", "2 log_2 x", "2 single"),
    ],
)
def test_ordinary_input_has_no_note(text):
    assert not notes(text)


@pytest.mark.parametrize("text", ["exp(-a/b·c)", "a/b^2 ⋅ c", r"a/b \cdot c", r"\frac{a}{2}/b·c"])
def test_a_centred_dot_after_a_slash_has_a_note(text):
    at, starred = "a=2, b=3, c=5", text.replace("·", "*").replace("⋅", "*").replace(r"\cdot", "*")
    assert "divisor" in notes(text, at)
    assert Formula(text).grad(at)["value"] == Formula(starred).grad(at)["value"]


@pytest.mark.parametrize(
    ("text", "at", "expected"),
    [
        ("pmax(v, 1) + max(v, 0)", V, [4, 4, 6]),
        ("y<-max(v, 0)", V, [3]),
        ("pmax(v[0], v[1])", V, [1]),
        ("v<-abs(y)", "v=-3, y=2", [1]),
        ("x*UnitStep[1] + UnitStep[0]", "x=2", [3]),
        ("sum(UnitStep[v]) + BesselJ[0, x]", f"{V}, x=0", [3]),
        ("UnitStep[1]", "UnitStep=[4,5]", [5]),
        (r"\sum_{t=1}^{T} \frac{C}{(1+r)^t}", "T=4, C=5, r=0.1", [ANNUITY]),
        (r"\sum_{t=1}^T v_t", V, [2]),
        (HYPOTHESIS % 2, "theta=[1,2,3], x=[10,100]", [321]),
        (HYPOTHESIS % "n", "θ=[1,2,3], x=[10,100]", [321]),
        (CASES % r"\text{otherwise.} \end{cases}", "x=-1", [7]),
        (CASES % r"\text{otherwise} \end{cases}.", "x=-1", [7]),
    ],
)
def test_a_formula_has_its_authors_value(text, at, expected):
    graph, point, _ = read(text, [at])
    assert values(graph, **floats(point)) == pytest.approx(expected)


def test_two_sums_may_share_an_index():
    assert Formula(r"\sum_{k=1}^{3} t^k+sum(t^k, k, 1, 3)").grad("t=1")["jacobian"] == [[12]]


def test_a_step_of_a_number_is_no_input():
    assert list(read("x*UnitStep[1] + HeavisideTheta[0]").graph.inputs) == ["x"]


@pytest.mark.parametrize(
    ("text", "at", "said"),
    [
        ("mean(X.*X)", X, "MATLAB"),
        ("sum(1./X)", X, "MATLAB"),
        ("max(X1.*X1)", "X1=[[1,2],[4,4]]", "MATLAB"),
        ("x*DiracDelta[0]", None, "not a call"),
        ("1.38x10^-23*T", None, "power of ten"),
        ("6.02 x10^23*n", None, "power of ten"),
        ("r + gamma(1-d)*Q + gamma^2*V", None, "read as the function"),
        (r"y\log\pi + (1-y)\log(1-\pi)", None, "3.141"),
        ("r + pi + 0.5*(pi - pistar)", None, "3.141"),
        ("g^{00} + x", None, "not as an index"),
        *((text, None, "ending at the 1") for text in ("1/1+e^-x", "1/1+x^2", "K^a L^1-a")),
        ("n*x^n-1", "n=3, x=2", "exponent longer"),
        ("2π√L/g", None, "before the division"),
        ("5³√x", None, "degree of the root"),
        *((text, None, "a power of e needs ^") for text in ("e−x", "e-2x", "3e2x")),
        ("P(1+r)n", None, "a power needs ^"),
        ("x2 + 3x", None, "not as x^2"),
        ("abs(1 + j*ω*R)", None, "not imaginary"),
        ("tr(exp(X))", X, "item by item"),
        ("log.(10, x)", None, "Julia"),
        ("Re^1/2", None, "Re is read as one variable"),
        (HYPOTHESIS % 2, "theta=[1,2,3], x=[10,100]", "theta are read as counting from 0"),
    ],
)
def test_a_guess_has_a_note(text, at, said):
    assert said in notes(text, at)


@pytest.mark.parametrize(
    ("text", "at"),
    [("2*x10^2 + gamma(a)*gamma(b)", None), ("2x10^2", "x10=1"), ("y*(1 - π)", "y=1,π=0.3")],
)
def test_a_name_that_is_plainly_meant_has_none(text, at):
    assert not notes(text, at)


@pytest.mark.parametrize(
    ("text", "at", "cause"),
    [
        ("dot(1./X, X)", X, "ambiguous"),
        ("lg(x)", None, "log10(x) or log2(x)"),
        ("Total[v]", V, "unknown function Total"),
        ("EllipticK[k^2]", "k=0.5", "unknown function EllipticK"),
        (r"\sum_{i=1}^N y_i \log p_i + (1-y_i)", "y=[1,0], p=[0.2,0.3]", "outside the sum over i"),
        ("v_0 + v_3", V, "outside its array"),
        ("y ~ Asym/(1+exp(x))", None, "write y = "),
        ("0.664 Re^1/2 Pr^1/3", None, "Re^(1/2)"),
        ("T - 25°C", "T=1", "radians(30)"),
        ("x + x^2 + ...", "x=1", "found `.`"),
        ("sigmod(x)", None, "did you mean sigmoid"),
        ("sqaure(x)", None, "did you mean square"),
    ],
)
def test_a_refusal_names_the_cause(text, at, cause):
    with pytest.raises(InputError) as caught:
        read(text, [at] if at else [])
    assert cause in f"{caught.value.message} {caught.value.help}"


@pytest.mark.parametrize("name", ["lg", "dgamma", "gammainc", "plogis", "erfcx", "sqrtm", "rnorm"])
def test_another_librarys_function_is_not_taken_for_a_misspelling(name):
    with pytest.raises(InputError) as caught:
        read(f"{name}(x)")
    assert caught.value.message == f"unknown function {name}"


@pytest.mark.parametrize(
    ("joined", "meant"),
    [
        ("sinx cosx", "sin(x)*cos(x)"),
        ("sinx*cosx", "sin(x)*cos(x)"),
        ("sin x lnx", "sin(x)*ln(x)"),
        ("secx tanx", "sec(x)*tan(x)"),
        ("sinθ cosφ", "sin(θ)*cos(φ)"),
        ("√3sinx", "sqrt(3)*sin(x)"),
        (r"\frac{PL^3}{48EI}", "P*L^3/(48*E*I)"),
        ("xE^x + x", "x*exp(x) + x"),
    ],
)
def test_letters_run_together_mean_what_they_do_in_print(joined, meant):
    found, wanted = read(joined).graph, read(meant).graph
    assert found.inputs.keys() == wanted.inputs.keys()
    at = {name: 0.3 + index / 7 for index, name in enumerate(wanted.inputs)}
    assert values(found, **at) == pytest.approx(values(wanted, **at), rel=1e-14)


@pytest.mark.parametrize(
    ("text", "at"),
    [
        ("v^2*sin(2*theta)", "v=10, theta=40"),
        ("cos(a - b)", "a=1, b=-90"),
        ("tan(φ/2)", "φ=23.5"),
        ("m*g*sin(a)", "m=2, a=35, g=9.8"),
        ("d*tan(x)", "d=20, x=37.5"),
    ],
)
def test_an_angle_that_looks_like_degrees_has_a_note(text, at):
    assert "is read in radians" in notes(text, at)


@pytest.mark.parametrize(
    ("text", "at"),
    [
        *((text, "theta=45") for text in ("sin(theta*pi/180)", "sin(radians(theta))", "theta^2")),
        *(("sin(theta)", f"theta={x}") for x in ("6", "pi/4", "1e22")),
        ("sin(w*t)", "w=2, t=30"),
        ("a*x*sin(x)", "a=2, x=35"),
        ("a*sin(t)", "a=2, t=35"),
        ("sin(x)", "x=10"),
    ],
)
def test_any_other_angle_has_none(text, at):
    assert not notes(text, at)


@pytest.mark.parametrize(
    ("doubtful", "plain", "at", "said"),
    [
        (r"\Gamma (T - T_0)", "gamma(x)*gamma(1 - x)", None, "coefficient"),
        ("r + gamma(V - Q)", "gamma(n - 1)", None, "coefficient"),
        ("ln(k) + log(c)", "ln(k) + log(c, 2)", None, "log10"),
        ("10^(a*log(c))", "10^-3*log(c)", None, "log10"),
        ("dot(X, X)", "np.dot(X, X)", X, "matrix product"),
    ],
)
def test_a_convention_has_a_note_only_beside_a_sign_of_another(doubtful, plain, at, said):
    assert said in notes(doubtful, at)
    assert not notes(plain, at)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("int n = 3; double y = x/n;", "floor"),
        ("Sinc[x]", "sin(x)/x"),
        ("bsin(t)", "b*sin("),
        ("log3(x)", "log(…, 3)"),
        ("E = γ m, where γ = 1/v", "part definitions with ;"),
        ("s = 0\nfor k in range(4):\n  s += x", "write a loop as sum("),
        ("function lotka!(du, u)", "leave the ! out"),
    ],
)
def test_a_refusal_says_what_to_write(text, said):
    with pytest.raises(InputError) as refusal:
        read(text)
    assert said in refusal.value.help


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("p = 1/sqrt(2*pi)\n  exp(-x^2/2)", "which leaves out p"),
        ("\\frac{1}{2 a}\n e^{-x}", "new output"),
        (r"\ln x - \frac{2}{x}(x>1)", "not as a restriction"),
        (r"x^2 + 1 \quad x \ge 0", "not as a restriction"),
        (r"F / 3.631 \times 10^{-20}", "in the divisor"),
        ("E/6.626*10^-34", "in the divisor"),
        (r"-2.5 \log(f)", "log10"),
        (r"-2 \log(\frac{k}{3.7 D})", "log10"),
        (r"\frac{L}{D^2(z)}", "read as the product"),
        (r"|\Sigma|^{1/2}", "determinant"),
        ("A * e^(-E/RT)", "not as R*T"),
        (r"\frac{I}{qV_{act}}", "not as q*V_act"),
        ("p(x) = \\frac{1}{\\sqrt{2 \\pi}}\n    e^{-x^2}", "more of the line before"),
    ],
)
def test_what_print_means_otherwise_is_noted_or_refused(text, said):
    try:
        message = notes(text)
    except InputError as refusal:
        message = str(refusal)
    assert said in message


@pytest.mark.parametrize(
    "text",
    [
        *("$\\frac{1}{x}$\n$e^{-x}$", "u = \\sin x\n u^2", "x^2\nx^3", "t = x; y^2", "x*(x > 0)"),
        *("x/2*10^3", r"0.5 \log(x)", "0.3*log(x)", "PV*(1 + r)^n", "a*dT"),
    ],
)
def test_their_ordinary_neighbours_have_no_note(text):
    assert not notes(text)


def test_a_concentration_in_brackets_is_no_subscript():
    with pytest.raises(InputError, match="subscript on a scalar"):
        read("k[A]^m[B]^n", ["k=2, A=3, B=5, m=1, n=2"])


def test_a_transpose_may_be_joined_to_a_subscripted_name():
    assert list(read(r"(w-m)^TS_0^{-1}(w-m)").graph.written.inputs) == ["S_0", "m", "w"]
    assert list(read(r"\Phi_{\rm ref}^2").graph.inputs) == ["Phi_ref"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((x, [5, 12]) for x in (r"X\,u", r"X\;u", r"$X\ u$", r"\left(X\right)u", "X @ \\\n u")),
        *((x, [0, 0.5]) for x in (r"X\u", r"X \ u", r"X\(u)", r"(X\u)*\cos(0)")),
    ],
)
def test_latexs_spaces_and_brackets_are_not_matlabs_backslash(text, expected):
    assert answer("grad", text, "--at", f"{X}, u=[1,2]")["value"] == expected


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (r"\sec {x}^{2}", "not of its argument"),
        ("ln(x³ - 6x)⁵", "power of the logarithm"),
        ("20 * Log(d)", "log10"),
        (r"r_110^{L/20}", "no factor 10"),
        (r"\log_{10}(I)\,\mathrm{dB}", "not as a unit"),
        ("200𝑄 − 25𝑄2", "not as Q^2"),
        ("$x^tAx$", "transpose"),
    ],
)
def test_what_a_web_page_means_otherwise_has_a_note(text, said):
    assert said in notes(text)


def test_a_hat_may_cover_the_subscript():
    assert list(read(r"\hat{y_i} + \hat{y}_i").graph.inputs) == ["y_hat_i"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        *((f"{r}/r^3", "one variable") for r in (r"\mathbf{r}", r"\vec r", "𝐫")),
        (r"\mathcal{L} + L", "one variable"),
        (r"\mathcal{L}\{t^2\}", "not as a transform"),
        (r"\frac{\mathrm{d} y}{\mathrm{d} x}", "not as a derivative"),
        (r"\frac{d^2y}{dx^2}", "not as a derivative"),
        (r"\frac{d\vec{r}}{dt}", "not as a derivative"),
    ],
)
def test_a_font_or_a_differential_that_is_read_as_plain_has_a_note(text, said):
    assert said in notes(text)


@pytest.mark.parametrize("text", [r"\mathcal L = \frac{d^2}{d + 1} \tag{3}", r"d^2/(\mathit{d}+1)"])
def test_a_font_or_an_equation_number_alone_changes_nothing(text):
    assert (values(read(text).graph, d=3), notes(text)) == ([2.25], "")


@pytest.mark.parametrize(
    ("text", "at", "said"),
    [
        ("log(2, (1 + x))", None, "base second"),
        ("LOG(10, 1 - x)", None, "base second"),
        ("sin(360 * (284 + n) / 365)", None, "not in degrees"),
        (r"\cos\left(\frac{360}{365} t\right)", None, "not in degrees"),
        (r"z_i - \sum_j z_j", "z=[1,2,3],i=1", "counting from 0"),
    ],
)
def test_a_convention_has_its_note_however_it_is_bracketed(text, at, said):
    assert said in notes(text, at)


@pytest.mark.parametrize("text", ["x*log(8, 2)", "=LOG(2, A1)", "sin(360*x*pi/180)", "asin(x)*360"])
def test_a_convention_that_the_text_settles_has_none(text):
    assert not notes(text)


def test_a_cell_of_matlabs_is_no_product():
    with pytest.raises(InputError, match="cell array"):
        read("@(W) W{1}.*exp(W{2})")


@pytest.mark.parametrize(
    "text", ["powf(x, 2) - 6", "DSQRT(x*x)", "1d0*dabs(-x)", "logf(t) = t; logf(x)"]
)
def test_typed_functions_are_the_plain_ones_unless_the_formula_defines_them(text):
    assert values(read(text).graph, x=3) == [3]


@pytest.mark.parametrize(
    ("text", "expected"),
    [(r"\|x\|_{10}", (3**10 + 4**10) ** 0.1), (r"\frac{1}{\|x\|_2}", 0.2), ("||x||_inf", 4)],
)
def test_a_norms_whole_subscript_is_its_order(text, expected):
    assert answer("grad", text, "--at", "x=[3,4]")["value"] == [pytest.approx(expected)]


@pytest.mark.parametrize("text", [r"\|v\|_X", "norm(v, v)"])
def test_a_norms_order_is_no_array(text):
    with pytest.raises(InputError, match="is an array"):
        read(text, [f"{V}, {X}"])


@pytest.mark.parametrize(
    ("text", "said"),
    [("√M2/M1", "root"), ("y = 2x, (1.12)", "label"), ("SNR = 10*log(S/N)", "log10")],
)
def test_a_textbooks_line_has_a_note(text, said):
    assert said in notes(text)


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        (r"\dot\theta", "theta_dot"),
        (r"\ddot{q}_1", "q_ddot_1"),
        (r"\hat y_i", "y_hat_i"),
        (r"\hat{\mathrm{r}}", "r_hat"),
    ],
)
def test_an_accent_is_part_of_a_name(typed, name):
    assert list(read(f"2{typed}^2").graph.inputs) == [name]


def test_a_mean_or_a_rate_with_no_value_has_a_note():
    assert "as a mean" in str(notes(r"(x - \bar{x})^2"))
    assert not notes(r"(x - \bar{x})^2", "x=1, x_bar=2")


def test_a_residual_is_transposed_though_a_growth_factor_is_raised():
    assert "T" not in read("(w - y)^T*(w - y)").graph.written.inputs
    assert "T" in read("(1 + r)^T*P").graph.inputs


def test_a_value_that_is_set_again_unused_has_a_note():
    assert "first value is dropped" in str(notes("H(T,V) = T*V; H(T,p) = T + p"))
    assert not notes("s = 0; s = x*y; s = s + x")


def test_an_ambiguous_divisor_shows_all_its_factors():
    with pytest.raises(InputError, match=r"1/\(2\*\(pi\*\(f\*C\)\)\)"):
        read("1/2πfC", ["f=1, C=2"])


def test_a_ratio_of_distances_is_no_derivative():
    assert list(read(r"\frac{d}{d_0}").graph.inputs) == ["d", "d_0"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (r"\[{y = x^2 = x \cdot x}\]", "as a test"),
        ("x*(a*x + b)/(x*(c*x + d) + e)", "this e"),
        ("A*e(B*T)", "a power of e needs ^"),
    ],
)
def test_a_chain_a_fifth_coefficient_and_a_lost_power_have_notes(text, said):
    assert said in str(notes(text))


def test_wikipedias_braces_may_be_inside_dollars():
    graph = read(r"${\displaystyle f(x,y)=x^{2}+y.}$").graph
    assert values(graph, x=3.0, y=1.0) == [10]


def test_matlabs_dotted_signs_keep_names_whole():
    assert not notes("5.74./Re.^0.9")


@pytest.mark.parametrize(
    ("text", "at", "said"),
    [
        (r"f(x; a, b) = a e^{-x/b} \quad x > 0", None, "not as a restriction"),
        ("ln(2)/t½ + t", None, "the variable t_half"),
        ("x*B(a, b)", "x=1, a=2, b=3, B=1", "the product B*"),
        (r"\sqrt{\frac{1+e}{1-e}} a", None, "this e"),
        (r"a (\cos E - e)", None, "this e"),
        ("86.01 x (a - b)", None, "times sign"),
        ("a*exp(bx)", None, "b*x"),
        ("86.01*Log(w)", None, "log10"),
        ("rN*(1 - N/K)", None, "not as r*N"),
        ("nd*[1 + d/a]", None, "not as n*d"),
        ("Rxₙ * (1 − xₙ)", None, "not as R*x_n"),
        (r"\pi_t^e - u", "pi_t=2, u=1", "not as a label"),
        ("5·log(d/10)", None, "log10"),
        ("OD = -log(T)", "T=0.2", "log10"),
        ("r + 0.5(π − π_star)", None, "this pi"),
        ("2a_n-1 + 3", "a_n=2", "ending before the sign"),
        ("a + W'/t", "a=[1,2], W=2, t=3", "the prime is dropped"),
        ("wQ*(r/w)^2 + rQ*(w/r)^2", None, "not as r*Q"),
        ("rN*(1 - N/K) - mN", None, "not as m*N"),
        ("xy i + yz j + zx k", None, "for a vector"),
        ("k*[H₂O₂]^n", None, "one concentration"),
        ("K*N(-d)", "K=1, N=2, d=3", "the product N*"),
        ("log₁₀(P) = A - B/T", None, "not as an equation"),
        ("a/MATH_PI", None, "not as a constant"),
        ("186.3 × (S)−1.154 × (a)−0.203", None, "a power needs ^"),
        ("2° · cos(360°/365 · N)", None, "read as (360°/365)*"),
    ],
)
def test_a_fields_own_notation_has_a_note(text, at, said):
    assert said in str(notes(text, at))


@pytest.mark.parametrize("text", ["0.5 x sin(x)", "12 x + y", "4 x y", "E = m*x + e"])
def test_its_plain_neighbours_have_none(text):
    assert not notes(text)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("-gm*(Rd || ro)", "in parallel"),
        (r"(\frac{\delta l}{l})^2", "not as one name"),
        (r"m \Delta T", "not as one name"),
        ("tan²(45 + φ/2)", "degrees"),
        ("Re^m*x", "R*e"),
    ],
)
def test_a_sign_that_engineers_use_otherwise_has_a_note(text, said):
    assert said in notes(text)


@pytest.mark.parametrize(
    ("text", "at", "expected"),
    [
        (r"\Delta U = \frac{\Delta l}{\delta T}", "Δl=6, δT=3", 2),
        (r"\Delta T = a; 2\Delta T", "a=3", 6),
        ("x².", "x=3", 9),
        ("tan²(45° − x/2)", "x=30°", 1 / 3),
    ],
)
def test_increments_and_a_sentences_signs_are_read(text, at, expected):
    graph, point, _ = read(text, [at])
    assert values(graph, **floats(point)) == pytest.approx([expected])


@pytest.mark.parametrize(
    ("text", "at", "said"),
    [
        (r"$$Q = A R^{0.63}~~~~[2]$$", None, "[2] is read as a factor"),
        ("P - L    (dBm)", "P=1, L=2, dBm=1", "(dBm) is read as a factor"),
        (r"\frac{v}{1 - \beta^t_2}", None, "the exponent's"),
        (r"\frac{mv_\perp^2}{2B}", None, "m*v_perp"),
        ("Y(t) = c + a*Y(t - 1)", "t=3, Y=2, c=1, a=2", "the product Y*"),
        (r"\frac{64}{Re}", None, "Re is read as one variable"),
    ],
)
def test_a_label_a_lag_and_a_stray_subscript_have_notes(text, at, said):
    assert said in notes(text, at)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("138 log(D/d)", "log10"),
        ("5 log d - 5", "log10"),
        ("S = C*log((s + q)/s)", "log10"),
        (r"M = \log\left(\frac{A}{A_0}\right)", "log10"),
        ("sin^32x", "both digits"),
        ("x^(1/2)*(y^1)/2", "not as a root"),
        ("2(N·L)N − L", "dot product"),
        ("(3 + 2x)i + (x^2 - y)j", "components"),
        (r"x\,\mathbf{i} - y\,\mathbf{j} + z\,\mathbf{k}", "components"),
    ],
)
def test_a_base_a_vector_or_a_grouping_that_the_text_hints_at_has_a_note(text, said):
    assert said in notes(text)


@pytest.mark.parametrize(
    "text",
    [
        "U = log(x) + log(y)",
        "L = log(p/q)",
        "sin^2x",
        "1/(R·C) + (a·b)^2",
        "2*i + 3*j",
        "x_i + x_j",
        r"\gamma + \gamma (1 + u)",
    ],
)
def test_a_text_with_no_such_hint_has_none(text):
    assert not notes(text)


@pytest.mark.parametrize(
    ("text", "at", "expected"),
    [
        ("w = sin(xyz), x = t, y = t^2, z = t^3", "t=0.7", 0.1173777854996297),
        ("σ.(2*x)", "x=0, σ=3", 0.5),
    ],
)
def test_later_definitions_and_a_broadcast_call_are_read(text, at, expected):
    graph, point, _ = read(text, [at])
    assert values(graph, **floats(point)) == pytest.approx([expected])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("x*N(x)", "product"),
        ("x cos2x", "brackets"),
        ("x^2 i + 2x j", "components"),
        ("1,000*x", "or 1000 or"),
        ("%VO2 = x", "comment"),
        ("mix(x, 1, 0.5)", "(b - a)*t"),
    ],
)
def test_a_refusal_does_not_lead_to_a_misreading(text, said):
    done = invoke("grad", text, "--at", "x=1")
    assert done.exit_code == 2
    assert said in " ".join(done.stderr.split())


@pytest.mark.parametrize(
    ("text", "at", "expected"),
    [
        ("PVᵞ", "P=3, V=2, γ=4", 48),
        ("KᵅLᵝ", "K=4, L=2, α=0.5, β=3", 16),
        ("rᴺ", "r=2, N=5", 32),
        ("(1 + r)ᵀ", "r=1, T=3", 8),
        ("x*sin(30º)", "x=4", 2),
        ("cmath.sqrt(x)", "x=9", 3),
        ("‖v‖₂²", V, 14),
        ("-||v||^2_2", V, -14),
        (r"\|v\|^{2}_{1}/2", V, 18),
    ],
)
def test_raised_letters_and_a_norms_scripts_are_read(text, at, expected):
    assert answer("grad", f"y = {text}", "--at", at)["value"] == [pytest.approx(expected)]


def test_the_raised_t_is_a_transpose_with_no_point_too():
    assert answer("grad", "xᵀy")["jacobian"] == [["y", "x"]]


@pytest.mark.parametrize(
    ("text", "said"),
    [(r"1/|\vec{r}_1 - \vec{r}_2|", "r_1 is read as a scalar"), ("(tan x)^1/x", "not as a root")],
)
def test_a_subscripted_vector_and_a_root_by_a_letter_have_notes(text, said):
    assert said in notes(text)


@pytest.mark.parametrize("name", ["W'", "arm.L1", "u_*"])
def test_a_point_blames_a_bad_name_and_not_its_value(name):
    with pytest.raises(InputError, match="is not a name"):
        read("t", [f"t=2,{name}=1"])


@pytest.mark.parametrize("text", ["σ²ₓ + y", "(a + b)ᵢ*x", "℮^x", "∑ᵢ xᵢ²", "ₙCᵣ", "xᵢ₊ⱼ"])
def test_a_lone_sign_is_no_variable(text):
    with pytest.raises(InputError, match="expected"):
        read(text)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("k = 0.251 <U^2> (S/660)^-0.5", "angle brackets"),
        ("C(x) = 10x + 0.05x^2 dollars", "not as a unit"),
        ("3t^2 meters/second", "not as a unit"),
        ("exp(-g*||x - y||^2)", "x is read as a scalar"),
        ("M_PI_F*r", "not as a constant"),
    ],
)
def test_a_mean_a_unit_a_norm_and_a_macro_have_notes(text, said):
    assert said in notes(text)


@pytest.mark.parametrize("text", ["0 < x < 1", "2 theta", "x^2 pi", "x sin x", "||x| - 1|"])
def test_their_plain_neighbours_have_none(text):
    assert not notes(text)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (r"n F c_j^0 \sqrt{D}", "initial state"),
        ("N(t) = e^(-lambdat)", "not as a product"),
        ("LMP = T*(C + log t)", "log10"),
    ],
)
def test_an_initial_value_a_spelled_letter_and_a_bare_log_have_notes(text, said):
    assert said in notes(text)


def test_a_headers_parameter_may_be_a_sums_limit():
    found = answer("grad", r"B(a, m) = \sum_{i=0}^m a^i", "--at", "a=2,m=3")
    assert (found["value"], found["jacobian"]) == ([15], [[17]])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("(--t)*t*t + 1", "two signs"),
        ("return Math.sqrt(1 - (--k * k));", "two signs"),
        ("return ++n / 2;", "two signs"),
        ("pEC50 = -log(c)", "log10"),
        ("(Q x H x G)/(3960 x E)", "times sign"),
        (r"r + c\,\delta t", "not as one name"),
        ("kB*log(p)*T/e*1000", "this e"),
    ],
)
def test_a_decrement_and_the_signs_of_a_trade_have_notes(text, said):
    assert said in notes(text)


@pytest.mark.parametrize("text", ["--x", "x--x", "A x + B", r"e^{-\delta t}", "k*T/e^x", "x/e"])
def test_what_only_looks_like_them_has_none(text):
    assert not notes(text)


@pytest.mark.parametrize("text", ["y <- i.max * x", "y <- x/(ic.50 + x)"])
def test_rs_dotted_name_is_no_method_and_no_product(text):
    with pytest.raises(InputError, match="one name in R"):
        read(text)


@pytest.mark.parametrize(
    ("text", "meant"), [("e^-2t cos 4t", "e^(-2*t)*…"), ("g/2π tanh(k)", "g/(2*π)*…")]
)
def test_an_exponent_or_a_divisor_may_end_at_a_space(text, meant):
    with pytest.raises(InputError) as refusal:
        read(text)
    assert f"could mean {meant} or" in refusal.value.message


def test_a_label_does_not_take_the_name_of_a_variable():
    with pytest.raises(InputError, match="found `=`"):
        read("x' = 2*x_prime")


@pytest.mark.parametrize("square", ["σ²", r"\sigma^2", "s^{2}"])
def test_a_square_on_the_left_is_a_name(square):
    found = answer("grad", f"{square} = 3*a/2; f = a/(2{square} + 1)", "--at", "a=1")
    assert found["jacobian"] == [[1 / 16]]
    assert "_squared" in found["notes"][0]["message"]


@pytest.mark.parametrize("text", ["σ² = 3*a; f = a/σ", "σ² = a; kσ²", "r^2 = r + a", "y^2 = a"])
def test_an_equation_is_not_taken_for_a_square_that_is_a_name(text):
    with pytest.raises(InputError, match="found `=`"):
        read(text)


@pytest.mark.parametrize("text", ["sum(abs2, x)", "mean(sin, x)"])
def test_a_function_as_an_argument_is_no_variable(text):
    with pytest.raises(InputError, match="to apply to each item"):
        read(text)


def test_a_list_of_scalars_has_scalar_formulas():
    assert answer("grad", "=AVERAGE(A1, A2, A3)")["jacobian"] == [["1/3"] * 3]


def test_a_latex_symbol_that_has_a_value_is_no_backslash_solve():
    found = answer("grad", r"2\,\mathrm{Re}^{2}\,\Pr^{-1}", "--at", "Re=3,Pr=2")
    assert (found["value"], found["notes"]) == ([9], [])


def test_pi_takes_a_long_subscript_as_other_letters_do():
    assert answer("grad", "x - π_target", "--at", "x=3, π_target=1")["jacobian"] == [[1, -1]]


def test_a_function_of_mathematicas_is_not_called_a_variable():
    assert not notes("2 BesselJ[1, k a]")


@pytest.mark.parametrize("text", ["f(x) = x_1*x_2^2", "f(x) = x1*x2^2"])
def test_a_parameter_whose_numbered_parts_are_used_has_no_column(text):
    assert answer("grad", text, "--at", "3,5")["jacobian"] == [[25, 30]]


@pytest.mark.parametrize("text", [r"(\hat n \cdot \hat h)^2", r"\frac{1}{(n\cdot m)^2 + 1}"])
def test_a_dot_product_with_a_normal_is_not_taken_for_a_product_in_silence(text):
    assert "scalar" in notes(text) or "dot product" in notes(text)


@pytest.mark.parametrize("text", [r"f \approx x^2", "f ≈ x²", "f = dexp(2.0_DP*dlog(x))"])
def test_an_approximation_defines_and_a_kind_may_be_in_capitals(text):
    assert answer("grad", text, "--at", "x=3")["jacobian"] == [[6]]


@pytest.mark.parametrize(
    ("text", "at", "value"),
    [
        ("r + self.gamma*q", "r=1, gamma=0.5, q=4", 3),
        ("(x - self.mean)/cfg.std", "x=7, mean=1, std=2", 3),
        ("self.x - x + self.e", "self_x=5, x=3, self_e=1", 3),
        ("self.k/args.k", "self_k=6, args_k=2", 3),
        ("self.w[1] + sum(self.w)", "w=[1,1]", 3),
    ],
)
def test_a_field_is_a_variable(text, at, value):
    assert answer("grad", text, "--at", at)["value"] == [value]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("r + agent.gamma*q", "a function of what is before the dot"),
        (r"V_t^{\text{next}}", "not as a label"),
        (r"(x-\mu)^t \Sigma^{-1} (x-\mu)", "the transpose"),
        ("Z = √(R² + X²) [Ω]", "not as a unit"),
        (r"p = 2 x\text{ mbar}", "not as a unit"),
        (r"x^2 \quad \text{rad}", "not as a unit"),
        ("dV/dt = 3 dh/dt", "not as a derivative"),
        ("betaSI - gamma*I", "not as a product"),
        (r"\dot L = cHL - dL", "not as a product"),
        ("E = 6.1*exp(t) ; t in Celsius", "leaves out E"),
    ],
)
def test_labels_units_and_rates_are_not_calculated_with_in_silence(text, said):
    assert said in notes(text)


@pytest.mark.parametrize(
    "text",
    [
        *("v = Mathf.Sqrt(2f * x * 2.0f);", "Math.sqrt(4d * x)", "double y = sqrt(4.0d * x);"),
        "def f(self, x):\n  return 2*np.sqrt(x)",
    ],
)
def test_a_type_suffix_and_self_are_no_variables(text):
    assert answer("grad", text, "--at", "x=4")["jacobian"] == [[0.5]]


@pytest.mark.parametrize(
    ("text", "at", "said"),
    [
        ("v = h * -2f * g;", None, "a factor, not a type"),
        (r"\Delta H_{rxn, ref}/R", None, "not as one name"),
        (r"\beta_0 + \sum_j \beta_j x_j", "beta=[1,2], x=[4,5]", "starting at 0"),
        ("np.sum(X.dot(w))", "X=2, w=[1,2]", "scaling an array"),
    ],
)
def test_a_likely_other_meaning_has_a_note(text, at, said):
    assert said in notes(text, at)


@pytest.mark.parametrize(
    ("text", "at"), [("2 - betaSI", "beta=1, S=2, I=3"), (r"\dot L = 2 - dL", "d=1, L=2")]
)
def test_a_name_that_the_point_splits_is_not_called_one_variable(text, at):
    assert "one variable" not in notes(text, at)


@pytest.mark.parametrize("text", ["v = [x, y]; 2*v_1", "v = [x, y]; v1*v2", "v = [y, x]*2; v_0"])
def test_a_subscript_on_a_list_that_the_formula_sets_is_an_item(text):
    assert list(read(text).graph.inputs) == ["x", "y"]
    assert "leaves out" not in notes(text)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("23.45 sin(0.986 n)", "not in degrees"),
        (r"d = 10^{(m + 5)/5}\ \text{pc}.", "not as a unit"),
        ("hf (m) = 10.67 × L × Q^1.852", "not as a unit"),
        ("L1cos(θ1) + L2cos(θ2)", "L1cos is read as L1*cos"),
        (r"\log \frac{1}{\sqrt{2\pi}s} \exp(-x^2)", "ending before exp"),
        ("(a · b) / (|a| × |b|)", "for a dot product"),
        (r"x K_{3-1}(2 x)", "besselk"),
        ("pow(1.0h - x, 5.0h)", "half precision"),
        (r"\|x\|^2 + \sin(X)", "as a scalar, even X"),
        (r"\|y - X\beta\|^2 + \lambda \|\beta\|^2", "X as a matrix"),
        ("S*N(d1) - K*N(d2)", "normcdf"),
        ("Nu = C Re^m Pr^n", "Re is read as one variable"),
        ("dC_local/dt = -k*C_local", "a name, dC_local_dt"),
    ],
)
def test_more_notations_of_a_field_have_a_note(text, said):
    assert said in notes(text)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("float d = length(v - 1);", "a shader's length is norm"),
        ("1/length(v)^2", "a shader's length is norm"),
        ("norm(v - v0)", "first item"),
        ("v^T v + v_0", "first item"),
    ],
)
def test_a_name_with_two_meanings_beside_a_vector_has_a_note(text, said):
    assert said in notes(text, V)


@pytest.mark.parametrize("text", ["sum(v^2)/length(v)", "y <- v*length(v)", "val y = v_0*v_1"])
def test_the_same_with_one_meaning_has_none(text):
    assert notes(text, V) == ""


def test_a_run_in_latex_with_a_capital_vowel_is_no_word():
    assert "not as I*q*p*t" in notes(r"1 - e^{-\frac{Iqpt}{Q}}")


@pytest.mark.parametrize(
    ("text", "said", "settling"),
    [
        ("Q = πΔPr⁴/(8ηL)", "as one variable", "ΔPr=1,η=2,L=3"),
        ("Δp = ΔmΔv", "as one variable", "Δm=1,Δv=2"),
        (r"r = \frac{1+i}{1+\pi} - 1", "if it is a variable", "i=1,pi=2"),
        ("c = 331.3 + 0.606 T m/s", "not as a unit", "T=1,m=2,s=3"),
    ],
)
def test_a_doubt_about_a_name_lasts_until_the_point_settles_it(text, said, settling):
    assert said in notes(text)
    assert said not in notes(text, settling)


def test_a_caret_shows_that_a_matrixs_norm_may_not_be_numpys():
    assert "Frobenius" in notes("norm(X @ v)^2 + norm(X)", f"{X},v=[1,2]")
    assert not notes("norm(X @ v)**2 + norm(X)", f"{X},v=[1,2]")


def test_a_call_with_several_arguments_is_not_taken_for_a_product():
    with pytest.raises(InputError, match="unknown function PMT") as raised:
        read("=PMT(A1,B1,C1)")
    assert "multiply" not in raised.value.help


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("v(t) = 170 sin(377t + 30°) V", "not as a unit"),
        ("h(t) = -4.9t² + 20t + 1.5 m", "not as a unit"),
        ("s = ut + (1/2)*(at^2)", "not as u*t"),
    ],
)
def test_a_signals_unit_and_a_distance_covered_have_notes(text, said):
    assert said in notes(text)


def test_the_help_for_a_divisor_knows_that_x_may_be_a_times_sign():
    assert "if x is a times sign" in invoke("grad", "W = (E/V x Re) + D").stderr


@pytest.mark.parametrize(
    ("text", "at", "said"),
    [
        ("D = u*(T/273)^1,75/P", "u=3,T=290,P=101", "not as a decimal point"),
        ("Xc = X - mean(X);", X, "down each column as in MATLAB"),
        (r"\mathrm{p}K_a + \log_{10} r", None, "a product with p"),
        (r"\operatorname{tr}(AXBX^\top)", None, "not as A*X*B*X"),
        ("sr6 = (s/r)**6\n4.0_dp*(SR6*SR6 - sr6)", None, "as in Fortran"),
        ("Vout = Vin x R2/(R1 + R2)", None, "not as a times sign"),
        ("f(x, μ) = (x - mu)^2", None, "μ and mu are read as two"),
    ],
)
def test_a_spelling_that_its_source_reads_otherwise_has_a_note(text, at, said):
    assert said in notes(text, at)


def test_an_axis_may_be_named_in_latex():
    found = answer("grad", r"\mathrm{softmax}(\frac{A}{2}, axis=1)", "--at", "A=[[0,0],[2,2]]")
    assert found["value"] == [0.5] * 4


@pytest.mark.parametrize(
    ("text", "plain", "said"),
    [
        (r"10 \log_{10}\left(\frac{p}{q}\right)^2", r"10 \log_{10}(p^2)", "power of the logarithm"),
        ("10 log₁₀(p/q)²", "10*log10(p/q)^2", "power of the logarithm"),
        ("τ = r ∧ F", "where(r > 0 ∧ F > 0, r, F)", "read as logic"),
        ("70 M^3/4", "70*M^3/4", "fractional power"),
        ("5.67*10-8*T^4", "5.67*10 - 8*T^4", "power of 10"),
        ("(5/2)x^3/2", "5*x^3/2", "fractional power"),
        ("3[x y]", "3/[x y] + 2[x y + 1] + [x y]^2", "a row needs commas"),
        ("cos(15*(t - 12))", "cos(15*t)", "radians"),
        ("abs(1 + i*w*R)", "1 + i*w*R", "imaginary"),
        ("F cos 25", "F cos 2", "radians"),
        ("bits = -p log p", "bits = -p*log(p)/log(2)", "log2"),
        ("b(a·c) − c(a·b)", "b·a·c", "dot product"),
        ("V = a · b × c", "V = a × b × c", "cross product"),
        ("|R + j w L|", "R + j + w", "imaginary"),
        ("y = a + b*x + e", "y = x^2 + e", "2.718"),
        ("dS = -b*S*I; dR = g*I; dI = -dS - dR", "dx = a - b; ds = hypot(dx, 1)", "output: dS, dR"),
        ("v += a*dt; x += v*dt", "x += v*dt; v += a*dt", "not an output: v"),
        (
            "p_new = p + sin(q); q_new = q + p_new",
            "p_new = p + q; E = p_new^2",
            "output: p_new",
        ),
        ("i = r + π + 0.5(π − 2) + 0.5y", "2r + πr", "3.141"),
        (r"i = r + \pi", "r*sin(u + pi)", "3.141"),
        (r"V = (h\nu - W)/e", "(h - W)/e", "2.718"),
        ("area = a x b", "a x y", "times sign"),
        ("v = 9.8 m/s^2 * t", "9.8*m/s^2*t", "unit"),
        ("2·5x", "2·3x^2", "decimal point"),
        ("ln (1+x)(2-x)", "ln(1+x)*(2-x)", "outside the logarithm"),
        ("A*T^3/2*exp(-1/T)", "A*x^3/2", "fractional power"),
        ("69.55 + 26.16*log(f)", "69.55 + 26.16*np.log(f)", "log10"),
        ("Mw = (2/3)*log(M0) - 10.7", "(2/3)*log(x) - 10.7", "log10"),
        ("@(x) log(x + eps)", "@(x, eps) log(x + eps)", "2^-52"),
        ("E(R) = r_f + b*(r_m - r_f)", "E(R) = b*R", "part of a label"),
        ("d = 4.9 t^2 (m)", "d = 4.9 t^2 (m + 1)", "unit"),
        ("L = 20 log10(4πdf/c)", "x + v dt", "not as d*f"),
        (r"v = \frac{\pi dN}{60}", "dx^2 + dy^2", "not as d*N"),
        (r"\frac{a+bx}{c+dx}", "f*dx + bx*x", "not as d*x"),
        ("y' = -c y + dxy", "2 deg", "not as d*x*y"),
        ("z = x*y; -- product", "z = x*y; -z", "comment"),
        ("np.clip(x, 0, None)", "np.clip(x, 0, 1)", "missing value"),
        ("ifelse(x > 0, x, NA)", "NA*x", "missing value"),
        ("x*div(x, y)", "x*torch.div(x, y)", "remainder"),
        ("y = x./(x + eps);", "y = x/(x + eps)", "2^-52"),
        (r"\cos(2x+1)^2", "cos(2*x+1)^2", "power of the function"),
        ("A = 2 - log(T)", "y = 2 - log(T)", "log10"),
        ("G = RT*(x*ln(x))", "G = R*T*x*ln(x)", "not as R*T"),
    ],
)
def test_a_note_parts_a_fields_notation_from_its_plain_neighbour(text, plain, said):
    assert said in notes(text)
    assert not notes(plain)


@pytest.mark.parametrize("bar", ["-------", "———", "_____"])
def test_a_drawn_fraction_is_not_two_outputs(bar):
    with pytest.raises(InputError, match="line of dashes"):
        read(f"x^2 + 1\n{bar}\nx - 3")


@pytest.mark.parametrize(
    "text",
    ["norm([x y] - [1 2])", "sum([a b].^2)", "r*[cos(t) sin(t)]", "[a b] + [1; 2]", "[a b]'*c"],
)
def test_matlabs_row_is_no_product_in_a_calculation(text):
    with pytest.raises(InputError, match="could separate two items"):
        read(text)


def test_the_readings_of_a_divisor_keep_its_transpose():
    with pytest.raises(InputError, match=r"/\(x\^T\*x\)"):
        read("x^T A x / x^T x", ["x=[1,2], A=[[2,1],[1,3]]"])


def test_julias_exp_of_a_matrix_has_a_note_unless_it_has_a_dot():
    assert "each entry" in notes("function f(X)\n exp(X)\nend", X)
    assert not notes("function f(X)\n exp.(X)\nend", X)


def test_matlabs_column_and_row_are_not_added_in_silence():
    assert "make a matrix" in notes("[a; b] + [1 2]", "a=1,b=2")
    assert not notes("[a; b] + [1; 2]", "a=1,b=2")


def test_a_one_beside_a_matrix_product_may_be_the_identity():
    assert "diagonal" in notes("X^T X - 1", X)
    assert "diagonal" not in notes("X^T X - 3", X) + notes("X - 1", X)


def test_aligned_lines_are_outputs():
    text = r"\begin{aligned} u &= x y \\ v &= x + y \end{aligned}"
    assert Formula(text).grad("x=2,y=3")["value"] == [6, 5]


def test_the_shapes_that_a_refusal_suggests_are_taken():
    text = r"\sum_{i,j} J_{ij} s_i s_j"
    shapes = invoke("grad", text).stderr.split('"')[1]
    assert answer("grad", text, "--shape", shapes)["inputs"] == ["J", "s"]


def test_excels_average_takes_its_cells_one_by_one():
    assert Formula("=AVERAGE(A1, A2, 4)").grad("A1=1,A2=4")["value"] == [3]


@pytest.mark.parametrize("text", ["B = reshape(A,3,2); B(2,1)", "reshape(A, [3, 2])"])
def test_matlabs_reshape_is_not_taken_for_numpys(text):
    at = "A=[1 2 3; 4 5 6]"
    with pytest.raises(InputError, match="by columns"):
        read(text, [at])
    by_columns = "1 .* transpose(transpose(A).reshape(2, 3))"
    assert Formula(by_columns).grad(at)["value"] == [1, 5, 4, 3, 2, 6]
    assert Formula("reshape(A, (3, 2))").grad(at)["value"] == [1, 2, 3, 4, 5, 6]


def test_a_space_may_come_before_a_logarithms_base():
    assert Formula(r"\log _{10}(x)").grad("x=100")["value"] == [2]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("y = 2^x^2; % model", "ambiguous"),
        ("% model\ny = x*(0 < x < 1.5);", "as in MATLAB"),
        ("y = powf(x, 1/3);", "as in C"),
        ("V = 4/3*Mathf.PI*r;", "as in C"),
        ("y = DEXP(x)*(1/2)", "as in Fortran"),
        ("np.hypot(x, y, z)", "no operand"),
        ("np.maximum(x, y, z)", "no operand"),
    ],
)
def test_a_comment_or_a_typed_function_shows_the_language(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_javascripts_logic_gives_an_operand():
    assert Formula("const r = x && y;").grad("x=2,y=3")["value"] == [3]


def test_a_superscript_on_the_left_is_part_of_a_name():
    found = answer("grad", r"z^{(1)} = 3x \\ Q^* = (z^{(1)})^2", "--at", "x=2")
    assert (found["outputs"], found["jacobian"]) == (["Q_star"], [[36]])
    assert not any("power" in note["message"] for note in found["notes"])


def test_a_range_of_cells_is_a_list():
    found = answer("grad", "=SUM(A1:A3)*SUMPRODUCT($A$1:$A$2, B1:B2)", "--at", "1,2,3,4,5")
    assert found["jacobian"] == [[14 + 24, 14 + 30, 14, 6, 12]]


@pytest.mark.parametrize(("text", "has_note"), [("exp(A t) @ x", True), ("np.exp(A*t) @ x", False)])
def test_exp_of_a_matrix_outside_code_has_a_note(text, has_note):
    notes = read(text, ["A=[[0,1],[-2,-3]],t=1,x=[1,0]"]).notes
    assert any("of each entry" in note.message for note in notes) == has_note


RAYLEIGH = "--at", "A=[[2,1],[1,3]],x=[1,2]", "--wrt", "x"


def test_rs_matrix_product_binds_tighter_than_a_division():
    found = answer("grad", "t(x) %*% A %*% x / t(x) %*% x", *RAYLEIGH)
    assert (found["jacobian"], found["notes"]) == ([[0.16, -0.08]], [])
    assert answer("grad", "sum(x * A %*% x)", *RAYLEIGH)["jacobian"] == [[8, 14]]


def test_pythons_does_not_and_a_note_says_so():
    (note,) = answer("grad", "x@A@x/x@x", *RAYLEIGH)["notes"]
    assert "divides before it multiplies" in note["message"]
    assert not answer("grad", "x@A/2@x", *RAYLEIGH)["notes"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("y = A sin(k*(x - ct))", "not as c*t"),
        ("η = a + b log i", "log10"),
        ("P = p0 + rho*gh", "not as g*h"),
        ("x = rcost", "not as r*cos t"),
        ("Q = mc*T", "not as m*c"),
        ("h = d tan(35)", "not in degrees"),
        ("PL = A + 10 n log(d)", "log10"),
        ("I = gm³h*(V − E)", "not as g*m"),
        ("P = 0.5*ρAv^3", "not as ρ*A*v"),
        ("A = pi x r^2", "not as a times sign"),
        ("const t = x*x - y*y; y = 2*x*y; x = t", "the new y, x, in that order"),
        ("440 × 2^(n−69)/12", "a power and then a division"),
        (r"\begin{pmatrix} n \\ k \end{pmatrix} p^k", "binomial"),
        ("[x] + x²", "floor"),
        ("(2) x^2 e^x", "not as a label"),
        ("Q = -10*log(p)", "log10"),
        ("S = D - C A^{-1} B", "A is read as a scalar"),
        (r"\frac{|W|}{|B + W|}", "determinant"),
        (r"qdd = M\tau;", "left division"),
        ("p = H*[x; y; 1]; p(1)/p(3)", "H is read as a scalar"),
        (r"\omega\times(J\omega)", "cross product"),
        (r"(k\times v)\sin\theta", "cross product"),
        ("(B − A) × (C − A)", "cross product"),
        (r"\log|K+\sigma^2 I|", "determinant"),
        ("q = CV*(1 - exp(-t/(R*C)))", "not as C*V"),
        (r"r = i - \pi^e", "not as a label"),
        ("Y = a*(P - P^e)", "not as a label"),
        ("Z = Q^d - Q^s", "not as a label"),
        ("F = -kx - c*v", "not as k*x"),
        ("y = Ax*exp(-x)", "not as A*x"),
        (r"M = m - 5(\log d - 1)", "log10"),
        ("E[X] = n p", "part of a label"),
        ("i = 30; K = v*sin(i)", "i = 30 is read in radians"),
        ("lat = 51.5; f = 2*w*sin(lat)", "lat = 51.5 is read in radians"),
        ("V = 12 V\nP = V^2/R", "not as a unit"),
        ("eye(3) - K*H", "H is read as a scalar"),
        ("Q = eye(3)*P", "P is read as a scalar"),
        ("G*M_*m", "M_ times what follows"),
        ("m = M + 5*log(d) - 5", "log10"),
        ("M = 2/3*log(M0) - 10.7", "log10"),
        ("x = acos^3(t)", "not as a times"),
        ("x = acos(t); y = asin(t)", "not as a times"),
        ("I = V/(4.7k + R)", "not as a unit"),
    ],
)
def test_a_sign_of_another_meaning_has_a_note(text, said):
    (note,) = read(text).notes
    assert said in note.message


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (r"1 - \frac{SSE}{SST}", ["SSE", "SST"]),
        ("x, E = sp.symbols('x E', real=True)\nE**x", ["x", "E"]),
        ("x = acost + atsint", ["a", "t"]),
        (r"\boldsymbol\omega x¹ᐟ²", ["omega", "x"]),
        ("=AVERAGE(A1:C1)", ["A1", "B1", "C1"]),
        ("f = z^2\nwhere z = x - m", ["m", "x"]),
    ],
)
def test_the_variables_are_the_authors(text, names):
    assert list(read(text).graph.inputs) == names


@pytest.mark.parametrize("text", ["=VAR(A1:A3)", "=STDEV(A1, A2, A3)^2"])
def test_a_spreadsheets_variance_is_a_samples(text):
    assert answer("grad", text, "--at", "1,2,6")["jacobian"] == [[-2, -1, 3]]


def test_a_star_between_vectors_in_latex_has_a_note():
    (note,) = read(r"\vec{F} * \vec{d}", ["F=[1,2],d=[3,4]"]).notes
    assert "dot product" in note.message


def test_a_variable_beside_degrees_has_a_note():
    assert "in radians" in read("sin(x + 30°)").notes[-1].message


def test_an_angle_of_incidence_may_be_in_degrees():
    assert read("sin(i)/sin(r)", ["i=40,r=25"]).notes[0].message == "i = 40 is read in radians"


@pytest.mark.parametrize("cost", ["e^T e", "e^Te", "e^{T} e"])
def test_an_error_called_e_is_transposed_like_any_vector(cost):
    formula = f"e = r - y; L = {cost}"
    assert invoke("check", formula, "--wrt", "y", "--claim=-2*(r - y)").exit_code == 0
    assert invoke("check", formula, "--wrt", "y", "--claim=2*(r - y)").exit_code == 1


@pytest.mark.parametrize("text", ["Cp = A + B*t + C*t2", "KE = 0.5*m*v2"])
def test_a_power_that_copying_flattened_has_a_note_among_stars(text):
    assert "^2" in read(text).notes[0].message
    assert not read("x2 = x*x; y = a*x2").notes


def test_a_flattened_power_with_no_value_is_offered_as_a_power():
    assert "write x^2" in invoke("grad", "3x2 + 2x", "--at", "x=1").stderr


@pytest.mark.parametrize("text", ["(R_* - R_p)^2", "(R_{*} - R_p)^2", "R_*^2 - 2 R_* R_p + R_p^2"])
def test_a_star_may_be_a_subscript(text):
    assert answer("grad", text, "--at", "R_star=5,R_p=2")["jacobian"] == [[6, -6]]


def test_a_name_that_ends_in_an_underscore_may_still_be_multiplied():
    assert answer("grad", "w_* -x", "--at", "w_=5,x=2")["jacobian"] == [[-2, -5]]


def test_a_star_that_was_left_beside_an_at_has_a_note():
    point = ["K=[[1,2],[3,4]],H=[[1,0],[0,1]],P=[[2,1],[1,2]]"]
    (note,) = read("(eye(2) - K@H)*P", point).notes
    assert "elementwise" in note.message
    assert not read("(np.eye(2) - K@H)*P", point).notes


def test_a_vector_for_each_index_of_a_sum_is_a_row_of_a_matrix():
    loss = r"\sum_i (y_i - w^T x_i)^2"
    done = invoke("check", loss, "--wrt", "x", "--claim", "0*x")
    assert (done.exit_code, "x=(3,3)" in done.stderr) == (2, True)
    assert "no shape given for x_0" in invoke("grad", loss, "--shape", "w=2,y=3").stderr


def test_a_name_that_keeps_one_value_through_a_sum_has_a_note():
    (note,) = read(r"\sum_{i=1}^3 x_i", ["x_i=2"]).notes
    assert "the same for every i" in note.message


def test_an_ambiguity_inside_a_sum_is_named_as_one():
    with pytest.raises(InputError, match="ambiguous"):
        read(r"\sum_i e^{-E_i/kT}", ["E=[1,2],k=1,T=2"])


def test_shapes_that_were_guessed_and_do_not_fit_are_named_in_the_help():
    with pytest.raises(InputError) as refusal:
        read("w @ cov @ w")
    assert "cov, w as vectors" in refusal.value.help


@pytest.mark.parametrize(
    ("text", "name", "right", "wrong"),
    [
        (r"\|y - Xw\|^2 + c\|w\|^2", "w", "-2X^T(y - Xw) + 2c w", "-2X(y - Xw) + 2c w"),
        (r"\log\det B - tr(S B)", "B", "B^{-T} - S^T", "B^{-T} - S"),
        ("a^T X^{-1} b", "b", "X^{-T} a", "X^{-1} a"),
    ],
)
def test_what_a_norm_a_trace_or_an_inverse_takes_is_guessed_an_array(text, name, right, wrong):
    verdicts = [invoke("check", text, "--wrt", name, f"--claim={x}") for x in (right, wrong)]
    assert [x.exit_code for x in verdicts] == [0, 1]


def test_letters_that_touch_a_transpose_are_factors():
    assert set(read("v^TWh").graph.written.inputs) == {"v", "W", "h"}


SYSTEM = "mu=[2,3],S=[[2,1],[1,3]]"


def test_a_backslash_before_a_greek_name_in_code_is_no_product():
    with pytest.raises(InputError, match="left division"):
        read(r"mu'*(S\mu)", [SYSTEM])
    assert not read(r"S\mu", [SYSTEM]).notes


def test_a_backslash_solves_for_a_vector_that_the_formula_sets():
    assert answer("grad", r"e = 1*mu; e'*(S\e)", "--at", SYSTEM)["value"] == [3.6]


@pytest.mark.parametrize("column", ["[a, b]^T", "(a, b)ᵀ", "[a, b]'", "[a; b]"])
def test_a_transposed_list_is_a_column(column):
    assert answer("grad", f"x = {column}; x^T x", "--at", "a=1,b=2")["value"] == [5]


def test_a_matrix_that_is_not_square_has_no_inverse():
    with pytest.raises(InputError, match="needs a square matrix"):
        read("J^{-1} e", ["J=[[1,2,3],[4,5,7]],e=[1,2,3]"])
    claim = "--claim=-X^{-T} a b^T X^{-T}"
    assert invoke("check", "a^T X^{-1} b", "--wrt", "X", claim).exit_code == 0


def test_a_matrix_between_two_listed_vectors_is_guessed():
    assert "P as a matrix" in read("x = [a; b]; x'*P*x").notes[0].message


def test_a_prime_before_a_transpose_has_a_note():
    assert "transposed twice" in notes("x'^T F x", "x=[1,2],F=[[1,2],[3,4]]")


def test_a_typeset_column_that_touches_a_matrix_is_no_subscript():
    text = r"A\begin{bmatrix} x \\ 1 \end{bmatrix}"
    assert answer("grad", text, "--at", "A=[[1,2],[3,4]],x=2")["value"] == [4, 10]


@pytest.mark.parametrize(
    ("text", "at", "value"),
    [
        ("np.sum(X) / X.shape[0]", "X=[[1,2,3],[4,5,6]]", [10.5]),
        ("X.shape[1] * np.sum(X)", "X=[[1,2,3],[4,5,6]]", [63]),
        ("v = [a; b]; M = [v, 2*v]; M(1,2)", "a=1,b=3", [2]),
        ("R = [[1; a], [b; 1]]; R(1,2)", "a=2,b=3", [3]),
        (r"\begin{bmatrix} u & v \end{bmatrix} w", "u=[1,2],v=[3,5],w=[1,1]", [4, 7]),
        (r"\begin{bmatrix} a & 1 \\ 1 & 1 \end{bmatrix} w", "a=2,w=[1,1]", [3, 2]),
        ("np.array([u, v]) @ w", "u=[1,2],v=[3,5],w=[1,1]", [3, 8]),
        ("Z = [X(:,1), X(:,2)]; Z(1,2)", "X=[[1,2],[3,4]]", [2]),
        ("size(A(1,:),1) + 10*size(A(1,:),2)", "A=[[1,2,3],[4,5,6]]", [31]),
        ("np.sum(A[[0,1],[0,1]])", "A=[[1,2],[3,4]]", [5]),
        ("np.sum(A[[0,1,2],[2,0,1]])", "A=[[1,2,3],[4,5,6],[7,8,10]]", [15]),
        ("np.sum(A[np.arange(2), np.arange(2)])", "A=[[1,2],[3,4]]", [5]),
        ("det(A([1,3],[1,3]))", "A=[[1,2,3],[4,5,6],[7,8,10]]", [-11]),
    ],
)
def test_sizes_and_joined_columns_are_the_authors(text, at, value):
    found = answer("grad", text, "--at", at)
    assert (found["value"], found["notes"]) == (value, [])


@pytest.mark.parametrize("text", ["‖a × b‖", r"norm(a \times b)"])
def test_a_cross_product_in_a_norm_is_guessed_and_not_called_a_product_of_numbers(text):
    (note,) = read(text).notes
    assert "a, b as vectors" in note.message


def test_vectors_in_a_list_are_rows_with_a_note():
    (note,) = read("A = [u, v]; A(1,2)", ["u=[1,2],v=[3,4]"]).notes
    assert "its rows" in note.message


def test_paired_lists_of_indices_need_one_length():
    with pytest.raises(InputError, match="one length"):
        read("np.sum(A[[0,1],[0,1,1]])", ["A=[[1,2],[3,4]]"])


def test_an_axis_of_what_is_read_as_a_scalar_has_a_note():
    assert "for an axis" in notes("f = [sum(A,1); sum(B,1)]*x")


def test_a_reduction_with_julias_dot_has_a_note():
    assert "of each item" in notes("sum(norm.([u, v]))", "u=[3,4],v=[5,12]")


@pytest.mark.parametrize(
    ("claim", "status"), [("[v(1)*u, v(2)*u]", 2), ("[u(1)*v, u(2)*v, u(3)*v]", 0)]
)
def test_a_claims_vectors_must_be_the_rows_of_its_matrix(claim, status):
    done = invoke("check", "u'*A*v", "--shape", "A=(3,2),u=3,v=2", "--wrt", "A", "--claim", claim)
    assert done.exit_code == status
    assert status or "rows" in done.stdout + done.stderr
