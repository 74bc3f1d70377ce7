"""With no shape, an array is built as one number. Its items must not pass for other inputs."""

import pytest

from adcli.parser import read
from tests.support.running import answer, invoke

# Each with its gradient at x = [3, 5].
INDEXED = {
    "def f(x):\n    x = np.array(x)/10\n    return x[0]**2 + x[1]": [0.06, 0.1],
    "def f(x):\n    x *= 2\n    return x[0]*x[1]": [20, 12],
    "def f(x):\n    y = x\n    return y[0]*x[1]": [5, 3],
    "z <- x - 1; z[1]^2 + z[2]": [4, 1],
    "g(v) = v[0]*v[1]; g(x - 1)": [4, 2],
    "g(v) = v_1*v_2; g(x - 1)": [4, 2],
}


@pytest.mark.parametrize("text", INDEXED)
def test_an_item_of_a_computed_value_needs_a_shape(text):
    done = invoke("grad", text)
    assert done.exit_code == 2
    assert "--shape" in done.stderr


@pytest.mark.parametrize(("text", "gradient"), INDEXED.items())
def test_a_point_gives_it_one(text, gradient):
    assert answer("grad", text, "--at", "x=[3,5]")["jacobian"][0] == pytest.approx(gradient)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("f = z[0]^2 + z[1]; z = x - 1", "apart from the z that is set later"),
        ("z = x - 1; z_1^2 + z_2", "leaves out z"),
        (r"z = x - 1; \sum_{i=1}^2 z_i^2", "not as an item of z"),
        ("z = x - 1; z[n - 1]**2", "not as an index"),
        ("(x - 1)[0]*y", "not as an index"),
        ("x[0]*x[1] + x", "x is read as one number"),
        (r"\sqrt{\frac{3}{2} s_{ij}s_{ij}}", "not as summed over"),
        ("a_ij*x_i*x_j", "not as summed over"),
    ],
)
def test_what_may_be_such_an_item_has_one_note(text, said):
    (note,) = read(text).notes
    assert said in note.message


@pytest.mark.parametrize(
    "text",
    [
        "x[0] = 2*t; x[0]*x[1]",
        "f(x) = x[0]*x[1]",
        "g(t) = t - t_0; g(2*x)",
        "T = 2*x; T/T_0",
        "w_i*x_i",
        "(x - 1)[y + 2]",
    ],
)
def test_what_is_no_such_item_has_none(text):
    assert not read(text).notes


@pytest.mark.parametrize(
    ("text", "shapes", "names"),
    [
        ("P = A*P*A' + Q", "A=(2,2)", "P, Q"),
        ("(X^T X)^{-1} X^T y", "X=(2,2)", "y"),
        ("y'*y*exp(-X*theta)", "y=2", "X, theta"),
    ],
)
def test_a_likely_array_that_the_shapes_leave_out_has_a_note(text, shapes, names):
    (note,) = answer("grad", text, "--shape", shapes)["notes"]
    assert f"no shape given for {names}," in note["message"]


def test_a_coefficient_needs_no_shape():
    assert answer("grad", "x^T A x + c*x^T x", "--shape", "A=(2,2),x=2")["notes"] == []


def test_the_help_for_sizes_names_every_array():
    assert '--shape "A=(3,3),P=(3,3)"' in invoke("grad", "P = A*P*A'").stderr


@pytest.mark.parametrize("text", ["V = a · (b × c)", "A = ½|a × b|", r"N = r \times F"])
def test_a_cross_product_of_scalars_has_a_note(text):
    assert "cross product" in answer("grad", text)["notes"][0]["message"]


@pytest.mark.parametrize(
    "text",
    [
        r"y = W_2 \,\mathrm{ReLU}(W_1 x + b_1) + b_2",
        r"h = \sigma(Wx + b)",
        "tanh(W*x + b)",
        r"\dot{x} = A x + B u",
        r"(y - X\beta)^2",
        "z - H x",
        "A x + b",
    ],
)
def test_a_customary_matrix_that_is_read_as_a_scalar_has_a_note(text):
    assert any("read as scalars" in note.message for note in read(text).notes)


@pytest.mark.parametrize("text", ["tanh(w*x + b)", "A*x + B*y + C", "A*x^2 + b", "F*x", "W*L"])
def test_other_products_have_none(text):
    assert not read(text).notes


@pytest.mark.parametrize(
    ("formula", "shape", "inputs"),
    [
        (r"\sum_i (y_i - (mx_i + b))^2", ["--shape", "x=n,y=n"], {"b", "m", "x", "y"}),
        (r"-\frac{GMm}{\|r\|}", ["--shape", "r=3"], {"G", "M", "m", "r"}),
        ("(y − Xβ)ᵀ(y − Xβ)", [], {"X", "y", "β"}),
    ],
)
def test_letters_are_factors_beside_arrays_too(formula, shape, inputs):
    assert set(answer("grad", formula, *shape)["inputs"]) == inputs


def test_a_table_settles_no_other_name(tmp_path):
    (table := tmp_path / "line.csv").write_text("x,y\n1,2\n2,3.5\n")
    question = "grad", "sum((y - mx - b)^2)", "--data", table
    assert answer(*question)["inputs"] == ["b", "m"]
    assert "not as m*x" in str(answer(*question, "--at", "1,2")["notes"])


def test_bare_values_that_fit_both_readings_get_a_note():
    assert "not as k*x" in read("kx + x^2", ["1,2"]).notes[0].message
    assert not read("vx + dx + v*x", ["1,2,3,4"]).notes


def test_a_name_after_a_written_matrix_may_be_a_vector():
    matrix = r"\begin{pmatrix}\cos t & -\sin t \\ \sin t & \cos t\end{pmatrix}"
    assert "x is read as a scalar" in str(read(f"{matrix} x").notes)
    assert not read(f"x*{matrix}").notes


def test_two_free_indices_are_no_factors():
    found = answer("grad", r"\sum_j W_{ij} x_j", "--shape", "W=(2,3),x=3")
    assert any("not as an item of W" in note["message"] for note in found["notes"])
