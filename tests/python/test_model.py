"""Robots, kinematics, dynamics, worlds and collision queries, against the program and closed forms."""

import copy
import gc
import json
import pickle

import clearway as cw
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from python_support import EXAMPLES, PROGRAM, run, wren

Q = np.array([0.3, -0.4, 1.1, 0.7, -0.9, 0.2])
BALL = """<robot name="ball"><link name="rail"/>
<link name="ball"><collision><geometry><sphere radius="0.1"/></geometry></collision>
<inertial><mass value="2"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="x" type="prismatic"><parent link="rail"/><child link="ball"/><axis xyz="1 0 0"/>
<limit lower="-5" upper="5" velocity="1" effort="10"/></joint></robot>"""
TETRAHEDRON = [[-0.25, 0, 0], [1, 1, 0], [1, -1, 1], [1, -1, -1]], [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]


@pytest.fixture
def ball(tmp_path):
    (tmp_path / "ball.urdf").write_text(BALL)
    return cw.JointGroup(cw.load_robot(tmp_path / "ball.urdf"))


def test_a_robot_and_its_group_say_what_the_files_and_options_do():
    arm = wren(velocity={"elbow": 1}, scale=0.5, torque=True, held={"grip": 0.01})
    robot = arm.robot
    assert (robot.name, robot.group_names, robot.state_names[1]) == ("wren", ["arm", "gripper"], "ready")
    assert [joint.child for joint in robot.joints] == [link.name for link in robot.links[1:]]
    mirror = next(joint for joint in robot.joints if joint.name == "grip_mirror")
    assert (mirror.type, mirror.upper, mirror.mimic) == ("prismatic", 0.04, cw.Mimic("grip", 1, 0))
    assert robot.links[0].inertial.mass == 3.2
    assert (len(arm), arm.held) == (6, {"grip": 0.01})
    assert_allclose(arm.limits.velocity[1:3], [1.3, 0.5])
    assert_allclose([arm.limits.acceleration[0], arm.limits.jerk[0], arm.limits.torque[2]], [2.5, 37.5, 90])
    assert_array_equal(arm.config("ready"), [0, 0.2, 1.5, 0, 1.4416, 0])
    assert_array_equal(arm.config({"elbow": 2}, Q), [*Q[:2], 2, *Q[3:]])
    assert cw.JointGroup(robot, ["elbow", "grip"]).joint_names == ["elbow", "grip"]
    assert "acceleration" in " ".join(cw.JointGroup(robot).warnings)


def test_poses_agree_with_the_program():
    arm = wren()
    joints = ",".join(f"{name}={value}" for name, value in zip(arm.joint_names, Q, strict=True))
    expected = json.loads(run(PROGRAM, "fk", EXAMPLES / "wren/wren.urdf", "--joints", joints, "--json").stdout)["poses"]
    poses = cw.link_poses(arm, Q)
    assert poses.keys() == expected.keys()
    for link, numbers in expected.items():
        assert_allclose(poses[link], cw.make_pose(numbers[:3], quat_xyzw=numbers[3:]), atol=1e-12)
    assert_allclose(cw.link_pose(arm, "tool", Q), poses["tool"], atol=1e-12)
    assert_allclose(cw.make_pose([1, 2, 3], [0, 0, np.pi / 2]) @ [1, 0, 0, 1], [1, 3, 3, 1])


def test_the_root_takes_its_pose():
    pose = cw.make_pose([1, 2, 3], [0.1, 0.2, 0.3])
    group = cw.JointGroup(cw.load_robot(EXAMPLES / "wren/wren.urdf", pose=pose, read_meshes=False))
    assert_allclose(cw.link_pose(group, "base", np.zeros(len(group))), pose)


def test_any_layout_of_numbers_is_read():
    arm = wren()
    whole = [1, 0, 2, 0, -1, 1]
    strided = np.repeat(whole, 2).astype(float)[::2]
    for q in (tuple(whole), np.array(whole, "int8"), np.array(whole, ">f4"), strided):
        assert_array_equal(cw.link_pose(arm, "tool", q), cw.link_pose(arm, "tool", whole))


def test_the_jacobian_is_the_derivative_of_the_pose():
    arm = wren()
    jacobian, turn = cw.link_jacobian(arm, "tool", Q), cw.link_pose(arm, "tool", Q)[:3, :3]
    for column, step in zip(jacobian.T, 1e-6 * np.eye(6), strict=True):
        rate = (cw.link_pose(arm, "tool", Q + step) - cw.link_pose(arm, "tool", Q - step)) / 2e-6
        assert_allclose(column, [*rate[:3, 3], *(rate[:3, :3] @ turn.T)[[2, 0, 1], [1, 2, 0]]], atol=1e-7)


def test_ik_reaches_a_pose_or_gives_none():
    arm = wren()
    pose = cw.link_pose(arm, "tool", Q)
    q = cw.inverse_kinematics(arm, cw.PoseGoal("tool", np.asfortranarray(pose)), arm.config("ready"), seed=3)
    assert_allclose(cw.link_pose(arm, "tool", q), pose, atol=1e-4)
    assert cw.inverse_kinematics(arm, cw.PoseGoal("tool", cw.make_pose([9, 0, 0])), Q) is None


def test_dynamics_follow_newton(ball):
    loaded = cw.Dynamics(ball, gravity=[-3, 0, 0], payloads=[cw.Payload("ball", 0.5)])
    assert_allclose(loaded.inverse([0], [0], [1]), [2.5 * 4])
    assert_allclose(loaded.mass_matrix([0]), [[2.5]])
    assert_allclose(loaded.forward([0], [0], [0]), [-3])


@pytest.mark.parametrize(
    "make",
    [
        lambda: cw.Box([0.5, 1, 2]),
        lambda: cw.Sphere(0.25),
        lambda: cw.Cylinder(0.25, 2),
        lambda: cw.Capsule(0.25, 2),
        lambda: cw.Mesh(*TETRAHEDRON),
        lambda: cw.PointCloud([[-0.2, 0, 0], [1, 0, 0]], 0.05),
        lambda: cw.PointCloud([[0, 0, 0]], 0, sides=[0.5]),
    ],
)
def test_each_shape_is_as_far_away_as_its_size_says_and_survives_pickling(ball, make):
    world = cw.World([cw.Obstacle("thing", make(), cw.make_pose([1, 0, 0]))])
    for one in (world, pickle.loads(pickle.dumps(world))):
        checker = cw.CollisionChecker(cw.CollisionModel(ball), one)
        assert checker.clearance([0]) == cw.Proximity("ball", "thing", pytest.approx(0.65, abs=1e-5))
        assert (checker.is_free([0.64]), checker.is_free([0.66])) == (True, False)
        assert [contact.second for contact in checker.contacts([0.7])] == ["thing"]
        assert checker.first_contact([0], [0.6]) is None
        assert checker.first_contact([0], [2]).time == pytest.approx(0.325, abs=1e-4)


def test_edits_reach_neither_copies_nor_checkers(ball):
    model = cw.CollisionModel(ball)
    world = cw.World()
    world.add(cw.Obstacle("post", cw.Sphere(0.1), cw.make_pose([1, 0, 0])))
    before, twin = cw.CollisionChecker(model, world), copy.copy(world)
    world.move("post", cw.make_pose([2, 0, 0]))
    world.attach(cw.AttachedBody("load", cw.Sphere(0.1), "ball", cw.make_pose([0.5, 0, 0])))
    world.margin = 0.05
    assert before.clearance([0]).distance == pytest.approx(0.8)
    assert (twin.attached, twin.margin, twin.obstacles[0].pose[0, 3]) == ((), 0, 1)
    assert not cw.CollisionChecker(model, world).is_free([1.27])
    world.allow_collision("load", "post")
    twins = copy.deepcopy(world), pickle.loads(pickle.dumps(world))
    world.remove("post")
    for one in twins:
        assert (len(one.obstacles), len(one.attached), one.margin) == (1, 1, 0.05)
        assert cw.CollisionChecker(model, one).is_free([1.27])
    assert (world.obstacles, world.allowed_collisions) == ((), ())


def test_a_trajectory_is_checked_between_its_points(ball):
    rest = np.zeros((2, 1))
    sweep = cw.Trajectory(["x"], [0, 2], [[-1], [1]], rest, rest)
    model = cw.CollisionModel(ball)
    beside = cw.CollisionChecker(model, cw.World([cw.Obstacle("post", cw.Sphere(0.1), cw.make_pose([0, 0.5, 0]))]))
    assert beside.first_contact(sweep) is None
    assert beside.clearance(sweep).distance == pytest.approx(0.3, abs=2e-4)
    ahead = cw.CollisionChecker(model, cw.World([cw.Obstacle("post", cw.Sphere(0.1))]))
    assert_allclose(sweep.sample(ahead.first_contact(sweep).time).positions, [-0.2], atol=1e-4)


def test_the_robot_is_taken_out_of_a_cloud(ball):
    checker = cw.CollisionChecker(cw.CollisionModel(ball), cw.World())
    cloud = cw.PointCloud([[0, 0, 0], [1, 0, 0]], 0.01)
    assert_array_equal(checker.without_robot(cloud, np.eye(4), [1], 0.02).points, [[0, 0, 0]])


def test_files_of_shapes_are_read_and_assumptions_become_warnings(tmp_path):
    mesh = cw.load_mesh(EXAMPLES / "bin.stl")
    assert_allclose(cw.load_mesh(EXAMPLES / "bin.stl", 2).vertices, 2 * mesh.vertices)
    (tmp_path / "seen.xyz").write_text("1 2 3\nnan 0 0\n")
    with pytest.warns(UserWarning, match="seen.xyz"):
        assert_array_equal(cw.load_point_cloud(tmp_path / "seen.xyz", 0.01, scale=2).points, [[2, 4, 6]])
    (tmp_path / "room.scene").write_text("room\n* lamp\n1\nsphere\n0.2\n1 2 3\n0 0 0 1\n0 0 0 0\n.\n")
    (lamp,) = cw.load_world(tmp_path / "room.scene")
    assert (lamp.name, lamp.shape, lamp.pose[:3, 3].tolist()) == ("lamp", cw.Sphere(0.2), [1, 2, 3])


def test_parts_outlive_what_they_came_from():
    planner = cw.Planner(wren())
    world = cw.World([cw.Obstacle("bin", cw.load_mesh(EXAMPLES / "bin.stl"), cw.make_pose([2, 0, 0]))])
    checker, limits, robot = cw.CollisionChecker(planner.model, world), planner.group.limits, planner.group.robot
    vertices = world.obstacles[0].shape.vertices
    world.remove("bin")
    del planner, world
    gc.collect()
    assert checker.is_free(np.zeros(6))
    assert (limits.upper[0], robot.name) == (3.1, "wren")
    assert_array_equal(vertices, cw.load_mesh(EXAMPLES / "bin.stl").vertices)


def test_a_group_can_be_copied_but_says_why_it_cannot_be_pickled(ball):
    assert copy.deepcopy({"group": ball})["group"].joint_names == ["x"]
    with pytest.raises(TypeError, match="make it in each process"):
        pickle.dumps(ball)
