"""An independent physics engine follows an exported trajectory under torques from our dynamics."""

import json
import re

import clearway as cw
import pytest
from python_support import EXAMPLES, PROGRAM, ROOT, run, run_python, scene_dict

EXAMPLE = ROOT / "python/examples/replay_pybullet.py"


def exported(folder, scene, *rate):
    (folder / "scene.json").write_text(json.dumps(scene))
    run(PROGRAM, "plan", folder / "scene.json", "-o", folder / "move.json")
    run(PROGRAM, "export", folder / "move.json", "--format", "csv", *rate, "-o", folder / "move.csv")
    return folder / "scene.json", folder / "move.csv"


def with_margin(name):
    """PyBullet makes each link convex and grows it by a millimetre."""
    return scene_dict(EXAMPLES / name) | {"margin": 0.005}


def tracking_error(output):
    return float(re.search(r"largest tracking error: ([0-9.]+)", output)[1])


@pytest.mark.parametrize("name", ["pillar.json", "shelf.json", "bin.json"])
def test_nothing_touches_and_the_arm_follows(tmp_path, name):
    output = run_python(EXAMPLE, *exported(tmp_path, with_margin(name), "--rate", 1000)).stdout
    assert "no contact" in output
    # With exact dynamics, PyBullet's integrator alone leaves acceleration * step / bandwidth, which is 2.5e-4.
    assert 0 < tracking_error(output) < 3e-4


@pytest.mark.parametrize("shape", [{"sphere": {"radius": 0.04}}, {"mesh": {"file": str(EXAMPLES / "bin.stl")}}])
def test_a_planted_obstacle_is_felt(tmp_path, shape):
    scene = with_margin("pillar.json")
    file, table = exported(tmp_path, scene, "--rate", 1000)
    move = cw.read_trajectory(tmp_path / "move.json")
    group = cw.SceneRunner().set_up(scene).planner.group
    palm = cw.link_pose(group, "palm", move.sample(move.duration / 2).positions)
    scene["obstacles"].append({"name": "planted", "pose": {"xyz": palm[:3, 3].tolist()}, **shape})
    file.write_text(json.dumps(scene))
    output = run_python(EXAMPLE, file, table, status=1).stdout
    assert "touches 'planted'" in output
    assert tracking_error(output) > 1e-2


def test_uneven_steps_are_refused(tmp_path):
    assert "--rate" in run_python(EXAMPLE, *exported(tmp_path, with_margin("pillar.json")), status=2).stderr
