"""The page of several arms."""

import re

import numpy as np
from export_support import convoy, in_step
from playwright.sync_api import expect

from .support import blobs, centre, now, picture, pixels, positions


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
