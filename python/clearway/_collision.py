"""Worlds and collision queries."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, overload

from numpy.typing import ArrayLike

from . import _core
from ._base import FileName, Native, identity, warn_caller
from ._model import JointGroup
from ._shapes import Box, PointCloud, Shape
from ._trajectory import Trajectory


@dataclass(frozen=True, eq=False)
class Keyframe:
    """Where a moving body is, so many seconds after the trajectory starts."""

    time: float
    pose: ArrayLike


@dataclass(frozen=True, eq=False)
class Obstacle:
    """A body in the world. Obstacles that share a name are parts of one. `mass` counts once attached.

    A `motion` takes the place of `pose`. With a `growth`, in m/s, the body swells all round from the time `grows_from`.
    """

    name: str
    shape: Shape
    pose: ArrayLike = field(default_factory=identity)
    mass: float = 0
    motion: Sequence[Keyframe] = ()
    growth: float = 0
    grows_from: float = 0


@dataclass(frozen=True, eq=False)
class AttachedBody:
    """A body that rides on a link, at a pose in it. It may touch its `touch_links` and what is fixed to its link."""

    name: str
    shape: Shape
    link: str
    pose: ArrayLike = field(default_factory=identity)
    touch_links: Sequence[str] = ()
    mass: float = 0


@dataclass(frozen=True)
class Margin:
    """Metres that a link or body keeps from obstacles or, unless `second` is empty, from that one alone."""

    first: str
    second: str
    distance: float


@dataclass(frozen=True, eq=False)
class Zone:
    """A box that all that moves must stay inside. What is outside it is an obstacle by the name "zone"."""

    box: Box
    pose: ArrayLike = field(default_factory=identity)


class World(Native):
    """What surrounds a robot. A checker or a plan takes a snapshot, which later edits do not reach."""

    def __init__(self, obstacles: Iterable[Obstacle] = ()) -> None:
        self._adopt(_core.make_world(obstacles))

    def add(self, obstacle: Obstacle) -> None:
        _core.world_add(self, obstacle)

    def attach(self, body: AttachedBody) -> None:
        _core.world_attach(self, body)

    def move(self, name: str, pose: ArrayLike) -> None:
        """Puts an obstacle at a new pose. Of several parts, the first goes there and the rest keep their places."""
        _core.world_move(self, name, pose)

    def remove(self, name: str) -> None:
        """Takes away an obstacle or an attached body, and the allowed collisions and margins that name it."""
        _core.world_remove(self, name)

    def after(self, seconds: float) -> "World":
        """This world for a trajectory that starts so many seconds later."""
        return _core.world_after(self, seconds)

    def at(self, time: float) -> "World":
        """This world standing still as it is at a time. What an obstacle has grown by then is added to its margin."""
        return _core.world_at(self, time)

    def allow_collision(self, first: str, second: str) -> None:
        """Lets two links or bodies touch."""
        _core.world_allow_collision(self, first, second)

    @property
    def margin(self) -> float:
        """The clearance in metres that the robot and its attached bodies keep from obstacles."""
        return _core.world_margin(self)

    @margin.setter
    def margin(self, margin: float) -> None:
        _core.world_set_margin(self, margin)

    @property
    def self_margin(self) -> float:
        """The clearance in metres between parts of the robot that a planned joint moves against each other."""
        return _core.world_self_margin(self)

    @self_margin.setter
    def self_margin(self, margin: float) -> None:
        _core.world_set_self_margin(self, margin)

    @property
    def zone(self) -> Zone | None:
        """Where the robot and its attached bodies must stay, or None for anywhere."""
        return _core.world_zone(self)

    @zone.setter
    def zone(self, zone: Zone | None) -> None:
        _core.world_set_zone(self, zone)

    @overload
    def set_margin(self, name: str, margin: float, /) -> None: ...
    @overload
    def set_margin(self, first: str, second: str, margin: float, /) -> None: ...
    def set_margin(self, first: str, second: str | float, margin: float | None = None, /) -> None:
        """Replaces `margin` for one link or body, or every other margin for one pair, which may be within the robot.

        If both of a pair have their own, the greater holds.
        """
        if margin is None:
            _core.world_set_body_margin(self, first, second)
        else:
            _core.world_set_pair_margin(self, first, second, margin)

    @property
    def margins(self) -> tuple[Margin, ...]:
        """Those given to `set_margin`. Of two for the same names, the later holds."""
        return tuple(_core.world_margins(self))

    @property
    def obstacles(self) -> tuple[Obstacle, ...]:
        return tuple(_core.world_obstacles(self))

    @property
    def attached(self) -> tuple[AttachedBody, ...]:
        return tuple(_core.world_attached(self))

    @property
    def allowed_collisions(self) -> tuple[tuple[str, str], ...]:
        return tuple(_core.world_allowed_collisions(self))

    def copy(self) -> "World":
        """A world with edits of its own. No shape is prepared again."""
        return _core.world_copy(self)

    def __copy__(self) -> "World":
        return self.copy()

    def __getstate__(self) -> tuple[object, ...]:
        margins = self.margin, self.margins, self.self_margin
        return self.obstacles, self.attached, self.allowed_collisions, *margins, self.zone

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        obstacles, attached, allowed_collisions, margin, margins, self_margin, zone = state
        self._adopt(World(obstacles))
        for body in attached:
            self.attach(body)
        for first, second in allowed_collisions:
            self.allow_collision(first, second)
        self.margin = margin
        self.self_margin = self_margin
        self.zone = zone
        for own in margins:
            if own.second:
                self.set_margin(own.first, own.second, own.distance)
            else:
                self.set_margin(own.first, own.distance)

    def __repr__(self) -> str:
        return f"<World of {len(self.obstacles)} obstacles and {len(self.attached)} attached bodies>"


def load_world(
    file: FileName, *, packages: Mapping[str, FileName] | None = None, package_path: Sequence[FileName] = ()
) -> list[Obstacle]:
    """Reads every collision shape of an SDF or MJCF file, or of a MoveIt `.scene`. Warns of what it assumes."""
    obstacles, warnings = _core.load_world(file, {"packages": packages, "package_path": package_path})
    warn_caller(warnings)
    return obstacles


@dataclass(frozen=True)
class Proximity:
    """How near two links or bodies are, in metres: zero or less if they touch. `first` is on the robot."""

    first: str
    second: str
    distance: float


@dataclass(frozen=True)
class TimedProximity(Proximity):
    """`time` is in seconds on a trajectory, and from 0 to 1 on a straight motion."""

    time: float


class CollisionModel(Native):
    """A group's geometry, prepared for collision queries. That takes milliseconds: keep it. Immutable."""

    def __init__(self, group: JointGroup) -> None:
        self._adopt(_core.make_model(group))

    @property
    def group(self) -> JointGroup:
        return _core.model_group(self)

    @property
    def disabled_pairs(self) -> list[tuple[str, str]]:
        """The pairs of links that are never checked: the SRDF's, or those worked out for a robot that has none."""
        return _core.model_disabled_pairs(self)

    @property
    def warnings(self) -> list[str]:
        """What had to be assumed."""
        return _core.model_warnings(self)


class CollisionChecker(Native):
    """Collision queries for a robot in a snapshot of a world. Immutable. Joint limits are not checked."""

    def __init__(self, model: CollisionModel, world: World) -> None:
        self._adopt(_core.make_checker(model, world))

    def is_free(self, q: ArrayLike) -> bool:
        return _core.is_free(self, q)

    def contacts(self, q: ArrayLike) -> list[Proximity]:
        """Every pair that is not free, deepest first."""
        return _core.contacts(self, q)

    @overload
    def clearance(self, trajectory: Trajectory, /) -> TimedProximity | None: ...
    @overload
    def clearance(self, q: ArrayLike, /) -> Proximity | None: ...
    def clearance(self, at: Trajectory | ArrayLike, /) -> Proximity | None:
        """The nearest pair at a configuration, or over a whole trajectory. None if no pair is checked."""
        return _core.trajectory_clearance(self, at) if isinstance(at, Trajectory) else _core.clearance(self, at)

    @overload
    def obstacle_clearance(self, trajectory: Trajectory, /) -> TimedProximity | None: ...
    @overload
    def obstacle_clearance(self, q: ArrayLike, /) -> Proximity | None: ...
    def obstacle_clearance(self, at: Trajectory | ArrayLike, /) -> Proximity | None:
        """As `clearance`, for the pairs with an obstacle, or with another mechanism of the same model."""
        if isinstance(at, Trajectory):
            return _core.trajectory_obstacle_clearance(self, at)
        return _core.obstacle_clearance(self, at)

    @overload
    def self_clearance(self, trajectory: Trajectory, /) -> TimedProximity | None: ...
    @overload
    def self_clearance(self, q: ArrayLike, /) -> Proximity | None: ...
    def self_clearance(self, at: Trajectory | ArrayLike, /) -> Proximity | None:
        """As `clearance`, for the pairs within the robot."""
        if isinstance(at, Trajectory):
            return _core.trajectory_self_clearance(self, at)
        return _core.self_clearance(self, at)

    @overload
    def first_contact(self, trajectory: Trajectory, /) -> TimedProximity | None: ...
    @overload
    def first_contact(self, start: ArrayLike, end: ArrayLike, /) -> TimedProximity | None: ...
    def first_contact(self, start: Trajectory | ArrayLike, end: ArrayLike | None = None, /) -> TimedProximity | None:
        """None if a trajectory, or a straight motion in joint space, is proved free. Otherwise its first contact."""
        if end is None:
            return _core.trajectory_first_contact(self, start)
        return _core.first_contact(self, start, end)

    def without_robot(self, cloud: PointCloud, pose: ArrayLike, q: ArrayLike, padding: float) -> PointCloud:
        """The cloud, which is at `pose` in the world, without what is within `padding` metres of the robot at `q`."""
        return _core.without_robot(self, cloud, pose, q, padding)
