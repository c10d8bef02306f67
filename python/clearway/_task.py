"""The steps of a task."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TypeAlias

from numpy.typing import ArrayLike

from ._collision import Obstacle
from ._request import Axes, Constraint, Goals


@dataclass(frozen=True, eq=False)
class MoveStep:
    """Moves to a goal, or to any of a list. Only the joints of `group` move. It flows into the next unless `stop`."""

    goals: Goals
    _: KW_ONLY
    constraints: Sequence[Constraint] = ()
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
    """Moves joints that are outside the planner's group, such as a gripper's. Fingers stop on their part.

    It takes `duration` seconds or, at 0, as long as the joints' velocity limits need.
    """

    values: Mapping[str, float]
    duration: float = 0


@dataclass(frozen=True)
class WaitStep:
    """Stands still for some seconds."""

    duration: float


@dataclass(frozen=True, eq=False)
class AddStep:
    """Brings a new obstacle into the world. Allowed collisions and margins may name it beforehand."""

    body: Obstacle


@dataclass(frozen=True, eq=False)
class RelocateStep:
    """Puts an obstacle at another pose in the world, at once."""

    object: str
    pose: ArrayLike


@dataclass(frozen=True)
class RemoveStep:
    """Takes an obstacle or an attached body out of the world."""

    object: str


@dataclass(frozen=True, eq=False)
class Offset:
    """Where a gripper is before or after a straight move, from where it grasps or lets go."""

    xyz: ArrayLike
    axes: Axes = "world"


@dataclass(frozen=True, eq=False)
class PickStep:
    """Opens the gripper, moves to the approach of a grasp, goes straight to that grasp, closes, attaches and retreats.

    `grasps` is one pose of the link in the object's frame, or several of which any one will do. `speed` is that of the
    straight moves, and `duration` that of closing: with no joints to `close`, the arm waits that long. Any turn about
    `free_axis`, a direction in the link, will do.
    """

    object: str
    link: str
    grasps: Sequence[ArrayLike] | ArrayLike
    _: KW_ONLY
    touch_links: Sequence[str] = ()
    open: Mapping[str, float] = field(default_factory=dict)
    close: Mapping[str, float] = field(default_factory=dict)
    approach: Offset = Offset((0, 0, -0.1), "tool")
    retreat: Offset = Offset((0, 0, 0.1), "world")
    speed: float = 0.25
    duration: float = 0
    free_axis: ArrayLike | None = None
    constraints: Sequence[Constraint] = ()
    group: str | Sequence[str] | None = None


@dataclass(frozen=True, eq=False)
class PlaceStep:
    """Takes an attached body to the approach of a pose, goes straight to that pose, detaches, opens and retreats.

    `poses` is one pose of the object, in the world or in `frame`, or several of which any one will do. `duration` is
    that of opening, and `free_axis` is a direction in the object. The rest are as in `PickStep`.
    """

    object: str
    poses: Sequence[ArrayLike] | ArrayLike
    _: KW_ONLY
    frame: str = ""
    open: Mapping[str, float] = field(default_factory=dict)
    approach: Offset = Offset((0, 0, 0.1), "world")
    retreat: Offset = Offset((0, 0, -0.1), "tool")
    speed: float = 0.25
    duration: float = 0
    free_axis: ArrayLike | None = None
    constraints: Sequence[Constraint] = ()
    group: str | Sequence[str] | None = None


Action: TypeAlias = AttachStep | DetachStep | SetStep | WaitStep | AddStep | RelocateStep | RemoveStep
TaskStep: TypeAlias = MoveStep | PickStep | PlaceStep | Action
