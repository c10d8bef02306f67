"""What `view` puts in the page of a scene of arms."""

import numpy as np
import pytest
from export_support import Page, ball, convoy, in_step, plan, run, save, state_at, trajectory

MOVE = trajectory(["x"], (0, 0), (4, 1))


def x_at(time):
    return state_at(MOVE, max(time, 0))[0, 0]


def owners(data):
    return {body["name"]: data["arms"][body["arm"]]["name"] for body in data["bodies"]}


def test_the_clearance_between_arms_is_the_least_within_the_skew(tmp_path):
    page = Page(convoy(tmp_path, skew=0.2), in_step(tmp_path))
    assert (page.data["status"], page.data["skew"]) == ("success", 0.2)
    rear, front = page.data["arms"]
    assert [link["name"] for link in front["links"]] == ["front/rail", "front/cart", "front/finger"]
    for arm, other, lead in (rear, "front", -0.2), (front, "rear", 0.2):
        for gap in arm["gaps"][10:-10:20]:
            pair, time = gap["arms"], gap["time"]
            assert (pair["first"], pair["second"], pair["earlyBy"]) == (f"{arm['name']}/cart", f"{other}/cart", lead)
            assert pair["distance"] == pytest.approx(0.2 - abs(x_at(time + lead) - x_at(time)), abs=1e-5)
    assert page.least("arms")["distance"] == pytest.approx(0.2 - (x_at(2.1) - x_at(1.9)), abs=1e-5)


@pytest.mark.parametrize("rule", [["rear/cart", "front/cart"], None])
def test_a_rule_between_arms_holds_for_both(tmp_path, rule):
    rules = {"allowed_collisions": [rule]} if rule else {"rear": {"allowed_collisions": [["cart", "front/cart"]]}}
    page = Page(convoy(tmp_path, **rules), in_step(tmp_path))
    for arm in page.data["arms"]:
        assert all("finger" in gap["arms"]["first"] + gap["arms"]["second"] for gap in arm["gaps"])


def test_a_fault_within_the_skew_has_both_arms_and_the_lead(tmp_path):
    page = Page(convoy(tmp_path, skew=0.5), in_step(tmp_path))
    assert page.data["status"] == "collision"
    [pair], time = page.contacts_at_fault(), page.data["fault"]["time"]
    assert {pair["first"], pair["second"]} == {"rear/cart", "front/cart"}
    assert pair["first"].startswith(page.data["arms"][page.data["fault"]["arm"]]["name"])
    assert abs(x_at(time + pair["earlyBy"]) - x_at(time)) == pytest.approx(0.2, abs=0.005)


@pytest.mark.parametrize("begins", [{"rear": 1.5, "front": 0}, {"rear": 0, "front": -1}])
def test_each_arm_stands_until_it_begins_and_once_it_is_done(tmp_path, begins):
    data = Page(convoy(tmp_path, **{name: {"begins": at} for name, at in begins.items()}), in_step(tmp_path)).data
    assert (data["status"], data["begin"], data["end"]) == ("success", begins["front"], begins["rear"] + 4)
    for arm in data["arms"]:
        at = begins[arm["name"]]
        assert [stage["start"] for stage in arm["stages"]] == [data["begin"], at, at + 4]
        assert arm["stages"][-1]["points"][-1]["time"] == data["end"] - at - 4
        assert arm["steps"] == [
            {"text": "move to x = 1", "acts": [{"text": "move to x = 1", "begin": at, "end": at + 4}]}
        ]


def test_each_part_is_there_once_and_goes_with_the_arm_that_handles_it(tmp_path):
    task = [{"attach": {"object": "parcel", "link": "cart"}}, {"move": {"joints": {"x": 1}}}]
    lamp = {"name": "lamp", "link": "cart", "sphere": {"radius": 0.02}, "pose": {"xyz": [0, -0.1, 0]}}
    obstacles = [ball("parcel", 0.3, 0.17, radius=0.11), ball("post", 0, 2)]
    rear = {"attached": [lamp], "goal": {"joints": {"x": -1}}}
    scene = convoy(tmp_path, rear, {"attached": [lamp], "task": task}, obstacles=obstacles, skew=0)
    for page in Page(scene), Page(scene, plan(scene, tmp_path)[0]):
        assert page.data["status"] == "success"
        assert len(page.data["bodies"]) == 4
        assert owners(page.data) == {"post": "rear", "rear/lamp": "rear", "parcel": "front", "front/lamp": "front"}
        first = page.arm["gaps"][0]["arms"]
        assert (first["first"], first["second"]) == ("rear/cart", "parcel")
        assert first["distance"] == pytest.approx(np.hypot(0.25, 0.12) - 0.11, abs=1e-5)


def test_arms_that_start_in_collision_get_a_page(tmp_path):
    page = Page(convoy(tmp_path, rear={"start": {"x": 0.25, "grip": 0}}))
    assert page.data["status"] == "start_in_collision"
    assert page.pairs_at_fault() == [("rear/cart", "front/cart")]
    assert [arm["stages"][-1]["values"] for arm in page.data["arms"]] == [[0.25, 0], [0, 0]]


def test_a_plan_that_fails_shows_that_arm_at_its_step_among_the_others(tmp_path):
    task = [{"set": {"grip": 0.25}}, {"move": {"joints": {"x": 1}}}]
    failing = {"front": {"task": task}, "obstacles": [ball("post", 1.3, 0, 0.4)]}
    under_way = {"result": {"file": save(tmp_path / "rear.json", trajectory(["x"], (0, 0), (4, -1))).name}}
    for rear, end in ({}, 0), (under_way | {"goal": {"joints": {"x": -1}}}, 4):
        page = Page(convoy(tmp_path, rear, **failing))
        assert (page.data["status"], page.data["end"]) == ("goal_in_collision", end)
        assert page.pairs_at_fault() == [("front/finger", "post")]
        front = page.data["arms"][1]
        assert (front["failedStep"], front["stages"][-1]["values"]) == (1, [1, 0.25])


def test_a_result_of_one_robot_is_refused_for_arms(tmp_path):
    assert "arms" in run("view", convoy(tmp_path), save(tmp_path / "t.json", MOVE), status=2).stderr
