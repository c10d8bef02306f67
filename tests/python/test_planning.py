"""Plans, tasks, scenes and their results, against the program."""

import json
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import clearway as cw
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from python_support import EXAMPLES, PATIENCE, PROGRAM, endless_scene, run, run_python, scene_dict, timeless, wren

PILLAR = EXAMPLES / "pillar.json"
DOWN = [0, np.pi, 0]


@pytest.fixture(scope="module")
def planner():
    return cw.Planner(wren())


@pytest.mark.parametrize("file", sorted(EXAMPLES.glob("*.json")), ids=lambda file: file.stem)
def test_a_scene_gives_the_programs_document_even_after_pickling(file):
    expected = timeless(json.loads(run(PROGRAM, "plan", file, "--timeout", PATIENCE).stdout))
    result = cw.plan(file, timeout=PATIENCE)
    assert timeless(result.to_dict()) == expected
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()
    assert cw.SceneRunner().check(file, result)


def test_a_dict_may_hold_arrays_and_paths(monkeypatch):
    scene = json.loads(PILLAR.read_text())
    scene["obstacles"][0]["box"]["size"] = np.array(scene["obstacles"][0]["box"]["size"])
    scene["robot"]["srdf"] = EXAMPLES / "wren/wren.srdf"
    expected = cw.plan(str(PILLAR)).trajectory
    assert cw.plan(scene, folder=EXAMPLES).trajectory == expected
    monkeypatch.chdir(EXAMPLES)
    assert cw.plan(scene).trajectory == expected
    assert cw.plan(scene, seed=5).trajectory != expected


def test_a_world_built_by_hand_plans_as_its_scene_does(planner):
    scene = scene_dict(PILLAR)
    world = cw.World()
    world.add(cw.Obstacle("table", cw.Box([1.4, 1.6, 0.04]), cw.make_pose([0.4, 0, -0.02])))
    world.add(cw.Obstacle("pillar", cw.Cylinder(0.06, 1.1), cw.make_pose([0.52, 0, 0.55])))
    result = planner.plan(world, scene["start"], scene["goal"]["joints"])
    assert result.trajectory == cw.plan(scene).trajectory
    assert planner.check(world, result.trajectory, scene["start"], scene["goal"]["joints"]).clearance.distance > 0
    assert planner.check(world, result.trajectory, "ready", scene["goal"]["joints"]).status == "wrong_start"
    assert len(planner.check(world, result.trajectory, mass_error=0.1).torques) == 6

    path = planner.plan(world, scene["start"], scene["goal"]["joints"], path_only=True)
    assert path.trajectory is None
    assert path.to_dict()["path"] == path.path.tolist()
    timed = planner.retime(world, path.path, tolerance=0)
    assert_array_equal(timed.trajectory.positions[-1], path.path[-1])
    assert cw.SceneRunner().retime(scene, path.joint_names, path.path, tolerance=0).trajectory == timed.trajectory
    assert not planner.retime(world, path.path[[0, -1]])


def test_no_plan_is_a_value(planner):
    world = cw.World([cw.Obstacle("crate", cw.Box([0.2, 0.2, 0.2]), cw.link_pose(planner.group, "tool", np.zeros(6)))])
    result = planner.plan(world, "ready", cw.NamedGoal("upright"))
    assert not result
    assert (result.status, result.trajectory) == (cw.Status.GOAL_IN_COLLISION, None)
    assert "crate" in result.to_dict()["message"]
    either = planner.plan(world, "ready", [cw.NamedGoal("upright"), cw.JointGoal(planner.group.config("folded"))])
    assert either.goal_index == either.to_dict()["goal_index"] == 1


def test_ik_solutions_reach_the_goal(planner):
    pose = cw.make_pose([0.5, 0.1, 0.3], DOWN)
    found = planner.solve_ik(cw.World(), "ready", cw.AllPoses([cw.PoseGoal("tool", pose)]), timeout=PATIENCE)
    assert len(found.solutions) > 1
    for q in found.solutions:
        assert_allclose(cw.link_pose(planner.group, "tool", q), pose, atol=1e-4)
    shelf = EXAMPLES / "shelf.json"
    assert cw.SceneRunner().solve_ik(shelf).to_dict() == json.loads(run(PROGRAM, "ik", shelf).stdout)


def test_lines_constraints_and_moving_starts_reach_the_planner(planner):
    arm, world = planner.group, cw.World()
    start = cw.link_pose(arm, "tool", arm.config("ready"))
    line = planner.plan(world, "ready", cw.LinearGoal(cw.PoseGoal("tool", cw.make_pose([0, 0.1, 0]) @ start), 0.05))
    assert line.trajectory.duration >= 2
    level = cw.TiltConstraint("tool", axis=[0, 0, 1], along=[0, 0, -1], max_angle=0.1)
    assert planner.plan(world, "ready", cw.NamedGoal("upright"), constraints=[level]).status == "goal_breaks_constraint"
    moving = planner.plan(world, "ready", cw.NamedGoal("folded"), start_velocity=[0.5, 0, 0, 0, 0, 0])
    assert moving.trajectory.velocities[0, 0] == 0.5


def test_a_task_carries_a_part(planner, tmp_path):
    world = cw.World([cw.Obstacle("part", cw.Box([0.03, 0.03, 0.03]), cw.make_pose([0.5, 0, 0.2]))])
    place = cw.make_pose([0.3, 0.4, 0.2])
    task = [
        cw.MoveStep(cw.PoseGoal("tool", cw.make_pose([0.5, 0, 0.2], DOWN))),
        cw.SetStep({"grip": 0.01}),
        cw.AttachStep("part", "tool", touch_links=["left_finger", "right_finger"]),
        cw.MoveStep([cw.PoseGoal("part", place)], stop=True),
        cw.DetachStep("part"),
    ]
    result = planner.plan_task(world, "ready", task, timeout=PATIENCE)
    assert [type(segment) for segment in result.segments] == [cw.Motion, cw.Event, cw.Event, cw.Motion, cw.Event]
    assert (result.segments[1].action, result.segments[3].arrivals[0].step) == (task[1], 3)
    assert_allclose(result.segments[-1].pose, place, atol=1e-4)
    (tmp_path / "task.json").write_text(json.dumps(result.to_dict()))
    assert planner.check_task(world, cw.read_segments(tmp_path / "task.json"), "ready", task)
    assert not planner.check_task(world, result.segments, "folded", task)


def test_samples_lie_on_the_quintic():
    rest = [[0.0], [0.0]]
    curve = cw.Trajectory(["x"], [0, 1], [[0], [1]], rest, rest)
    t = np.linspace(0, 1, 11)
    samples = curve.sample(t)
    assert_allclose(samples.positions[:, 0], 10 * t**3 - 15 * t**4 + 6 * t**5, atol=1e-12)
    assert_allclose(samples.velocities[:, 0], 30 * t**2 * (1 - t) ** 2, atol=1e-12)
    assert_allclose(samples.accelerations[:, 0], 60 * t * (1 - t) * (1 - 2 * t), atol=1e-12)
    assert (curve.sample(7).time, curve.sample(7).positions.tolist()) == (1, [1])
    with pytest.raises(ValueError, match="read-only"):
        curve.positions[0, 0] = 1


def test_exports_and_pages_are_the_programs(tmp_path):
    result, file = cw.plan(PILLAR), tmp_path / "move.json"
    file.write_text(json.dumps(result.to_dict()))
    assert cw.read_trajectory(file) == result.trajectory
    for form, options in (("csv", {"rate": 50}), ("ros2", {}), ("mcap", {"scene": PILLAR})):
        flags = [word for key, value in options.items() for word in (f"--{key}", value)]
        run(PROGRAM, "export", file, "--format", form, *flags, "-o", tmp_path / "out")
        assert cw.export_motion(result, form, **options) == (tmp_path / "out").read_bytes()
    run(PROGRAM, "view", PILLAR, file, "-o", tmp_path / "page.html")
    assert cw.view(PILLAR, result.trajectory).html == (tmp_path / "page.html").read_text("utf-8")
    assert not cw.view(EXAMPLES / "shelf.json", result)


def test_a_runner_keeps_its_robot_but_plan_reads_it_again():
    runner = cw.SceneRunner()
    assert [runner.plan(PILLAR).stats.load_us > 0 for _ in range(2)] == [True, False]
    assert all(cw.plan(PILLAR).stats.load_us > 0 for _ in range(2))


def test_threads_share_a_planner():
    setup = cw.SceneRunner().set_up(PILLAR)
    goal = scene_dict(PILLAR)["goal"]["joints"]

    def solve(seed):
        return setup.planner.plan(setup.world, setup.start, goal, seed=seed, timeout=PATIENCE).trajectory

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(solve, range(20))) == list(map(solve, range(20)))


def test_another_thread_runs_during_a_plan_and_can_cancel_it():
    stop = threading.Event()
    threading.Timer(0.3, stop.set).start()
    assert cw.plan(endless_scene(), cancel=stop, timeout=PATIENCE).status == "cancelled"


def test_ctrl_c_ends_a_plan():
    program = f"""
import os, signal, threading, clearway
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    clearway.plan({endless_scene()!r})
except KeyboardInterrupt:
    print(clearway.plan({str(PILLAR)!r}).status)
"""
    assert run_python("-c", program).stdout == "success\n"


def test_the_interpreter_may_end_while_daemon_threads_are_in_calls():
    program = f"""
import sys, threading, time, clearway
sys.setswitchinterval(1e-5)
runner, scene = clearway.SceneRunner(), {str(PILLAR)!r}
robot = runner.set_up(scene).planner.group.robot
def forever(call):
    while True:
        call()
for call in (
    lambda: robot.joints,
    lambda: runner.plan(scene),
    lambda: runner.plan(scene, cancel=threading.Event()),
    lambda: runner.plan({endless_scene()!r}),
):
    threading.Thread(target=forever, args=[call], daemon=True).start()
time.sleep(0.2)
"""
    for _ in range(3):
        assert run_python("-c", program).stderr == ""
