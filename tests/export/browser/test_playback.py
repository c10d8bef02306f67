"""The controls of time, and where the robot and the bodies are at each time."""

import numpy as np
import pytest
from export_support import EXAMPLES, delivery, errand, link_poses, motions, plan, state_at
from playwright.sync_api import expect

from .support import now, picture, pixels, positions


def test_the_robot_follows_the_curve_and_the_controls_work(show, tmp_path):
    file, result = plan(EXAMPLES / "shelf.json", tmp_path)
    duration = result["stats"]["duration"]
    page = show(EXAMPLES / "shelf.json", file, fragment="#t=0.777")
    expect(page.locator("#status")).to_have_text("✓ proved")
    expect(page.locator("#clock")).to_contain_text("0.78 / ")
    assert [page.locator(f".{plot} .curve").count() for plot in ("velocity", "acceleration", "clearance")] == [6, 6, 2]

    state = state_at(result, 0.777)
    cells = [page.locator(f".joints td:nth-child({column}) span").all_inner_texts() for column in (2, 3, 4)]
    shown = [[float(cell.replace("\u2212", "-")) for cell in row] for row in cells]
    np.testing.assert_allclose(shown, state, atol=0.0051)
    held = {"grip": page.evaluate("JSON.parse(data.textContent).arms[0].stages[0].values.at(-1)")}
    poses = link_poses(EXAMPLES / "wren/wren.urdf", dict(zip(result["joint_names"], state[0], strict=True)) | held)
    np.testing.assert_allclose(positions(page, 0.777, poses), [pose[:3] for pose in poses.values()], atol=1e-9)

    traced = pixels(picture(page), "r")
    page.get_by_text("Tool trace").click()
    assert traced > pixels(picture(page), "r") + 30

    page.keyboard.press("End")
    expect(page.locator("#clock")).to_contain_text(f"{duration:.2f} / ")
    np.testing.assert_allclose(page.evaluate("clearway.position('tool')"), [0.8, -0.1, 0.39], atol=1e-4)
    plot = page.locator(".velocity .plot")
    plot.click(position={"x": plot.bounding_box()["width"] / 2, "y": 10})
    assert now(page) == pytest.approx(duration / 2, rel=0.02)


def test_a_carried_part_rides_and_stays_where_it_is_left(show_panel, tmp_path):
    scene = errand(tmp_path)
    file, result = plan(scene, tmp_path)
    page = show_panel(scene, file)
    fetch, carry, _ = (motion["points"][-1]["time_from_start"] for motion in motions(result))
    fetch += result["segments"][1]["duration"]
    x = state_at(motions(result)[1], 0.4)[0, 0]
    np.testing.assert_allclose(positions(page, 0, ["parcel", "finger"]), [[0.5, 0.2, 0], [0, 0, 0.1]], atol=1e-9)
    np.testing.assert_allclose(
        positions(page, fetch + 0.4, ["parcel", "finger"]), [[x, 0.2, 0], [x, 0, 0.35]], atol=1e-9
    )
    np.testing.assert_allclose(positions(page, fetch + carry + 0.5, ["parcel"]), [[1, 0.2, 0]], atol=1e-9)
    page.locator(".steps button", has_text="detach parcel").click()
    assert now(page) == pytest.approx(fetch + carry)


def test_an_obstacle_follows_its_motion_and_stays_at_its_end(show_panel, tmp_path):
    page = show_panel(EXAMPLES / "hoist.json")
    duration = plan(EXAMPLES / "hoist.json", tmp_path)[1]["stats"]["duration"]
    assert duration < 2.9
    expect(page.locator("#figures dd").first).to_have_text(f"{duration:.2f} s")
    for time, place in (0.75, [0.4, -0.2, 0.35]), (3, [0.3, -1.2, 0.6]):
        np.testing.assert_allclose(positions(page, time, ["crate"]), [place], atol=1e-9)


def test_bodies_come_and_go_while_the_gripper_moves_and_the_arm_waits(show_panel, tmp_path):
    page = show_panel(delivery(tmp_path))
    expect(page.locator(".tool-speed")).to_be_hidden()
    for time, crate, height in [
        (0.25, None, 0.1),
        (1, [1, 0.5, 0], 0.225),
        (1.6, [0, 0.5, 0], 0.35),
        (1.9, None, 0.35),
        (2, [1, 0.3, 0], 0.35),
    ]:
        assert positions(page, time, ["crate", "finger"]) == [crate, pytest.approx([0, 0, height])]
