"""Keeps a part that a played task has picked up attached in the world, for as long as the simulation holds it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from ._base import Array
from ._collision import AttachedBody, Obstacle, World

# Metres by which a part may slip on its link and still be held.
DROPPED = 0.02


@dataclass
class Grasp:
    """A part's first geom (G), of this bounding radius, on a link (L)."""

    link: str
    touch_links: Sequence[str]
    X_LG: Array
    radius: float
    pinched: bool  # Whether the robot touched the part, as suction need not.
    X_WL: Array | None = None  # Where the link was, while the world has the part attached.

    def slip(self, X_LG: Array) -> float:
        change = X_LG - self.X_LG
        return float(np.linalg.norm(change[:3, 3]) + np.linalg.norm(change[:3, :3]) / np.sqrt(2) * self.radius)

    def holds(self, X_LG: Array, touched: bool) -> bool:
        return self.slip(X_LG) <= DROPPED and (touched or not self.pinched)

    def attach(self, world: World, name: str, X_WL: Array) -> None:
        parts = [part for part in world.obstacles if part.name == name]
        with replacing(world, name):
            for part in parts:
                pose = np.linalg.inv(X_WL) @ np.asarray(part.pose)
                world.attach(AttachedBody(name, part.shape, self.link, pose, self.touch_links, part.mass))
        self.X_WL = X_WL

    def detach(self, world: World, name: str) -> None:
        """Undoes `attach`, if the part is still in the world."""
        parts = [part for part in world.attached if part.name == name]
        if parts and self.X_WL is not None:
            with replacing(world, name):
                for part in parts:
                    world.add(Obstacle(name, part.shape, self.X_WL @ np.asarray(part.pose), mass=part.mass))
        self.X_WL = None


@contextmanager
def replacing(world: World, name: str) -> Iterator[None]:
    """Takes a body out, and gives the one that takes its name its allowed collisions and margins."""
    allowed = [pair for pair in world.allowed_collisions if name in pair]
    margins = [margin for margin in world.margins if name in (margin.first, margin.second)]
    world.remove(name)
    yield
    for pair in allowed:
        world.allow_collision(*pair)
    for margin in margins:
        if margin.second:
            world.set_margin(margin.first, margin.second, margin.distance)
        else:
            world.set_margin(margin.first, margin.distance)
