"""Steps a simulation through motions and events, and measures how closely it follows them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ._base import Array, InputError
from ._results import Event
from ._task import AttachStep, DetachStep, SetStep, WaitStep
from ._trajectory import Trajectory

if TYPE_CHECKING:
    from ._mujoco import MujocoSimulation

# How far a joint may be from the start of a motion that is played, in radians or metres.
START_ERROR = 0.05
# Seconds in which fingers that have met their part press on, and the most that a set waits for its joints to stop.
SQUEEZE = 0.1
SETTLE = 0.5
STILL = 0.005  # In radians or metres a second.


@dataclass(frozen=True)
class Playback:
    """What happened in the simulation. `error` is the furthest that a link was from its set-point, in metres.

    `contacts` are the pairs that touched, of which the first is a link or a part that was being carried. `slip` is
    the furthest that a part had moved in its grasp at the end of a move, in metres, so it shows a grasp that failed.
    """

    duration: float
    error: float
    contacts: frozenset[tuple[str, str]]
    slip: float


class Run:
    """One playback: the set-point so far, and what has been seen."""

    def __init__(self, simulation: "MujocoSimulation", on_step: Callable[[], object] | None) -> None:
        self.simulation, self.controller, self.on_step = simulation, simulation._controller, on_step
        self.data, self.timestep = simulation.data, simulation.model.opt.timestep
        self.began, self.target, self.error = self.data.time, self.controller.positions(), 0.0
        self.slip = 0.0
        self.carried = {body.name for body in simulation.world.attached} | set(simulation._grasps)
        self.contacts: set[tuple[str, str]] = set()

    def playback(self) -> Playback:
        return Playback(self.data.time - self.began, self.error, frozenset(self.contacts), self.slip)

    def move(self, trajectory: Trajectory) -> None:
        columns = self.controller.columns(trajectory.joint_names)
        errors = np.abs(self.controller.positions()[columns] - trajectory.positions[0])
        if errors.max(initial=0) > START_ERROR:
            raise InputError(
                f"joint {trajectory.joint_names[int(errors.argmax())]!r} is {errors.max():.3g} from where the motion "
                "begins; plan from the simulation's state"
            )
        self.follow(columns, trajectory, measured=True)
        self.slip = max(self.slip, self.simulation._slip())

    def carry_out(self, event: Event) -> None:
        action = event.action
        if isinstance(action, AttachStep):
            self.carried.add(action.object)
            self.simulation._take(action)
        elif isinstance(action, DetachStep):
            self.carried.discard(action.object)
            self.simulation._release(action.object)
        elif isinstance(action, WaitStep):
            self.hold(event.duration)
        elif isinstance(action, SetStep):
            columns = self.controller.columns(list(action.values))
            # From the set-point, and not from where a part has stopped the fingers, so that they let go gently.
            self.ramp(columns, {**action.values, **event.reached}, event.duration)
            if event.reached:
                self.ramp(columns, action.values, SQUEEZE)
            dofs = self.controller.dofs[self.controller.own][columns]
            for _ in range(round(SETTLE / self.timestep)):
                if np.abs(self.data.qvel[dofs]).max(initial=0) < STILL:
                    break
                self.hold(self.timestep)

    def hold(self, duration: float) -> None:
        nothing = np.empty((round(duration / self.timestep), 0))
        self.track([], nothing, nothing, nothing, np.empty(0), measured=False)

    def ramp(self, columns: list[int], values: Mapping[str, float], duration: float) -> None:
        names = [self.controller.names[column] for column in columns]
        ends, rest = np.array([self.target[columns], [values[name] for name in names]]), np.zeros((2, len(names)))
        self.follow(columns, Trajectory(names, [0, max(duration, self.timestep)], ends, rest, rest), measured=False)

    def follow(self, columns: list[int], trajectory: Trajectory, *, measured: bool) -> None:
        _, *samples = trajectory.sample(np.arange(0, trajectory.duration + self.timestep / 2, self.timestep))
        self.track(columns, samples[0], samples[1], samples[2], trajectory.positions[-1], measured=measured)

    def track(self, columns: list[int], q: Array, v: Array, a: Array, end: Array, *, measured: bool = True) -> None:
        """Takes a step for each row. Unless it is `measured`, the joints may lag, as fingers do that meet a part."""
        velocities, accelerations = np.zeros((2, len(self.target)))
        for i in range(len(q)):
            self.target[columns], velocities[columns], accelerations[columns] = q[i], v[i], a[i]
            if measured:
                self.measure(columns)
            time = self.data.time
            self.controller.step(self.target, velocities, accelerations)
            if self.data.time <= time:
                raise RuntimeError("the simulation became unstable, and MuJoCo has reset it")
            self.note_contacts()
            if self.on_step is not None:
                self.on_step()
        self.target[columns] = end

    def measure(self, columns: list[int]) -> None:
        """How far the errors of these joints alone move the robot's geoms."""
        simulation, q = self.simulation, self.controller.positions()
        simulation._pose_planned(q)
        actual = simulation._planned.geom_xpos[simulation._link_geoms]
        q[columns] = self.target[columns]
        simulation._pose_planned(q)
        gaps = simulation._planned.geom_xpos[simulation._link_geoms] - actual
        self.error = max(self.error, float(np.sqrt((gaps * gaps).sum(axis=1).max(initial=0))))

    def note_contacts(self) -> None:
        contact, owners, links = self.data.contact, self.simulation._owners, self.simulation._links
        touching = (contact.dist <= 0) | (contact.efc_address >= 0)  # A geom with a margin pushes from that far.
        for one, other in set(zip(contact.geom1[touching].tolist(), contact.geom2[touching].tolist(), strict=True)):
            first, second = sorted(
                (owners[one], owners[other]), key=lambda name: (name not in links, name not in self.carried, name)
            )
            if first in links or first in self.carried:
                self.contacts.add((first, second))
