"""The poses, paths and speeds that a page draws for goals, and the bodies that come and go."""

import base64
import json

import numpy as np
import pytest
from export_support import Page, ball, delivery, engraver, motions, plan, run, save, slider, starts


def at(x, y=0.0, z=0.0):
    return {"xyz": [x, y, z]}


def points_of(path):
    return np.frombuffer(base64.b64decode(path["points"]), "<f4").reshape(-1, 3)


def name_of(data, anchor):
    if "link" in anchor:
        return data["arms"][0]["links"][anchor["link"]]["name"]
    return data["bodies"][anchor["body"]]["name"] if anchor else ""


def targets(data):
    return [(name_of(data, one["frame"]), np.round(one["pose"][:3], 4).tolist()) for one in data["arms"][0]["targets"]]


def test_a_path_is_in_its_frame_with_its_speeds_and_times(tmp_path):
    scene = engraver(tmp_path)
    file, result = plan(scene, tmp_path)
    for data in (Page(scene).data, Page(scene, file).data):
        assert data["status"] == "success"
        [path], [trace], [speed] = (data["arms"][0][key] for key in ("paths", "traces", "speeds"))
        np.testing.assert_allclose(points_of(path), [[0.3, 0.3, 0], [-0.2, 0.3, 0]], atol=1e-7)
        assert "stop" not in path
        assert [name_of(data, one["frame"]) for one in (path, trace, speed)] == ["cart"] * 3
        assert [name_of(data, one["tool"]) for one in (trace, speed)] == ["nib"] * 2
        assert (speed["speed"], speed["minSpeed"]) == (0.2, 0.1)
        assert speed["followTimes"] == pytest.approx(result["follow_times"])


def test_an_arc_is_drawn_on_its_circle(tmp_path):
    goal = {"link": "finger", "follow": [at(0, 0, 0.2), at(0.6, 0, 0.2) | {"via": [0.3, 0, 0.5]}], "speed": 0.2}
    [path] = Page(slider(tmp_path, goal=goal, group=["x", "grip"])).arm["paths"]
    points = points_of(path)
    for some in (points, (points[1:] + points[:-1]) / 2):
        np.testing.assert_allclose(np.linalg.norm(some - [0.3, 0, 0.2], axis=1), 0.3, atol=1e-4)
    assert points[:, 2].max() == pytest.approx(0.5, abs=1e-4)


@pytest.mark.parametrize(("ripple", "most"), [(0, 300), (0.001, 20_000)])
def test_a_dense_path_is_drawn_with_few_points(tmp_path, ripple, most):
    x = np.linspace(0, 1, 100_000)
    y = 0.1 * np.sin(10 * x) + ripple * (-1) ** np.arange(len(x))
    np.savetxt(tmp_path / "seam.csv", np.c_[x, y], "%.7f,%.7f,0,0,0,0,1", header="x,y,z,qx,qy,qz,qw", comments="")
    goal = {"link": "cart", "follow": {"file": "seam.csv"}}
    [path] = Page(slider(tmp_path, goal=goal, obstacles=[ball("post", 0)])).arm["paths"]
    points = points_of(path)
    assert len(points) <= most
    assert np.abs(np.interp(x, points[:, 0], points[:, 1]) - y).max() < 2e-4 + 3 * ripple


@pytest.mark.parametrize("others", [[], [{"joints": {"x": 5}}]])
def test_a_path_that_fails_is_marked_where_it_stops(tmp_path, others):
    goal = {"link": "cart", "follow": [at(0), at(0.2), at(1)]}
    data = Page(slider(tmp_path, goal=[*others, goal], obstacles=[ball("post", 0.5, 0, -0.05)], clearance=0)).data
    assert data["status"] != "success"
    [path] = data["arms"][0]["paths"]
    np.testing.assert_allclose(points_of(path)[path["stop"]], [0.35, 0, 0], atol=0.005)


def test_goals_in_a_frame_or_relative_are_where_the_link_goes(tmp_path):
    task = [
        {"move": {"link": "cart", "frame": "post", "pose": at(0, -1)}},
        {"move": {"link": "cart", "relative": "world", "pose": at(0.25)}},
        {"move": {"link": "cart", "relative": "tool", "pose": at(0.125), "linear": {"speed": 0.5}}},
    ]
    drawn = [("post", [0, -1, 0]), ("", [0.75, 0, 0]), ("", [0.875, 0, 0])]
    data = Page(slider(tmp_path, task=task, obstacles=[ball("post", 0.5, 1)])).data
    assert targets(data) == drawn
    assert [(speed["speed"], speed["end"]) for speed in data["arms"][0]["speeds"]] == [
        (0.5, pytest.approx(data["end"]))
    ]

    task[2]["move"]["pose"] = at(4)
    data = Page(slider(tmp_path, task=task, obstacles=[ball("post", 0.5, 1)])).data
    assert targets(data) == [("", [4.75, 0, 0])]


def test_a_pick_shows_the_grasp_that_is_chosen_or_all_if_it_fails(tmp_path):
    way = {"approach": at(-0.1) | {"relative": "tool"}, "retreat": at(-0.1) | {"relative": "world"}}
    grasps = [at(0, 1), at(-0.11)]
    task = [
        {"pick": {"object": "parcel", "link": "cart", "grasps": grasps} | way},
        {"place": {"object": "parcel", "poses": [at(1)]} | way, "constraints": [{"link": "cart", "max_speed": 0.5}]},
    ]
    parcel = [ball("parcel", 0.5, radius=0.05)]
    data = Page(slider(tmp_path, task=task, obstacles=parcel)).data
    assert data["status"] == "success"
    assert targets(data) == [("parcel", [-0.11, 0, 0]), ("", [1, 0, 0])]
    assert {
        (name_of(data, one["tool"]), name_of(data, one["frame"]), one["speed"]) for one in data["arms"][0]["speeds"]
    } == {
        ("cart", "", 0.25),
        ("cart", "", 0.5),
    }
    grasps[1] = at(0, 2)
    data = Page(slider(tmp_path, task=task, obstacles=parcel)).data
    assert targets(data) == [("parcel", [0, 1, 0]), ("parcel", [0, 2, 0])]


def test_bodies_come_and_go_and_a_name_may_be_used_again(tmp_path):
    scene = delivery(tmp_path)
    file, result = plan(scene, tmp_path)
    page = Page(scene, file)
    data = page.data
    assert (data["status"], data["end"]) == ("success", pytest.approx(result["stats"]["duration"]))
    assert [act["begin"] for step in page.arm["steps"] for act in step["acts"]] == pytest.approx(starts(result))
    assert [(body["name"], body["parts"][0]["shape"]["radius"]) for body in data["bodies"]] == [
        ("crate", 0.1),
        ("crate", 0.2),
    ]
    assert [[(one["body"], one["pose"][:2]) for one in stage["placements"]] for stage in page.arm["stages"][1:-1]] == [
        [],
        [(0, [1, 0.5])],
        [(0, [0, 0.5])],
        [],
        [(1, [1, 0.3])],
    ]
    assert page.least("obstacle")["distance"] == pytest.approx(0.05, abs=1e-4)

    result["segments"][1]["add"]["name"] = "other"
    page = Page(scene, save(file, result))
    assert "segment 1 is not shown: it adds 'other', but the task does not" in page.stderr
    assert (page.data["fault"]["time"], page.arm["failedStep"]) == (0.5, 1)


def test_a_body_that_arrives_on_the_robot_is_shown_there(tmp_path):
    task = [{"move": {"joints": {"x": 1}}}, {"wait": 0.5}, {"add": ball("crate", 1, 3)}]
    file, result = plan(slider(tmp_path, task=task), tmp_path)
    task[2] = {"add": ball("crate", 1, 0.13)}
    scene = slider(tmp_path, task=task, margins=[{"for": "crate", "margin": 0.001}])
    planned, given = Page(scene), Page(scene, file)
    for page in (planned, given):
        assert page.pairs_at_fault() == [("cart", "crate")]
        assert [body["pose"][:2] for body in page.data["bodies"]] == [[1, 0.13]]
    assert given.data["fault"]["time"] == given.arm["stages"][-1]["start"]
    assert given.data["fault"]["time"] == pytest.approx(motions(result)[0]["points"][-1]["time_from_start"] + 0.5)


def test_the_csv_of_a_path_is_not_written_over(tmp_path):
    table = tmp_path / "seam.csv"
    table.write_text(text := "x,y,z,qx,qy,qz,qw\n0,0,0,0,0,0,1\n1,0,0,0,0,0,1\n")
    scene = slider(tmp_path, goal={"link": "cart", "follow": {"file": "seam.csv"}})
    file, _ = plan(scene, tmp_path)
    for command in (["plan"], ["bench"], ["view"], ["ik"], ["export", file, "--format", "mcap", "--scene"]):
        assert "also an input" in run(*command, scene, "-o", table, status=2).stderr
    assert "also an input" in run("check", scene, file, "-o", table, status=2).stderr
    assert table.read_text() == text
    assert "needs a pose goal" in run("ik", scene, status=2).stderr
    assert "a tool path" in json.loads(run("bench", scene, "--path-only", status=2).stdout)["message"]
