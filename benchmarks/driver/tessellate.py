"""Turns a scene's boxes and cylinders into one triangle mesh. Each stays a closed piece that faces outwards."""

import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from .session import BenchmarkError, Json

Array = NDArray[np.float64]
FEWEST_SIDES = 8


def divide(low: float, high: float, edge: float) -> Array:
    return np.linspace(low, high, max(1, round((high - low) / edge)) + 1)


def sheet(grid: Array) -> Array:
    """The triangles (n, 3, 3) of a grid of points (u, v, 3). They face along u cross v."""
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    return np.concatenate([np.stack(corners, axis=2).reshape(-1, 3, 3) for corners in ((a, b, c), (a, c, d))])


def box(size: list[float], edge: float) -> Array:
    ticks = [divide(-side / 2, side / 2, edge) for side in size]
    faces = []
    for normal, u, v in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        for sign in (-1, 1):
            grid = np.full((len(ticks[u]), len(ticks[v]), 3), sign * size[normal] / 2)
            grid[..., u], grid[..., v] = np.meshgrid(ticks[u], ticks[v], indexing="ij")
            faces.append(sheet(grid[::sign]))
    return np.concatenate(faces)


def cylinder(radius: float, length: float, edge: float) -> Array:
    """Inscribed, so that what is clear of the cylinder is clear of the mesh."""
    sides = max(FEWEST_SIDES, round(math.tau * radius / edge))
    angles = (np.arange(sides + 1) % sides * math.tau / sides)[:, None]
    rings, half = divide(0, radius, edge)[:-1], length / 2
    outline = [
        *((r, -half) for r in rings),
        *((radius, z) for z in divide(-half, half, edge)),
        *((r, half) for r in rings[::-1]),
    ]
    r, z = np.array(outline).T
    triangles = sheet(np.stack(np.broadcast_arrays(r * np.cos(angles), r * np.sin(angles), z), axis=2))
    # On the axis, one triangle of each cell has no area.
    kept: Array = triangles[(triangles != np.roll(triangles, 1, axis=1)).any(axis=2).all(axis=1)]
    return kept


def shape(body: Json, edge: float) -> Array:
    if "box" in body:
        return box(body["box"]["size"], edge)
    if "cylinder" in body:
        return cylinder(body["cylinder"]["radius"], body["cylinder"]["length"], edge)
    raise BenchmarkError(f"obstacle '{body['name']}' is neither a box nor a cylinder, so it cannot be tessellated")


def place(triangles: Array, pose: Json) -> Array:
    if "quat_xyzw" in pose:
        rotation = Rotation.from_quat(pose["quat_xyzw"])
    else:
        rotation = Rotation.from_euler("xyz", pose.get("rpy", (0, 0, 0)))
    # Not a matrix product, which may round the copies of one vertex differently and so open the mesh.
    placed: Array = (triangles[..., None, :] * rotation.as_matrix()).sum(axis=-1) + pose.get("xyz", (0, 0, 0))
    return placed


def merge(obstacles: list[Json], count: int) -> Array:
    """About `count` triangles, from cells of much the same size on every obstacle."""
    edge, best = 0.1, None
    for _ in range(8):
        shapes = [shape(body, edge) for body in obstacles]
        found = sum(map(len, shapes))
        if best is None or abs(found - count) < abs(sum(map(len, best)) - count):
            best = shapes
        if abs(found - count) < 0.03 * count:
            break
        edge *= math.sqrt(found / count)
    return np.concatenate([place(t, body.get("pose", {})) for t, body in zip(best or [], obstacles, strict=True)])


def write_stl(triangles: Array, file: Path) -> None:
    facets = np.zeros(len(triangles), dtype=[("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    facets["corners"] = triangles
    file.write_bytes(bytes(80) + len(facets).to_bytes(4, "little") + facets.tobytes())
