"""The answers to requests. All can be pickled."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import auto
from html import escape
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import _core
from ._base import Array, FileName, InputError
from ._collision import TimedProximity
from ._stdlib import StrEnum
from ._task import Action
from ._trajectory import Trajectory


class Status(StrEnum):
    """Each equals its name in result files, such as "goal_in_collision". Later releases may add values."""

    SUCCESS = auto()
    START_IN_COLLISION = auto()
    GOAL_IN_COLLISION = auto()
    START_OUT_OF_LIMITS = auto()
    GOAL_OUT_OF_LIMITS = auto()
    GOAL_UNREACHABLE = auto()
    TIMEOUT = auto()
    CANCELLED = auto()
    NOT_PROVED = auto()
    START_BREAKS_CONSTRAINT = auto()
    GOAL_BREAKS_CONSTRAINT = auto()
    LOAD_TOO_HEAVY = auto()
    LINE_NOT_FOLLOWED = auto()
    CANNOT_STOP = auto()
    COLLISION = auto()
    LIMIT_BREACH = auto()
    CONSTRAINT_BREACH = auto()
    WRONG_START = auto()
    WRONG_END = auto()
    NOT_AT_GRIPPER = auto()
    PATH_NOT_FOLLOWED = auto()
    # Only from plan_many, which goes on to the next scene.
    INVALID_INPUT = auto()
    WORKER_FAILED = auto()


class FailureKind(StrEnum):
    """What is wrong. Each equals its name in result files. Later releases may add values."""

    CONTACT = auto()
    NOT_MOVING_AWAY = auto()
    NO_ESCAPE = auto()
    POSITION_LIMIT = auto()
    VELOCITY_LIMIT = auto()
    ACCELERATION_LIMIT = auto()
    JERK_LIMIT = auto()
    TORQUE_LIMIT = auto()
    HOLDING_TORQUE = auto()
    TILT = auto()
    OFF_LINE = auto()
    TOOL_SPEED = auto()
    OUT_OF_REACH = auto()
    SINGULARITY = auto()
    NO_GOAL = auto()
    NO_PATH = auto()
    GOAL_MISSED = auto()
    LATE_START = auto()
    WRONG_STATE = auto()
    WRONG_SEGMENT = auto()
    NOT_AT_GRIPPER = auto()
    OUT_OF_TIME = auto()
    CANCELLED = auto()
    OFF_PATH = auto()
    TOO_SLOW = auto()
    NOT_TRACKED = auto()


class FailurePlace(StrEnum):
    """What it is wrong with. Each equals its name in result files. Later releases may add values."""

    REQUEST = auto()
    START = auto()
    GOAL = auto()
    AFTERWARDS = auto()
    PATH = auto()
    SWEEP = auto()
    LINE = auto()
    BRAKING = auto()
    TRAJECTORY = auto()
    PLANNED_CURVE = auto()
    TOOL_PATH = auto()
    STANDING = auto()


@dataclass(frozen=True, kw_only=True)
class Failure:
    """What a result's message says, as data. `time` counts from the beginning of the trajectory or task.

    `names` are links, bodies or a joint, and `amounts` have keys such as "distance", "value" and "limit". `causes` are
    further contacts, the failure of each goal, or what blocks the direct motion.
    """

    kind: FailureKind
    place: FailurePlace
    step: int | None = None
    time: float | None = None
    names: list[str] = field(default_factory=list)
    amounts: dict[str, float] = field(default_factory=dict)
    configuration: dict[str, float] = field(default_factory=dict)
    causes: list["Failure"] = field(default_factory=list)


@dataclass(frozen=True)
class RestingContact:
    """A pair of which a proof asked less than usual between two times, such as a part and its table.

    They stay farther apart than `distance`. If it is negative, they overlap by no more than that. It is minus infinity
    if they were not checked.
    """

    first: str
    second: str
    distance: float
    from_time: float
    to_time: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    status: Status
    message: str = ""
    warnings: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return self.status == Status.SUCCESS


@dataclass(frozen=True, eq=False, kw_only=True)
class Document(Result):
    name: str = ""
    failure: Failure | None = None

    def to_dict(self) -> dict[str, Any]:
        """The document that the `clearway` command would write."""
        if self.status in (Status.INVALID_INPUT, Status.WORKER_FAILED):
            name = {"name": self.name} if self.name else {}
            return {"version": 1, **name, "status": str(self.status), "message": self.message}
        document: dict[str, Any] = json.loads(self._to_json())
        return document

    def _to_json(self) -> str:
        return _core.to_json(self)


class FollowTimes(NamedTuple):
    """When a link is on its path, in seconds on the trajectory."""

    begin: float
    end: float


@dataclass(frozen=True)
class Arrival:
    """When the move that is a task's `step` reaches one of its goals. `follow_times` is for a path goal.

    A pick or a place has one for each of its moves, and the first says which grasp or pose was chosen.
    """

    step: int
    goal_index: int
    time: float
    follow_times: FollowTimes | None = None


@dataclass(frozen=True)
class Motion:
    """One or more moves of a task, which flow into each other. It begins at time 0 and ends at rest."""

    trajectory: Trajectory
    arrivals: list[Arrival] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Event:
    """A step, or a part of a pick or a place, that is not a move. Only a set or a wait has a `duration`.

    `pose` is the object's: in its link once attached, and otherwise in the world. A set's joints begin at
    `from_values`. If its fingers stop on a part, `reached` has where they then are. With a `time`, it begins so many
    seconds into the last motion before it, which tracks a moving body meanwhile.
    """

    step: int
    action: Action
    pose: Array
    reached: dict[str, float] = field(default_factory=dict)
    duration: float = 0
    from_values: dict[str, float] = field(default_factory=dict)
    time: float | None = None


Segment: TypeAlias = Motion | Event


@dataclass(frozen=True, kw_only=True)
class PlanStats:
    """Microseconds spent, the path's length in joint space, and the motion's duration in seconds."""

    load_us: float = 0
    prepare_us: float = 0
    path_us: float = 0
    total_us: float = 0
    path_length: float = 0
    duration: float = 0


@dataclass(frozen=True, eq=False, kw_only=True)
class PlanResult(Document):
    """True only if a goal is reached and the motion is proved. A task has `segments` in place of `trajectory`."""

    joint_names: list[str] = field(default_factory=list)
    trajectory: Trajectory | None = None
    path: Array = field(default_factory=lambda: np.empty((0, 0)), repr=False)
    goal_index: int = 0
    segments: list[Segment] = field(default_factory=list)
    failed_step: int | None = None
    stats: PlanStats = PlanStats()
    resting_contacts: list[RestingContact] = field(default_factory=list)
    follow_times: FollowTimes | None = None
    _has_goal_list: bool = field(default=False, repr=False)

    def timeline(self) -> Trajectory:
        """A whole task on one clock, with the joints that it sets, such as a gripper's."""
        return timeline(self)


@dataclass(frozen=True, eq=False, kw_only=True)
class ArmResult(PlanResult):
    """The result of one arm's task. It has the arm's `name`, and its times count from `begins` on the cell's clock."""

    begins: float = 0

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"begins": self.begins}


@dataclass(frozen=True, eq=False, kw_only=True)
class ArmsResult(PlanResult):
    """The motions of several arms are in `arms`, on success. Its `stats.duration` is when the last is done."""

    skew: float = 0
    failed_arm: str | None = None
    arms: list[ArmResult] = field(default_factory=list)

    def arm(self, name: str) -> ArmResult:
        _require_success(self)
        for arm in self.arms:
            if arm.name == name:
                return arm
        raise InputError(f"there is no arm {name!r}; the result has {_arm_names(self)}")

    def _to_json(self) -> str:
        return _core.arms_to_json(self)


@dataclass(frozen=True, eq=False, kw_only=True)
class IkResult(Document):
    """`solutions` has a row for each: distinct, free and inside the limits, nearest the start first."""

    joint_names: list[str]
    solutions: Array


@dataclass(frozen=True)
class TorquePeak:
    """The greatest magnitude that a joint's torque has in samples of a trajectory."""

    joint: str
    torque: float
    time: float
    limit: float | None


@dataclass(frozen=True, eq=False, kw_only=True)
class CheckResult(Document):
    """True if the motion is proved, with its least clearances. Otherwise its first fault begins at `time`.

    `clearance` is the lesser of `obstacle_clearance` and `self_clearance`. They leave out resting contacts.
    """

    time: float
    clearance: TimedProximity | None
    torques: list[TorquePeak]
    obstacle_clearance: TimedProximity | None = None
    self_clearance: TimedProximity | None = None
    resting_contacts: list[RestingContact] = field(default_factory=list)


@dataclass(frozen=True, eq=False, kw_only=True)
class ArmsCheckResult(CheckResult):
    """The earliest fault of any arm, or the least clearance. `arm` says whose it is, and `arms` has each one's own."""

    skew: float = 0
    arm: str | None = None
    arms: list[CheckResult] = field(default_factory=list)

    def _to_json(self) -> str:
        return _core.arms_to_json(self)


@dataclass(frozen=True, eq=False, kw_only=True)
class ViewResult(Result):
    """`html` is a page that works offline. A scene that fails has one too, which shows why."""

    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        """For a notebook. A frame of its own keeps the page's styles and scripts from the notebook's."""
        frame = 'title="clearway" sandbox="allow-scripts" style="width: 100%; height: 640px; border: 0"'
        return f'<iframe {frame} srcdoc="{escape(self.html)}"></iframe>'


AnyMotion: TypeAlias = PlanResult | Trajectory | Sequence[Segment]
ArmMotions: TypeAlias = ArmsResult | Mapping[str, AnyMotion]


def _require_success(result: PlanResult) -> None:
    if not result:
        raise InputError(f"the result holds no motion: its plan ended with '{result.status}'")


def _arm_names(result: ArmsResult) -> str:
    return ", ".join(repr(arm.name) for arm in result.arms)


def as_segments(motion: AnyMotion) -> Sequence[Segment]:
    if isinstance(motion, Trajectory):
        return [Motion(motion)]
    if not isinstance(motion, PlanResult):
        return motion
    _require_success(motion)
    if isinstance(motion, ArmsResult):
        raise InputError(f"the result is that of the arms {_arm_names(motion)}; choose one with its method arm")
    if motion.trajectory is not None:
        arrival = Arrival(0, motion.goal_index, motion.trajectory.duration, motion.follow_times)
        return [Motion(motion.trajectory, [] if motion.follow_times is None else [arrival])]
    if not motion.segments:
        raise InputError("the result has a path but no timing; plan without path_only, or use retime")
    return motion.segments


def as_arm_segments(motions: ArmMotions) -> tuple[list[tuple[str, Sequence[Segment]]], dict[str, float]]:
    """Each arm's name and segments, and the times that they were planned to begin at, where those are known."""
    if isinstance(motions, ArmsResult):
        _require_success(motions)
        motions = {arm.name: arm for arm in motions.arms}
    if not isinstance(motions, Mapping):
        raise TypeError(f"the motions of arms must be an ArmsResult or a dict by name, not {type(motions).__name__}")
    begins = {name: one.begins for name, one in motions.items() if isinstance(one, ArmResult)}
    return [(name, as_segments(one)) for name, one in motions.items()], begins


def timeline(segments: AnyMotion) -> Trajectory:
    """As `PlanResult.timeline`, for segments from any source. It converts, and does not check."""
    return _core.timeline(as_segments(segments))


def read_segments(file: FileName) -> list[Segment]:
    """Reads the result file of a task. That of a single trajectory gives one motion."""
    return _core.read_segments(file)


def read_arm_segments(file: FileName) -> dict[str, list[Segment]]:
    """Reads the result file of several arms, as each one's segments by its name."""
    return dict(_core.read_arm_segments(file))
