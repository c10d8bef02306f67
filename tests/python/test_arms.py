"""The two arms of shared-bin.json, played from their result file with Pinocchio and Coal alone."""

import itertools
import json
from dataclasses import dataclass

import clearway
import coal
import numpy as np
import pinocchio as pin
import pytest
from python_support import EXAMPLES, PATIENCE

SCENE = json.loads((EXAMPLES / "shared-bin.json").read_text("utf-8"))
TICK = 0.005


def placement(owner):
    pose = owner.get("pose", {})
    return pin.SE3(pin.rpy.rpyToMatrix(*pose.get("rpy", [0, 0, 0])), np.array(pose.get("xyz", [0, 0, 0]), float))


def quintic(points, times):
    """The Hermite curve through a motion's points."""
    knots = np.array([point["time_from_start"] for point in points])
    q, v, a = (np.array([point[key] for point in points]) for key in ("positions", "velocities", "accelerations"))
    i = np.clip(np.searchsorted(knots, times, "right") - 1, 0, len(knots) - 2)
    h = (knots[i + 1] - knots[i])[:, None]
    s = np.clip((times - knots[i])[:, None] / h, 0, 1)

    def from_end(s, q, v, a):
        return (1 - s) ** 3 * (q * (1 + 3 * s + 6 * s**2) + v * s * (1 + 3 * s) + a * s**2 / 2)

    return from_end(s, q[i], h * v[i], h**2 * a[i]) + from_end(1 - s, q[i + 1], -h * v[i + 1], h**2 * a[i + 1])


def stretch(segment):
    """The joints that a segment moves, and their points."""
    if "points" in segment:
        return segment["joint_names"], segment["points"]
    assert "time" not in segment, "no event of this example is during a motion"
    before, after = segment.get("from", {}), segment.get("set", {}) | segment.get("reached", {})
    rest = {"velocities": [0] * len(before), "accelerations": [0] * len(before)}
    ends = ((0, before), (segment.get("duration", segment.get("wait", 0)), after))
    return list(before), [rest | {"time_from_start": t, "positions": [at[j] for j in before]} for t, at in ends]


@dataclass
class Body:
    name: str
    shape: coal.CollisionGeometry
    poses: np.ndarray  # For each tick of its arm's clock.


def play(arm, result):
    """An arm's links, and the parts that it handles, from its start until it is done."""
    urdf = EXAMPLES / arm["robot"]["model"]
    model = pin.buildModelFromUrdf(str(urdf))
    geometry = pin.buildGeomFromUrdf(model, str(urdf), pin.COLLISION, package_dirs=[str(urdf.parent)])
    data, placed, base = model.createData(), pin.GeometryData(geometry), placement(arm["robot"]).homogeneous
    times = np.arange(0, result["stats"]["duration"] + 2 * TICK, TICK)
    start = {"grip": 0} | arm["start"]
    values = {joint: np.full(len(times), float(value)) for joint, value in start.items()}
    clock, grips = 0, []
    for segment in result["segments"]:
        if action := segment.get("attach") or segment.get("detach"):
            grips.append((clock, action["object"], action.get("link"), dict(start)))
        joints, points = stretch(segment)
        if joints and points[-1]["time_from_start"] > 0:
            later = times >= clock
            for joint, column in zip(joints, quintic(points, times[later] - clock).T, strict=True):
                values[joint][later] = column
        start |= zip(joints, points[-1]["positions"], strict=True)
        clock += points[-1]["time_from_start"]
    assert clock == pytest.approx(result["stats"]["duration"])

    def move_to(joints):
        q = np.array([joints[name.removesuffix("_mirror")] for name in model.names[1:]], float)
        pin.framesForwardKinematics(model, data, q)
        pin.updateGeometryPlacements(model, data, geometry, placed)
        return base @ data.oMf[model.getFrameId("tool")].homogeneous

    tool, links = [], []
    for k in range(len(times)):
        tool.append(move_to({joint: column[k] for joint, column in values.items()}))
        links.append([pose.homogeneous for pose in placed.oMg])
    tool, links = np.array(tool), base @ np.array(links)
    bodies = [Body(one.name, one.geometry, links[:, i]) for i, one in enumerate(geometry.geometryObjects)]
    for part in SCENE["obstacles"]:
        its = [grip for grip in grips if grip[1] == part["name"]]
        if not its:
            continue
        (picked, _, link, at_pick), (put, _, _, at_place) = its
        assert link == "tool"
        held = np.linalg.inv(move_to(at_pick)) @ placement(part).homogeneous
        poses = tool @ held
        poses[times < picked], poses[times >= put] = placement(part).homogeneous, move_to(at_place) @ held
        bodies.append(Body(part["name"], coal.Box(*part["box"]["size"]), poses))
    return bodies


def bounding_ball(body):
    body.shape.computeLocalAABB()
    return body.poses[:, :3, :3] @ body.shape.aabb_center + body.poses[:, :3, 3], body.shape.aabb_radius


def first_contact(left, right, late):
    """A pair that touches if the right arm starts so many ticks after the left, and how many pairs Coal was given."""
    counts = len(left[0].poses), len(right[0].poses)
    ticks = np.arange(-abs(late), max(counts) + abs(late))
    ours, theirs = np.clip(ticks, 0, counts[0] - 1), np.clip(ticks - late, 0, counts[1] - 1)
    request, asked = coal.CollisionRequest(), 0
    for a, b in itertools.product(left, right):
        (centres_a, radius_a), (centres_b, radius_b) = bounding_ball(a), bounding_ball(b)
        near = np.linalg.norm(centres_a[ours] - centres_b[theirs], axis=1) <= radius_a + radius_b
        for i, j in zip(ours[near], theirs[near], strict=True):
            at_a, at_b = (coal.Transform3s(pose[:3, :3], pose[:3, 3]) for pose in (a.poses[i], b.poses[j]))
            asked += 1
            if coal.collide(a.shape, at_a, b.shape, at_b, request, coal.CollisionResult()):
                return (a.name, b.name, i * TICK), asked
    return None, asked


@pytest.fixture(scope="module")
def together():
    result = clearway.plan(SCENE, folder=EXAMPLES, timeout=PATIENCE)
    assert result, result.message
    return result.to_dict()


@pytest.fixture(scope="module")
def alone():
    scenes = [arm | {"obstacles": SCENE["obstacles"]} for arm in SCENE["arms"]]
    return [clearway.plan(scene, folder=EXAMPLES, timeout=PATIENCE).to_dict() for scene in scenes]


def test_nothing_of_one_arm_touches_the_other_at_any_offset_within_the_skew(together):
    assert [arm["begins"] for arm in together["arms"]] == [0, 0]
    left, right = map(play, SCENE["arms"], together["arms"])
    assert sum("carton" in body.name for body in left + right) == 4
    most = round(SCENE["skew"] / TICK)
    assert most > 1
    for late in (-most, -most // 2, 0, most // 2, most):
        contact, asked = first_contact(left, right, late)
        assert contact is None, f"with the right arm {late * TICK} s late"
        assert asked > 0, "the arms never come near each other, so nothing was tested"


def test_the_same_arms_touch_if_each_is_planned_alone(alone):
    left, right = map(play, SCENE["arms"], alone)
    assert first_contact(left, right, 0)[0] is not None
    assert first_contact(left, right, len(left[0].poses))[0] is None, "they may take turns"
