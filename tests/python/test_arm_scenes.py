"""Scenes of arms through the program, the schemas and Python, with two small gantries whose ways cross."""

import dataclasses
import json
import pickle
import threading

import clearway as cw
import jsonschema
import pytest
from python_support import CASES, PATIENCE, PROGRAM, ROOT, run, run_python, timeless

SCENE, RESULT = (
    jsonschema.Draft202012Validator(json.loads((ROOT / f"schemas/{kind}.schema.json").read_text("utf-8")))
    for kind in ("scene", "result")
)


def gantry(name, along, across):
    return {
        "name": name,
        "robot": {"model": str(CASES / "gripper.urdf")},
        "group": [along],
        "limits": {"acceleration": 10, "jerk": 500},
        "start": {along: -0.8, across: 0},
        "goal": {"joints": {along: 0.8}},
    }


EAST, NORTH = gantry("east", "slide_x", "slide_y"), gantry("north", "slide_y", "slide_x")
CROSSING = {"name": "crossing", "arms": [NORTH, EAST], "skew": 0.05, "planner": {"timeout": PATIENCE}}
BLOCKED = CROSSING | {"obstacles": [{"name": "post", "sphere": {"radius": 0.05}, "pose": {"xyz": [0.8, 0, 0]}}]}


def save(file, document):
    file.write_text(json.dumps(document))
    return file


@pytest.fixture(scope="module")
def result():
    planned = cw.plan(CROSSING)
    assert planned, planned.message
    return planned


@pytest.fixture
def files(tmp_path, result):
    return save(tmp_path / "scene.json", CROSSING), save(tmp_path / "result.json", result.to_dict())


def test_the_program_plans_and_checks_as_python_does(files, result):
    SCENE.validate(CROSSING)
    document = json.loads(run(PROGRAM, "plan", files[0]).stdout)
    RESULT.validate(document)
    assert timeless(document) == timeless(result.to_dict())
    assert [(arm["name"], arm["begins"]) for arm in document["arms"]] == [("north", 0), ("east", 0)]
    assert document["arms"][1] == result.arm("east").to_dict()
    assert document["stats"]["duration"] == max(arm.timeline().duration for arm in result.arms)
    report = json.loads(run(PROGRAM, "check", *files).stdout)
    RESULT.validate(report)
    assert report == pickle.loads(pickle.dumps(cw.SceneRunner().check(CROSSING, result))).to_dict()
    assert [arm["status"] for arm in report["arms"]] == ["success"] * 2


def test_a_check_fails_for_a_wider_skew_or_another_beginning(files, result):
    save(files[0], CROSSING | {"skew": 2})
    report = json.loads(run(PROGRAM, "check", *files, status=1).stdout)
    RESULT.validate(report)
    assert (report["status"], report["skew"]) == ("collision", 2)
    assert report["message"].startswith(f"arm '{report['arm']}'")
    first, last = sorted(result.arms, key=lambda arm: arm.stats.duration)
    lead = last.stats.duration - first.stats.duration
    later = [arm | {"begins": lead * (arm["name"] == first.name)} for arm in CROSSING["arms"]]
    check = cw.SceneRunner().check(CROSSING | {"arms": later}, result)
    assert check.status == "collision"
    assert any(f"'{first.name}' was planned to begin at 0 s" in warning for warning in check.warnings)


def test_a_failure_names_its_arm(tmp_path):
    document = json.loads(run(PROGRAM, "plan", save(tmp_path / "s.json", BLOCKED), status=1).stdout)
    RESULT.validate(document)
    assert (document["status"], document["arm"], document["step"]) == ("goal_in_collision", "east", 0)
    failed = cw.plan(BLOCKED)
    assert (failed.failed_arm, failed.failed_step, failed.arms) == ("east", 0, [])
    assert timeless(failed.to_dict()) == timeless(document)
    stored = save(tmp_path / "r.json", document)
    assert "ended with 'goal_in_collision'" in run(PROGRAM, "check", tmp_path / "s.json", stored, status=2).stderr


@pytest.mark.parametrize("form", ["points", "entry", "arms"])
def test_an_arm_is_planned_round_one_that_is_under_way(tmp_path, result, form):
    running = cw.plan(EAST) if form == "points" else result.arm("east")
    save(tmp_path / "running.json", (result if form == "arms" else running).to_dict())
    scene = CROSSING | {"arms": [EAST | {"begins": -0.02, "result": {"file": "running.json"}}, NORTH]}
    SCENE.validate(scene)
    runner = cw.SceneRunner(folder=tmp_path)
    planned = runner.plan_arms(scene)
    assert planned, planned.message
    assert (planned.arm("east").timeline(), planned.arm("east").begins) == (running.timeline(), -0.02)
    assert runner.check(scene, {"north": planned.arm("north")})
    stored = save(tmp_path / "both.json", planned.to_dict())
    run(PROGRAM, "check", save(tmp_path / "scene.json", scene), stored)
    assert "begins at -0.02 s" in run(PROGRAM, "export", stored, "--arm", "east", "--format", "csv").stderr
    if form == "points":
        assert runner.check(scene, {"north": cw.plan(NORTH)}).status == "collision"


def test_export_writes_the_arm_that_is_named(tmp_path, files, result):
    table = run(PROGRAM, "export", files[1], "--arm", "east", "--format", "csv").stdout
    assert table.startswith("time,slide_x,")
    entry = save(tmp_path / "east.json", result.arm("east").to_dict())
    assert run(PROGRAM, "export", entry, "--format", "csv").stdout == table
    assert cw.export_motion(result, "csv", arm="east").decode() == table
    assert cw.export_motion(cw.read_arm_segments(files[1]), "csv", arm="east").decode() == table
    run(PROGRAM, "export", files[1], "--arm", "east", "--scene", files[0], "-o", tmp_path / "east.mcap")
    bag = (tmp_path / "east.mcap").read_bytes()
    assert bag == cw.export_motion(cw.read_segments(entry), "mcap", scene=EAST)
    assert bag == cw.export_motion(result.arm("east"), "mcap", scene=CROSSING)
    for more in ((), ("--arm", "west")):
        assert "'north', 'east'" in run(PROGRAM, "export", files[1], "--format", "csv", *more, status=2).stderr
    assert "no arm 'north'" in run(PROGRAM, "export", entry, "--arm", "north", "--format", "csv", status=2).stderr
    for call in (result.timeline, lambda: result.arm("west"), lambda: cw.export_motion(result, "csv")):
        with pytest.raises(cw.InputError, match="'north', 'east'"):
            call()


def test_a_page_has_the_verdict_on_the_arms(result):
    assert cw.view(CROSSING)
    assert cw.view(CROSSING, result)
    assert cw.view(CROSSING | {"skew": 2}, result).status == "collision"


def test_bench_and_plan_many_take_both_kinds_of_scene(tmp_path):
    scenes = [CROSSING, EAST, BLOCKED]
    (tmp_path / "all.jsonl").write_text("\n".join(map(json.dumps, scenes)))
    lines = [timeless(json.loads(line)) for line in run(PROGRAM, "bench", tmp_path / "all.jsonl").stdout.splitlines()]
    assert [(line["status"] == "success", "arms" in line) for line in lines] == [(1, 1), (1, 0), (0, 0)]
    assert [timeless(one.to_dict()) for one in cw.plan_many(scenes)] == lines
    assert "without --path-only" in run(PROGRAM, "bench", tmp_path / "all.jsonl", "--path-only", status=2).stderr


def test_what_takes_one_robot_says_so(tmp_path, files):
    path = save(tmp_path / "path.json", {"joint_names": ["slide_x"], "path": [[0], [1]]})
    for command in (["ik"], ["retime", path], ["servo"], ["check", files[1], "--mass-error", 0]):
        assert "one robot" in run(PROGRAM, command[0], files[0], *command[1:], status=2, input="").stderr
    assert "use it with their scene" in run(PROGRAM, "check", save(files[0], EAST), files[1], status=2).stderr
    with pytest.raises(cw.InputError, match="give them to an arm"):
        cw.plan(CROSSING, posture={"slide_x": 0})


@pytest.mark.parametrize(
    "scene",
    [
        CROSSING | {"robot": EAST["robot"]},
        CROSSING | {"start_velocity": {}},
        CROSSING | {"skew": 11},
        CROSSING | {"arms": []},
        CROSSING | {"arms": [EAST | {"margin": 0}]},
        CROSSING | {"arms": [EAST | {"name": "a/b"}]},
        CROSSING | {"arms": [EAST | {"result": "r.json"}]},
        CROSSING | {"arms": [EAST | {"task": [{"wait": 1}]}]},
        EAST | {"skew": 0.1},
        EAST | {"begins": 1},
        EAST | {"obstacles": [{"name": "post", "sphere": {"radius": 1}, "skew": 21}]},
    ],
)
def test_the_schema_refuses_what_the_reader_does(scene):
    assert not SCENE.is_valid(scene)
    with pytest.raises(cw.InputError):
        cw.plan(scene)


def arms_of(scene):
    robot = cw.load_robot(CASES / "gripper.urdf")
    return [
        cw.Arm(
            one["name"],
            cw.Planner(cw.JointGroup(robot, one["group"], **one["limits"])),
            one["start"],
            [cw.MoveStep(one["goal"]["joints"])],
        )
        for one in scene["arms"]
    ]


def test_arms_built_by_hand_plan_as_their_scene_does(result):
    arms = arms_of(CROSSING)
    planned = cw.plan_arms(cw.World(), arms, skew=CROSSING["skew"], timeout=PATIENCE)
    assert planned.to_dict()["arms"] == result.to_dict()["arms"]
    assert cw.check_arms(cw.World(), arms, result).skew == CROSSING["skew"]
    settled = [dataclasses.replace(arm, segments=result.arm(arm.name)) for arm in arms]
    assert cw.check_arms(cw.World(), settled, skew=0.05)
    wide = cw.check_arms(cw.World(), settled, skew=2)
    assert (wide.status, wide.failure.kind) == ("collision", "contact")
    assert wide.arm in ("north", "east")
    with pytest.raises(cw.InputError, match="no arm 'west'"):
        cw.check_arms(cw.World(), arms, {"west": result.arm("east")})
    with pytest.raises(cw.InputError, match=r"arm 'east'.*slide_z"):
        cw.plan_arms(cw.World(), [dataclasses.replace(arms[1], start={"slide_z": 0})])
    with pytest.raises(TypeError, match="Arm"):
        cw.plan_arms(cw.World(), [EAST])


def test_a_plan_of_arms_can_be_cancelled_or_interrupted():
    wall = {"name": "wall", "box": {"size": [0.02, 4, 1]}, "pose": {"xyz": [0.5, 0, 0]}}
    endless = CROSSING | {"obstacles": [wall], "arms": [NORTH, EAST | {"group": ["slide_x", "slide_y"]}]}
    world, stop = (
        cw.World([cw.Obstacle("wall", cw.Box(**wall["box"]), cw.make_pose(**wall["pose"]))]),
        threading.Event(),
    )
    threading.Timer(0.1, stop.set).start()
    assert cw.plan_arms(world, arms_of(endless), timeout=PATIENCE, cancel=stop).status == "cancelled"
    program = f"""
import os, signal, threading, clearway
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    clearway.plan({endless!r}, timeout=1e6)
except KeyboardInterrupt:
    print("interrupted")
"""
    assert run_python("-c", program).stdout == "interrupted\n"


def test_an_obstacles_skew_widens_the_time_that_it_is_in_the_way():
    keys = [{"time": 1, "pose": {"xyz": [0, 0.5, 0]}}, {"time": 2, "pose": {"xyz": [0, -0.5, 0]}}]
    ball = {"name": "ball", "sphere": {"radius": 0.05}, "motion": keys}
    runner, direct = cw.SceneRunner(), cw.plan(EAST)
    unsure = EAST | {"obstacles": [ball | {"skew": 1.5}]}
    SCENE.validate(unsure)
    assert runner.check(EAST | {"obstacles": [ball]}, direct)
    assert runner.check(unsure, direct).failure.amounts["early_by"] > 0
    assert pickle.loads(pickle.dumps(runner.set_up(unsure).world)).obstacles[0].skew == 1.5
