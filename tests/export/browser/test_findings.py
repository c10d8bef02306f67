"""Least clearances and faults: their marks, their texts and what turns red."""

import re

import numpy as np
import pytest
from export_support import ball, slider
from playwright.sync_api import expect

from .support import blobs, centre, now, picture, pixels, plainly, straight_on


def test_each_least_clearance_is_marked_and_leads_to_its_time_and_place(show, tmp_path):
    scene = slider(tmp_path, obstacles=[ball("post", 0.7, -0.2)], margins=[{"for": "post", "margin": 0.02}])
    page = show(scene, straight_on(tmp_path))
    expect(page.locator("#findings b")).to_have_text(["50.0 mm", "40.0 mm"])
    expect(page.locator(".clearance .curve.limit")).to_have_count(1)
    page.get_by_text("Tool trace").click()
    for place in ("#pins", "#marks", "#findings"):
        page.keyboard.press("Home")
        page.locator(f"{place} .obstacle").click()
        assert page.evaluate("clearway.position('cart')[0]") == pytest.approx(0.7, abs=0.0501)
        expect(page.locator(".readout.obstacle")).to_have_text("50.0 mm from cart to post")
        expect(page.locator("#pins .obstacle")).to_have_class(re.compile("current"))
    expect(page.locator("#findings .obstacle small")).to_have_text(f"cart to post, at {now(page):.2f} s")
    track = page.locator("#marks").bounding_box()
    assert centre(page.locator("#marks .obstacle"))[0] == pytest.approx(
        track["x"] + track["width"] * now(page) / 4, abs=1
    )
    image = picture(page)
    assert ((image[..., 2] > image[..., 1] + 40) & (image[..., 0] > image[..., 1] + 15)).sum() > 1000  # Violet.
    assert np.linalg.norm(centre(page.locator("#pins .obstacle")) - centre(page.locator("#canvas"))) < 30


def test_marks_at_one_time_can_each_be_clicked(show, tmp_path):
    page = show(slider(tmp_path, obstacles=[ball("post", -0.3)]), straight_on(tmp_path))
    for kind in ("self", "obstacle"):
        page.keyboard.press("End")
        page.locator(f"#marks .{kind}").click(timeout=5000)
        assert now(page) == 0


def test_a_phone_lists_one_contact_and_counts_the_rest(show_panel, tmp_path):
    scene = slider(tmp_path, obstacles=[ball(f"post{i}", 0.5, 0.01 * i, -0.05) for i in range(3)])
    page = show_panel(scene, straight_on(tmp_path))
    page.evaluate("clearway.seek(2)")
    expect(page.locator("#contacts li")).to_have_text([re.compile("cart is .* inside post"), "and 2 more"])


def test_the_least_clearance_is_never_above_a_readout(show_panel, tmp_path):
    # Only the finger's own sweep comes this near, and only after the last motion.
    task = [{"move": {"joints": {"x": 1}}}, {"set": {"grip": 0.25}}]
    page = show_panel(slider(tmp_path, task=task, obstacles=[ball("lamp", 1, 0, 0.48)]))
    expect(page.locator("#no-webgl")).to_be_visible()
    expect(page.locator("#findings .obstacle b")).to_have_text("20.0 mm")
    page.locator("#findings .obstacle").click()
    expect(page.locator(".readout.obstacle")).to_have_text("20.0 mm from finger to lamp")


def test_only_the_pair_that_collides_is_red_and_names_stay_text(show, tmp_path):
    names = [
        "</script><script>window.broken = 1</script>",
        '<img src="x" onerror="window.broken = 1">',
        "<!--<script>",
        "@DATA@ ${1} &amp; \\ \u2028 <u>joint</u>",
    ]
    title, link, post, joint = names
    scene = slider(tmp_path, link=link, joint=joint, name=title, obstacles=[ball(post, 0.5, 0, -0.05)])
    page = show(scene, straight_on(tmp_path, joint))
    page.get_by_text("Tool trace").click()
    assert page.text_content("#status") == "collision"
    assert page.text_content("#name") == title
    assert page.title() == f"{title} · clearway"
    assert page.text_content(".joints button") == joint
    assert page.text_content("#contacts li") == f"{link} touches {post}"
    assert page.evaluate("[window.broken, document.querySelectorAll('img, u').length]") == [None, 0]
    assert pixels(picture(page), "r") > 500
    page.evaluate("clearway.seek(0)")
    assert pixels(picture(page), "r") == 0


def test_the_zone_turns_red_where_the_robot_leaves_it(show, tmp_path):
    scene = slider(tmp_path, zone={"box": {"size": [0.8, 0.3, 0.4]}, "pose": {"xyz": [0.3, 0, 0]}})
    page = show(scene, straight_on(tmp_path))
    page.get_by_text("Tool trace").click()
    expect(page.locator("#contacts li")).to_have_text("cart touches zone")
    assert page.evaluate("clearway.position('cart')[0]") == pytest.approx(0.65, abs=1e-4)
    image = picture(page)
    red = np.argwhere(image[..., 0] > image[..., 1] + 40)
    assert np.ptp(red[:, 1]) > 150  # Far wider than the cart.
    page.evaluate("clearway.seek(4)")
    depth = page.locator("#contacts li").first.inner_text().removeprefix("cart is ")
    assert float(depth.removesuffix(" mm outside the zone")) == pytest.approx(350, abs=0.5)


def test_only_the_points_of_a_cloud_that_touch_are_red(show, tmp_path):
    grid = np.array([[x, 0.054, z] for x in np.arange(-0.3, 0.31, 0.04) for z in np.arange(-0.24, 0.01, 0.04)])
    header = f"ply\nformat ascii 1.0\nelement vertex {len(grid)}\n"
    header += "property float x\nproperty float y\nproperty float z\nend_header"
    np.savetxt(tmp_path / "wall.ply", grid, "%.3f", header=header, comments="")
    # The cart's visual is too small to see, so what is red is the cloud.
    unseen = '<geometry><sphere radius="0.00001"/></geometry>'
    page = show(slider(tmp_path, unseen, obstacles=[{"name": "wall", "points": {"file": "wall.ply", "radius": 0.005}}]))
    assert page.text_content("#status") == "start in collision"
    touching = np.linalg.norm(np.maximum(np.abs(grid) - 0.05, 0), axis=1) <= 0.005
    red = plainly(picture(page), "r")
    assert blobs(red) == touching.sum() == 4
    assert np.linalg.norm(np.argwhere(red)[:, ::-1] - centre(page.locator("#pins .fault")), axis=1).min() < 3
