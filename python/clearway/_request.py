"""Goals, constraints, the steps of a task, and options. A `link` may also be an attached body."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TypeAlias, TypedDict

from numpy.typing import ArrayLike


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
    """Puts a link at a pose in the world. Any turn about `free_axis`, a direction in the link, will do.

    `bounds` gives the least and greatest values that some joints may have there.
    """

    link: str
    pose: ArrayLike
    _: KW_ONLY
    position_tolerance: float = 1e-5
    orientation_tolerance: float = 1e-4
    free_axis: ArrayLike | None = None
    bounds: Mapping[str, tuple[float, float]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class LinearGoal:
    """A pose that is reached from rest in a straight line, at up to `speed` metres a second."""

    pose: PoseGoal
    speed: float = math.inf


@dataclass(frozen=True, eq=False)
class AllPoses:
    """Poses that are all reached at once, as by two arms."""

    poses: Sequence[PoseGoal]


Goal: TypeAlias = JointGoal | Mapping[str, float] | NamedGoal | PoseGoal | LinearGoal | AllPoses
Goals: TypeAlias = Goal | Sequence[Goal]
Start: TypeAlias = ArrayLike | Mapping[str, float] | str


@dataclass(frozen=True, eq=False)
class TiltConstraint:
    """Keeps `axis`, a direction in the link, within `max_angle` radians of `along`, a direction in the world."""

    link: str
    axis: ArrayLike
    along: ArrayLike
    max_angle: float


@dataclass(frozen=True, eq=False)
class MoveStep:
    """Moves to a goal, or to any of a list. Only the joints of `group` move. It flows into the next unless `stop`."""

    goals: Goals
    _: KW_ONLY
    constraints: Sequence[TiltConstraint] = ()
    group: str | Sequence[str] | None = None
    stop: bool = False


@dataclass(frozen=True)
class AttachStep:
    """Makes an obstacle ride on a link, where it now is. That must be at the gripper."""

    object: str
    link: str
    touch_links: Sequence[str] = ()


@dataclass(frozen=True)
class DetachStep:
    """Leaves an attached body in the world, where it now is."""

    object: str


@dataclass(frozen=True)
class SetStep:
    """Moves joints that are outside the planner's group, such as a gripper's. Fingers stop on their part."""

    values: Mapping[str, float]


TaskStep: TypeAlias = MoveStep | AttachStep | DetachStep | SetStep


class PlanOptions(TypedDict, total=False):
    planner: str
    seed: int
    timeout: float
    refine: float
    clearance: float
    posture: Mapping[str, float]
    path_only: bool
    constraints: Sequence[TiltConstraint]
    start_velocity: ArrayLike
    start_acceleration: ArrayLike


class CheckOptions(TypedDict, total=False):
    constraints: Sequence[TiltConstraint]
    start_velocity: ArrayLike
    start_acceleration: ArrayLike
    from_time: float
    mass_error: float | None
    seed: int
    timeout: float


class RetimeOptions(TypedDict, total=False):
    tolerance: float
    constraints: Sequence[TiltConstraint]
    timeout: float
