"""Robots that share a cell, each on a controller of its own."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import TypedDict

from . import _core
from ._base import InputError
from ._collision import World
from ._planner import Planner
from ._request import Constraint, Start
from ._results import AnyMotion, ArmMotions, ArmsCheckResult, ArmsResult, as_arm_segments, as_segments
from ._stdlib import Unpack
from ._task import TaskStep


@dataclass(frozen=True, eq=False)
class Arm:
    """A robot, at rest at `start`, and its task. To the shared world and the other arms its links are "NAME/LINK".

    `own` has what only it has: attached bodies, a zone, a self margin, and allowed collisions and margins for its
    links. Its controller starts at `begins` on the cell's clock. With `segments`, such as an earlier result, what it
    does is settled and the others are planned round it; if it is under way, `begins` is below 0.
    """

    name: str
    planner: Planner
    start: Start
    task: Sequence[TaskStep]
    _: KW_ONLY
    own: World | None = None
    constraints: Sequence[Constraint] = ()
    posture: Mapping[str, float] = field(default_factory=dict)
    begins: float = 0
    segments: AnyMotion = ()


class ArmsOptions(TypedDict, total=False):
    skew: float
    planner: str
    seed: int
    timeout: float
    refine: float
    clearance: float


def _with_segments(arms: Sequence[Arm], given: Mapping[str, AnyMotion]) -> list[Arm]:
    if wrong := [type(arm).__name__ for arm in arms if not isinstance(arm, Arm)]:
        raise TypeError(f"arms must be a list of Arm, not of {wrong[0]}")
    names = [arm.name for arm in arms]
    if unknown := [name for name in given if name not in names]:
        raise InputError(f"there is no arm {unknown[0]!r}; the arms are {', '.join(map(repr, names))}")
    return [replace(arm, segments=as_segments(given.get(arm.name, arm.segments))) for arm in arms]


def plan_arms(
    world: World, arms: Sequence[Arm], *, cancel: threading.Event | None = None, **options: Unpack[ArmsOptions]
) -> ArmsResult:
    """Segments for each arm that has none, so that all run at once, each proved against the others.

    The proof holds if no controller is early or late against another by more than `skew` seconds. The other options
    are as in `Planner.plan`, and apply to the whole: `planner`, `seed`, `timeout`, `refine` and `clearance`.
    """
    return _core.plan_arms(world, _with_segments(arms, {}), options, cancel)


def check_arms(
    world: World,
    arms: Sequence[Arm],
    motions: ArmMotions | None = None,
    *,
    skew: float | None = None,
    timeout: float | None = None,
    cancel: threading.Event | None = None,
) -> ArmsCheckResult:
    """Proves or refutes the arms' segments, which a result or a dict by name replaces.

    `skew` is by default that of the result, or else as in `plan_arms`.
    """
    given = {} if motions is None else dict(as_arm_segments(motions)[0])
    if skew is None and isinstance(motions, ArmsResult):
        skew = motions.skew
    return _core.check_arms(world, _with_segments(arms, given), {"skew": skew, "timeout": timeout}, cancel)
