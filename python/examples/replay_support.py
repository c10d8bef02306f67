"""What the replays in PyBullet and Gazebo share: the table of targets, the control law and the report."""

import csv
import itertools
from dataclasses import dataclass
from pathlib import Path

import clearway
import numpy as np
from numpy.typing import NDArray

BANDWIDTH = 40.0  # In rad/s. An error dies away at this rate, critically damped.


@dataclass
class Report:
    tracking_error: float  # The largest of any joint at any step, in radians or metres.
    contacts: dict[tuple[str, str], float]  # When each pair first touched.

    def show(self) -> int:
        """Prints the report, and returns the exit status."""
        print(f"\nlargest tracking error: {self.tracking_error:.6f}")  # A simulator may have left a line open.
        for (first, second), when in self.contacts.items():
            print(f"'{first}' touches '{second}' at {when:.3f} s")
        if not self.contacts:
            print("no contact")
        return 1 if self.contacts else 0


def read_table(file: Path, joints: list[str]) -> tuple[float, NDArray[np.float64]]:
    """The time step, and the positions, velocities and accelerations at each step."""
    with file.open(newline="", encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream))
    columns = [[joint + suffix for joint in joints] for suffix in ("", ".velocity", ".acceleration")]
    if len(rows) < 2 or set(rows[0]) != {"time", *itertools.chain(*columns)}:
        raise ValueError(f"{file} must hold one motion of the joints {joints}; a task cannot be replayed")
    steps = np.diff([float(row["time"]) for row in rows])
    if np.ptp(steps) > 1e-8 or not 0 < steps[0] < 0.0021:
        raise ValueError(f"{file} needs even steps of at most 2 ms; export it with --rate 1000")
    return float(steps.mean()), np.array([[[float(row[key]) for key in keys] for keys in columns] for row in rows])


def acceleration(target: NDArray[np.float64], q: NDArray[np.float64], v: NDArray[np.float64]) -> NDArray[np.float64]:
    """The acceleration to ask for at positions `q` and velocities `v`. `target` is one step of the table."""
    return np.asarray(target[2] + 2 * BANDWIDTH * (target[1] - v) + BANDWIDTH**2 * (target[0] - q))


def check_replayable(urdf: Path, setup: clearway.SceneSetup) -> None:
    group = setup.planner.group
    if urdf.suffix != ".urdf":
        raise ValueError(f"this example needs a URDF file, not {urdf.name}; see `clearway expand`")
    if setup.world.attached or any(j.mimic and j.mimic.joint in group.joint_names for j in group.robot.joints):
        raise ValueError("this example replays neither attached bodies nor joints that mimic a planned one")


def held_values(group: clearway.JointGroup) -> dict[str, float]:
    """The value of each joint that can move but is not planned."""
    values = {}
    for joint in group.robot.joints:
        if joint.type != "fixed" and joint.name not in group.joint_names:
            mimic = joint.mimic or clearway.Mimic(joint.name, 1, 0)
            values[joint.name] = mimic.multiplier * group.held[mimic.joint] + mimic.offset
    return values


def may_touch(setup: clearway.SceneSetup, first: str, second: str) -> bool:
    """Whether the scene lets two links or obstacles touch, or they cannot move against each other."""
    robot = setup.planner.group.robot
    root = robot.links[0].name
    rigid = {root: root}  # The first link of the rigid body that each belongs to.
    for joint in robot.joints:
        rigid[joint.child] = rigid[joint.parent] if joint.type == "fixed" else joint.child
    allowed = (*setup.planner.model.disabled_pairs, *setup.world.allowed_collisions)
    return {first, second} in map(set, allowed) or rigid.get(first, root) == rigid.get(second, root)
