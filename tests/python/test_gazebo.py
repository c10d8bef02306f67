"""Gazebo reads the world that was planned in, and follows the motion. scripts/test-gazebo runs these."""

import importlib.util
import json
import re

import clearway as cw
import pytest
from python_support import EXAMPLES, PROGRAM, ROOT, run, run_python, scene_dict

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("gz"), reason="it needs Gazebo; see scripts/test-gazebo")
EXAMPLE = ROOT / "python/examples/replay_gazebo.py"


def exported(folder, scene):
    (folder / "scene.json").write_text(json.dumps(scene))
    run(PROGRAM, "plan", folder / "scene.json", "-o", folder / "move.json")
    run(PROGRAM, "export", folder / "move.json", "--format", "csv", "--rate", 1000, "-o", folder / "move.csv")
    return folder / "scene.json", folder / "move.csv"


def tracking_error(output):
    return float(re.search(r"largest tracking error: ([0-9.]+)", output)[1])


@pytest.mark.parametrize("base", [{}, {"xyz": [0.05, 0.02, 0.1], "rpy": [0.1, -0.15, 0.1]}], ids=["upright", "tilted"])
def test_nothing_touches_and_the_arm_follows(tmp_path, base):
    scene = scene_dict(EXAMPLES / "lab.json")
    scene["robot"]["pose"] = base
    output = run_python(EXAMPLE, *exported(tmp_path, scene)).stdout
    assert "no contact" in output
    assert 0 < tracking_error(output) < 1e-3


def test_a_plan_that_ignored_the_cabinet_hits_it_when_the_proof_says(tmp_path):
    scene = scene_dict(EXAMPLES / "lab.json") | {"margin": 0}
    file, table = exported(tmp_path, scene | {"obstacles": []})
    file.write_text(json.dumps(scene))
    failure = cw.SceneRunner().check(scene, cw.read_trajectory(tmp_path / "move.json")).failure
    output = run_python(EXAMPLE, file, table, status=1).stdout
    first = min(float(when) for when in re.findall(r"touches 'lab/cabinet' at ([0-9.]+) s", output))
    assert first == pytest.approx(failure.time, abs=0.005)
    assert tracking_error(output) > 1e-2


def test_a_scene_with_other_obstacles_is_refused(tmp_path):
    files = exported(tmp_path, scene_dict(EXAMPLES / "pillar.json"))
    assert "SDF world" in run_python(EXAMPLE, *files, status=2).stderr
