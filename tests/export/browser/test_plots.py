"""The plots, their readouts and the table of joints, also by keyboard and by touch."""

import re

import numpy as np
import pytest
from export_support import EXAMPLES, ball, engraver, plan, slider, state_at
from playwright.sync_api import expect

from .support import centre, now, picture, straight_on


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
