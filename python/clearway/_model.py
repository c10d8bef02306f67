"""Robots and their joint groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict

from numpy.typing import ArrayLike

from . import _core
from ._base import Array, FileName, Native
from ._stdlib import Unpack


@dataclass(frozen=True, eq=False)
class Inertial:
    """`pose` is in the link, at its centre of mass. `inertia` is about that point, in the axes of `pose`."""

    mass: float
    pose: Array
    inertia: Array


@dataclass(frozen=True, eq=False)
class Link:
    name: str
    inertial: Inertial | None


@dataclass(frozen=True)
class Mimic:
    """A joint's value is `multiplier` times that of `joint`, plus `offset`."""

    joint: str
    multiplier: float
    offset: float


@dataclass(frozen=True)
class LimitSource:
    """`origin` is the kind of statement, such as "safety_controller", and `place` its "file:line". Empty if none."""

    origin: str
    place: str


@dataclass(frozen=True)
class LimitSources:
    """Where each limit of a joint comes from."""

    lower: LimitSource
    upper: LimitSource
    velocity: LimitSource
    acceleration: LimitSource
    deceleration: LimitSource
    jerk: LimitSource
    effort: LimitSource


@dataclass(frozen=True, eq=False)
class Joint:
    """`pose` is in the parent link. The child's frame is that one, turned about or slid along `axis`."""

    name: str
    type: Literal["fixed", "revolute", "continuous", "prismatic"]
    parent: str
    child: str
    pose: Array
    axis: Array
    lower: float
    upper: float
    mimic: Mimic | None
    velocity: float | None
    acceleration: float | None
    deceleration: float | None
    jerk: float | None
    effort: float | None
    limit_sources: LimitSources


class Robot(Native):
    """An immutable tree of links and joints, from `load_robot`."""

    def __init__(self) -> None:
        raise TypeError("a Robot comes from load_robot")

    @property
    def name(self) -> str:
        return _core.robot_name(self)

    @property
    def links(self) -> list[Link]:
        """In depth-first order from the root."""
        return _core.robot_links(self)

    @property
    def joints(self) -> list[Joint]:
        """`joints[i]` carries `links[i + 1]`."""
        return _core.robot_joints(self)

    @property
    def group_names(self) -> list[str]:
        """The groups that its SRDF names."""
        return _core.robot_group_names(self)

    @property
    def state_names(self) -> list[str]:
        """The states that its SRDF names."""
        return _core.robot_state_names(self)

    @property
    def warnings(self) -> list[str]:
        """What had to be assumed."""
        return _core.robot_warnings(self)

    def __repr__(self) -> str:
        return f"<Robot {self.name!r}>"


class LoadOptions(TypedDict, total=False):
    srdf: FileName | None
    joint_limits: FileName | None
    packages: Mapping[str, FileName]
    package_path: Sequence[FileName]
    args: Mapping[str, str]
    bounds: Mapping[str, tuple[float, float]]
    waived_links: Sequence[str]
    pose: ArrayLike
    read_meshes: bool


def load_robot(model: FileName, **options: Unpack[LoadOptions]) -> Robot:
    """Reads a URDF, xacro, SDF or MJCF file.

    Options: `srdf`, `joint_limits` (MoveIt's YAML), `packages`, `package_path`, `args` (of xacro), `bounds`,
    `waived_links`, `pose` (of the root link in the world) and `read_meshes`.
    """
    return _core.load_robot(model, options)


@dataclass(frozen=True, eq=False)
class JointLimits:
    """One value for each joint of a group. `torque` is empty unless the group's option turns it on."""

    lower: Array
    upper: Array
    velocity: Array
    acceleration: Array
    jerk: Array
    torque: Array


class GroupOptions(TypedDict, total=False):
    velocity: float | Mapping[str, float] | None
    acceleration: float | Mapping[str, float] | None
    jerk: float | Mapping[str, float] | None
    torque: bool | Mapping[str, float] | None
    scale: float
    held: Mapping[str, float]


class JointGroup(Native):
    """The joints that are planned, their limits, and where all other joints are held. Immutable.

    `joints` is a group that the SRDF names, a list of joints, or None for every movable joint that mimics none.
    Options: `velocity`, `acceleration` and `jerk` (a number, which caps the model's, or a dict by joint, which
    replaces them), `torque` (by default on if a body with a mass is carried), `scale` and `held`.
    """

    def __init__(
        self, robot: Robot, joints: str | Sequence[str] | None = None, **options: Unpack[GroupOptions]
    ) -> None:
        self._adopt(_core.make_group(robot, joints, options))

    @property
    def robot(self) -> Robot:
        return _core.group_robot(self)

    @property
    def joint_names(self) -> list[str]:
        """The order of the values in a configuration."""
        return _core.group_joint_names(self)

    @property
    def limits(self) -> JointLimits:
        return _core.group_limits(self)

    @property
    def held(self) -> dict[str, float]:
        """The value of every movable joint that is outside the group and mimics none."""
        return _core.group_held(self)

    @property
    def warnings(self) -> list[str]:
        """The limits that had to be assumed, or that the options widen."""
        return _core.group_warnings(self)

    def state(self, name: str) -> dict[str, float]:
        """The values of a state that the SRDF names."""
        return _core.group_state(self, name)

    def config(self, values: Mapping[str, float] | str, others: ArrayLike | None = None) -> Array:
        """Puts values, or those of a named state, in the group's order. `others` fills in any that are left out."""
        return _core.group_config(self, self.state(values) if isinstance(values, str) else values, others)

    def holding(self, state: Mapping[str, float]) -> "JointGroup":
        """This group, with each joint outside it that `state` gives held at that value."""
        return _core.group_holding(self, state)

    def velocities(self, values: Mapping[str, float]) -> Array:
        """Puts measured velocities in the group's order. Joints outside it may show a sensor's noise."""
        return _core.group_velocities(self, values)

    def accelerations(self, values: Mapping[str, float]) -> Array:
        """As `velocities`."""
        return _core.group_accelerations(self, values)

    def __len__(self) -> int:
        return len(self.joint_names)

    def __repr__(self) -> str:
        return f"<JointGroup {self.joint_names} of {self.robot.name!r}>"
