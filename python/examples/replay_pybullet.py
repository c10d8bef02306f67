"""Replays an exported trajectory in PyBullet, under computed-torque control from clearway's dynamics.

    clearway plan scene.json -o move.json
    clearway export move.json --format csv --rate 1000 -o move.csv
    python replay_pybullet.py scene.json move.csv [--gui]

The exit status is 1 if anything touches, and 2 if the scene or the table cannot be replayed.
"""

import argparse
import itertools
import json
import sys
import time
from pathlib import Path

import clearway
import numpy as np
import pybullet
from numpy.typing import ArrayLike, NDArray
from replay_support import Report, acceleration, check_replayable, held_values, may_touch, read_table

GRAVITY = (0, 0, -9.81)


def placement(pose: ArrayLike) -> tuple[list[float], list[float]]:
    """A pose as PyBullet takes it. The quaternion is the leading eigenvector of Bar-Itzhack's matrix."""
    matrix = np.asarray(pose, dtype=float)
    turn = matrix[:3, :3]
    trace, axis = np.trace(turn), (turn - turn.T)[[2, 0, 1], [1, 2, 0]]
    symmetric = np.block([[turn + turn.T - trace * np.eye(3), axis[:, None]], [axis, trace]])
    return matrix[:3, 3].tolist(), np.linalg.eigh(symmetric)[1][:, -1].tolist()


def add_obstacle(obstacle: clearway.Obstacle) -> int:
    create = pybullet.createCollisionShape
    match obstacle.shape:
        case clearway.Box(size):
            shape = create(pybullet.GEOM_BOX, halfExtents=(np.asarray(size, dtype=float) / 2).tolist())
        case clearway.Sphere(radius):
            shape = create(pybullet.GEOM_SPHERE, radius=radius)
        case clearway.Cylinder(radius, length):
            shape = create(pybullet.GEOM_CYLINDER, radius=radius, height=length)
        case clearway.Capsule(radius, length):
            shape = create(pybullet.GEOM_CAPSULE, radius=radius, height=length)
        case clearway.Mesh() as mesh:
            shape = create(pybullet.GEOM_MESH, vertices=mesh.vertices.tolist(), indices=mesh.triangles.ravel().tolist())
        case _:
            raise ValueError(f"PyBullet has no shape for the point cloud '{obstacle.name}'")
    return int(pybullet.createMultiBody(0, shape, -1, *placement(obstacle.pose)))


class Simulation:
    """A scene in PyBullet, whose planned joints are driven by torque alone."""

    def __init__(self, urdf: Path, setup: clearway.SceneSetup) -> None:
        group = setup.planner.group
        robot = group.robot
        check_replayable(urdf, setup)

        root = robot.links[0].name
        flags = pybullet.URDF_USE_INERTIA_FROM_FILE | pybullet.URDF_USE_SELF_COLLISION
        base = placement(clearway.link_pose(group, root, setup.start))
        self.body = pybullet.loadURDF(str(urdf), *base, useFixedBase=True, flags=flags)
        infos = [pybullet.getJointInfo(self.body, i) for i in range(pybullet.getNumJoints(self.body))]
        joints = {info[1].decode(): info[0] for info in infos}
        links = {root: -1} | {info[12].decode(): info[0] for info in infos}
        self.planned = [joints[name] for name in group.joint_names]
        self.names = {(self.body, index): name for name, index in links.items()}
        self.names |= {(add_obstacle(obstacle), -1): obstacle.name for obstacle in setup.world.obstacles}

        # PyBullet adds drag, and gives a kilogram to each link that has no inertial.
        for link in robot.links:
            pybullet.changeDynamics(self.body, links[link.name], linearDamping=0, angularDamping=0)
            if link.inertial is None:
                pybullet.changeDynamics(self.body, links[link.name], mass=0, localInertiaDiagonal=[0, 0, 0])

        for name, value in held_values(group).items():
            pybullet.resetJointState(self.body, joints[name], value)
            pybullet.setJointMotorControl2(self.body, joints[name], pybullet.POSITION_CONTROL, value)
        off = [0] * len(self.planned)
        pybullet.setJointMotorControlArray(self.body, self.planned, pybullet.VELOCITY_CONTROL, forces=off)

        for (a, first), (b, second) in itertools.combinations(self.names.items(), 2):
            if may_touch(setup, first, second):
                pybullet.setCollisionFilterPair(a[0], b[0], a[1], b[1], False)

    def reset(self, q: NDArray[np.float64], v: NDArray[np.float64]) -> None:
        for joint, position, velocity in zip(self.planned, q, v, strict=True):
            pybullet.resetJointState(self.body, joint, position, velocity)

    def state(self) -> NDArray[np.float64]:
        """Positions, and then velocities."""
        states = pybullet.getJointStates(self.body, self.planned)
        return np.array([[state[k] for state in states] for k in (0, 1)], dtype=np.float64)

    def step(self, torques: NDArray[np.float64]) -> list[tuple[str, str]]:
        """Applies the torques for one time step, and returns the pairs that touch."""
        pybullet.setJointMotorControlArray(self.body, self.planned, pybullet.TORQUE_CONTROL, forces=torques.tolist())
        pybullet.stepSimulation()
        touching = [point for point in pybullet.getContactPoints(self.body) if point[8] <= 0 or point[9] > 0]
        return [(self.names[point[1], point[3]], self.names[point[2], point[4]]) for point in touching]


def replay(scene: Path, table: Path, gui: bool = False) -> Report:
    setup = clearway.SceneRunner().set_up(scene)
    urdf = scene.parent / json.loads(scene.read_text("utf-8"))["robot"]["model"]
    step, targets = read_table(table, setup.planner.group.joint_names)
    dynamics = clearway.Dynamics(setup.planner.group, gravity=GRAVITY, damping=True)  # PyBullet has no joint friction.
    report = Report(0, {})

    pybullet.connect(pybullet.GUI if gui else pybullet.DIRECT)
    try:
        pybullet.setGravity(*GRAVITY)
        pybullet.setTimeStep(step)
        simulation = Simulation(urdf, setup)
        simulation.reset(*targets[0, :2])
        for tick, target in enumerate(targets):
            q, v = simulation.state()
            report.tracking_error = max(report.tracking_error, float(np.abs(target[0] - q).max()))
            for pair in simulation.step(dynamics.inverse(q, v, acceleration(target, q, v))):
                report.contacts.setdefault(pair, tick * step)
            if gui:
                time.sleep(step)
    finally:
        pybullet.disconnect()
    return report


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scene", type=Path)
    parser.add_argument("table", type=Path, help="a CSV export at a fixed rate")
    parser.add_argument("--gui", action="store_true", help="show it in a window")
    arguments = parser.parse_args()
    try:
        report = replay(arguments.scene, arguments.table, arguments.gui)
    except (OSError, ValueError, pybullet.error) as error:
        parser.error(str(error))
    return report.show()


if __name__ == "__main__":
    sys.exit(main())
