"""The page of a map of reach."""

import json

from export_support import EXAMPLES, box, run, slider
from playwright.sync_api import expect

from .support import picture, pixels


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


def test_what_hides_the_map_fades(show, tmp_path):
    tunnel = [box(f"side{y}", [1, 0.02, 0.6], 1.5, y, 0) for y in (-0.3, 0.3)]
    tunnel += [box(f"lid{z}", [1, 0.6, 0.02], 1.5, 0, z) for z in (-0.3, 0.3)] + [box("end", [0.02, 0.6, 0.6], 2, 0, 0)]
    scene = slider(tmp_path, start={"x": -1, "grip": 0}, obstacles=tunnel)
    page = show(scene, "--link", "cart", "--region=1.4,0,0,1.8,0,0", "--step", "0.2", command="reach")
    expect(page.locator("#faded")).to_contain_text("Faded")
