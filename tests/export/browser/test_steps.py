"""The list of a task's steps."""

import json

import numpy as np
import pytest
from export_support import EXAMPLES, errand, motions, plan, run, save, starts
from playwright.sync_api import expect

from .support import now, positions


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
    expect(page.locator(".readout.resting")).to_contain_text("as resting in part of it: carton on belt")
    page.keyboard.press("Home")
    expect(page.locator(".readout.resting")).not_to_contain_text("belt")
