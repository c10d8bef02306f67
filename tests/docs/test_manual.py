"""Runs the shell and JSON blocks of the README and docs/, and checks their links, the schemas and shell completion.

CMakeLists.txt here makes tests of the C++ blocks, and tests/python runs the Python ones.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "scenes/examples"
PROGRAM = Path(os.environ.get("CLEARWAY_PROGRAM", ROOT / "build/clearway")).resolve()
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SCENE, RESULT = (
    jsonschema.Draft202012Validator(json.loads((ROOT / f"schemas/{kind}.schema.json").read_text()))
    for kind in ("scene", "result")
)
# These build or install the project. CI runs the scripts, and tests/install, tests/package and tests/python the rest.
BUILDS = re.compile(r"(scripts/\w+|cmake|\(cd build && cpack|sudo apt|pip|clearway plan /usr)\b")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def shell(script, folder, program="bash"):
    path = os.pathsep.join([str(PROGRAM.parent), str(Path(sys.executable).parent), os.environ["PATH"]])
    return subprocess.run(
        [program, "-c", script],
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
        check=False,
    )


@pytest.fixture
def folder(tmp_path):
    """The examples, which can also be reached as from the top of the repository."""
    shutil.copytree(EXAMPLES, tmp_path / "scenes/examples")
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    (tmp_path / "build").mkdir()
    (tmp_path / "build/clearway").symlink_to(PROGRAM)
    (tmp_path / "problems.jsonl").write_text(json.dumps(json.loads((EXAMPLES / "pillar.json").read_text())))
    return tmp_path


def plan(scene, folder):
    SCENE.validate(scene)
    (folder / "scene.json").write_text(json.dumps(scene))
    done = shell("clearway plan scene.json --timeout 120", folder)
    assert done.returncode == 0, done.stderr
    RESULT.validate(json.loads(done.stdout))
    return done.stdout


def run_json(block, folder):
    if "status" in block:
        RESULT.validate(block)
        return
    # A block that is not a whole scene has the keys to change in one.
    is_whole = "arms" in block or {"robot", "start"} <= block.keys()
    scene = {} if is_whole else json.loads((EXAMPLES / "pillar.json").read_text())
    plan({key: value for key, value in scene.items() if key != "goal" or "task" not in block} | block, folder)


def run_commands(block, folder):
    """Returns what they print."""
    printed = ""
    for line in block.replace("\\\n", "").splitlines():
        if BUILDS.match(line):
            assert not line.startswith("scripts/") or os.access(ROOT / line.split()[0], os.X_OK)
            continue
        done = shell(line.replace("../../", f"{ROOT}/"), folder)
        assert done.returncode == 0, f"{line}\n{done.stderr}"
        printed += done.stdout + done.stderr
    return printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_blocks_run(page, folder):
    printed = ""
    for language, block in blocks(page, "(json|sh|text)"):
        if language == "json":
            run_json(json.loads(block), folder)
        elif language == "sh":
            printed = run_commands(block, folder)
        elif page.name == "tutorial.md":  # Its text is what the commands before it print, with "..." for any gap.
            assert re.search(".*".join(re.escape(part.strip()) for part in block.split("...")), printed, re.DOTALL)
    consumer = (ROOT / "tests/install/consumer/CMakeLists.txt").read_text().replace("consumer", "my_program")
    for line in "".join(blocks(page, "cmake")).splitlines():
        assert line in consumer


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_blocks_have_a_known_language_and_links_lead_somewhere(page):
    text = page.read_text("utf-8")
    assert set(re.findall(r"^```(.*)", text, re.MULTILINE)[::2]) <= {"sh", "json", "cpp", "cmake", "python", "text"}
    prose = re.sub(r"^```.*?^```|`[^`\n]*`", "", text, flags=re.DOTALL | re.MULTILINE)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w\- ]", "", one.lower()).replace(" ", "-") for one in headings}, file


def test_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name})" not in PAGES[0].read_text("utf-8")] == []


@pytest.mark.parametrize("file", sorted(EXAMPLES.glob("*.json")), ids=lambda file: file.name)
def test_schemas_accept_each_example_and_its_results(file, folder):
    scene = json.loads(file.read_text())
    (folder / "result.json").write_text(plan(scene, folder))
    option = "" if "arms" in scene else "--mass-error 0"
    RESULT.validate(json.loads(shell(f"clearway check scene.json result.json {option}", folder).stdout))


def test_result_schema_accepts_the_other_answers_and_no_failure_with_points(folder):
    for command in ("ik shelf.json", "bench problems.jsonl --path-only", "plan pick-and-place.json --timeout 1e-9"):
        RESULT.validate(json.loads(shell(f"clearway {command}", folder).stdout))
    planned = json.loads(shell("clearway plan shelf.json", folder).stdout)
    assert not RESULT.is_valid(planned | {"status": "timeout", "message": ""})


def objects(value, path=()):
    """Each object in a document, with the keys that lead to it."""
    if isinstance(value, dict):
        yield value, path
    for key, child in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield from objects(child, (*path, key))


def test_scene_schema_has_the_keys_and_planners_that_the_program_has(folder):
    known = {key for one, _ in objects(SCENE.schema) for key in one.get("properties", ())}
    listed = set()
    seen = set()
    for file in EXAMPLES.glob("*.json"):
        scene = json.loads(file.read_text()) | {"planner": {}}
        for one, path in objects(scene):
            kind = tuple(key for key in path if isinstance(key, str))
            if kind in seen or not one.keys() <= known:  # The others hold names of joints.
                continue
            seen.add(kind)
            one["misspelt"] = 0
            assert not SCENE.is_valid(scene), path
            (folder / "scene.json").write_text(json.dumps(scene))
            keys = shell("clearway plan scene.json", folder).stderr.partition("The keys here are")[2]
            listed |= set(re.findall(r"'([^']+)'", keys))
            del one["misspelt"]
    assert {"free_axis", "remove_robot", "stop"} <= listed <= known
    planners = re.search(r"Planners: (.*?)\n\n", shell("clearway plan --help", folder).stdout, re.DOTALL)[1]
    assert re.split(r",\s+", planners) == SCENE.schema["properties"]["planner"]["properties"]["name"]["enum"]


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("clearway re", "retime reach"),
        ("clearway plan scene.json --ti", "--timeout"),
        ("clearway plan --planner rr", "rrt-connect"),
        ("clearway plan --planner ompl:P", "PRM"),
        ("clearway export a.json --format=r", "ros2"),
        ("clearway completion z", "zsh"),
        ("clearway plan -o re", ""),
        ("clearway plan re", ""),
    ],
)
def test_bash_completes(typed, offered, folder):
    script = f"""source {ROOT}/cli/completion/clearway
        COMP_LINE='{typed}' COMP_POINT={len(typed)} COMP_WORDS=({typed}) COMP_CWORD={typed.count(" ")}
        COMP_WORDBREAKS=' :='
        $(complete -p clearway | grep -o '_clearway')
        echo "${{COMPREPLY[*]}}" """
    assert shell(script, folder).stdout == offered + "\n"


@pytest.mark.skipif(not shutil.which("zsh"), reason="there is no zsh")
def test_zsh_completes(folder):
    script = """HOME=$PWD; source <(clearway completion zsh); print $_comps[clearway]
        COMP_LINE='clearway ret' COMP_POINT=12 COMP_CWORD=1; COMP_WORDS=(clearway ret)
        compgen -F _clearway -- ret"""
    assert re.search(r"_bash_complete.* _clearway\n.*retime", shell(script, folder, "zsh").stdout, re.DOTALL)
