"""Shapes, in metres and centred on their own frame."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._base import Array, FileName, Native, read_only, warn_caller


@dataclass(frozen=True, eq=False)
class Box:
    """`size` is the three full side lengths."""

    size: ArrayLike


@dataclass(frozen=True)
class Sphere:
    radius: float


@dataclass(frozen=True)
class Cylinder:
    """Along z."""

    radius: float
    length: float


@dataclass(frozen=True)
class Capsule:
    """Along z. `length` is between the centres of the two caps."""

    radius: float
    length: float


class Mesh(Native):
    """Immutable triangles, each three indices into `vertices`. A closed piece is a solid, and an open one a surface."""

    def __init__(self, vertices: ArrayLike, triangles: ArrayLike) -> None:
        self._adopt(_core.make_mesh(vertices, triangles))

    @property
    def vertices(self) -> Array:
        return read_only(_core.mesh_vertices(self))

    @property
    def triangles(self) -> NDArray[np.int64]:
        indices = _core.mesh_triangles(self).astype(np.int64)
        indices.flags.writeable = False
        return indices

    def __reduce__(self) -> tuple[type["Mesh"], tuple[object, ...]]:
        return Mesh, (self.vertices, self.triangles)

    def __repr__(self) -> str:
        return f"<Mesh of {len(self.triangles)} triangles>"


class PointCloud(Native):
    """An immutable ball of `radius` around each point, or with `sides`, a cube around each that is grown by it."""

    def __init__(self, points: ArrayLike, radius: float, sides: ArrayLike | None = None) -> None:
        self._adopt(_core.make_cloud(points, radius, sides))

    @property
    def points(self) -> Array:
        return read_only(_core.cloud_points(self))

    @property
    def radius(self) -> float:
        return _core.cloud_radius(self)

    @property
    def sides(self) -> Array | None:
        sides = _core.cloud_sides(self)
        return read_only(sides) if len(sides) > 0 or self.radius == 0 else None  # Only cubes can have no radius.

    def __reduce__(self) -> tuple[type["PointCloud"], tuple[object, ...]]:
        return PointCloud, (self.points, self.radius, self.sides)

    def __repr__(self) -> str:
        return f"<PointCloud of {len(self.points)} points>"


Shape: TypeAlias = Box | Sphere | Cylinder | Capsule | Mesh | PointCloud


def load_mesh(file: FileName, scale: ArrayLike = 1) -> Mesh:
    """Reads an STL, OBJ, COLLADA, PLY or glTF file. `scale` is one number or three. Warns of what it assumes."""
    mesh, warnings = _core.load_mesh(file, [scale] * 3 if np.ndim(scale) == 0 else scale)
    warn_caller(warnings)
    return mesh


def load_point_cloud(file: FileName, radius: float | None = None, scale: float = 1) -> PointCloud:
    """Reads a PLY, PCD or XYZ file, whose points need a `radius`, or an OctoMap. Warns of what it assumes."""
    cloud, warnings = _core.load_point_cloud(file, radius, scale)
    warn_caller(warnings)
    return cloud
