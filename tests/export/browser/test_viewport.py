"""The drawing of the scene: its colours, layers and camera, and the fading of what is in the way."""

import numpy as np
import pytest
from export_support import EXAMPLES, box, save, slider, state_at, trajectory
from playwright.sync_api import expect

from .support import GREEN, now, picture, pixels, plainly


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
