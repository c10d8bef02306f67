"""Goals, constraints and options. A `link` may also be an attached body."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal, TypeAlias, TypedDict

from numpy.typing import ArrayLike

from . import _core
from ._base import Array, FileName

Axes: TypeAlias = Literal["world", "tool"]


@dataclass(frozen=True, eq=False)
class JointGoal:
    """A value for each joint of the group. A continuous joint may end a whole number of turns from it."""

    q: ArrayLike


@dataclass(frozen=True)
class NamedGoal:
    """A state that the robot's SRDF names."""

    state: str


@dataclass(frozen=True, eq=False)
class PoseGoal:
    """Puts a link at a pose in the world, or in `frame`, which is a link or a body.

    Any turn about `free_axis`, a direction in the link, will do. `bounds` gives the least and greatest values that some
    joints may have there. With `relative`, the pose is an offset from where the link is as the move begins, in the axes
    of the "world" or of the "tool".
    """

    link: str
    pose: ArrayLike
    _: KW_ONLY
    position_tolerance: float = 1e-5
    orientation_tolerance: float = 1e-4
    free_axis: ArrayLike | None = None
    bounds: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    frame: str = ""
    relative: Axes | None = None


@dataclass(frozen=True, eq=False)
class LinearGoal:
    """A pose that is reached in a straight line, at up to `speed` metres a second."""

    pose: PoseGoal
    speed: float = math.inf


@dataclass(frozen=True, eq=False)
class PathPose:
    """A pose on a path. With `via`, it is reached by the circular arc through that point, and not by a line."""

    pose: ArrayLike
    via: ArrayLike | None = None


@dataclass(frozen=True, eq=False)
class PathGoal:
    """A path for a link to follow, after a free move to its first pose. It is in `frame`, a link or a body, if given.

    `poses` is a list of poses and `PathPose`s, an n x 4 x 4 array, or n rows of x, y, z, qx, qy, qz and qw. The link
    keeps to `speed` wherever the limits allow. It is never faster, nor slower than `min_speed` but for a ramp at each
    end. Within `blend` metres of a corner it may cut it. With `free_axis`, only that direction in the link counts.
    """

    link: str
    poses: Sequence[PathPose | ArrayLike] | ArrayLike
    _: KW_ONLY
    frame: str = ""
    speed: float = math.inf
    min_speed: float = 0
    blend: float = 0
    free_axis: ArrayLike | None = None
    position_tolerance: float = 5e-4
    orientation_tolerance: float = 5e-3


def load_tool_path(file: FileName) -> Array:
    """Reads a CSV file with the columns x, y, z, qx, qy, qz and qw, as an n x 4 x 4 array of poses."""
    return _core.load_tool_path(file)


@dataclass(frozen=True, eq=False)
class AllPoses:
    """Poses that are all reached at once, as by two arms."""

    poses: Sequence[PoseGoal]


Goal: TypeAlias = JointGoal | Mapping[str, float] | NamedGoal | PoseGoal | LinearGoal | AllPoses | PathGoal
Goals: TypeAlias = Goal | Sequence[Goal]
Start: TypeAlias = ArrayLike | Mapping[str, float] | str


@dataclass(frozen=True, eq=False)
class TiltConstraint:
    """Keeps `axis`, a direction in the link, within `max_angle` radians of `along`, a direction in the world."""

    link: str
    axis: ArrayLike
    along: ArrayLike
    max_angle: float


@dataclass(frozen=True)
class SpeedLimit:
    """Caps the speed of a link's origin in the world, in metres a second."""

    link: str
    speed: float


Constraint: TypeAlias = TiltConstraint | SpeedLimit


class PlanOptions(TypedDict, total=False):
    planner: str
    seed: int
    timeout: float
    refine: float
    clearance: float
    posture: Mapping[str, float]
    path_only: bool
    constraints: Sequence[Constraint]
    start_velocity: ArrayLike
    start_acceleration: ArrayLike


class CheckOptions(TypedDict, total=False):
    constraints: Sequence[Constraint]
    start_velocity: ArrayLike
    start_acceleration: ArrayLike
    from_time: float
    mass_error: float | None
    seed: int
    timeout: float


class RetimeOptions(TypedDict, total=False):
    tolerance: float
    constraints: Sequence[Constraint]
    timeout: float
