"""The servo, from Python and over a pipe."""

import copy
import json
import math
import subprocess
import threading

import clearway
import numpy as np
import pytest
from clearway import JointTarget, PoseTarget, Servo, ServoCause, ServoStatus, StopTarget, TwistTarget
from python_support import EXAMPLES, PROGRAM, run, scene_dict

PILLAR = scene_dict(EXAMPLES / "pillar.json")
CELL = {key: value for key, value in PILLAR.items() if key != "goal"}
NAMES = list(PILLAR["start"])
START = list(PILLAR["start"].values())
GOAL = list(PILLAR["goal"]["joints"].values())


@pytest.fixture
def scene(tmp_path):
    (tmp_path / "cell.json").write_text(json.dumps(CELL))
    return tmp_path / "cell.json"


def pipe(scene, lines, *options, status=0):
    text = "".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines)
    done = run(PROGRAM, "servo", scene, "--rate", 200, *options, input=text, status=status)
    return [json.loads(line) for line in done.stdout.splitlines()], done.stderr


def assert_proved(points):
    setup = clearway.SceneRunner().set_up(PILLAR)
    rest = np.zeros(len(NAMES))
    columns = (("time_from_start", 0), ("positions", START), ("velocities", rest), ("accelerations", rest))
    trajectory = clearway.Trajectory(NAMES, *([first, *(point[key] for point in points)] for key, first in columns))
    result = setup.planner.check(setup.world, trajectory)
    assert result, result.message
    assert not any(points[-1]["velocities"] + points[-1]["accelerations"])


def test_the_pipe_and_python_give_the_same_proved_way_round_the_pillar(scene):
    points, _ = pipe(scene, [PILLAR["goal"], *[{}] * 1400])
    assert len(points) == 1401
    assert [point["time_from_start"] for point in points[:2]] == [0.005, 0.01]
    assert points[-1]["positions"] == pytest.approx(GOAL, abs=1e-9)
    assert any("pillar" in point.get("names", ()) for point in points)
    assert_proved(points)
    servo = Servo.from_scene(CELL, rate=200, detours="in_step", timeout=math.inf)
    steps = [servo.step(JointTarget(GOAL)), *(servo.step() for _ in range(1400))]
    assert [step.positions.tolist() for step in steps] == [point["positions"] for point in points]
    assert [step.status for step in steps] == [point["status"] for point in points]


def test_each_line_is_answered_before_the_next_is_read_and_the_arm_stops_at_the_end(scene):
    command = [PROGRAM, "servo", scene, "--rate", "100"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        points = []
        for _ in range(30):
            print(json.dumps({"link": "tool", "twist": [0, 0, 0.3, 0, 0, 0]}), file=process.stdin, flush=True)
            points.append(json.loads(process.stdout.readline()))
        process.stdin.close()
        points += map(json.loads, process.stdout)
    assert process.returncode == 0
    assert {(point["status"], point["cause"]) for point in points[30:]} == {("stopped", "no_target")}
    assert_proved(points)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('{"joints": {"elbow": NaN}}', None),
        ('{"link": "tool", "twist": [0, -Infinity, null, 0, 0, 0]}', None),
        ('{"joints": {"elbo": 1}}', "did you mean 'elbow'"),
        ('{"link": "null", "pose": {}}', "link"),
        ('{"link": "tool"}', "either 'pose' or 'twist'"),
        ('{"link": "tool", "twist": [1, 2]}', "6"),
        ("{", "standard input:41"),
        pytest.param(" " * 2**20 + "{}", "too long", id="long"),
    ],
)
def test_a_bad_line_stops_the_arm_until_a_good_one(scene, line, words):
    away = {"joints": {"shoulder_pan": -2.5}}
    points, said = pipe(scene, [away, *[{}] * 39, line, *[{}] * 80, away], status=2 if words else 0)
    assert words is None or words in said
    assert {point["cause"] for point in points[40:121]} == {"bad_target"}
    assert not any(points[120]["velocities"])
    assert points[121]["velocities"][0] < 0
    assert_proved(points)


def test_a_line_says_when_the_arm_is_inside_a_margin_and_a_setup_needs_no_goal(scene):
    setup = clearway.SceneRunner().set_up(scene)
    gap = clearway.CollisionChecker(setup.planner.model, setup.world).obstacle_clearance(START).distance
    assert "inside_margin" not in pipe(scene, [{}])[0][0]
    scene.write_text(json.dumps(json.loads(scene.read_text()) | {"margin": gap + 0.001}))
    assert pipe(scene, [{}])[0][0]["inside_margin"] is True


def test_an_unsafe_start_gets_no_points_and_a_plan_still_needs_a_goal(scene):
    assert "goal" in run(PROGRAM, "plan", scene, status=2).stderr
    assert "rate" in run(PROGRAM, "servo", scene, "--rate", 0, input="", status=2).stderr
    scene.write_text(json.dumps(CELL | {"start": CELL["start"] | {"shoulder_pan": 0}}))
    points, said = pipe(scene, [{}], status=1)
    assert points == []
    assert "'pillar'" in said


def test_an_arm_that_starts_in_the_way_of_a_moving_body_is_at_fault_only_if_it_stays(scene):
    setup = clearway.SceneRunner().set_up(PILLAR)
    x, y, z = clearway.link_pose(setup.planner.group, "tool", START)[:3, 3]
    motion = [{"time": 0, "pose": {"xyz": [x, y - 1.5, z]}}, {"time": 2, "pose": {"xyz": [x, y, z]}}]
    ball = {"name": "ball", "sphere": {"radius": 0.05}, "motion": motion}
    scene.write_text(json.dumps(CELL | {"obstacles": [*CELL["obstacles"], ball]}))
    points, said = pipe(scene, [{"joints": PILLAR["start"]}, *[{}] * 420])
    assert (points[0]["status"], said) == ("unsafe", "")
    assert "is_proved" not in points[0]
    assert "unsafe" not in {point["status"] for point in points[200:]}
    points, said = pipe(scene, [{}], status=1)
    assert len(points) == 1
    assert "'ball'" in said
    step = Servo.from_scene(scene).last
    assert (step.status, step.is_proved) == (ServoStatus.UNSAFE, True)


def test_targets_of_each_kind():
    setup = clearway.SceneRunner().set_up(PILLAR)
    servo = Servo(setup.planner.model, setup.world, START, constraints=[clearway.SpeedLimit("tool", 0.4)], rate=500)
    assert servo.period == 0.002
    assert servo.last.at_rest
    first = clearway.link_pose(servo.group, "tool", START)
    for speed in [0.2] * 250 + [0] * 100:
        step = servo.step(TwistTarget("tool", [0, 0, speed]))
    assert clearway.link_pose(servo.group, "tool", step.positions)[2, 3] == pytest.approx(first[2, 3] + 0.1, abs=1e-6)
    steps = [servo.step(PoseTarget("tool", first)) for _ in range(400)]
    assert (ServoCause.LINK_SPEED, ["tool"]) in [(step.cause, step.names) for step in steps]
    assert clearway.link_pose(servo.group, "tool", steps[-1].positions) == pytest.approx(first, abs=1e-6)
    for bad in (JointTarget([math.nan] * 6), JointTarget([0]), PoseTarget("tool", first * math.nan), TwistTarget("x")):
        assert servo.step(bad).cause is ServoCause.BAD_TARGET
    assert servo.step(StopTarget()).cause is ServoCause.NO_TARGET
    with pytest.raises(TypeError, match="JointTarget"):
        servo.step(START)
    with pytest.raises(TypeError):
        copy.copy(servo)
    with pytest.raises(clearway.InputError, match="detours"):
        Servo.from_scene(CELL, detours="never")


def test_another_thread_replaces_the_world():
    servo = Servo.from_scene(CELL)
    world = clearway.World()
    world.add(clearway.Obstacle("fog", clearway.Sphere(2)))
    thread = threading.Thread(target=servo.set_world, args=[world])
    thread.start()
    thread.join()
    step = servo.step(JointTarget(GOAL))
    assert (step.status, step.names[1], step.at_rest) == (ServoStatus.UNSAFE, "fog", True)
    servo.set_world(clearway.World())
    assert not servo.step(JointTarget(GOAL)).at_rest
