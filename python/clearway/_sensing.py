"""Obstacles from what a sensor saw."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._base import FileName, InputError, identity
from ._collision import CollisionModel, World
from ._shapes import Box, PointCloud


@dataclass(frozen=True, eq=False)
class DepthCamera:
    """A pinhole camera, in pixels, at a pose in the world. Its z is forwards, x to the right and y down.

    A reading outside `min_depth` and `max_depth`, in metres, makes no point.
    """

    fx: float
    fy: float
    cx: float
    cy: float
    pose: ArrayLike = field(default_factory=identity)
    min_depth: float = 0
    max_depth: float = math.inf


@dataclass(frozen=True, eq=False)
class UnseenSpace:
    """A box in which whatever a camera did not see to be free is occupied, by cubes of side `cell` or more."""

    box: Box
    pose: ArrayLike = field(default_factory=identity)
    cell: float = 0.02


@dataclass(frozen=True)
class DepthCounts:
    """How many pixels had no reading in range, were on the robot or a named body, and became balls."""

    invalid: int
    removed: int
    kept: int


def _pixels(image: ArrayLike) -> memoryview:
    """The type of an image's numbers tells their unit, so only types that cameras use are taken."""
    pixels = np.asarray(image)
    is_whole = pixels.dtype.kind == "u" and pixels.dtype.itemsize == 2
    if not is_whole and pixels.dtype.kind != "f":
        raise TypeError(f"image must be a path, or an array of uint16 millimetres or float metres, not {pixels.dtype}")
    if pixels.ndim != 2:
        raise InputError(f"image must have the shape (height, width), not {pixels.shape}")
    if isinstance(image, np.ma.MaskedArray):
        pixels = np.where(image.mask, pixels.dtype.type(0), pixels)
    with np.errstate(over="ignore"):
        return np.require(pixels, np.dtype("=u2" if is_whole else "=f4"), ["C", "A"]).data


def add_depth_image(
    world: World,
    name: str,
    image: ArrayLike | FileName,
    camera: DepthCamera,
    model: CollisionModel,
    q: ArrayLike,
    *,
    scale: float | None = None,
    radius: float = 0.005,
    remove_robot: float | None = 0.02,
    remove_bodies: Mapping[str, float] | None = None,
    unseen: UnseenSpace | None = None,
) -> DepthCounts:
    """Adds an obstacle for a depth image that was taken with the robot at `q`: a ball of `radius` for each pixel.

    `image` is an array of uint16 millimetres or float metres, or a 16-bit PNG file. `scale` states another unit, in
    metres. What is within `remove_robot` metres of the robot and its attached bodies is taken out, and so is what is
    within the given padding of each obstacle that `remove_bodies` names.
    """
    source = image if isinstance(image, str | os.PathLike) else _pixels(image)
    bodies = {} if remove_bodies is None else remove_bodies
    return _core.add_depth_image(world, name, source, scale, camera, model, q, radius, remove_robot, bodies, unseen)


def without_bodies(cloud: PointCloud, pose: ArrayLike, world: World, bodies: Mapping[str, float]) -> PointCloud:
    """The cloud, which is at `pose` in the world, without what is within the given padding of each named obstacle."""
    return _core.without_bodies(cloud, pose, world, bodies)
