"""Path goals, frames, relative goals, speed limits and zones, against closed forms and the scene's own keys."""

import dataclasses
import json
import pickle

import clearway as cw
import numpy as np
import pytest
from numpy.testing import assert_allclose
from python_support import EXAMPLES, PATIENCE, scene_dict, wren

ARM = wren()
PLANNER = cw.Planner(ARM)
READY = cw.link_pose(ARM, "tool", ARM.config("ready"))
DOWN = [0, np.pi, 0]
ROWS = np.array([[0.45, y, 0.3, 0, 1, 0, 0] for y in (-0.1, 0, 0.1)])
POSES = [cw.make_pose(row[:3], quat_xyzw=row[3:]) for row in ROWS]
SEAM = cw.PathGoal("tool", POSES, speed=0.1)
SCENE = scene_dict(EXAMPLES / "pillar.json") | {"obstacles": [], "start": "ready"}


def plan(goal, world=None, **options):
    return PLANNER.plan(world or cw.World(), "ready", goal, timeout=PATIENCE, **options)


def tool_motion(trajectory, begin, end):
    """The tool's positions and speeds at even times."""
    _, positions, velocities, _ = trajectory.sample(np.linspace(begin, end, 201))
    speeds = [cw.link_jacobian(ARM, "tool", q)[:3] @ v for q, v in zip(positions, velocities, strict=True)]
    return np.array([cw.link_pose(ARM, "tool", q)[:3, 3] for q in positions]), np.linalg.norm(speeds, axis=1)


def test_an_arc_is_followed_at_its_speed():
    result = plan(cw.PathGoal("tool", [POSES[0], cw.PathPose(POSES[2], via=[0.55, 0, 0.3])], speed=0.1))
    points, speeds = tool_motion(result.trajectory, *result.follow_times)
    assert_allclose(np.linalg.norm(points - [0.45, 0, 0.3], axis=1), 0.1, atol=5e-4)
    assert_allclose(points[[0, -1]], ROWS[[0, 2], :3], atol=5e-4)
    assert_allclose(speeds[20:-20], 0.1, rtol=0.02)
    assert result.follow_times.end - result.follow_times.begin == pytest.approx(np.pi, rel=0.05)


def test_every_form_of_the_poses_gives_the_same_motion(tmp_path):
    np.savetxt(tmp_path / "seam.csv", ROWS, delimiter=",", header="x,y,z,qx,qy,qz,qw", comments="")
    loaded = cw.load_tool_path(tmp_path / "seam.csv")
    assert_allclose(loaded, POSES, atol=1e-15)
    expected = plan(SEAM).trajectory
    for poses in (ROWS, ROWS.tolist(), np.asfortranarray(ROWS), loaded, iter(POSES), list(map(cw.PathPose, POSES))):
        assert plan(dataclasses.replace(SEAM, poses=poses)).trajectory == expected
    assert plan(pickle.loads(pickle.dumps(SEAM))).trajectory == expected


def test_each_field_of_a_path_goal_is_the_scenes():
    corners = [[0, -0.1, 0], [0, 0, 0], [0.1, 0, 0]]
    plate = {"name": "plate", "sphere": {"radius": 0.01}, "pose": {"xyz": [0.45, 0, -0.3]}}
    follow = [{"xyz": [x, y, 0.6], "rpy": DOWN} for x, y, _ in corners]
    common = {"link": "tool", "frame": "plate", "speed": 0.1, "min_speed": 0.05, "blend": 0.02, "free_axis": [0, 0, 1]}
    goal = common | {"follow": follow, "tolerance": {"position": 1e-3, "orientation": 0.02}}
    scene = SCENE | {"obstacles": [plate], "goal": goal}
    poses = [cw.make_pose(**pose) for pose in follow]
    path = cw.PathGoal(**common, poses=poses, position_tolerance=1e-3, orientation_tolerance=0.02)
    result, expected = plan(path, cw.SceneRunner().set_up(scene).world), cw.plan(scene)
    assert result, result.message
    assert (result.trajectory, result.follow_times) == (expected.trajectory, expected.follow_times)


def test_the_last_of_100000_poses_is_read(tmp_path):
    rows = np.tile(ROWS[0], (100_000, 1))
    rows[:, 1] = np.linspace(-0.1, 0.1, len(rows))
    (tmp_path / "long.csv").write_text("x,y,z,qx,qy,qz,qw\n" + "".join(f"0.45,{y},0.3,0,1,0,0\n" for y in rows[:, 1]))
    assert_allclose(cw.load_tool_path(tmp_path / "long.csv")[:, :3, 3], rows[:, :3], atol=1e-15)
    rows[-1, 6] = 1
    with pytest.raises(cw.InputError, match=r"goal.poses\[99999\].*unit quaternion"):
        plan(cw.PathGoal("tool", rows))


def test_a_check_uses_the_follow_times_of_a_result(tmp_path):
    result, world, runner = pickle.loads(pickle.dumps(plan(SEAM))), cw.World(), cw.SceneRunner()
    scene = SCENE | {"goal": {"link": "tool", "follow": [{"xyz": row[:3], "rpy": DOWN} for row in ROWS], "speed": 0.1}}
    assert result.to_dict()["follow_times"] == list(result.follow_times)
    (tmp_path / "seam.json").write_text(json.dumps(result.to_dict()))
    (motion,) = cw.read_segments(tmp_path / "seam.json")
    assert motion.arrivals[0].follow_times == result.follow_times
    assert all(PLANNER.check(world, given, "ready", SEAM) for given in (result, motion, result.trajectory))
    assert runner.check(scene, result)

    early = dataclasses.replace(result, follow_times=cw.FollowTimes(0, result.follow_times.end))
    for verdict in (PLANNER.check(world, early, "ready", SEAM), runner.check(scene, early)):
        assert (verdict.status, verdict.failure.kind) == (cw.Status.CONSTRAINT_BREACH, cw.FailureKind.OFF_PATH)
    assert cw.export_motion(result, "csv") == cw.export_motion(result.trajectory, "csv")


def test_a_path_that_cannot_keep_its_speed_says_so():
    corner = [*POSES, cw.make_pose([0.6, 0.1, 0.3], DOWN), cw.make_pose([0.6, -0.1, 0.3], DOWN)]
    result = plan(cw.PathGoal("tool", corner * 8, speed=1, min_speed=0.9))
    assert result.status == cw.Status.PATH_NOT_FOLLOWED
    assert (result.failure.kind, result.failure.place) == (cw.FailureKind.TOO_SLOW, cw.FailurePlace.TOOL_PATH)
    assert result.follow_times is None
    assert result.to_dict()["failure"]["kind"] == "too_slow"


STEP = cw.make_pose([0.02, 0, 0.05])
MARK = cw.make_pose([0.3, 0, 0.9], [0, 0, 0.4])
BELOW = cw.make_pose([0.2, 0, -0.6], DOWN)


@pytest.mark.parametrize(
    ("goal", "expected"),
    [
        (cw.PoseGoal("tool", STEP, relative="world"), STEP @ READY),
        (cw.LinearGoal(cw.PoseGoal("tool", STEP, relative="tool")), READY @ STEP),
        (cw.PoseGoal("tool", BELOW, frame="mark"), MARK @ BELOW),
    ],
)
def test_a_pose_may_be_relative_or_in_a_frame(goal, expected):
    result = plan(goal, cw.World([cw.Obstacle("mark", cw.Sphere(0.01), MARK)]))
    assert_allclose(cw.link_pose(ARM, "tool", result.trajectory.positions[-1]), expected, atol=2e-4)


def test_a_speed_limit_holds_wherever_constraints_are_taken():
    world, turn = cw.World(), {"shoulder_pan": 1}
    both = [cw.SpeedLimit("tool", 0.25), cw.TiltConstraint("tool", [0, 0, 1], [0, 0, -1], 0.1)]
    free = plan(turn)
    for result in (
        plan(turn, constraints=both),
        PLANNER.retime(world, free.path, constraints=both),
        PLANNER.plan_task(world, "ready", [cw.MoveStep(turn, constraints=both)], timeout=PATIENCE),
        cw.plan(SCENE | {"goal": {"joints": turn}}, constraints=both),
    ):
        assert 0.2 < tool_motion(result.timeline(), 0, result.stats.duration)[1].max() <= 0.25 * (1 + 1e-6)
    assert PLANNER.check(world, free, constraints=both).failure.kind == cw.FailureKind.TOOL_SPEED
    assert plan(cw.NamedGoal("upright"), constraints=both).status == cw.Status.GOAL_BREAKS_CONSTRAINT
    capped = SCENE | {"goal": {"joints": turn}, "constraints": [{"link": "tool", "max_speed": 0.25}]}
    assert cw.plan(capped, constraints=[]).trajectory == free.trajectory != cw.plan(capped).trajectory


def test_a_zone_keeps_the_arm_inside():
    scene = SCENE | {"zone": {"box": {"size": [2, 2, 1]}, "pose": {"xyz": [0, 0, 0.4]}}}
    built = cw.World()
    assert built.zone is None
    built.zone = cw.Zone(cw.Box([2, 2, 1]), cw.make_pose([0, 0, 0.4]))
    for world in (built, pickle.loads(pickle.dumps(built)), cw.SceneRunner().set_up(scene).world):
        assert (world.zone.box.size.tolist(), world.zone.pose[2, 3]) == ([2, 2, 1], 0.4)
        assert plan({"shoulder_pan": 1}, world)
        assert "zone" in plan(cw.NamedGoal("upright"), world).failure.names
    built.zone = None
    assert plan(cw.NamedGoal("upright"), built)


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: plan(cw.PathGoal("tool", "seam.csv")), TypeError, "load_tool_path"),
        (lambda: plan(cw.PathGoal("tool", ROWS[:, :6])), cw.InputError, r"\(n, 4, 4\) or \(n, 7\), not \(3, 6\)"),
        (lambda: plan(cw.PathGoal("tool", [POSES[0], POSES[1].T])), cw.InputError, r"poses\[1\].*transposed"),
        (lambda: plan(cw.PathGoal("tool", [POSES[0], cw.PathPose(POSES[1], [1])])), cw.InputError, r"poses\[1\].via"),
        (lambda: plan(cw.PathGoal("tool", ROWS[:1])), cw.InputError, "from 2 to"),
        (lambda: plan(cw.PathGoal("tool", ROWS * [np.nan, *[1] * 6])), cw.InputError, "finite"),
        (lambda: plan(cw.PoseGoal("tool", STEP, relative="base")), cw.InputError, "'world' or 'tool', not 'base'"),
        (lambda: plan(cw.PoseGoal("tool", STEP, relative=True)), TypeError, "'world' or 'tool', not bool"),
        (lambda: plan(SEAM, constraints=[0.25]), TypeError, r"constraints\[0\] must be TiltConstraint \| SpeedLimit"),
        (lambda: plan(SEAM, constraints=[cw.SpeedLimit("tool", 0)]), cw.InputError, "speed"),
        (lambda: cw.load_tool_path(EXAMPLES / "pillar.json"), cw.InputError, "pillar.json:1"),
        (lambda: setattr(cw.World(), "zone", cw.Box([1, 1, 1])), TypeError, "zone must be Zone, not Box"),
        (lambda: setattr(cw.World(), "zone", cw.Zone(cw.Box([1, 1, -1]))), cw.InputError, "the zone"),
    ],
)
def test_a_mistake_is_explained(call, kind, words):
    with pytest.raises(kind, match=words):
        call()
