"""Runs every example in the README and the manual, as written.

In a `console` block, each `$` line goes to bash, and the lines below it are its output. A `pycon`
block is a doctest. In both, `...` matches anything.
"""

import doctest
import re
import shutil
import subprocess

import pytest

from tests.support.running import ROOT, environment, require

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
OPTIONAL_PROGRAMS = ["awk", "cc", "gcc", "jq", "parallel", "pdflatex"]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def commands(page):
    for block in blocks(page, "console"):
        yield from re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M)


def trimmed(text):
    return "\n".join(line.rstrip() for line in text.strip("\n").splitlines())


def matches(expected, printed):
    pattern = ".*".join(map(re.escape, trimmed(expected).split("...")))
    return re.fullmatch(pattern, trimmed(printed), re.S) is not None


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "console")], ids=lambda p: p.name)
@pytest.mark.usefixtures("scratch")
def test_shell_examples(page):
    require("bash")
    for command, expected in commands(page):
        require(*(name for name in OPTIONAL_PROGRAMS if re.search(rf"\b{name} ", command)))
        printed = subprocess.run(
            ["bash", "-c", command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            env=environment(),
        ).stdout
        assert matches(expected, printed), f"$ {command}\n{printed}"


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "pycon")], ids=lambda p: p.name)
@pytest.mark.usefixtures("scratch")
def test_python_examples(page):
    text = "\n".join(blocks(page, "pycon"))
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    results = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert results.attempted and not results.failed


@each_page
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
