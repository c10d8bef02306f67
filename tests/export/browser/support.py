"""Reads pictures, places and the time from an open page, and has the inputs that these tests share."""

import io

import numpy as np
from export_support import save, trajectory
from PIL import Image

GREEN = '<geometry><sphere radius="0.1"/></geometry><material name="g"><color rgba="0 0.8 0 1"/></material>'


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


def blobs(mask):
    """How many patches of pixels there are."""
    left, count = {tuple(place) for place in np.argwhere(mask)}, 0
    while left:
        edge, count = {left.pop()}, count + 1
        while edge:
            edge = {(row + i, column + j) for row, column in edge for i in (-1, 0, 1) for j in (-1, 0, 1)} & left
            left -= edge
    return count


def positions(page, time, names):
    return page.evaluate("([time, names]) => (clearway.seek(time), names.map(clearway.position))", [time, list(names)])


def now(page):
    return float(page.input_value("#scrub"))


def centre(locator):
    """In pixels across and down."""
    box = locator.bounding_box()
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def straight_on(folder, joint="x"):
    return save(folder / "t.json", trajectory([joint], (0, 0), (4, 1)))
