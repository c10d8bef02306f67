"""Opens pages in headless Chromium, which is found on PATH or named by CLEARWAY_CHROMIUM.

Drawing in software is slow, so all tests share two tabs, and those that read only the panel get the one with no WebGL.
"""

import io
import json
import os
import re
import shutil

import numpy as np
import pytest
from export_support import (
    EXAMPLES,
    ball,
    convoy,
    delivery,
    engraver,
    errand,
    in_step,
    link_poses,
    motions,
    plan,
    run,
    save,
    slider,
    starts,
    state_at,
    trajectory,
)
from PIL import Image
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
SOFTWARE_GL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
DESK = {"width": 860, "height": 420}
PHONE = {"width": 360, "height": 640}
GREEN = '<geometry><sphere radius="0.1"/></geometry><material name="g"><color rgba="0 0.8 0 1"/></material>'


@pytest.fixture(scope="module")
def browser():
    program = os.environ.get("CLEARWAY_CHROMIUM") or shutil.which("chromium")
    if not program:
        pytest.skip("there is no chromium on PATH, and CLEARWAY_CHROMIUM is not set")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET + SOFTWARE_GL)


class Tab:
    def __init__(self, browser, *, draws, **options):
        self.page = browser.new_page(offline=True, reduced_motion="reduce", **options)
        self.page.set_default_timeout(120_000)
        self.draws = draws
        self.faults = []
        self.address = None
        self.page.on("pageerror", self.faults.append)
        self.page.on("console", self.note)
        self.page.on("request", lambda request: request.url != self.address and self.faults.append(request.url))
        if not draws:
            self.page.add_init_script("HTMLCanvasElement.prototype.getContext = () => null")

    def note(self, message):
        if message.type == "error" and (self.draws or "WebGL" not in message.text):
            self.faults.append(message.text)

    def lend(self, folder):
        """Yields a function that opens the page for some arguments. That must ask for nothing, and report no error."""
        files = (folder / f"page{number}.html" for number in range(100))

        def open_page(*arguments, fragment="", command="view"):
            file = next(files)
            run(command, *arguments, "-o", file)
            self.address = file.as_uri()
            self.page.goto(self.address + fragment)
            return self.page

        self.faults.clear()
        yield open_page
        assert self.faults == []


@pytest.fixture(scope="module")
def desk(browser):
    return Tab(browser, draws=True, viewport=DESK)


@pytest.fixture(scope="module")
def phone(browser):
    return Tab(browser, draws=False, viewport=PHONE, has_touch=True)


@pytest.fixture
def show(desk, tmp_path):
    yield from desk.lend(tmp_path)


@pytest.fixture
def show_panel(phone, tmp_path):
    yield from phone.lend(tmp_path)


def drawn(page):
    page.evaluate("new Promise(requestAnimationFrame)")


def picture(page):
    """The scene, without its buttons and notes."""
    drawn(page)
    shot = page.screenshot(clip=page.locator("#canvas").bounding_box(), style="#viewport > div { opacity: 0 }")
    return np.array(Image.open(io.BytesIO(shot)).convert("RGB"), dtype=int)


def plainly(image, channel):
    """Where it is red, green or blue."""
    others = np.delete(image, "rgb".index(channel), axis=2).max(axis=2)
    return image[..., "rgb".index(channel)] > others + 60


def pixels(image, channel):
    return int(plainly(image, channel).sum())


def positions(page, time, names):
    return page.evaluate("([time, names]) => (clearway.seek(time), names.map(clearway.position))", [time, list(names)])


def now(page):
    return float(page.input_value("#scrub"))


def centre(locator):
    """In pixels across and down."""
    box = locator.bounding_box()
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def box(name, size, *xyz):
    return {"name": name, "box": {"size": size}, "pose": {"xyz": xyz}}


def straight_on(folder, joint="x"):
    return save(folder / "t.json", trajectory([joint], (0, 0), (4, 1)))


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


def test_the_least_clearance_is_never_above_a_readout(show_panel, tmp_path):
    # Only the finger's own sweep comes this near, and only after the last motion.
    task = [{"move": {"joints": {"x": 1}}}, {"set": {"grip": 0.25}}]
    page = show_panel(slider(tmp_path, task=task, obstacles=[ball("lamp", 1, 0, 0.48)]))
    expect(page.locator("#no-webgl")).to_be_visible()
    expect(page.locator("#findings .obstacle b")).to_have_text("20.0 mm")
    page.locator("#findings .obstacle").click()
    expect(page.locator(".readout.obstacle")).to_have_text("20.0 mm from finger to lamp")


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


def test_colours_layers_the_camera_and_play(show, tmp_path):
    page = show(slider(tmp_path, GREEN))
    first = picture(page)
    assert pixels(first, "g") > 500

    def ball_after(*keys):
        for key in keys:
            page.keyboard.press(key)
        green = np.argwhere(plainly(picture(page), "g"))
        return len(green), green.mean(axis=0)[::-1]

    area, place = len(np.argwhere(plainly(first, "g"))), np.argwhere(plainly(first, "g")).mean(axis=0)[::-1]
    assert ball_after("-", "-")[0] < 0.6 * area
    assert ball_after("+", "+", "Shift+S", "Shift+S")[1][1] < place[1] - 20
    assert np.linalg.norm(ball_after("r", "a", "a", "a", "w", "w")[1] - place) > 20
    page.keyboard.press("r")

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


def test_an_obstacle_follows_its_motion_and_stays_at_its_end(show_panel):
    page = show_panel(EXAMPLES / "hoist.json")
    for time, place in (0.75, [0.4, -0.2, 0.35]), (3, [0.3, -1.2, 0.6]):
        np.testing.assert_allclose(positions(page, time, ["crate"]), [place], atol=1e-9)


def test_a_path_rides_on_its_frame_and_the_speed_is_relative_to_it(show, tmp_path):
    scene = engraver(tmp_path)
    file, result = plan(scene, tmp_path)
    page = show(scene, file)
    begin, end = result["follow_times"]
    for time in (begin / 3, (begin + end) / 2):
        page.evaluate("clearway.seek", time)
        speed, label = page.inner_text(".tool-speed .readout").split(" mm/s: ")
        assert float(speed) == pytest.approx(1000 * abs(state_at(result, time)[1, 0]), abs=0.06)
        assert label == "nib relative to cart"
    expect(page.locator(".tool-speed .limit")).to_have_count(2)
    band = page.locator(".tool-speed .band").evaluate("band => [band.getBBox().x, band.getBBox().width]")
    assert band == pytest.approx([100 * begin / end, 100 * (end - begin) / end], abs=1e-3)

    def blue_centre(time):
        page.evaluate("clearway.seek", time)
        image = picture(page)
        is_blue = image[..., 2] > image[..., :2].max(axis=2) + 70
        assert is_blue.sum() > 20
        return np.argwhere(is_blue).mean(axis=0)

    assert np.linalg.norm(blue_centre(begin) - blue_centre(0)) > 15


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


def blobs(mask):
    """How many patches of pixels there are."""
    left, count = {tuple(place) for place in np.argwhere(mask)}, 0
    while left:
        edge, count = {left.pop()}, count + 1
        while edge:
            edge = {(row + i, column + j) for row, column in edge for i in (-1, 0, 1) for j in (-1, 0, 1)} & left
            left -= edge
    return count


def test_walls_fade_while_they_hide_the_robot_or_its_fault(show, tmp_path):
    # A shed with its door at x = 0.5 hides the end of the way from every side, but the cart runs into its far wall.
    shed = [box(f"side{y}", [1, 0.02, 0.7], 1, y, 0.1) for y in (-0.25, 0.25)]
    shed += [box("roof", [1, 0.5, 0.02], 1, 0, 0.45), box("lintel", [0.02, 0.5, 0.3], 0.5, 0, 0.3)]
    shed += [box("back", [0.02, 0.5, 0.7], 1.5, 0, 0.1)]
    scene = slider(tmp_path, GREEN, goal={"joints": {"x": 1.5}}, start={"x": -1, "grip": 0}, obstacles=shed)
    motion = trajectory(["x"], (0, -1), (6, 1.5))
    page = show(scene, save(tmp_path / "t.json", motion))
    page.get_by_text("Tool trace").click()
    fault = now(page)
    assert state_at(motion, fault)[0, 0] == pytest.approx(1.44, abs=1e-4)
    assert pixels(picture(page), "r") > 300
    page.evaluate("clearway.seek(4)")
    assert pixels(picture(page), "g") > 200
    expect(page.locator("#faded")).to_contain_text("Faded")
    page.keyboard.press("Home")
    expect(page.locator("#faded")).to_be_empty()
    for place in ("#pins", "#marks", "#findings"):
        page.keyboard.press("Home")
        page.locator(f"{place} .fault").click()
        assert now(page) == fault
    expect(page.locator("#findings .fault")).to_have_text(f"Faultat {fault:.2f} scart and back")


def test_a_carton_is_seen_in_its_bin(show):
    page = show(EXAMPLES / "pick-and-place.json")
    expect(page.locator("#faded")).to_have_text("Faded, as in the way: bin")


def test_steps_have_the_numbers_of_messages_even_if_the_attach_is_missing(show_panel, tmp_path):
    scene = errand(tmp_path)
    file, result = plan(scene, tmp_path)
    del result["segments"][2]
    message = json.loads(run("check", scene, save(file, result), status=1).stdout)["message"]
    assert "step 2" in message
    page = show_panel(scene, file)
    assert page.text_content("#message").lower() == message.lower()
    steps = [
        "move to x = 0.5",
        "set grip = 0.25",
        "attach parcel to cart",
        "move to x = 1",
        "detach parcel",
        "move to x = 0",
    ]
    expect(page.locator(".steps span")).to_have_text(steps)
    expect(page.locator(".steps b")).to_have_text(list("012345"))
    expect(page.locator(".steps .failed b")).to_have_text("2")
    expect(page.locator("#warnings li")).to_contain_text("segment 3 is not shown: 'parcel' is not attached")
    page.get_by_text("move to x = 1", exact=True).click()
    assert now(page) == pytest.approx(starts(result)[2])
    expect(page.locator(".steps [aria-current=true] b")).to_have_text("3")
    assert positions(page, now(page) + 1, ["parcel"]) == [[0.5, 0.2, 0]]


def test_a_pick_from_a_belt_has_its_moves_its_speed_and_its_resting_pairs(show_panel, tmp_path):
    file, result = plan(EXAMPLES / "belt.json", tmp_path)
    page = show_panel(EXAMPLES / "belt.json", file)
    page.get_by_label("The moves and events of step 0").click()
    line = "move tool straight by 100 mm"
    acts = ["set grip = 0.0", "move to the approach", line, "set grip = 0.04", "attach carton to tool", line]
    expect(page.locator(".steps details[open] span")).to_have_text(acts)
    pick = motions(result)[0]
    begins = starts(result)[result["segments"].index(pick)]
    approach, grasp, retreat = (begins + arrival["time"] for arrival in pick["moves"])
    taken = begins + next(one["time"] for one in result["segments"] if "attach" in one)
    for time in (approach + grasp) / 2, (taken + retreat) / 2:
        (before,), (after,) = (positions(page, time + nudge, ["tool"]) for nudge in (-1e-4, 1e-4))
        speed = np.linalg.norm(np.subtract(after, before) / 2e-4 - [0, -0.2, 0])
        shown = page.locator(".tool-speed .readout", has_text="tool relative to carton").inner_text()
        assert float(shown.split(" mm/s")[0]) == pytest.approx(1000 * speed, abs=0.5)
        assert 0.1 < speed <= 0.2501
    expect(page.locator(".readout.resting")).to_contain_text("Left out, as resting: carton on belt")
    page.keyboard.press("Home")
    expect(page.locator(".readout.resting")).not_to_contain_text("belt")


def test_twelve_joints_can_be_told_apart_without_a_mouse(show_panel, tmp_path):
    page = show_panel(EXAMPLES / "two-arms.json")
    curves = page.locator(".velocity .curve")
    assert len(set(curves.evaluate_all("all => all.map((curve) => curve.style.stroke)"))) == 12
    rows = page.locator(".joints button")
    rows.nth(3).focus()
    page.keyboard.press("Space")
    expect(page.locator(".velocity .faint")).to_have_count(11)
    expect(curves.nth(3)).not_to_have_class(re.compile("faint"))
    rows.nth(10).tap()
    expect(curves.nth(3)).to_have_class(re.compile("faint"))
    expect(rows.nth(10)).to_have_attribute("aria-pressed", "true")
    rows.nth(10).tap()
    expect(page.locator(".faint")).to_have_count(0)
    expect(page.locator(".joints tr").first.locator("small")).to_have_text(["rad", "rad/s", "rad/s²"])


def test_the_joint_at_a_limit_is_named_and_the_address_sets_the_time(show_panel, tmp_path):
    page = show_panel(slider(tmp_path, goal={"joints": {"x": 2}}))
    for time, quantity, limit, unit in (
        (0.25, "acceleration", 2, "m/s²"),
        (1, "velocity", 1, "m/s"),
        (9, "position", 2, "m"),
    ):
        page.evaluate("time => { location.hash = `t=${time}` }", time)
        expect(page.locator(".limits")).to_have_text(f"At the {quantity} limit: x.")
        expect(page.locator(".at-limit small")).to_have_text(unit)
        assert float(page.inner_text(".at-limit span")) == pytest.approx(limit, rel=0.01)


def test_on_a_phone_a_scroll_keeps_the_time_and_nothing_jumps_or_is_cut(show_panel, tmp_path):
    joint, post = "the_joint_with_a_very_long_name_" * 3, "a_post_with_a_very_long_name_" * 3
    scene = slider(tmp_path, joint=joint, obstacles=[ball("a", -0.2), ball(post, 0.5, 0, -0.05)])
    page = show_panel(scene, straight_on(tmp_path, joint))
    layout = "[...document.querySelectorAll('.plot, table')].map((one) => one.getBoundingClientRect().top + scrollY)"
    expect(page.locator("#contacts li")).to_have_count(1)
    places = page.evaluate(layout)
    texts = page.locator(".readout span, .joints button, #findings small, #contacts li, html")
    assert texts.evaluate_all("all => all.every((one) => one.scrollWidth <= one.clientWidth)")
    assert texts.evaluate_all("all => all.every((one) => one.getBoundingClientRect().right <= innerWidth)")
    page.evaluate("clearway.seek(0)")
    expect(page.locator("#contacts li")).to_have_count(0)
    assert page.evaluate(layout) == places

    session = page.context.new_cdp_session(page)
    plot = page.locator(".velocity .plot")

    def swipe(across, down):
        plot.scroll_into_view_if_needed()
        x, y = centre(plot)
        scrolled = page.evaluate("scrollY")
        for step in range(6):
            touches = [{"x": x + across * step / 5, "y": y + down * step / 5}]
            session.send(
                "Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": touches}
            )
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        return scrolled

    plot.tap()
    assert now(page) == pytest.approx(2, abs=0.03)
    swipe(plot.bounding_box()["width"] / 4, 0)
    assert now(page) == pytest.approx(3, abs=0.03)
    page.wait_for_function("before => scrollY < before", arg=swipe(8, 90))
    assert now(page) == pytest.approx(3, abs=0.03)


def test_arms_play_on_one_timeline_each_with_its_own_steps_and_plots(show_panel, tmp_path):
    page = show_panel(convoy(tmp_path, rear={"begins": 1}, front={"begins": -1}, skew=0.25), in_step(tmp_path))
    expect(page.locator("#figures dd")).to_have_text(["5.00 s", "0.25 s"])
    assert now(page) == -1
    for time, rear, front in (-1, 0, 0.3), (1, 0, 0.8), (3, 0.5, 1.3), (5, 1, 1.3):
        np.testing.assert_allclose(positions(page, time, ["rear/cart", "front/cart"]), [[rear, 0, 0], [front, 0, 0]])
    page.evaluate("clearway.seek(1)")
    expect(page.locator(".joints:visible td")).to_have_text(["0.000 m", "0.00 m/s", "0.00 m/s²"])
    page.locator("#tabs").get_by_text("front").click()
    expect(page.locator(".joints:visible td")).to_have_text(["0.500 m", "0.47 m/s", "0.00 m/s²"])
    page.evaluate("clearway.seek(4)")
    page.get_by_title("rear step 0").click()
    assert now(page) == 1
    expect(page.locator(".steps:visible h2")).to_contain_text("begins at 1.00 s")


def test_a_fault_between_arms_shows_both_and_where_the_other_may_be(show, tmp_path):
    page = show(convoy(tmp_path, skew=0.5), in_step(tmp_path))
    page.get_by_text("Tool trace").click()
    expect(page.locator("#contacts li")).to_have_text(
        re.compile(r"\w+/cart .* \w+/cart, if that is 0\.\d+ s (early|late)")
    )
    image = picture(page)
    red = image[..., 0] > image[..., 1] + 120
    assert blobs(red) == 2
    # The faint copy of the other cart is against this one, in the gap between the two.
    columns = np.flatnonzero(red.any(axis=0))
    faint = (image[..., 0] > image[..., 1] + 20) & ~red
    assert faint[:, columns[0] : columns[-1]].sum() > red.sum() / 8
    pin = centre(page.locator("#pins .fault"))
    assert columns[0] < pin[0] < columns[-1]
    page.keyboard.press("Home")
    assert pixels(picture(page), "r") == 0


def test_a_map_of_reach_shows_the_level_and_direction_that_are_chosen(show):
    arguments = [EXAMPLES / "pillar.json", "--link", "tool", "--region=-1,-1,0.2,1,1,0.6", "--step", "0.2"]
    places = json.loads(run("reach", *arguments).stdout)["places"]
    page = show(*arguments, command="reach")
    expect(page.locator("#status")).to_have_text("reach")
    page.select_option("#reach-direction", label="\N{MINUS SIGN}z")
    page.locator("#reach-level").fill("0")
    level = [place for place in places if place["xyz"][2] == 0.2]
    counts = [sum(0 in place[key] for place in level) for key in ("reached", "blocked")]
    assert min(counts) > 0
    expect(page.locator("#reach-legend b")).to_have_text([str(counts[0]), "0", str(counts[1])])
    one_level = pixels(picture(page), "g")
    page.check("#reach-every-level")
    assert pixels(picture(page), "g") > 1.5 * one_level > 100
