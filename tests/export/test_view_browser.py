"""Opens pages in headless Chromium, which is found on PATH or named by CLEARWAY_CHROMIUM."""

import io
import os
import shutil

import numpy as np
import pytest
from export_support import (
    EXAMPLES,
    ball,
    delivery,
    engraver,
    errand,
    link_poses,
    motions,
    plan,
    run,
    save,
    slider,
    state_at,
    trajectory,
)
from PIL import Image
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
SOFTWARE_GL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]


@pytest.fixture(scope="module")
def browser():
    program = os.environ.get("CLEARWAY_CHROMIUM") or shutil.which("chromium")
    if not program:
        pytest.skip("there is no chromium on PATH, and CLEARWAY_CHROMIUM is not set")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET + SOFTWARE_GL)


@pytest.fixture
def show(browser, tmp_path):
    """Opens the page for some arguments. It must then ask for nothing, and report no error."""
    page = browser.new_page(viewport={"width": 860, "height": 420}, offline=True, reduced_motion="reduce")
    page.set_default_timeout(120_000)
    file = tmp_path / "page.html"
    faults = []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url != file.as_uri() and faults.append(request.url))

    def open_page(*arguments, fragment=""):
        run("view", *arguments, "-o", file)
        page.goto(file.as_uri() + fragment)
        return page

    yield open_page
    page.close()
    assert faults == []


def picture(page):
    """The scene, below its buttons."""
    page.evaluate("new Promise(requestAnimationFrame)")
    shot = page.screenshot(clip={"x": 0, "y": 85, "width": 480, "height": 250})
    return np.array(Image.open(io.BytesIO(shot)).convert("RGB"), dtype=int)


def pixels(image, channel):
    """How many are plainly red, green or blue."""
    others = np.delete(image, "rgb".index(channel), axis=2).max(axis=2)
    return int((image[..., "rgb".index(channel)] > others + 60).sum())


def positions(page, time, names):
    return page.evaluate("([time, names]) => (clearway.seek(time), names.map(clearway.position))", [time, list(names)])


def test_each_least_clearance_has_its_pair_and_leads_to_its_time(show, tmp_path):
    page = show(slider(tmp_path, obstacles=[ball("post", 0.5, -0.2)], margins=[{"for": "post", "margin": 0.02}]))
    expect(page.locator("#least dd")).to_contain_text(["50.0 mm", "40.0 mm"])
    expect(page.locator("#clearance .curve.limit")).to_have_count(1)
    page.get_by_text("cart to post, at").click()
    expect(page.locator("#nearest-obstacle")).to_contain_text("50.0 mm from cart to post")


def test_the_robot_follows_the_curve_and_the_controls_work(show, tmp_path):
    file, result = plan(EXAMPLES / "shelf.json", tmp_path)
    duration = result["stats"]["duration"]
    page = show(EXAMPLES / "shelf.json", file, fragment="#t=0.777")
    expect(page.locator("#status")).to_have_text("✓ proved")
    expect(page.locator("#clock")).to_contain_text("0.78 / ")
    assert [page.locator(f"#{plot} .curve").count() for plot in ("velocity", "acceleration", "clearance")] == [6, 6, 2]

    state = state_at(result, 0.777)
    cells = [page.locator(f"#joints td:nth-child({column})").all_inner_texts() for column in (2, 3, 4)]
    shown = [[float(cell.replace("\u2212", "-").removesuffix(" rad")) for cell in row] for row in cells]
    np.testing.assert_allclose(shown, state, atol=0.0051)
    held = {"grip": page.evaluate("JSON.parse(data.textContent).stages[0].values.at(-1)")}
    poses = link_poses(EXAMPLES / "wren/wren.urdf", dict(zip(result["joint_names"], state[0], strict=True)) | held)
    np.testing.assert_allclose(positions(page, 0.777, poses), [pose[:3] for pose in poses.values()], atol=1e-9)

    traced = pixels(picture(page), "r")
    page.get_by_text("Tool trace").click()
    assert traced > pixels(picture(page), "r") + 30

    page.keyboard.press("End")
    expect(page.locator("#clock")).to_contain_text(f"{duration:.2f} / ")
    np.testing.assert_allclose(page.evaluate("clearway.position('tool')"), [0.8, -0.1, 0.39], atol=1e-4)
    plot = page.locator("#velocity")
    plot.click(position={"x": plot.bounding_box()["width"] / 2, "y": 10})
    assert float(page.input_value("#scrub")) == pytest.approx(duration / 2, rel=0.02)


def test_colours_layers_orbit_and_play(show, tmp_path):
    green = '<geometry><sphere radius="0.1"/></geometry><material name="g"><color rgba="0 0.8 0 1"/></material>'
    page = show(slider(tmp_path, green))
    first = picture(page)
    assert pixels(first, "g") > 500
    page.get_by_text("Collision shapes").click()
    boxed = picture(page)
    assert pixels(boxed, "g") == 0
    assert (boxed[..., 2] > boxed[..., 0] + 60).sum() > 100  # The collision box is sky blue.

    page.mouse.move(240, 150)
    page.mouse.down()
    page.mouse.move(330, 170)
    page.mouse.up()
    assert (np.abs(picture(page) - boxed).max(axis=2) > 40).sum() > 300

    page.get_by_label("Play").click()
    page.wait_for_function("() => clearway.position('cart')[0] > 0")
    page.get_by_label("Pause").click()
    page.locator("#scrub").fill("0")
    assert page.evaluate("clearway.position('cart')") == [0, 0, 0]


def test_only_the_pair_that_collides_is_red_and_names_stay_text(show, tmp_path):
    names = [
        "</script><script>window.broken = 1</script>",
        '<img src="x" onerror="window.broken = 1">',
        "<!--<script>",
        "@DATA@ ${1} &amp; \\ \u2028 <b>joint</b>",
    ]
    title, link, post, joint = names
    scene = slider(tmp_path, link=link, joint=joint, name=title, obstacles=[ball(post, 0.5, 0, -0.05)])
    page = show(scene, save(tmp_path / "t.json", trajectory([joint], (0, 0), (4, 1))))
    page.get_by_text("Tool trace").click()
    assert page.text_content("#status") == "collision"
    assert page.text_content("#name") == title
    assert page.title() == f"{title} · clearway"
    assert page.text_content("#joints td") == joint
    assert page.text_content("#contacts li") == f"{link} touches {post}"
    assert page.evaluate("[window.broken, document.querySelectorAll('img, b').length]") == [None, 0]
    assert pixels(picture(page), "r") > 500
    page.evaluate("clearway.seek(0)")
    assert pixels(picture(page), "r") == 0


def test_a_carried_part_rides_and_stays_where_it_is_left(show, tmp_path):
    scene = errand(tmp_path)
    file, result = plan(scene, tmp_path)
    page = show(scene, file)
    fetch, carry, _ = (motion["points"][-1]["time_from_start"] for motion in motions(result))
    fetch += result["segments"][1]["duration"]
    x = state_at(motions(result)[1], 0.4)[0, 0]
    np.testing.assert_allclose(positions(page, 0, ["parcel", "finger"]), [[0.5, 0.2, 0], [0, 0, 0.1]], atol=1e-9)
    np.testing.assert_allclose(
        positions(page, fetch + 0.4, ["parcel", "finger"]), [[x, 0.2, 0], [x, 0, 0.35]], atol=1e-9
    )
    np.testing.assert_allclose(positions(page, fetch + carry + 0.5, ["parcel"]), [[1, 0.2, 0]], atol=1e-9)
    page.locator("#events button", has_text="detach parcel").click()
    assert float(page.input_value("#scrub")) == pytest.approx(fetch + carry)


def test_an_obstacle_follows_its_motion_and_stays_at_its_end(show):
    page = show(EXAMPLES / "hoist.json")
    for time, place in (0.75, [0.4, -0.2, 0.35]), (3, [0.3, -1.2, 0.6]):
        np.testing.assert_allclose(positions(page, time, ["crate"]), [place], atol=1e-9)


def test_a_path_rides_on_its_frame_and_the_speed_is_relative_to_it(show, tmp_path):
    scene = engraver(tmp_path)
    file, result = plan(scene, tmp_path)
    page = show(scene, file)
    begin, end = result["follow_times"]
    for time in (begin / 3, (begin + end) / 2):
        page.evaluate("clearway.seek", time)
        speed, label = page.text_content("#tool-speeds").split(" mm/s: ")
        assert float(speed) == pytest.approx(1000 * abs(state_at(result, time)[1, 0]), abs=0.06)
        assert label == "nib relative to cart"
    expect(page.locator("#tool-speed .limit")).to_have_count(2)
    band = page.locator("#tool-speed .band").evaluate("band => [band.getBBox().x, band.getBBox().width]")
    assert band == pytest.approx([100 * begin / end, 100 * (end - begin) / end], abs=1e-3)

    def blue_centre(time):
        page.evaluate("clearway.seek", time)
        image = picture(page)
        is_blue = image[..., 2] > image[..., :2].max(axis=2) + 70
        assert is_blue.sum() > 20
        return np.argwhere(is_blue).mean(axis=0)

    assert np.linalg.norm(blue_centre(begin) - blue_centre(0)) > 15


def test_bodies_come_and_go_while_the_gripper_moves_and_the_arm_waits(show, tmp_path):
    page = show(delivery(tmp_path))
    expect(page.locator("#tool-speed")).to_be_hidden()
    for time, crate, height in [
        (0.25, None, 0.1),
        (1, [1, 0.5, 0], 0.225),
        (1.6, [0, 0.5, 0], 0.35),
        (1.9, None, 0.35),
        (2, [1, 0.3, 0], 0.35),
    ]:
        assert positions(page, time, ["crate", "finger"]) == [crate, pytest.approx([0, 0, height])]


def test_the_zone_turns_red_where_the_robot_leaves_it(show, tmp_path):
    scene = slider(tmp_path, zone={"box": {"size": [0.8, 0.3, 0.4]}, "pose": {"xyz": [0.3, 0, 0]}})
    page = show(scene, save(tmp_path / "t.json", trajectory(["x"], (0, 0), (4, 1))))
    page.get_by_text("Tool trace").click()
    expect(page.locator("#contacts li")).to_have_text("cart touches zone")
    assert page.evaluate("clearway.position('cart')[0]") == pytest.approx(0.65, abs=1e-4)
    red = np.argwhere(picture(page)[..., 0] > picture(page)[..., 1] + 40)
    assert np.ptp(red[:, 1]) > 150  # Far wider than the cart.
    page.evaluate("clearway.seek(4)")
    depth = page.locator("#contacts li").first.inner_text().removeprefix("cart is ")
    assert float(depth.removesuffix(" mm outside the zone")) == pytest.approx(350, abs=0.5)


def test_a_point_cloud_is_drawn(show, tmp_path):
    points = [f"{x:.2f} 0.06 {z:.2f}" for x in np.arange(-0.1, 0.1, 0.02) for z in np.arange(-0.1, 0.06, 0.02)]
    header = f"ply\nformat ascii 1.0\nelement vertex {len(points)}\n"
    header += "property float x\nproperty float y\nproperty float z\nend_header\n"
    (tmp_path / "wall.ply").write_text(header + "\n".join(points) + "\n")
    # The cart's visual is a speck, so what is red is the cloud.
    speck = '<geometry><sphere radius="0.001"/></geometry>'
    page = show(slider(tmp_path, speck, obstacles=[{"name": "wall", "points": {"file": "wall.ply", "radius": 0.015}}]))
    assert page.text_content("#status") == "start in collision"
    assert pixels(picture(page), "r") > 500
