"""The timed curve."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._base import Array, FileName, Native, read_only


class TrajectoryPoint(NamedTuple):
    """The state at a time. For an array of times, each field has a row for each."""

    time: float | Array
    positions: Array
    velocities: Array
    accelerations: Array


class Trajectory(Native):
    """Points, joined by the quintics that match their positions, velocities and accelerations. Immutable.

    The arrays have a row for each point and a column for each joint.
    """

    def __init__(
        self,
        joint_names: Sequence[str],
        times: ArrayLike,
        positions: ArrayLike,
        velocities: ArrayLike,
        accelerations: ArrayLike,
    ) -> None:
        self._adopt(_core.make_trajectory(joint_names, times, positions, velocities, accelerations))

    @cached_property
    def _arrays(self) -> list[Array]:
        return [read_only(array) for array in _core.trajectory_points(self)]

    @property
    def joint_names(self) -> list[str]:
        return _core.trajectory_joint_names(self)

    @property
    def times(self) -> Array:
        """Seconds from the start. They are not evenly spaced."""
        return self._arrays[0]

    @property
    def positions(self) -> Array:
        return self._arrays[1]

    @property
    def velocities(self) -> Array:
        return self._arrays[2]

    @property
    def accelerations(self) -> Array:
        return self._arrays[3]

    @property
    def duration(self) -> float:
        return float(self.times[-1])

    def sample(self, time: ArrayLike) -> TrajectoryPoint:
        """The state at a time, or at each of an array of times. A time is clamped to those of the ends."""
        if np.ndim(time) > 0:
            return TrajectoryPoint(*_core.trajectory_sample(self, time))
        times, positions, velocities, accelerations = _core.trajectory_sample(self, [time])
        return TrajectoryPoint(float(times[0]), positions[0], velocities[0], accelerations[0])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Trajectory):
            return NotImplemented
        return self.joint_names == other.joint_names and all(map(np.array_equal, self._arrays, other._arrays))

    def __reduce__(self) -> tuple[type["Trajectory"], tuple[object, ...]]:
        return Trajectory, (self.joint_names, *self._arrays)

    def __repr__(self) -> str:
        return f"<Trajectory of {len(self.times)} points over {self.duration:.3f} s>"


def read_trajectory(file: FileName) -> Trajectory:
    """Reads the `joint_names` and `points` of a result file from any source."""
    return _core.read_trajectory(file)
