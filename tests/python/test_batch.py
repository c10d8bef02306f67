"""Batches, against Pinocchio, differences and the calls for one configuration; maps of reach; and descriptions."""

import json
from html.parser import HTMLParser

import clearway
import numpy as np
import pinocchio
import pytest
from clearway import Status, batch
from python_support import EXAMPLES, PROGRAM, run

SCENE = EXAMPLES / "pick-and-place.json"
DOWN = np.diag([-1.0, 1, -1, 1])


@pytest.fixture(scope="module")
def cell():
    return clearway.SceneRunner().set_up(SCENE)


def drawn(group, count):
    return np.random.default_rng(1).uniform(group.limits.lower, group.limits.upper, (count, len(group.joint_names)))


def test_poses_and_jacobians_are_pinocchios(cell):
    group = cell.planner.group
    model = pinocchio.buildModelFromUrdf(str(EXAMPLES / "wren/wren.urdf"))
    data, tool = model.createData(), model.getFrameId("tool")
    q = drawn(group, 2000)
    poses, jacobians = batch.link_pose(group, "tool", q), batch.link_jacobian(group, "tool", q)
    assert np.allclose(batch.link_poses(group, q)["tool"], poses, atol=1e-12)
    for i in range(0, len(q), 97):
        whole = pinocchio.neutral(model)
        for name, value in zip(group.joint_names, q[i], strict=True):
            joint = model.joints[model.getJointId(name)]
            whole[joint.idx_q : joint.idx_q + joint.nq] = [value] if joint.nq == 1 else [np.cos(value), np.sin(value)]
        jacobian = pinocchio.computeFrameJacobian(model, data, whole, tool, pinocchio.LOCAL_WORLD_ALIGNED)
        pinocchio.framesForwardKinematics(model, data, whole)
        assert np.allclose(poses[i], data.oMf[tool].homogeneous, atol=1e-9)
        assert np.allclose(jacobians[i], jacobian[:, :6], atol=1e-9)


def test_freedom_and_distances_are_those_of_single_calls(cell):
    checker = clearway.CollisionChecker(cell.planner.model, cell.world)
    q = drawn(cell.planner.group, 200)
    free = batch.is_free(checker, q)
    assert 20 < free.sum() < 180
    assert list(free) == [checker.is_free(row) for row in q]
    found = batch.clearance(checker, q[free], pairs="obstacle", threads=3)
    assert found.gradients is None
    assert list(map(clearway.Proximity, found.first, found.second, found.distances)) == [
        checker.obstacle_clearance(row) for row in q[free]
    ]
    assert batch.is_free(checker, np.empty((0, 6))).shape == (0,)


@pytest.mark.parametrize("pairs", ["obstacle", "self"])
def test_gradients_are_the_slopes_of_the_distances(cell, pairs):
    checker = clearway.CollisionChecker(cell.planner.model, cell.world)
    q = drawn(cell.planner.group, 200)
    q = q[batch.is_free(checker, q)]
    way = np.random.default_rng(2).normal(size=q.shape)
    here = batch.clearance(checker, q, pairs=pairs, gradients=True)
    ahead, behind = (
        (batch.clearance(checker, q + step * way, pairs=pairs).distances - here.distances) / step
        for step in (2e-4, -2e-4)
    )
    smooth = abs(ahead - behind) < 3e-3
    assert smooth.mean() > 0.8
    assert abs(ahead).max() > 0.05
    assert np.allclose((here.gradients * way).sum(axis=1)[smooth], (ahead + behind)[smooth] / 2, atol=2e-3)


def test_a_gradient_leads_out_of_an_overlap(cell):
    world = clearway.World([clearway.Obstacle("table", clearway.Box((2, 2, 0.2)), clearway.make_pose((0, 0, -0.1)))])
    checker = clearway.CollisionChecker(cell.planner.model, world)
    pose = clearway.make_pose((0.5, 0.1, 0.0)) @ DOWN
    q = clearway.inverse_kinematics(cell.planner.group, clearway.PoseGoal("tool", pose), cell.start)[None]
    found = batch.clearance(checker, q, gradients=True)
    assert found.distances[0] < -0.002
    slope = found.gradients
    after = batch.clearance(checker, q + (0.003 - found.distances[0]) * slope / (slope**2).sum(), pairs="obstacle")
    assert 0 < after.distances[0] < 0.006


def test_ik_says_of_each_pose_whether_and_why(cell):
    group, checker = cell.planner.group, clearway.CollisionChecker(cell.planner.model, cell.world)
    q = drawn(group, 300)
    known = batch.link_pose(group, "tool", q[batch.is_free(checker, q)])
    poses = [*known, clearway.make_pose((3, 0, 0)), clearway.make_pose((0.5, 0, -0.03)) @ DOWN]
    answers = batch.solve_ik(cell.planner, cell.world, cell.start, "tool", poses)
    assert answers.statuses == [Status.SUCCESS] * len(known) + [Status.GOAL_UNREACHABLE, Status.GOAL_IN_COLLISION]
    solutions = answers.q[answers.solved]
    assert np.isnan(answers.q[-2:]).all()
    assert batch.is_free(checker, solutions).all()
    assert ((solutions >= group.limits.lower) & (solutions <= group.limits.upper)).all()
    assert np.allclose(batch.link_pose(group, "tool", solutions), known, atol=2e-4)
    alone = batch.solve_ik(cell.planner, cell.world, cell.start, "tool", poses, threads=1)
    assert np.array_equal(alone.q, answers.q, equal_nan=True)

    grasp = clearway.make_pose((0, 0, 0.03)) @ DOWN
    found = batch.solve_ik(cell.planner, cell.world, "ready", "tool", [grasp], frame="carton")
    assert np.allclose(clearway.link_pose(group, "tool", found.q[0])[:3, 3], (0.56, 0.35, 0.086), atol=1e-4)
    level = clearway.TiltConstraint("tool", (0, 0, 1), (0, 0, 1), 0.1)
    tilted = batch.solve_ik(cell.planner, cell.world, "ready", "tool", [grasp], frame="carton", constraints=[level])
    assert tilted.statuses == [Status.GOAL_BREAKS_CONSTRAINT]


@pytest.mark.parametrize("saved", [np.float32, lambda poses: poses.round(4)])
def test_rounded_poses_are_taken_for_the_nearest_exact_ones(cell, saved):
    q = np.random.default_rng(0).uniform(-1, 1, (20, 6))
    poses = batch.link_pose(cell.planner.group, "tool", q)
    exact, rounded = (
        batch.solve_ik(cell.planner, cell.world, cell.start, "tool", one) for one in (poses, saved(poses))
    )
    assert Status.SUCCESS in exact.statuses
    assert rounded.statuses == exact.statuses
    (ball,) = clearway.World([clearway.Obstacle("ball", clearway.Sphere(1), saved(poses)[0])]).obstacles
    np.testing.assert_allclose(ball.pose, poses[0], atol=2e-4)


def test_a_bad_row_is_named(cell):
    q = np.zeros((5000, 6))
    q[[4000, 1234], 2] = np.nan
    with pytest.raises(clearway.InputError, match=r"q\[1234\].*finite"):
        batch.link_pose(cell.planner.group, "tool", q)
    with pytest.raises((clearway.InputError, TypeError), match=r"\(n, 6\)"):
        batch.link_pose(cell.planner.group, "tool", np.zeros((3, 5)))
    with pytest.raises(clearway.InputError, match=r"poses\[0\].*transposed"):
        batch.solve_ik(cell.planner, cell.world, cell.start, "tool", [clearway.make_pose((1, 0, 0)).T])
    with pytest.raises(clearway.InputError, match="goal 1"):
        batch.solve_ik(cell.planner, cell.world, cell.start, "tool", [np.eye(4), np.diag([2.0, 1, 1, 1])])


def test_ik_takes_a_moving_body_where_it_is_at_time_0(cell):
    pose = clearway.make_pose([0.5, 0, 0.3], [0, np.pi, 0])
    motion = [clearway.Keyframe(0, pose), clearway.Keyframe(5, clearway.make_pose([5, 0, 0]))]
    world = clearway.World([clearway.Obstacle("block", clearway.Box([0.3, 0.3, 0.3]), pose, motion=motion)])
    for seen, status in [(world, Status.GOAL_IN_COLLISION), (world.at(5), Status.SUCCESS)]:
        assert batch.solve_ik(cell.planner, seen, cell.start, "tool", [pose]).statuses == [status]
        assert cell.planner.solve_ik(seen, cell.start, clearway.PoseGoal("tool", pose)).status == status


def test_a_map_passes_over_what_is_for_later_steps():
    scene = json.loads(SCENE.read_text("utf-8"))
    asked = {"folder": EXAMPLES, "region": ((0.3, -0.3, 0.3), (0.6, 0.3, 0.3)), "step": 0.3}
    plain = clearway.map_reach(scene, **asked)
    scene["task"].append({"add": {"name": "lid", "sphere": {"radius": 0.01}, "pose": {"xyz": [0, 0, 3]}}})
    scene["allowed_collisions"] = [["lid", "left_finger"]]
    scene["constraints"] = [{"link": "carton", "axis": [0, 0, 1], "along": [0, 0, 1], "max_angle": 0.05}]
    assert plain.reached.any()
    assert np.array_equal(clearway.map_reach(scene, **asked).reached, plain.reached)


def test_the_reach_of_a_gantry_is_its_travel_less_the_obstacle(tmp_path):
    slide = '<joint name="{0}" type="prismatic"><parent link="{1}"/><child link="{2}"/><axis xyz="{3}"/>'
    limit = '<limit lower="-0.52" upper="0.52" velocity="1" effort="1"/></joint>'
    ball = '<link name="tool"><collision><geometry><sphere radius="0.05"/></geometry></collision></link>'
    joints = slide.format("x", "base", "bridge", "1 0 0") + limit + slide.format("y", "bridge", "tool", "0 1 0") + limit
    model = tmp_path / "gantry.urdf"
    model.write_text(f'<robot name="gantry"><link name="base"/><link name="bridge"/>{ball}{joints}</robot>')
    post = {"name": "post", "sphere": {"radius": 0.2}, "pose": {"xyz": [0.1, 0, 0]}}
    scene = {"robot": {"model": model}, "obstacles": [post], "start": {"x": -0.5, "y": 0}}
    found = clearway.map_reach(scene, "tool", step=0.1)
    grid = [(x / 10, y / 10, 0) for y in range(-5, 6) for x in range(-5, 6)]
    assert np.allclose(found.positions, grid)
    up = np.all(found.directions == (0, 0, 1), axis=1)
    clear = np.linalg.norm(found.positions - (0.1, 0, 0), axis=1) > 0.25
    assert np.array_equal(found.reached, np.outer(clear, up))
    assert np.array_equal(found.blocked, np.outer(~clear, up))
    with pytest.raises(clearway.InputError, match="name the link"):
        clearway.map_reach(scene)
    with pytest.raises(clearway.InputError, match="a million"):
        clearway.map_reach(scene, "tool", region=((0, 0, 0), (500, 500, 500)), step=0.1)


def test_the_command_maps_the_same():
    written = run(PROGRAM, "reach", SCENE, "--toward", "0,0,-2", "--region=-0.2,-0.6,0.1,1,0.6,0.1", "--step", "0.2")
    found = clearway.map_reach(SCENE, directions=[(0, 0, -2)], region=((-0.2, -0.6, 0.1), (1, 0.6, 0.1)), step=0.2)
    assert json.loads(written.stdout) == found.to_dict()
    assert found.link == "tool"
    assert found.reached.any()
    assert found.blocked.any()


def test_a_page_shows_in_a_notebook_as_one_frame():
    page = clearway.view(EXAMPLES / "pillar.json")
    tags = []

    class Parser(HTMLParser):
        def handle_starttag(self, tag, attrs):
            tags.append((tag, dict(attrs)["srcdoc"]))

    Parser().feed(page._repr_html_())
    assert tags == [("iframe", page.html)]


def test_inspect_and_expand_are_those_of_the_command(tmp_path):
    model = tmp_path / "arm.urdf.xacro"
    model.write_text(
        '<robot name="arm" xmlns:xacro="http://www.ros.org/wiki/xacro"><xacro:arg name="mesh" default="gone"/>'
        '<link name="base"><collision><geometry><mesh filename="$(arg mesh).stl"/></geometry></collision></link>'
        "</robot>"
    )
    assert clearway.expand_xacro(model, args={"mesh": "lost"}) == run(PROGRAM, "expand", model, "mesh:=lost").stdout
    findings = [vars(finding) for finding in clearway.inspect(model)]
    assert findings == json.loads(run(PROGRAM, "inspect", model, "--json").stdout)["findings"]
    assert findings[0]["kind"] == "missing_collision_mesh"
