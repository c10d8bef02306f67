"""Planning for one group."""

import threading
from collections.abc import Sequence

from numpy.typing import ArrayLike

from . import _core
from ._base import InputError, Native
from ._collision import CollisionModel, World
from ._model import JointGroup
from ._request import CheckOptions, Goals, PlanOptions, RetimeOptions, Start
from ._results import CheckResult, IkResult, Motion, PlanResult, Segment, as_segments
from ._stdlib import Unpack
from ._task import TaskStep
from ._trajectory import Trajectory


def planner_names() -> list[str]:
    """The values of the option `planner`."""
    return _core.planner_names()


class Planner(Native):
    """Plans for one group. Making it takes milliseconds: keep it, and use it with any world from any thread.

    A `start` is an array in the group's order, a dict by joint, or the name of a state. Joints outside the group are
    held where the start has them. A `goal` is one goal, or a list of which any one will do. A malformed request raises
    InputError; one with no answer returns a false result.
    """

    def __init__(self, group: JointGroup | CollisionModel) -> None:
        self._adopt(_core.make_planner(group))

    @property
    def model(self) -> CollisionModel:
        return _core.planner_model(self)

    @property
    def group(self) -> JointGroup:
        return self.model.group

    def plan(
        self,
        world: World,
        start: Start,
        goal: Goals,
        *,
        cancel: threading.Event | None = None,
        **options: Unpack[PlanOptions],
    ) -> PlanResult:
        """A trajectory to rest at the goal, proved free and inside every limit at every instant.

        Options: `planner`, `seed`, `timeout`, `refine`, `clearance`, `posture`, `path_only`, `constraints`,
        `start_velocity` and `start_acceleration`. Setting `cancel` from another thread ends the work, as does Ctrl-C.
        """
        return _core.plan(self, world, start, goal, options, cancel)

    def plan_task(
        self,
        world: World,
        start: Start,
        task: Sequence[TaskStep],
        *,
        cancel: threading.Event | None = None,
        **options: Unpack[PlanOptions],
    ) -> PlanResult:
        """Segments that carry out all the steps in order, under the same proof. The options apply to the whole."""
        return _core.plan_task(self, world, start, task, options, cancel)

    def solve_ik(
        self,
        world: World,
        start: Start,
        goal: Goals,
        *,
        cancel: threading.Event | None = None,
        **options: Unpack[PlanOptions],
    ) -> IkResult:
        """Collision-free configurations that reach the goal. Uses the options `seed`, `timeout` and `constraints`."""
        return _core.solve_ik(self, world, start, goal, options, cancel)

    def retime(
        self, world: World, path: ArrayLike, *, cancel: threading.Event | None = None, **options: Unpack[RetimeOptions]
    ) -> PlanResult:
        """Times and proves a path, with a row for each corner. Options: `tolerance`, `constraints` and `timeout`."""
        return _core.retime(self, world, path, options, cancel)

    def check(
        self,
        world: World,
        trajectory: Trajectory | Motion | PlanResult,
        start: Start | None = None,
        goal: Goals | None = None,
        *,
        cancel: threading.Event | None = None,
        **options: Unpack[CheckOptions],
    ) -> CheckResult:
        """Proves or refutes a trajectory from any source, and that it goes from `start` to `goal` if they are given.

        A result or a motion brings its `follow_times`. For a bare trajectory along a path, they are found.
        Options: `constraints`, `start_velocity`, `start_acceleration`, `from_time`, `mass_error`, `seed` and `timeout`.
        """
        if isinstance(trajectory, PlanResult) and trajectory.segments:
            raise InputError("the result is that of a task; use check_task")
        motion = as_segments(trajectory)[0] if isinstance(trajectory, PlanResult) else trajectory
        return _core.check(self, world, motion, start, goal, options, cancel)

    def check_task(
        self,
        world: World,
        segments: Sequence[Segment] | PlanResult,
        start: Start,
        task: Sequence[TaskStep],
        *,
        cancel: threading.Event | None = None,
        **options: Unpack[CheckOptions],
    ) -> CheckResult:
        """As `check`, for the result of a task or its segments."""
        return _core.check_task(self, world, as_segments(segments), start, task, options, cancel)
