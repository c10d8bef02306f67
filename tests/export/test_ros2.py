"""Goals are read by PyYAML, as `ros2 action send_goal` reads them, and held to joint_trajectory_controller's rules."""

import itertools

import pytest
import yaml
from export_support import EXAMPLES, FIELDS, delivery, errand, motions, plan, run, save, trajectory


def nanoseconds(point):
    duration = point["time_from_start"]
    assert duration.keys() == {"sec", "nanosec"}
    assert all(type(value) is int for value in duration.values())
    assert 0 <= duration["sec"] < 2**31
    assert 0 <= duration["nanosec"] < 10**9
    return duration["sec"] * 10**9 + duration["nanosec"]


def accept(goal, joints):
    """Fails unless the goal fills the message, and a controller of `joints` would follow it by quintics."""
    assert goal.keys() == {"trajectory"}
    assert goal["trajectory"].keys() == {"joint_names", "points"}  # With no header the stamp is zero.
    names, points = goal["trajectory"]["joint_names"], goal["trajectory"]["points"]
    assert names
    assert all(type(name) is str for name in names)
    assert sorted(names) == sorted(joints)
    assert points
    for point in points:
        assert point.keys() == {*FIELDS, "time_from_start"}
        for field in FIELDS:
            assert [type(value) for value in point[field]] == [float] * len(names)
    times = [nanoseconds(point) for point in points]
    assert all(before < after for before, after in itertools.pairwise(times))
    assert max(map(abs, points[-1]["velocities"])) <= 1.19e-7


def assert_is_goal_of(goal, motion):
    accept(goal, motion["joint_names"])
    assert goal["trajectory"]["joint_names"] == motion["joint_names"]
    for written, point in zip(goal["trajectory"]["points"], motion["points"], strict=True):
        assert nanoseconds(written) == round(point["time_from_start"] * 1e9)
        assert [written[field] for field in FIELDS] == [point[field] for field in FIELDS]


def export(file, *options, status=0):
    return run("export", file, "--format", "ros2", *options, status=status)


@pytest.mark.parametrize("name", ["shelf", "doorway"])
def test_a_plan_is_accepted_as_it_is(tmp_path, name):
    file, result = plan(EXAMPLES / f"{name}.json", tmp_path)
    done = export(file)
    assert_is_goal_of(yaml.safe_load(done.stdout), result)
    assert done.stderr == ""


@pytest.mark.parametrize(
    "damage",
    [
        {"positions": yaml.safe_load("[1e-05]")},
        {"velocities": [1e-6]},
        {"accelerations": []},
        {"effort": [0.0]},
        {"time_from_start": {"sec": 0, "nanosec": 0}},
        {"time_from_start": {"sec": 0, "nanosec": 10**9}},
    ],
)
def test_the_rules_reject_what_a_controller_would(tmp_path, damage):
    goal = yaml.safe_load(export(save(tmp_path / "t.json", trajectory(["a"], (0, 0), (1, 1)))).stdout)
    accept(goal, ["a"])
    goal["trajectory"]["points"][-1] |= damage
    with pytest.raises(AssertionError):
        accept(goal, ["a"])


def test_awkward_names_numbers_and_times_read_back(tmp_path):
    names = ["on", "null", "1.0", "a: [b] #c", 'q"\\', "a\nb", "\x7f\x85\u2028\ufffe", "肩🦾"]
    values = [1e-5, -1e-300, 5e-324, 1e22, 1e5, 0.1 + 0.2, -0.0, 3]
    motion = trajectory(names, (0, *values), (1e-9, *values), (0.9999999996, *values), (4.35, *values))
    assert_is_goal_of(yaml.safe_load(export(save(tmp_path / "t.json", motion)).stdout), motion)


@pytest.mark.parametrize(
    ("motion", "complaint"),
    [
        (trajectory(["a"], (0, 0), (1, 0), (1 + 1e-10, 0)), "points[2]: is in the same nanosecond"),
        (trajectory(["a"], (0, 0), (3e9, 0)), "more than a ROS 2 message can hold"),
        (trajectory([], (0,)), "joint"),
    ],
)
def test_what_no_controller_takes_is_refused(tmp_path, motion, complaint):
    assert complaint in export(save(tmp_path / "t.json", motion), status=2).stderr


def test_what_some_controllers_refuse_gets_a_warning(tmp_path):
    motion = trajectory(["a"], *((t, 0) for t in range(2000)))
    motion["points"][-1]["velocities"] = [0.1]
    warnings = export(save(tmp_path / "t.json", motion)).stderr
    assert "--stdin" in warnings
    assert "does not end at rest" in warnings


def test_a_task_gives_a_goal_for_each_motion(tmp_path):
    file, result = plan(errand(tmp_path), tmp_path)
    done = export(file)
    goals = list(yaml.safe_load_all(done.stdout))
    assert len(goals) == 3
    for index, (goal, motion) in enumerate(zip(goals, motions(result), strict=True)):
        assert_is_goal_of(goal, motion)
        assert yaml.safe_load(export(file, "--motion", index).stdout) == goal
    assert b'# event: "detach parcel"\n--- # motion 2\n' in done.stdout
    assert "--motion" in done.stderr


def test_waits_and_bodies_are_comments_where_they_happen(tmp_path):
    file, result = plan(delivery(tmp_path), tmp_path)
    text = export(file).stdout.decode()
    assert_is_goal_of(yaml.safe_load(text), motions(result)[0])
    words = "wait 0.5 s,add crate,set grip = 0.25,relocate crate,wait 0.25 s,remove crate,wait 0.25 s,add crate"
    assert text.startswith("".join(f'# event: "{event}"\n' for event in words.split(",")) + "trajectory:")


def test_a_moving_start_needs_the_time_at_which_it_takes_over(tmp_path):
    motion = trajectory(["x"], (0, 0.0), (1, 0.5))
    motion["points"][0]["velocities"] = [0.4]
    file = save(tmp_path / "next.json", motion)
    assert "--stamp" in export(file, status=2).stderr
    goal = yaml.safe_load(export(file, "--stamp", 1767225600.25).stdout)
    assert goal["trajectory"].pop("header") == {"stamp": {"sec": 1767225600, "nanosec": 250000000}}
    assert_is_goal_of(goal, motion)
    assert "stamp" in export(file, "--stamp", 2**31, status=2).stderr
    assert "stamp" in run("export", file, "--format", "csv", "--stamp", 1, status=2).stderr
    motion["points"][0]["velocities"] = [0.001]  # A measured arm at rest.
    assert_is_goal_of(yaml.safe_load(export(save(file, motion)).stdout), motion)


@pytest.mark.parametrize("keys", [("sec", "nanosec"), ("secs", "nsecs"), ("sec", "nsec")])
@pytest.mark.parametrize("wrappers", [[], ["trajectory"], ["trajectory", "goal"], ["joint_trajectory"]])
def test_a_saved_ros_message_is_read(tmp_path, keys, wrappers):
    motion = trajectory(["x"], (0, 0.0), (1.25, 0.5))
    message = trajectory(["x"], ({}, 0.0), (dict(zip(keys, (1, 250000000), strict=True)), 0.5))
    for key in wrappers:
        message = {key: message, "multi_dof_joint_trajectory": {"points": []}}
    assert_is_goal_of(yaml.safe_load(export(save(tmp_path / "saved.json", message)).stdout), motion)


def test_a_saved_ros_message_is_never_read_in_part(tmp_path):
    base = {"joint_trajectory": trajectory(["x"], (0, 0.0)), "multi_dof_joint_trajectory": {"points": [{}]}}
    assert "multi_dof" in export(save(tmp_path / "saved.json", base), status=2).stderr
    twice = trajectory(["x"], ({"sec": 1, "secs": 2}, 0.0))
    assert "both" in export(save(tmp_path / "saved.json", twice), status=2).stderr
