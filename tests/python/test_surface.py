"""The manual, the type stubs and the program of version 1 all hold for this build."""

import re
import shutil

import clearway
from python_support import EXAMPLES, PROGRAM, ROOT, run, run_python

MANUAL = (ROOT / "docs/python.md").read_text("utf-8")


def test_every_snippet_of_the_manual_runs(tmp_path):
    snippets = re.findall(r"^```python\n(.*?)^```$", MANUAL, re.DOTALL | re.MULTILINE)
    assert len(snippets) == MANUAL.count("```py") > 5
    folder = shutil.copytree(EXAMPLES, tmp_path / "examples")
    run_python("-c", "\n".join(snippets), cwd=folder)
    assert "<script" in (folder / "shelf.html").read_text("utf-8")


def test_the_manual_names_all_that_is_public():
    assert [name for name in clearway.__all__ if not re.search(rf"\b{name}\b", MANUAL)] == []
    assert {name for name in vars(clearway) if not name.startswith("_")} == set(clearway.__all__)


def test_the_program_of_version_1_runs():
    assert run_python(ROOT / "tests/compat/v1/program.py", EXAMPLES).stdout == "all is well\n"


def test_the_version_is_the_programs():
    assert clearway.__version__ in run(PROGRAM, "--version").stdout.split()


def test_the_types_are_strict_and_catch_a_mistake(tmp_path):
    (tmp_path / "wrong.py").write_text("import clearway\nclearway.plan('scene.json', seed='1')\n")
    shutil.copy(ROOT / "tests/compat/v1/program.py", tmp_path)
    output = run_python("-m", "mypy", "--strict", "program.py", "wrong.py", cwd=tmp_path, status=1).stdout
    assert [line.split(":")[0] for line in output.splitlines() if ": error:" in line] == ["wrong.py"]


def test_the_stubs_match_the_extension(tmp_path):
    run_python("-m", "mypy.stubtest", "clearway._core", cwd=tmp_path)
