"""What the tests of the Python package share. They import it from PYTHONPATH, which scripts/test sets."""

import json
import os
import subprocess
import sys
from pathlib import Path

import clearway

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "scenes/examples"
CASES = ROOT / "tests/cases"
PROGRAM = Path(os.environ.get("CLEARWAY_PROGRAM", ROOT / "build/clearway")).resolve()
PATIENCE = 120  # Seconds. No test should ever come near it.


def run(*command, status=0, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, timeout=600, **options)
    assert done.returncode == status, f"ended with {done.returncode}:\n{done.stdout}{done.stderr}"
    return done


def run_python(*arguments, **options):
    """Runs a new interpreter that imports the same package as this one."""
    path = str(Path(clearway.__file__).parents[1])
    return run(sys.executable, *arguments, env=os.environ | {"PYTHONPATH": path}, **options)


def scene_dict(file):
    """A scene that can be planned from any folder, however busy the machine."""
    scene = json.loads(file.read_text("utf-8"))
    for key in {"model", "srdf"} & scene["robot"].keys():
        scene["robot"][key] = str(file.parent / scene["robot"][key])
    for obstacle in scene["obstacles"]:
        if "mesh" in obstacle:
            obstacle["mesh"]["file"] = str(file.parent / obstacle["mesh"]["file"])
    return scene | {"planner": {"timeout": PATIENCE}}


def endless_scene():
    """A wall seals the goal off, so the search goes on until something stops it."""
    return scene_dict(CASES / "sealed-wall.json") | {"planner": {"timeout": 1e6}}


def timeless(document):
    """A result's document without its measured times."""
    stats = {key: value for key, value in document.get("stats", {}).items() if not key.endswith("_us")}
    return document | {"stats": stats}


def wren(**options):
    robot = clearway.load_robot(EXAMPLES / "wren/wren.urdf", srdf=EXAMPLES / "wren/wren.srdf")
    return clearway.JointGroup(robot, "arm", **{"acceleration": 10, "jerk": 300} | options)
