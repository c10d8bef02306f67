"""Depth images, which these tests render in closed form, through Python, scenes and the program."""

import itertools
import json
import math
import pickle
import struct
import zlib

import clearway
import jsonschema
import numpy as np
import pytest
from clearway import Box, DepthCamera, InputError, Obstacle, UnseenSpace, World, add_depth_image, make_pose
from numpy.testing import assert_allclose, assert_array_equal
from python_support import EXAMPLES, PATIENCE, PROGRAM, ROOT, run, scene_dict, wren

WIDTH, HEIGHT = 160, 120
LENS = {"fx": 150, "fy": 140, "cx": 81.5, "cy": 57.25}
ABOVE = {"xyz": [0.45, 0.05, 1.0], "rpy": [math.pi, 0.1, 0.3]}
CAMERA = DepthCamera(**LENS, pose=make_pose(**ABOVE))
PART = ([0.5, 0.2, 0.05], [0.05, 0.05, 0.1])  # A box's centre and size.
POST = ([0.5, -0.15, 0.15], [0.1, 0.1, 0.3])
FLOOR = ([0, 0, -0.5], [20, 20, 1])
UPRIGHT = np.zeros(6)


@pytest.fixture(scope="module")
def planner():
    return clearway.Planner(wren())


def rays(camera):
    v, u = np.mgrid[:HEIGHT, :WIDTH]
    return np.stack([(u - camera.cx) / camera.fx, (v - camera.cy) / camera.fy, np.ones(u.shape)], axis=-1)


def render(*boxes, camera=CAMERA):
    """The depth at which each pixel's ray first enters a box along the world's axes."""
    along = rays(camera) @ camera.pose[:3, :3].T
    depth = np.full((HEIGHT, WIDTH), np.inf)
    for centre, size in boxes:
        faces = [(centre + side * np.array(size) - camera.pose[:3, 3]) / along for side in (-0.5, 0.5)]
        enters, leaves = np.minimum(*faces).max(axis=-1), np.maximum(*faces).min(axis=-1)
        depth = np.where((enters > 0) & (enters < leaves), np.minimum(depth, enters), depth)
    return depth


def millimetres(depth):
    return np.round(1000 * depth).astype(np.uint16)


def placed(points, pose):
    return points @ pose[:3, :3].T + pose[:3, 3]


def distance(points, box):
    return np.linalg.norm(np.maximum(np.abs(points - box[0]) - np.array(box[1]) / 2, 0), axis=-1)


def obstacle(name, box):
    return Obstacle(name, Box(box[1]), make_pose(box[0]))


def seen(planner, image, camera=CAMERA, **options):
    world = World()
    add_depth_image(world, "seen", image, camera, planner.model, UPRIGHT, **{"remove_robot": None} | options)
    return world.obstacles


def png(pixels, size=None, bits=16, colour=0):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", *(size or pixels.shape[::-1]), bits, colour, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.astype(">u2").tobytes() for row in pixels))
    gamma = chunk(b"gAMA", struct.pack(">I", 45455))  # Which must not be applied.
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + gamma + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


def test_every_form_of_an_image_gives_points_on_what_it_shows(planner, tmp_path):
    depth = render(FLOOR, POST)
    (tmp_path / "depth.png").write_bytes(png(millimetres(depth)))
    for image, scale, error in (
        (depth, None, 1e-6),
        (np.asfortranarray(depth, ">f4"), None, 1e-6),
        (1000 * depth, 0.001, 1e-6),
        (millimetres(depth), None, 6e-4),
        (millimetres(10 * depth), 1e-4, 6e-5),
        (tmp_path / "depth.png", None, 6e-4),
    ):
        (one,) = seen(planner, image, scale=scale, radius=0.007)
        points = placed(one.shape.points, one.pose)
        assert one.shape.radius == 0.007
        assert np.minimum(distance(points, FLOOR), distance(points, POST)).max() < error
        assert_allclose(one.shape.points, (rays(CAMERA) * depth[..., None]).reshape(-1, 3), rtol=0, atol=error)


def test_pixels_with_no_reading_in_range_are_dropped(planner):
    camera = DepthCamera(100, 100, 0, 0, min_depth=0.3, max_depth=1.1)
    for row in (
        np.array([0, math.nan, math.inf, -math.inf, -1, 1e300, 0.299, 0.3, 1.1, 1.101]),
        np.array([0, 65535, 299, 300, 1100, 1101], np.uint16),
        np.ma.array([0.3, 0.5, 1.1], mask=[False, True, False]),
    ):
        world = World()
        counts = add_depth_image(world, "seen", row[None], camera, planner.model, UPRIGHT, remove_robot=None)
        assert counts == clearway.DepthCounts(invalid=len(row) - 2, removed=0, kept=2)
        assert_allclose(world.obstacles[0].shape.points[:, 2], [0.3, 1.1], rtol=1e-6)
    assert len(seen(planner, np.array([[65535, 0]], np.uint16))[0].shape.points) == 0


def test_units_are_not_confused(planner):
    depth = render(FLOOR)
    with pytest.raises(InputError, match=r"is in metres, but.*'scale' to 0.001"):
        seen(planner, 1000 * depth)
    with pytest.raises(InputError, match=r"is in millimetres, but.*'scale'"):
        seen(planner, (3 * depth).astype(np.uint16))
    for kind in (np.uint8, np.int64):
        with pytest.raises(TypeError, match="uint16 millimetres or float metres"):
            seen(planner, depth.astype(kind))
    assert seen(planner, 1000 * depth, scale=1)[0].shape.points[:, 2].min() > 900


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"image": np.ones((4, 4, 3))}, "height, width"),
        ({"image": np.ones((0, 4))}, "no pixels"),
        ({"camera": DepthCamera(0, 1, 0, 0)}, "fx is 0"),
        ({"camera": DepthCamera(150, 0.004, 80, 60)}, "fy = 0.004.*in pixels"),
        ({"camera": DepthCamera(150, 150, math.nan, 60)}, "cx = "),
        ({"camera": DepthCamera(**LENS, min_depth=2, max_depth=1)}, "min_depth"),
        ({"scale": 0}, "scale"),
        ({"radius": math.nan}, "radius"),
        ({"remove_robot": -1}, "padding"),
        ({"q": [0]}, "1 value"),
        ({"name": "post"}, "already has a body 'post'"),
        ({"remove_bodies": {"pots": 0.01}}, "no obstacle 'pots'"),
        ({"remove_bodies": {"cloud": 0.01}}, "'cloud' is itself a cloud"),
        ({"unseen": UnseenSpace(Box([1, 1, 1]), cell=0)}, "cell"),
        ({"unseen": UnseenSpace(Box([1, -1, 1]))}, "box of unseen space"),
        ({"unseen": UnseenSpace(Box([9, 9, 9]), cell=0.001)}, "limit"),
    ],
)
def test_a_bad_argument_is_refused_and_changes_nothing(planner, change, words):
    world = World([obstacle("post", POST), Obstacle("cloud", clearway.PointCloud([[0, 0, 5]], 0.01))])
    given = {"name": "seen", "image": np.ones((HEIGHT, WIDTH)), "camera": CAMERA, "model": planner.model, "q": UPRIGHT}
    with pytest.raises(InputError, match=words):
        add_depth_image(world, **given | change)
    assert len(world.obstacles) == 2


def test_a_bad_file_is_refused(planner, tmp_path, capfd):
    pixels = np.full((2, 3), 1000, np.uint16)
    whole = png(pixels)
    cases = [
        (png(pixels, size=(1_000_000, 2_000_000_000)), "1000000 x 2000000000.*limit"),
        (png(pixels, size=(3, 3)), "damaged"),
        (png(pixels, size=(6, 2), bits=8), "not 16-bit greyscale"),
        (png(pixels, size=(1, 2), colour=2), "not 16-bit greyscale"),
        (whole[:-20] + bytes([whole[-20] ^ 1]) + whole[-19:], "damaged"),
        (b"P5 3 2 65535\n", "no PNG"),
        *((whole[:size], "PNG") for size in range(1, len(whole))),
    ]
    for index, (content, words) in enumerate(cases):
        (tmp_path / f"{index}.png").write_bytes(content)
        with pytest.raises(InputError, match=f"{index}.png.*{words}"):
            seen(planner, tmp_path / f"{index}.png")
    assert capfd.readouterr() == ("", "")


def test_the_load_and_named_bodies_are_taken_out_to_their_paddings(planner):
    load = ([0.7, 0.1, 0.3], [0.1, 0.2, 0.05])
    corners = np.array(list(itertools.product((-0.5, 0.5), repeat=3))) * POST[1]
    quads = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    mesh = clearway.Mesh(corners, [t for a, b, c, d in quads for t in ((a, b, c), (a, c, d))])
    world = World([obstacle("part", PART), Obstacle("post", mesh, make_pose(POST[0]))])
    X_LB = np.linalg.inv(clearway.link_pose(planner.model.group, "tool", UPRIGHT)) @ make_pose(load[0])
    world.attach(clearway.AttachedBody("load", Box(load[1]), "tool", X_LB))
    depth = render(FLOOR, PART, POST, load)
    depth[placed(rays(CAMERA) * depth[..., None], CAMERA.pose)[..., 0] < 0.25] = 0  # Where the arm itself is.
    bodies = {"part": 0.01, "post": 0.03}
    counts = add_depth_image(world, "seen", depth, CAMERA, planner.model, UPRIGHT, remove_bodies=bodies)

    whole = seen(planner, depth)[0].shape
    points = placed(whole.points, CAMERA.pose)
    on_bodies = (distance(points, PART) <= 0.015) | (distance(points, POST) <= 0.035)
    on_load = distance(points, load) <= 0.025
    assert min(on_bodies.sum(), on_load.sum()) > 300
    assert_array_equal(world.obstacles[-1].shape.points, whole.points[~on_bodies & ~on_load])
    assert (counts.invalid, counts.removed) == ((depth == 0).sum(), (on_bodies | on_load).sum())
    assert_array_equal(clearway.without_bodies(whole, CAMERA.pose, world, bodies).points, whole.points[~on_bodies])


def test_a_dense_cloud_loses_the_points_that_each_would_lose_alone(planner):
    """Points are settled in groups. Those in and around the arm's meshes are compared with a query of distance."""
    q = planner.group.config(planner.group.state("ready"))
    random = np.random.default_rng(1)
    centre = clearway.link_pose(planner.model.group, "forearm", q)[:3, 3]
    points = centre + random.uniform(-0.12, 0.12, (40_000, 3))
    robot = clearway.CollisionChecker(planner.model, World())
    left = set(map(tuple, robot.without_robot(clearway.PointCloud(points, 0.004), np.eye(4), q, 0.015).points))
    assert 0.1 < len(left) / len(points) < 0.9
    for point in points[:600]:
        ball = World([Obstacle("ball", clearway.Sphere(0.004), make_pose(point))])
        gap = clearway.CollisionChecker(planner.model, ball).obstacle_clearance(q).distance
        assert (tuple(point) in left) == (gap > 0.015), (point, gap)


@pytest.mark.parametrize(("nearest", "farthest"), [(0, math.inf), (0.3, 0.9)])
def test_unseen_space_is_covered_and_little_else(planner, nearest, farthest):
    camera = DepthCamera(**LENS, pose=CAMERA.pose, min_depth=nearest, max_depth=farthest)
    depth = render(FLOOR, PART, POST)
    depth[20:30, 100:120] = math.nan
    depth[80, 60] = 0
    size, cell = np.array([1.0, 0.9, 1.3]), 0.02  # The camera is inside it.
    space = UnseenSpace(Box(size), make_pose([0.5, 0, 0.55], [0, 0, 0.2]), cell)
    _, cubes = seen(planner, depth, camera, unseen=space)
    assert_array_equal(cubes.pose, space.pose)
    filled = np.zeros(np.round(size / cell).astype(int), int)
    for centre, side in zip(cubes.shape.points, cubes.shape.sides, strict=True):
        first, span = np.round((centre - side / 2 + size / 2) / cell).astype(int), round(side / cell)
        filled[tuple(slice(at, at + span) for at in first)] += 1
    assert filled.max() == 1
    assert filled.sum() == pytest.approx(np.sum((cubes.shape.sides / cell) ** 3)), "a cube is outside the box"
    assert len(cubes.shape.sides) < filled.sum() / 5, "cells are not merged"

    def is_seen(points):
        x, y, z = placed(points, np.linalg.inv(camera.pose) @ space.pose).T
        u, v = np.round(camera.fx * x / z + camera.cx), np.round(camera.fy * y / z + camera.cy)
        in_view = (z > nearest) & (z < farthest) & (u >= 0) & (u < WIDTH) & (v >= 0) & (v < HEIGHT)
        return in_view & (z < depth[np.where(in_view, v, 0).astype(int), np.where(in_view, u, 0).astype(int)])

    points = np.random.default_rng(2).uniform(-size / 2, size / 2, (50_000, 3))
    is_filled = filled[tuple(((points + size / 2) // cell).astype(int).T)] > 0
    assert is_filled[~is_seen(points)].all()
    around = [is_seen(points + 2 * cell * np.array(step)) for step in itertools.product((-1, 0, 1), repeat=3)]
    well_seen = np.all(around, axis=0)
    assert well_seen.sum() > 1000
    assert is_filled[well_seen].mean() < 0.02  # These are beside the one dead pixel's ray, or a corner.


def test_a_goal_in_a_shadow_is_free_unless_unseen_space_counts(planner):
    depth = render(FLOOR, ([0.5, 0, 0.85], [0.06, 0.06, 0.01]))  # A plate near the lens hides much.
    goal = clearway.PoseGoal("tool", make_pose([0.6, -0.15, 0.25], [0, math.pi, 0]))
    space = UnseenSpace(Box([0.3, 0.4, 0.3]), make_pose([0.65, -0.15, 0.15]))
    for unseen, succeeds in ((None, True), (space, False)):
        world = World()
        add_depth_image(world, "seen", depth, CAMERA, planner.model, UPRIGHT, unseen=unseen)
        result = planner.plan(pickle.loads(pickle.dumps(world)), UPRIGHT, goal, timeout=PATIENCE)
        assert bool(result) == succeeds, result.message
        assert succeeds or "'seen'" in result.message


def test_the_robot_is_taken_out_of_unseen_space(planner):
    space = UnseenSpace(Box([1, 1, 1.6]), make_pose([0, 0, 0.7]))
    world = World()
    add_depth_image(world, "seen", np.zeros((HEIGHT, WIDTH)), CAMERA, planner.model, UPRIGHT, unseen=space)
    gap = clearway.CollisionChecker(planner.model, world).obstacle_clearance(UPRIGHT).distance
    assert 0.02 < gap < 0.025


def pick_scene(folder, **keys):
    (folder / "depth.png").write_bytes(png(millimetres(render(FLOOR, PART, POST))))
    scene = scene_dict(EXAMPLES / "pillar.json")
    del scene["goal"]
    pick = {
        "object": "part",
        "link": "tool",
        "grasps": [{"xyz": [0, 0, 0.035], "rpy": [0, math.pi, 0]}],
        "touch_links": ["left_finger", "right_finger"],
        "close": {"grip": 0.015},
    }
    return scene | {
        "obstacles": [
            {"name": "seen", "pose": ABOVE, "depth": {"file": "depth.png", **LENS, **keys}},
            {"name": "part", "box": {"size": PART[1]}, "pose": {"xyz": PART[0]}},
        ],
        "start": "ready",
        "task": [{"pick": pick}],
    }


def test_a_part_that_is_in_the_image_is_picked(planner):
    depth = render(FLOOR, PART, POST)
    grasp = make_pose([0, 0, 0.035], [0, math.pi, 0])
    pick = clearway.PickStep(
        "part", "tool", [grasp], touch_links=["left_finger", "right_finger"], close={"grip": 0.015}
    )
    q = planner.group.config(planner.group.state("ready"))
    for bodies, succeeds in (({}, False), ({"part": 0.005}, True)):
        world = World([obstacle("part", PART)])
        add_depth_image(world, "seen", depth, CAMERA, planner.model, q, remove_bodies=bodies)
        result = planner.plan_task(world, q, [pick], timeout=PATIENCE)
        assert bool(result) == succeeds, result.message
        assert succeeds or "'seen'" in result.message


def test_the_program_plans_checks_and_shows_a_scene_with_a_depth_image(tmp_path):
    unseen = {"box": {"size": [0.3, 0.7, 0.4]}, "pose": {"xyz": [0.55, 0, 0.19]}, "cell": 0.01}
    keys = {"scale": 0.001, "min_depth": 0.1, "max_depth": 3, "radius": 0.004, "remove_robot": 0.03}
    scene = pick_scene(tmp_path, remove_bodies={"part": 0.01}, unseen=unseen, **keys)
    jsonschema.validate(scene, json.loads((ROOT / "schemas/scene.schema.json").read_text("utf-8")))
    (tmp_path / "scene.json").write_text(json.dumps(scene))
    run(PROGRAM, "plan", "scene.json", "-o", "result.json", cwd=tmp_path)
    assert any("of its 19200 pixels" in one for one in json.loads((tmp_path / "result.json").read_text())["warnings"])
    run(PROGRAM, "check", "scene.json", "result.json", cwd=tmp_path)
    run(PROGRAM, "view", "scene.json", "result.json", "-o", "page.html", cwd=tmp_path)

    world = clearway.SceneRunner(folder=tmp_path).set_up(scene).world
    assert [one.shape.radius for one in world.obstacles if one.name == "seen"] == [0.004, 0]
    (tmp_path / "scene.json").write_text(json.dumps(pick_scene(tmp_path)))
    assert (
        "'seen'"
        in json.loads(run(PROGRAM, "check", "scene.json", "result.json", cwd=tmp_path, status=1).stdout)["message"]
    )


def test_a_part_is_taken_out_of_a_file_of_points(tmp_path):
    scene = pick_scene(tmp_path)
    (tmp_path / "seen.xyz").write_text("0.5 0.2 0.1\n0.5 0.2 0.12\n")
    scene["obstacles"][0] = {
        "name": "seen",
        "points": {"file": "seen.xyz", "radius": 0.005, "remove_bodies": {"part": 0.01}},
    }
    setup = clearway.SceneRunner(folder=tmp_path).set_up(scene)
    assert_array_equal(setup.world.obstacles[0].shape.points, [[0.5, 0.2, 0.12]])
    assert any("remove_bodies took 1 of 2 points" in one for one in setup.warnings)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"fx": 0}, r"depth\.fx"),
        ({"fy": 0.004}, r"obstacles\[0\]\.depth.*in pixels"),
        ({"file": "lost.png"}, r"obstacles\[0\]\.depth.*lost\.png"),
        ({"max_depth": 0.1}, "no pixel has a reading in range"),
        ({"remove_bodies": {"prat": 0.01}}, "'seen'.*no obstacle 'prat'"),
        ({"remove_bodies": ["part"]}, r"depth\.remove_bodies"),
        ({"unseen": {"cell": 0.01}}, r"depth\.unseen.*box"),
    ],
)
def test_a_fault_in_a_scene_is_laid_to_its_key(tmp_path, keys, words):
    with pytest.raises(InputError, match=words):
        clearway.SceneRunner(folder=tmp_path).set_up(pick_scene(tmp_path, **keys))
