"""A controller that turns a stream of targets into proved set-points."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, TypedDict

from numpy.typing import ArrayLike

from . import _core
from ._base import Array, FileName, Native, warn_caller
from ._collision import CollisionModel, World
from ._model import JointGroup
from ._request import Constraint
from ._scenes import Scene, as_source
from ._stdlib import Self, StrEnum, Unpack


@dataclass(frozen=True, eq=False)
class JointTarget:
    """A value for each joint, in the group's order."""

    q: ArrayLike


@dataclass(frozen=True, eq=False)
class PoseTarget:
    """A pose in the world for a link or an attached body."""

    link: str
    pose: ArrayLike


@dataclass(frozen=True, eq=False)
class TwistTarget:
    """The velocity of a link's or an attached body's origin, and its spin, in the world's axes."""

    link: str
    linear: ArrayLike = (0, 0, 0)
    angular: ArrayLike = (0, 0, 0)


@dataclass(frozen=True)
class StopTarget:
    """Brakes to rest."""


ServoTarget: TypeAlias = JointTarget | PoseTarget | TwistTarget | StopTarget
Detours: TypeAlias = Literal["background", "in_step", "off"]


class ServoStatus(StrEnum):
    """What became of the target. Later releases may add values."""

    FOLLOWING = "following"
    SLOWED = "slowed"
    TURNED = "turned"
    STOPPED = "stopped"
    UNSAFE = "unsafe"


class ServoCause(StrEnum):
    """Why. Later releases may add values."""

    NONE = "none"
    COLLISION = "collision"
    POSITION_LIMIT = "position_limit"
    RATE_LIMIT = "rate_limit"
    TORQUE_LIMIT = "torque_limit"
    TILT = "tilt"
    LINK_SPEED = "link_speed"
    SINGULARITY = "singularity"
    DETOUR = "detour"
    NO_TARGET = "no_target"
    BAD_TARGET = "bad_target"


@dataclass(frozen=True, eq=False)
class ServoStep:
    """A set-point, and what became of its target. `names` are the bodies, joint or link of the cause."""

    time: float
    positions: Array
    velocities: Array
    accelerations: Array
    status: ServoStatus
    cause: ServoCause
    names: list[str]
    at_rest: bool
    is_proved: bool
    inside_margin: bool


class ServoOptions(TypedDict, total=False):
    rate: float
    timeout: float
    clearance: float
    anticipate: bool
    seed: int
    constraints: Sequence[Constraint]
    start_velocity: ArrayLike
    start_acceleration: ArrayLike


class Servo(Native):
    """Whatever it is sent, its set-points keep every limit, constraint and margin, and a proved stop always exists.

    The exceptions are steps that say `ServoStatus.UNSAFE` or `inside_margin`.
    Options: `rate`, `timeout`, `clearance`, `anticipate`,
    `seed`, `constraints`, `start_velocity` and `start_acceleration`. Any thread may call any method.
    """

    def __init__(
        self,
        model: CollisionModel,
        world: World,
        start: ArrayLike,
        *,
        detours: Detours = "background",
        **options: Unpack[ServoOptions],
    ) -> None:
        self._adopt(_core.make_servo(model, world, start, options, detours))

    @staticmethod
    def from_scene(
        scene: Scene,
        *,
        folder: FileName | None = None,
        detours: Detours = "background",
        **options: Unpack[ServoOptions],
    ) -> "Servo":
        """A servo at the start of a scene, which needs no goal. The options replace the scene's."""
        servo, warnings = _core.scene_servo(as_source(scene, folder), options, detours)
        warn_caller(warnings)
        return servo

    def __copy__(self) -> Self:
        raise TypeError("a Servo cannot be copied; make another from its last step")

    @property
    def group(self) -> JointGroup:
        return _core.servo_group(self)

    @property
    def period(self) -> float:
        """Seconds from one set-point to the next."""
        return _core.servo_period(self)

    @property
    def last(self) -> ServoStep:
        """The latest step, or the start."""
        return _core.servo_last(self)

    def step(self, target: ServoTarget | None = None) -> ServoStep:
        """The next set-point. None keeps the last target until the timeout. A target with bad values stops the arm."""
        return _core.servo_step(self, target)

    def set_world(self, world: World) -> None:
        """Replaces the world from the next step on. Its times count from the latest set-point."""
        _core.servo_set_world(self, world)
