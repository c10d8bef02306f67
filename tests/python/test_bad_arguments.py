"""Whatever is passed, the answer is an exception that says what to mend, and never a crash."""

import contextlib
import dataclasses
import pickle

import clearway as cw
import numpy as np
import pytest
from python_support import EXAMPLES, scene_dict, wren

ARM = wren()
PLANNER = cw.Planner(ARM)
Q = ARM.config("ready")
FOLDED = cw.NamedGoal("folded")
SCENE = scene_dict(EXAMPLES / "pillar.json")


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: cw.load_robot("nowhere.urdf"), cw.InputError, "nowhere.urdf"),
        (lambda: cw.load_robot("caf\udce9.urdf"), cw.InputError, "caf"),
        (lambda: cw.link_pose(ARM, "tol", Q), cw.InputError, "'tool'"),
        (lambda: cw.link_pose(ARM, "tool", Q[:5]), cw.InputError, "5 values"),
        (lambda: cw.link_pose(ARM, "tool", [Q]), cw.InputError, r"q must have the shape \(n,\), not \(1, 6\)"),
        (lambda: cw.link_pose(ARM.robot, "tool", Q), TypeError, "group must be JointGroup, not Robot"),
        (lambda: cw.World().move("x", cw.make_pose([1, 0, 0]).T), cw.InputError, "transposed"),
        (lambda: cw.World([cw.Obstacle("x", cw.Box([1, 1]))]), cw.InputError, r"obstacles\[0\].shape.size"),
        (lambda: cw.Mesh(np.eye(3), [[0, 1, -1]]), cw.InputError, "indices"),
        (lambda: cw.make_pose(quat_xyzw=[0, 0, 0, 0]), cw.InputError, "quat_xyzw"),
        (lambda: PLANNER.plan(cw.World(), Q, Q), TypeError, "JointGoal"),
        (lambda: PLANNER.plan(cw.World(), Q, FOLDED, sed=1), TypeError, "'sed'"),
        (lambda: PLANNER.plan(cw.World(), Q, FOLDED, seed=-1), cw.InputError, "seed"),
        (lambda: cw.plan(SCENE | {"obstacle": []}), cw.InputError, "'obstacles'"),
        (lambda: cw.plan(SCENE | {"margin": {1}}), cw.InputError, "set"),
        (lambda: cw.export_motion(cw.plan(SCENE, path_only=True), "csv"), cw.InputError, "no timing"),
        (lambda: cw.Planner.__new__(cw.Planner).group, TypeError, "Planner"),
    ],
)
def test_a_mistake_is_explained(call, kind, words):
    with pytest.raises(kind, match=words) as caught:
        call()
    assert type(pickle.loads(pickle.dumps(caught.value))) is kind
    assert issubclass(cw.InputError, ValueError)


def spoiled(value, junk):
    """Each way to put junk in place of a value, or of one part of it."""
    yield junk
    if dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            for part in spoiled(getattr(value, field.name), junk):
                yield dataclasses.replace(value, **{field.name: part})
    elif isinstance(value, dict):
        for key in value:
            yield from (value | {key: part} for part in spoiled(value[key], junk))
    elif isinstance(value, list):
        for i, item in enumerate(value):
            yield from ([*value[:i], part, *value[i + 1 :]] for part in spoiled(item, junk))


def good_calls():
    world = cw.World([cw.Obstacle("part", cw.Sphere(0.01), cw.link_pose(ARM, "tool", Q))])
    checker, dynamics, runner = cw.CollisionChecker(PLANNER.model, world), cw.Dynamics(ARM), cw.SceneRunner()
    near = cw.JointGoal(Q + 0.01)
    result = PLANNER.plan(world, Q, near)
    curve, pose, cloud = result.trajectory, cw.link_pose(ARM, "tool", Q), cw.PointCloud([[1, 1, 1]], 0.1)
    reach = cw.PoseGoal("tool", pose, free_axis=(0, 0, 1))
    level = cw.TiltConstraint("tool", (0, 0, 1), (0, 0, -1), 1)
    task = [cw.MoveStep(near), cw.SetStep({"grip": 0.01}), cw.AttachStep("part", "tool"), cw.DetachStep("part")]
    segments = PLANNER.plan_task(world, Q, task).segments
    path = cw.PathGoal("tool", [pose, cw.PathPose(cw.make_pose([0, 0, 0.01]) @ pose)], speed=0.5)
    followed = PLANNER.plan(cw.World(), Q, path)
    arrival = cw.Arrival(0, 0, followed.trajectory.duration, followed.follow_times)
    still = cw.Offset((0, 0, 0))
    handling = [
        cw.PickStep("part", "tool", [np.eye(4)], approach=still, retreat=still, constraints=[cw.SpeedLimit("tool", 1)]),
        cw.PlaceStep("part", [pose], approach=still, retreat=still),
    ]
    bodies = [cw.AddStep(cw.Obstacle("a", cw.Sphere(0.1), cw.make_pose([2, 0, 0]))), cw.WaitStep(1)]
    bodies += [cw.RelocateStep("a", cw.make_pose([3, 0, 0])), cw.RemoveStep("a")]
    rates = {"constraints": [level], "start_velocity": 0 * Q, "start_acceleration": 0 * Q, "seed": 1}
    limits = {"velocity": 1, "jerk": {"elbow": 9}, "torque": True, "scale": 1, "held": {"grip": 0}}
    return [
        (cw.make_pose, [(0, 0, 0), (0, 0, 0)], {}),
        (cw.JointGroup, [ARM.robot, ["elbow"]], limits),
        (ARM.config, [{"elbow": 1}, Q], {}),
        (cw.link_pose, [ARM, "tool", Q], {}),
        (cw.link_poses, [ARM, Q], {}),
        (cw.link_jacobian, [ARM, "tool", Q], {}),
        (cw.inverse_kinematics, [ARM, reach, Q, 0], {}),
        (cw.Dynamics, [ARM], {"gravity": (0, 0, 1), "damping": True, "payloads": [cw.Payload("tool", 1)]}),
        (dynamics.inverse, [Q, Q, Q], {}),
        (dynamics.forward, [Q, Q, Q], {}),
        (dynamics.mass_matrix, [Q], {}),
        (cw.Mesh, [np.eye(3), [[0, 1, 2]]], {}),
        (cw.PointCloud, [[[0, 0, 0]], 0.1, [1]], {}),
        (cw.load_mesh, [EXAMPLES / "bin.stl", 1], {}),
        (cw.World, [[cw.Obstacle("a", cw.Box([1, 1, 1])), cw.Obstacle("b", cw.Capsule(1, 1))]], {}),
        (lambda body: cw.World().attach(body), [cw.AttachedBody("a", cw.Cylinder(1, 1), "tool")], {}),
        (world.copy().move, ["part", pose], {}),
        (world.copy().set_margin, ["part", 0.01], {}),
        (world.copy().set_margin, ["part", "palm", 0.01], {}),
        (cw.CollisionChecker, [PLANNER.model, world], {}),
        (checker.is_free, [Q], {}),
        (checker.contacts, [Q], {}),
        (checker.clearance, [curve], {}),
        (checker.obstacle_clearance, [curve], {}),
        (checker.self_clearance, [Q], {}),
        (checker.first_contact, [Q, Q], {}),
        (checker.without_robot, [cloud, pose, Q, 0.1], {}),
        (cw.without_bodies, [cloud, pose, world, {"part": 0.1}], {}),
        (
            lambda *arguments, **options: cw.add_depth_image(world.copy(), *arguments, **options),
            ["seen", np.ones((2, 2)), cw.DepthCamera(9, 9, 1, 1), PLANNER.model, Q],
            {"scale": 1, "remove_bodies": {"part": 0}, "unseen": cw.UnseenSpace(cw.Box([0.1, 0.1, 0.1]))},
        ),
        (cw.Trajectory, [["x"], [0], [[0]], [[0]], [[0]]], {}),
        (curve.sample, [0], {}),
        (PLANNER.plan, [world, Q, near], rates | {"planner": "rrt-connect", "timeout": 60, "cancel": None}),
        (PLANNER.plan, [world, "ready", cw.LinearGoal(reach)], {}),
        (PLANNER.plan_task, [world, Q, task], {}),
        (PLANNER.plan, [world, Q, path], {}),
        (PLANNER.plan_task, [world, Q, handling], {}),
        (PLANNER.plan_task, [world, Q, bodies], {}),
        (lambda zone: setattr(cw.World(), "zone", zone), [cw.Zone(cw.Box([1, 1, 1]))], {}),
        (PLANNER.check, [world, cw.Motion(followed.trajectory, [arrival]), Q, path], {}),
        (cw.timeline, [segments], {}),
        (PLANNER.retime, [world, [Q, Q + 0.01]], {"tolerance": 0, "timeout": 60, "cancel": None}),
        (PLANNER.check, [world, curve, Q, near], rates | {"from_time": 0, "mass_error": None, "timeout": 60}),
        (PLANNER.check_task, [world, segments, Q, task], {}),
        (runner.retime, [SCENE, ARM.joint_names, [Q, Q]], {}),
        (cw.export_motion, [segments, "csv"], {"rate": 10, "motion": 0}),
        (cw.export_motion, [segments, "mcap"], {"rate": 10}),
        (cw.PlanResult.to_dict, [result], {}),
        (cw.PlanResult.to_dict, [PLANNER.plan(world, Q, [{"elbow": 9}, {"elbow": -9}])], {}),
    ]


JUNK = [None, "", "x\0", -1, 7, 10**400, np.nan, np.inf, [], {}, [None], [[]], np.zeros(5), np.full(6, 1e300), ARM]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("call", "arguments", "options"), good_calls(), ids=lambda one: getattr(one, "__name__", ""))
def test_junk_in_any_place_never_crashes(call, arguments, options):
    call(*arguments, **options)
    accepted = tried = 0
    for junk in JUNK:
        for bad in list(spoiled({"arguments": arguments, "options": options}, junk))[1:]:
            if bad["arguments"] is junk or bad["options"] is junk:
                continue
            tried += 1
            # A method that is called on junk as `self` finds no attribute.
            with contextlib.suppress(TypeError, ValueError, OverflowError, AttributeError):
                call(*bad["arguments"], **bad["options"])
                accepted += 1
    assert accepted < tried / 2
