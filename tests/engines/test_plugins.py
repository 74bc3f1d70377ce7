"""The example plug-in, really built and installed, beside some broken ones."""

import json
import subprocess
import sys

import pytest

from tests.support.running import ROOT, spawn

FAULTY = """
from adcli.plugin import Result

class Crashes:
    summary, expected_digits = "divides by zero", 12
    def differentiate(self, problem, settings):
        return 1 / 0

class Lopsided(Crashes):
    def differentiate(self, problem, settings):
        return Result([1.0], [[1.0, 2.0, 3.0]])
"""
ENTRY_POINTS = """[adcli.engines]
missing = no_such_module:Engine
reverse = faulty:Crashes
crashes = faulty:Crashes
lopsided = faulty:Lopsided
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-build-isolation"]
    subprocess.run([*install, "--target", folder, ROOT / "examples/complex_step"], check=True)
    (folder / "faulty.py").write_text(FAULTY)
    (folder / "faulty-1.dist-info").mkdir()
    (folder / "faulty-1.dist-info/METADATA").write_text("Name: faulty\nVersion: 1\n")
    (folder / "faulty-1.dist-info/entry_points.txt").write_text(ENTRY_POINTS)
    return str(folder)


def test_it_is_listed_and_broken_ones_only_warn(site):
    done = spawn("engines", PYTHONPATH=site)
    assert done.returncode == 0
    assert "Im f(x + ih)" in done.stdout
    assert "warning: the engine 'missing' was left out" in done.stderr
    assert "warning: the engine 'reverse' was left out" in done.stderr
    assert "complex" in spawn("grad", "--help", PYTHONPATH=site).stdout


def test_it_can_be_chosen(site):
    arguments = ["x1*x2+ln(x1)", "--at", "2,5", "--engine", "complex", "--format", "plain"]
    entries = spawn("grad", *arguments, PYTHONPATH=site).stdout.split()
    assert list(map(float, entries)) == pytest.approx([5.5, 2], rel=1e-15)


def test_it_is_compared_and_failures_get_their_row(site):
    done = spawn("compare", "sin(x)", "--at", "1", "--format", "json", PYTHONPATH=site)
    methods = {method["engine"]: method for method in json.loads(done.stdout)["methods"]}
    assert done.returncode == 0
    assert methods["complex"]["digits"] >= 15
    assert "ZeroDivisionError" in methods["crashes"]["failure"]
    assert methods["lopsided"]["failure"] == "its answer is not 1 by 1"
