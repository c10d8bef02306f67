"""Replays an exported trajectory in Gazebo, headless, in the SDF world that it was planned in.

    clearway plan lab.json -o move.json
    clearway export move.json --format csv --rate 1000 -o move.csv
    python replay_gazebo.py lab.json move.csv

The arm is under computed-torque control from clearway's dynamics. Gazebo reads the world and the URDF itself.
The exit status is 1 if anything touches, and 2 if the scene or the table cannot be replayed.
"""

import argparse
import json
import os
import sys
import tempfile
import threading
import xml.etree.ElementTree as ET
from pathlib import Path

import clearway
import numpy as np
import sdformat
from gz import sim, transport
from gz.msgs.contacts_pb2 import Contacts
from numpy.typing import NDArray
from replay_support import BANDWIDTH, Report, acceleration, check_replayable, held_values, may_touch, read_table

ROBOT = "clearway_robot"  # The model's name in Gazebo.
TOPIC = "/contacts"
PATIENCE = 60  # Seconds to wait for the last contacts to be delivered.


def add(parent: ET.Element, path: str, text: object = "", /, **attributes: str) -> ET.Element:
    """Adds an element for each tag of `path`, one inside the other, and returns the last."""
    for tag in path.split("/"):
        parent = ET.SubElement(parent, tag)
    parent.text = str(text)
    parent.attrib.update(attributes)
    return parent


def remove(parent: ET.Element, *tags: str) -> None:
    parent[:] = [child for child in parent if child.tag not in tags]


def anchored(uri: str, file: Path) -> str:
    """A path in `file`, as it must be written in a copy elsewhere."""
    return uri if "://" in uri else str(file.resolve().parent / uri)


def robot_model(urdf: Path, setup: clearway.SceneSetup, folder: Path) -> ET.Element:
    """The robot as an SDF model that is fixed to the world, with a contact sensor on each link."""
    group = setup.planner.group
    description = ET.parse(urdf).getroot()
    remove(description, "gazebo")
    for mesh in description.iter("mesh"):
        mesh.set("filename", anchored(mesh.get("filename", ""), urdf))
    for element in description.findall("joint"):
        remove(element, "mimic")  # The controller holds these joints.
    weighed = {link.name for link in group.robot.links if link.inertial}
    for joint in group.robot.joints:
        if joint.type == "fixed" and {joint.parent, joint.child} <= weighed:  # Keeps the child's name for the report.
            add(add(description, "gazebo", reference=joint.name), "preserveFixedJoint", "true")
    ET.ElementTree(description).write(folder / "robot.urdf")
    converted = sdformat.Root()
    converted.load(str(folder / "robot.urdf"))
    model = ET.fromstring(converted.to_string()).findall("model")[0]

    root = group.robot.links[0].name
    pose = clearway.link_pose(group, root, setup.start)
    yaw, pitch = np.arctan2(pose[1, 0], pose[0, 0]), np.arctan2(-pose[2, 0], np.hypot(pose[0, 0], pose[1, 0]))
    roll = np.arctan2(
        np.sin(yaw) * pose[0, 2] - np.cos(yaw) * pose[1, 2], np.cos(yaw) * pose[1, 1] - np.sin(yaw) * pose[0, 1]
    )
    model.set("name", ROBOT)
    remove(model, "pose", "self_collide")
    add(model, "pose", " ".join(map(str, [*pose[:3, 3], roll, pitch, yaw])))
    add(model, "self_collide", "true")
    if root != "world":
        mount = add(model, "joint", name="clearway_mount", type="fixed")
        add(mount, "parent", "world")
        add(mount, "child", root)
    for link in model.findall("link"):
        for number, collision in enumerate(link.findall("collision")):
            contact = add(add(link, "sensor", name=f"contact_{number}", type="contact"), "contact")
            add(contact, "collision", collision.get("name"))
            add(contact, "topic", TOPIC)
    return model


def write_world(source: Path, robot: ET.Element, step: float, file: Path) -> None:
    """Copies a world, with the robot in it, and with physics that runs as fast as it can."""
    tree = ET.parse(source)
    world = tree.find("world")
    if world is None:
        raise ValueError(f"{source} holds no <world>")
    for uri in world.iter("uri"):
        uri.text = anchored((uri.text or "").strip(), source)
    remove(world, "physics", "plugin")
    physics = add(world, "physics", name="replay", type="ignored")
    add(physics, "max_step_size", step)
    add(physics, "real_time_factor", 0)
    for system in ("Physics", "Contact"):
        add(world, "plugin", filename=f"gz-sim-{system.lower()}-system", name=f"gz::sim::systems::{system}")
    world.append(robot)
    tree.write(file)


class Controller:
    """Drives the planned joints by torque alone, and holds the others. Gazebo calls it before each step."""

    def __init__(self, group: clearway.JointGroup, step: float, targets: NDArray[np.float64]) -> None:
        self.group, self.step, self.targets = group, step, targets
        self.held = held_values(group)
        self.joints: dict[str, sim.Joint] = {}
        self.errors: list[float] = []

    def start(self, ecm: sim.EntityComponentManager) -> None:
        world = sim.World(sim.world_entity(ecm))
        gravity = world.gravity(ecm)
        self.dynamics = clearway.Dynamics(
            self.group, gravity=[gravity.x(), gravity.y(), gravity.z()], damping=True, friction=True
        )
        model = sim.Model(world.model_by_name(ecm, ROBOT))
        states = dict(zip(self.group.joint_names, self.targets[0, :2].T.tolist(), strict=True))
        for name, (position, velocity) in (states | {name: [q, 0] for name, q in self.held.items()}).items():
            joint = self.joints[name] = sim.Joint(model.joint_by_name(ecm, name))
            if not joint.valid(ecm):
                raise ValueError(f"Gazebo has dropped the joint '{name}'; its link needs an <inertial>")
            joint.enable_position_check(ecm, True)
            joint.enable_velocity_check(ecm, True)
            joint.reset_position(ecm, [position])
            joint.reset_velocity(ecm, [velocity])

    def update(self, _: sim.UpdateInfo, ecm: sim.EntityComponentManager) -> None:
        target = self.targets[len(self.errors)]
        if self.joints:
            planned = [self.joints[name] for name in self.group.joint_names]
            q, v = np.array([[joint.position(ecm)[0], joint.velocity(ecm)[0]] for joint in planned]).T
            for name, value in self.held.items():
                self.joints[name].set_velocity(ecm, [BANDWIDTH * (value - self.joints[name].position(ecm)[0])])
        else:
            self.start(ecm)
            q, v = target[:2]
        self.errors.append(float(np.abs(target[0] - q).max()))
        a = acceleration(target, q, v)
        # Gazebo's engine, DART, applies damping and friction to the velocity at the end of a step.
        for name, torque in zip(self.group.joint_names, self.dynamics.inverse(q, v + self.step * a, a), strict=True):
            self.joints[name].set_force(ecm, [torque])


class ContactLog:
    """When each pair first touched, from the contact sensors. A link of the robot comes first in a pair."""

    def __init__(self, world: str) -> None:
        self.world = world  # Its name in the scene.
        self.first: dict[tuple[str, str], float] = {}
        self.ended = threading.Event()
        self.node = transport.Node()
        if not self.node.subscribe(Contacts, TOPIC, self.receive):
            raise OSError("Gazebo's transport could not be started on 127.0.0.1")

    def receive(self, message: Contacts) -> None:
        if not message.contact:
            self.ended.set()
        for contact in message.contact:
            scoped = [collision.name.split("::") for collision in (contact.collision1, contact.collision2)]
            links = sorted(names[1] for names in scoped if names[0] == ROBOT)
            first, second = links + [f"{self.world}/{names[0]}" for names in scoped if names[0] != ROBOT]
            self.first.setdefault((first, second), contact.header.stamp.sec + 1e-9 * contact.header.stamp.nsec)

    def finish(self) -> None:
        """Messages come in order on another thread, and sensors send no empty one. So that marks the end."""
        self.node.advertise(TOPIC, Contacts).publish(Contacts())
        if not self.ended.wait(PATIENCE):
            raise OSError("Gazebo's transport did not deliver the contacts")


def replay(scene: Path, table: Path) -> Report:
    setup = clearway.SceneRunner().set_up(scene)
    document = json.loads(scene.read_text("utf-8"))
    urdf = scene.parent / document["robot"]["model"]
    check_replayable(urdf, setup)
    match document.get("obstacles"):
        case [{"name": name, "world": {"file": source}, **more}] if not more:
            step, targets = read_table(table, setup.planner.group.joint_names)
        case _:
            raise ValueError("this example needs a scene whose only obstacle is an SDF world, with no pose")

    # The transport stays on this machine, and apart from any other Gazebo on it.
    os.environ.update(GZ_IP="127.0.0.1", GZ_PARTITION=f"clearway_{os.getpid()}")
    os.environ.pop("GZ_RELAY", None)
    controller, log = Controller(setup.planner.group, step, targets), ContactLog(name)
    with tempfile.TemporaryDirectory() as folder:
        world = Path(folder) / "replay.world"
        write_world(scene.parent / source, robot_model(urdf, setup, Path(folder)), step, world)
        fixture = sim.TestFixture(str(world))
        fixture.on_pre_update(controller.update)
        fixture.finalize()
        fixture.server().run(True, len(targets), False)
    if len(controller.errors) != len(targets):
        raise ValueError(f"Gazebo ran {len(controller.errors)} of {len(targets)} steps; its messages say why")
    log.finish()
    return Report(
        max(controller.errors), {pair: when for pair, when in log.first.items() if not may_touch(setup, *pair)}
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scene", type=Path)
    parser.add_argument("table", type=Path, help="a CSV export at a fixed rate")
    arguments = parser.parse_args()
    try:
        report = replay(arguments.scene, arguments.table)
    except (OSError, ValueError, ET.ParseError, sdformat.SDFErrorsException) as error:
        parser.error(str(error))
    return report.show()


if __name__ == "__main__":
    sys.exit(main())
