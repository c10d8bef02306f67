"""Margins, clearances, resting contacts, failures as data, and cutting a check short."""

import json
import pickle
import re
import threading

import clearway as cw
import numpy as np
import pytest
from python_support import EXAMPLES, PATIENCE, PROGRAM, ROOT, run, run_python, scene_dict, timeless, wren

PILLAR = EXAMPLES / "pillar.json"
FINGERS = ["left_finger", "right_finger"]


@pytest.fixture(scope="module")
def slider(tmp_path_factory):
    """A 10 cm cube slides along x. A finger of radius 1 cm slides above it, and is 4 cm from its cap at zero."""
    file = tmp_path_factory.mktemp("slider") / "slider.urdf"
    limit = '<limit lower="-2" upper="2" velocity="1" effort="10"/>'
    file.write_text(f"""<robot name="slider">
      <link name="rail"/>
      <link name="cart"><collision><geometry><box size="0.1 0.1 0.1"/></geometry></collision></link>
      <link name="finger"><collision><geometry><sphere radius="0.01"/></geometry></collision></link>
      <joint name="x" type="prismatic"><parent link="rail"/><child link="cart"/><axis xyz="1 0 0"/>{limit}</joint>
      <joint name="z" type="prismatic">
        <parent link="cart"/><child link="finger"/><origin xyz="0 0 0.1"/><axis xyz="0 0 1"/>{limit}
      </joint>
    </robot>""")
    return cw.Planner(cw.JointGroup(cw.load_robot(file), acceleration=2, jerk=50))


def beside_a_post():
    """At x = 0.5 the cart is 5 cm from the post."""
    return cw.World([cw.Obstacle("post", cw.Sphere(0.1), cw.make_pose([0.5, -0.2, 0]))])


def pair(proximity):
    return {proximity.first, proximity.second}


def test_the_most_particular_margin_holds_and_survives_pickling(slider):
    world = beside_a_post()

    def is_free():
        copy = pickle.loads(pickle.dumps(world))
        assert (copy.margin, copy.margins, copy.self_margin) == (world.margin, world.margins, world.self_margin)
        return cw.CollisionChecker(slider.model, copy).is_free([0.5, 0])

    world.margin = 0.06
    assert not is_free()
    world.set_margin("cart", 0.04)
    assert is_free()
    world.set_margin("post", 0.055)
    assert not is_free()
    world.set_margin("cart", "post", 0.01)
    assert is_free()
    world.self_margin = 0.045
    assert not is_free()
    world.set_margin("finger", "cart", 0.035)
    assert is_free()
    world.remove("post")
    assert world.margins == (cw.Margin("cart", "", 0.04), cw.Margin("finger", "cart", 0.035))


def test_a_bad_margin_is_refused(slider):
    world = cw.World()
    with pytest.raises(cw.InputError, match="margin"):
        world.set_margin("cart", -1)
    with pytest.raises(cw.InputError, match="margin"):
        world.self_margin = np.nan
    with pytest.raises(TypeError, match="margin"):
        world.set_margin("cart", "finger")
    world.set_margin("kart", 0.01)
    with pytest.raises(cw.InputError, match="kart"):
        cw.CollisionChecker(slider.model, world)


def test_a_gap_within_the_robot_does_not_hide_that_to_an_obstacle(slider):
    world = beside_a_post()
    checker = cw.CollisionChecker(slider.model, world)
    still = np.zeros((2, 2))
    motion = cw.Trajectory(["x", "z"], [0, 4], [[0, 0], [1, 0]], still, still)
    result = slider.check(world, motion)
    for obstacle, own, least in (
        (checker.obstacle_clearance([0.5, 0]), checker.self_clearance([0.5, 0]), checker.clearance([0.5, 0])),
        (checker.obstacle_clearance(motion), checker.self_clearance(motion), checker.clearance(motion)),
        (result.obstacle_clearance, result.self_clearance, result.clearance),
    ):
        assert (pair(obstacle), obstacle.distance) == ({"cart", "post"}, pytest.approx(0.05, abs=1e-4))
        assert (pair(own), own.distance) == ({"cart", "finger"}, pytest.approx(0.04, abs=1e-4))
        assert least == own
    assert motion.sample(result.obstacle_clearance.time).positions[0] == pytest.approx(0.5, abs=0.06)
    assert cw.CollisionChecker(slider.model, cw.World()).obstacle_clearance(motion) is None


def test_a_failure_is_data(slider):
    world = beside_a_post()
    world.set_margin("cart", 0.07)
    failure = slider.plan(world, [0, 0], cw.JointGoal([0.5, 0])).failure
    assert failure.kind is cw.FailureKind.CONTACT
    assert failure.place is cw.FailurePlace.GOAL
    assert (failure.names, failure.step, failure.configuration) == (["cart", "post"], None, {"x": 0.5, "z": 0})
    assert failure.amounts == pytest.approx({"distance": 0.05, "margin": 0.07}, abs=1e-5)

    neither = slider.plan(world, [0, 0], [cw.JointGoal([3, 0]), cw.JointGoal([0.5, 0])])
    assert [cause.kind for cause in neither.failure.causes] == ["position_limit", "contact"]
    assert pickle.loads(pickle.dumps(neither)).failure == neither.failure
    assert slider.solve_ik(world, [0, 0], cw.PoseGoal("cart", cw.make_pose([0, 1, 0]))).failure.kind == "out_of_reach"
    assert slider.plan(world, [0, 0], cw.JointGoal([0.1, 0])).failure is None


def test_a_tasks_times_count_from_its_beginning(slider):
    task = [cw.MoveStep({"x": 0.2}, stop=True), cw.MoveStep({"x": 1})]
    first, second = slider.plan_task(cw.World(), [0, 0], task, timeout=PATIENCE).segments
    wall = cw.World([cw.Obstacle("wall", cw.Box([0.1, 1, 0.02]), cw.make_pose([0.6, 0, 0]))])
    result = slider.check_task(wall, [first, second], [0, 0], task)
    assert (result.failure.step, result.failure.time) == (1, result.time)
    x = second.trajectory.sample(result.time - first.trajectory.duration).positions[0]
    assert x == pytest.approx(0.5, abs=1e-4)


@pytest.mark.parametrize("enum", [cw.Status, cw.FailureKind, cw.FailurePlace])
def test_every_name_of_the_library_has_a_member_and_is_in_the_manual(enum):
    source = (ROOT / "planning/src/failure.cpp").read_text()
    names = re.findall(r'"(\w+)"', re.search(rf"to_string\({enum.__name__} .*?\}}", source, re.DOTALL)[0])
    assert set(names) == set(enum) - {"invalid_input", "worker_failed"}
    manual = "".join((ROOT / f"docs/{page}.md").read_text("utf-8") for page in ("scenes", "cli", "failures"))
    assert [name for name in names if f"`{name}`" not in manual] == []


def pick(height=0.04):
    """The gripper is told to close right up on a 5 cm cube, which stands on a table, and lifts it."""
    down = [0, np.pi, 0]
    return scene_dict(PILLAR) | {
        "obstacles": [
            {"name": "table", "box": {"size": [1.4, 1.6, 0.04]}, "pose": {"xyz": [0.4, 0, -0.02]}},
            {"name": "cube", "box": {"size": [0.05, 0.05, 0.05]}, "pose": {"xyz": [0.5, 0.2, 0.025]}},
        ],
        "task": [
            {"move": {"link": "tool", "pose": {"xyz": [0.5, 0.2, height], "rpy": down}}},
            {"set": {"grip": 0.04}},
            {"attach": {"object": "cube", "link": "tool", "touch_links": FINGERS}},
            {"move": {"link": "tool", "pose": {"xyz": [0.5, 0.2, 0.4], "rpy": down}, "linear": {}}},
        ],
    }


def save(scene, folder):
    file = folder / "scene.json"
    file.write_text(json.dumps({key: value for key, value in scene.items() if key != "goal" or "task" not in scene}))
    return file


def test_a_pick_says_where_its_fingers_stop_and_what_rests(tmp_path):
    scene = save(pick(), tmp_path)
    result = cw.plan(scene)
    approach, close, _, _ = result.segments
    assert (close.action.values, close.reached) == ({"grip": 0.04}, pytest.approx({"grip": 0.015}, abs=1e-4))
    [resting] = [contact for contact in result.resting_contacts if pair(contact) == {"cube", "table"}]
    assert -1.1e-3 < resting.distance < 0
    assert close.duration == pytest.approx(15 / 8 * 0.015 / 0.1, abs=2e-3)  # A quintic that peaks at 0.1 m/s.
    assert resting.from_time == pytest.approx(approach.trajectory.duration + close.duration)
    assert resting.from_time < resting.to_time < result.stats.duration

    file = tmp_path / "result.json"
    run(PROGRAM, "plan", scene, "-o", file)
    assert timeless(result.to_dict()) == timeless(json.loads(file.read_text()))
    assert cw.read_segments(file)[1].reached == close.reached
    checked = cw.SceneRunner().check(scene, result)
    assert checked.resting_contacts == result.resting_contacts
    assert checked.to_dict() == json.loads(run(PROGRAM, "check", scene, file).stdout)


def test_a_part_that_is_elsewhere_is_not_at_the_gripper(tmp_path):
    scene = save(pick(height=0.3), tmp_path)
    result = cw.plan(scene)
    assert result.status is cw.Status.NOT_AT_GRIPPER
    assert (result.failure.step, result.failure.names) == (2, ["cube", "tool"])
    assert timeless(result.to_dict()) == timeless(json.loads(run(PROGRAM, "plan", scene, status=1).stdout))


def test_failed_checks_and_ik_give_the_programs_documents(tmp_path):
    file = tmp_path / "move.json"
    run(PROGRAM, "plan", PILLAR, "-o", file)
    far = {"link": "tool", "pose": {"xyz": [5, 0, 0]}}
    scene = save(scene_dict(PILLAR) | {"goal": far}, tmp_path)
    runner = cw.SceneRunner()
    for result, command in (
        (runner.check(scene, cw.read_trajectory(file)), ("check", scene, file)),
        (runner.solve_ik(scene), ("ik", scene)),
    ):
        assert result.to_dict()["failure"]["kind"] == result.failure.kind
        assert result.to_dict() == json.loads(run(PROGRAM, *command, status=1).stdout)


@pytest.mark.parametrize(("status", "kind"), [("timeout", "out_of_time"), ("cancelled", "cancelled")])
def test_checks_and_retiming_can_be_cut_short(status, kind):
    stop = threading.Event()
    stop.set()
    option = {"timeout": 1e-9} if status == "timeout" else {"cancel": stop}
    runner, planner, world = cw.SceneRunner(), cw.Planner(wren()), cw.World()
    planned = runner.plan(PILLAR)
    task = [cw.MoveStep(cw.NamedGoal("folded"))]
    for result in (
        planner.check(world, planned.trajectory, **option),
        planner.check_task(world, planner.plan_task(world, "ready", task).segments, "ready", task, **option),
        planner.retime(world, planned.path, **option),
        runner.check(PILLAR, planned, **option),
        runner.retime(PILLAR, planned.joint_names, planned.path, **option),
    ):
        assert (result.status, result.failure.kind) == (status, kind)


def test_ctrl_c_ends_a_check():
    program = f"""
import os, signal, threading, time, clearway, numpy as np
signal.signal(signal.SIGINT, signal.default_int_handler)
setup = clearway.SceneRunner().set_up({str(PILLAR)!r})
count = 300_000  # With the draws of mass, these are 30 million states to find torques for.
still = np.zeros((count, 6))
long = clearway.Trajectory(setup.planner.group.joint_names, np.arange(count), still + setup.start, still, still)
threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
began = time.process_time()
try:
    setup.planner.check(setup.world, long, mass_error=0.1)
except KeyboardInterrupt:
    print(time.process_time() - began)
"""
    assert float(run_python("-c", program).stdout) < 3
