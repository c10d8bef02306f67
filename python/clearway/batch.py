"""Queries about many configurations or poses at once.

`q` has a row for each configuration. Each call releases the GIL, and uses every core unless `threads` says how many.
The answers do not depend on that.
"""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._base import Array
from ._collision import CollisionChecker, World
from ._model import JointGroup
from ._planner import Planner
from ._request import PoseGoal, Start, TiltConstraint
from ._results import Status

__all__ = [
    "Clearances",
    "IkAnswers",
    "clearance",
    "is_free",
    "link_jacobian",
    "link_pose",
    "link_poses",
    "solve_ik",
]


def link_pose(group: JointGroup, link: str, q: ArrayLike, *, threads: int = 0) -> Array:
    """The N x 4 x 4 poses of a link in the world."""
    return _core.batch_link_pose(group, link, q, threads)


def link_poses(group: JointGroup, q: ArrayLike, *, threads: int = 0) -> dict[str, Array]:
    """The same for every link, by name."""
    poses = _core.batch_link_poses(group, q, threads)
    return {link.name: poses[:, i] for i, link in enumerate(group.robot.links)}


def link_jacobian(group: JointGroup, link: str, q: ArrayLike, *, threads: int = 0) -> Array:
    """The N x 6 x n Jacobians of a link."""
    return _core.batch_link_jacobian(group, link, q, threads)


def is_free(checker: CollisionChecker, q: ArrayLike, *, threads: int = 0) -> NDArray[np.bool_]:
    """Whether each configuration is free."""
    return _core.batch_is_free(checker, q, threads).astype(bool)


@dataclass(frozen=True, eq=False)
class Clearances:
    """The nearest pair in each configuration. Where no pair is checked, its distance is infinite and its names empty.

    `gradients`, N x n, says how each distance changes with each joint, if that was asked for.
    """

    distances: Array
    first: list[str]
    second: list[str]
    gradients: Array | None


def clearance(
    checker: CollisionChecker,
    q: ArrayLike,
    *,
    pairs: Literal["all", "obstacle", "self"] = "all",
    gradients: bool = False,
    threads: int = 0,
) -> Clearances:
    """As the checker's `clearance`, `obstacle_clearance` or `self_clearance`. A depth is only an estimate."""
    distances, first, second, slopes = _core.batch_clearance(checker, q, pairs, gradients, threads)
    return Clearances(distances, first, second, slopes if gradients else None)


@dataclass(frozen=True, eq=False)
class IkAnswers:
    """A row of `q` and a status for each pose. A row is NaN unless its status is a success."""

    q: Array
    statuses: list[Status]

    @property
    def solved(self) -> NDArray[np.bool_]:
        """A mask of the successes."""
        return np.array([status == Status.SUCCESS for status in self.statuses], dtype=bool)


def solve_ik(
    planner: Planner,
    world: World,
    start: Start,
    link: str,
    poses: ArrayLike,
    *,
    frame: str = "",
    free_axis: ArrayLike | None = None,
    position_tolerance: float = PoseGoal.position_tolerance,
    orientation_tolerance: float = PoseGoal.orientation_tolerance,
    constraints: Sequence[TiltConstraint] = (),
    posture: Mapping[str, float] | None = None,
    rounds: int | None = None,
    seed: int = 0,
    threads: int = 0,
    cancel: threading.Event | None = None,
) -> IkAnswers:
    """A free configuration for each of N poses of a link, as matrices or rows of 7.

    Options are as in `PoseGoal` and `plan`. A pose with no solution is given up after `rounds` of eight guesses.
    """
    goal = PoseGoal(
        link,
        np.eye(4),
        frame=frame,
        free_axis=free_axis,
        position_tolerance=position_tolerance,
        orientation_tolerance=orientation_tolerance,
    )
    options = {"constraints": constraints, "posture": posture, "rounds": rounds, "seed": seed, "threads": threads}
    q, statuses = _core.batch_solve_ik(planner, world, start, goal, poses, options, cancel)
    return IkAnswers(q, [Status(status) for status in statuses])
