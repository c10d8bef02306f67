"""Picks, places, waits and bodies that come and go, against the scene's own keys, and the pallet example."""

import json
import pickle
import re
import runpy
import shutil
from xml.etree import ElementTree

import clearway as cw
import numpy as np
import pytest
from numpy.testing import assert_allclose
from python_support import EXAMPLES, PATIENCE, ROOT, cell_scene, run_python, timeless

PALLET = ROOT / "python/examples/pallet.py"
DOWN = [0, np.pi, 0]
SLOW = {"constraints": [cw.SpeedLimit("tool", 0.5)], "group": "arm"}
SEAM = [cw.make_pose([0.45, -0.1, 0.3], DOWN), cw.PathPose(cw.make_pose([0.45, 0.1, 0.3], DOWN), [0.5, 0, 0.3])]
TASK = [
    cw.AddStep(cw.Obstacle("part", cw.Box([0.03, 0.03, 0.05]), cw.make_pose([0.5, -0.3, 0.2]))),
    cw.RelocateStep("part", cw.make_pose([0.5, -0.1, 0.2])),
    cw.PickStep(
        "part",
        "tool",
        [cw.make_pose([0, 0, 2], DOWN), cw.make_pose(rpy=DOWN)],
        touch_links=["left_finger", "right_finger"],
        open={"grip": 0.005},
        close={"grip": 0.04},
        approach=cw.Offset([0, 0, -0.08], "tool"),
        retreat=cw.Offset([0, 0.01, 0.06]),
        speed=0.2,
        duration=0.9,
        **SLOW,
    ),
    cw.WaitStep(0.25),
    cw.PlaceStep(
        "part",
        cw.make_pose([0, 0, 0.075]),
        frame="stand",
        open={"grip": 0},
        approach=cw.Offset([0.01, 0, 0.05]),
        retreat=cw.Offset([0, 0, -0.07], "tool"),
        speed=0.15,
        duration=0.8,
        free_axis=[0, 0, 1],
        **SLOW,
    ),
    cw.RemoveStep("part"),
    cw.SetStep({"grip": 0.02}, 0.5),
    cw.MoveStep(cw.PoseGoal("tool", cw.make_pose([0, 0, 0.05]), relative="world")),
    cw.MoveStep(cw.PathGoal("tool", SEAM, speed=0.2, position_tolerance=1e-3)),
]


@pytest.fixture(scope="module")
def cell():
    return cw.SceneRunner().set_up(cell_scene())


@pytest.fixture(scope="module")
def result(cell):
    done = cell.planner.plan_task(cell.world, "ready", pickle.loads(pickle.dumps(TASK)), timeout=PATIENCE)
    assert done, done.message
    return done


def events(result, kind):
    return [one for one in result.segments if isinstance(one, cw.Event) and isinstance(one.action, kind)]


def test_the_steps_are_the_scenes(result):
    expected = timeless(cw.plan(cell_scene()).to_dict())
    assert timeless(pickle.loads(pickle.dumps(result)).to_dict()) | {"name": expected["name"]} == expected


def test_the_defaults_of_a_pick_and_a_place_are_the_scenes(cell):
    scene = cell_scene()
    pick = {"object": "part", "link": "tool", "grasps": {"rpy": DOWN}}
    scene["task"][1:] = [{"pick": pick}, {"place": {"object": "part", "poses": {"xyz": [0.5, 0, 0.2]}}}]
    task = [TASK[0], cw.PickStep("part", "tool", cw.make_pose(rpy=DOWN))]
    task.append(cw.PlaceStep("part", cw.make_pose([0.5, 0, 0.2])))
    assert cell.planner.plan_task(cell.world, "ready", task, timeout=PATIENCE).timeline() == cw.plan(scene).timeline()


def test_events_and_arrivals_say_what_happened(result):
    sets = events(result, cw.SetStep)
    assert [one.duration for one in sets[1:]] == [0.9, 0.8, 0.5]
    # The fingers are 80 mm apart when open, and the part is 30 mm wide.
    assert_allclose([one.from_values["grip"] for one in sets], [0, 0.005, 0.025, 0], atol=2e-4)
    assert [(one.step, one.action, one.duration) for one in events(result, cw.WaitStep)] == [(3, TASK[3], 0.25)]
    assert events(result, cw.AddStep)[0].action.body.name == "part"
    assert_allclose(events(result, cw.RelocateStep)[0].action.pose, TASK[1].pose)
    assert events(result, cw.RemoveStep)[0].action == TASK[5]
    assert_allclose(events(result, cw.DetachStep)[0].pose[:3, 3], [0.4, 0.3, 0.125], atol=1e-4)
    arrivals = [arrival for one in result.segments if isinstance(one, cw.Motion) for arrival in one.arrivals]
    assert (arrivals[0].step, arrivals[0].goal_index) == (2, 1)
    assert [one.step for one in arrivals if one.follow_times] == [8]


def test_a_result_is_checked_as_it_is_and_from_its_file(cell, result, tmp_path):
    (tmp_path / "task.json").write_text(json.dumps(result.to_dict()))
    segments = cw.read_segments(tmp_path / "task.json")
    assert cell.planner.check_task(cell.world, result, "ready", TASK)
    assert cell.planner.check_task(cell.world, segments, "ready", TASK)
    assert not cell.planner.check_task(cell.world, segments, "ready", [*TASK[:3], cw.WaitStep(2), *TASK[4:]])
    assert cw.timeline(segments) == result.timeline()
    with pytest.raises(cw.InputError, match="use check_task"):
        cell.planner.check(cell.world, result)


def test_the_timeline_has_every_segment_and_the_gripper(cell, result):
    timeline, clock = result.timeline(), 0
    assert timeline.joint_names == [*result.joint_names, "grip"]
    for one in result.segments:
        duration = one.trajectory.duration if isinstance(one, cw.Motion) else one.duration
        middle = timeline.sample(clock + duration / 2).positions
        if isinstance(one, cw.Motion):
            assert_allclose(middle[:6], one.trajectory.sample(duration / 2).positions, atol=1e-9)
        elif isinstance(one.action, cw.SetStep):
            assert middle[6] == pytest.approx(
                (one.from_values["grip"] + (one.reached or one.action.values)["grip"]) / 2
            )
        clock += duration
    assert timeline.duration == pytest.approx(clock) == result.stats.duration
    with pytest.raises(cw.InputError, match="no motion"):
        cell.planner.plan_task(cell.world, "ready", [cw.MoveStep({"elbow": 9})]).timeline()


def tool_pose(angles):
    """Forward kinematics from the URDF alone, by Rodrigues' formula. None of this arm's origins is turned."""
    joints = {
        one.find("child").get("link"): one for one in ElementTree.parse(EXAMPLES / "wren/wren.urdf").findall("joint")
    }
    link, pose = "tool", np.eye(4)
    while link in joints:
        joint, step = joints[link], np.eye(4)
        step[:3, 3] = joint.find("origin").get("xyz").split()
        if angle := angles.get(joint.get("name")):
            cross = np.cross(np.eye(3), np.array(joint.find("axis").get("xyz").split(), dtype=float))
            step[:3, :3] += np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross
        link, pose = joint.find("parent").get("link"), step @ pose
    return pose


def test_the_pallets_cartons_end_flush_in_layers():
    example = runpy.run_path(str(PALLET))
    (planner, world), task = example["make_cell"](), example["make_task"](24)
    result = planner.plan_task(world, "ready", task, timeout=PATIENCE)
    assert result, result.message
    assert planner.check_task(world, result, "ready", task)

    held, placed = {}, []
    for one in result.segments:
        if isinstance(one, cw.Motion):
            tool = tool_pose(dict(zip(result.joint_names, one.trajectory.positions[-1], strict=True)))
        elif isinstance(one.action, cw.AttachStep):
            held[one.action.object] = np.linalg.inv(tool) @ cw.make_pose([0.35, -0.4, 0.025])
        elif isinstance(one.action, cw.DetachStep):
            placed.append(tool @ held.pop(one.action.object))
    slots = [(x, y, z) for z in (-0.125, -0.075) for y in (0.15, 0.25, 0.35) for x in (0.3, 0.38, 0.46, 0.54)]
    assert_allclose(placed, [cw.make_pose(slot) for slot in slots], atol=2e-4)


def test_the_pallet_example_runs_beside_its_arm_as_when_installed(tmp_path):
    shutil.copytree(EXAMPLES / "wren", tmp_path / "wren")
    installed = shutil.copy(PALLET, tmp_path)
    assert re.match(r"Planned 2 cartons in [\d.]+ s\nCycle time: [\d.]+ s", run_python(installed, 2).stdout)
    assert "from 1 to 96" in run_python(installed, 0, status=2).stderr
