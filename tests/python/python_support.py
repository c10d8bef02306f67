"""What the tests of the Python package share. They import it from PYTHONPATH, which scripts/test sets."""

import json
import math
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
        for key in {"mesh", "world"} & obstacle.keys():
            obstacle[key]["file"] = str(file.parent / obstacle[key]["file"])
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


def cell_scene():
    """A task with every kind of step, in a zone."""
    down, block = [0, math.pi, 0], {"size": [0.03, 0.03, 0.05]}
    slow = {"constraints": [{"link": "tool", "max_speed": 0.5}], "group": "arm"}
    pick = {
        "object": "part",
        "link": "tool",
        "grasps": [{"xyz": [0, 0, 2], "rpy": down}, {"rpy": down}],  # The first is out of reach.
        "touch_links": ["left_finger", "right_finger"],
        "open": {"grip": 0.005},
        "close": {"grip": 0.04},
        "approach": {"xyz": [0, 0, -0.08], "relative": "tool"},
        "retreat": {"xyz": [0, 0.01, 0.06], "relative": "world"},
        "speed": 0.2,
        "duration": 0.9,
    }
    place = {
        "object": "part",
        "poses": {"xyz": [0, 0, 0.075]},
        "frame": "stand",
        "open": {"grip": 0},
        "approach": {"xyz": [0.01, 0, 0.05], "relative": "world"},
        "retreat": {"xyz": [0, 0, -0.07], "relative": "tool"},
        "speed": 0.15,
        "duration": 0.8,
        "free_axis": [0, 0, 1],
    }
    seam = [{"xyz": [0.45, -0.1, 0.3], "rpy": down}, {"xyz": [0.45, 0.1, 0.3], "rpy": down, "via": [0.5, 0, 0.3]}]
    scene = scene_dict(EXAMPLES / "pillar.json")
    del scene["goal"]
    return scene | {
        "obstacles": [{"name": "stand", "box": {"size": [0.1, 0.1, 0.1]}, "pose": {"xyz": [0.4, 0.3, 0.05]}}],
        "zone": {"box": {"size": [2, 2, 1.5]}, "pose": {"xyz": [0, 0, 0.6]}},
        "start": "ready",
        "task": [
            {"add": {"name": "part", "box": block, "pose": {"xyz": [0.5, -0.3, 0.2]}}},
            {"relocate": {"object": "part", "pose": {"xyz": [0.5, -0.1, 0.2]}}},
            {"pick": pick} | slow,
            {"wait": 0.25},
            {"place": place} | slow,
            {"remove": {"object": "part"}},
            {"set": {"grip": 0.02}, "duration": 0.5},
            {"move": {"link": "tool", "pose": {"xyz": [0, 0, 0.05]}, "relative": "world"}},
            {"move": {"link": "tool", "follow": seam, "speed": 0.2, "tolerance": {"position": 1e-3}}},
        ],
    }
