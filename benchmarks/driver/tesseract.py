"""Puts a sampled tool path to Tesseract's planners, which tesseract_plan.py runs in a Python of their own."""

import itertools
import json
import xml.etree.ElementTree as ET
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pinocchio as pin

from .robot import Array
from .sampled_path import Progress, SampledPath
from .session import BenchmarkError, Json, Session, run

SCRIPT = Path(__file__).with_name("tesseract_plan.py")
PLANNERS = ("Descartes", "TrajOpt")
# By a URDF's file name, Tesseract's closed-form IK, which Descartes needs to see every branch.
CLOSED_FORM_IK = {
    "ur5e.urdf": {
        "class": "URInvKinFactory",
        "config": {"base_link": "base_link", "tip_link": "tool0", "model": "UR5e"},
    }
}
NAMESPACE = {"xmlns:tesseract": "https://github.com/tesseract-robotics/tesseract", "tesseract:make_convex": "true"}
CONTACT_MANAGERS = "package://tesseract/support/urdf/contact_manager_plugins.yaml"


def words(values: float | Iterable[float]) -> str:
    return " ".join(str(float(value)) for value in (values if isinstance(values, Iterable) else [values]))


def add_body(robot: ET.Element, body: Json, parent: str, X_PB: pin.SE3) -> None:
    """As a link of its own."""
    kind = next((kind for kind in ("box", "sphere", "cylinder") if kind in body), None)
    if kind is None:
        raise BenchmarkError(f"'{body['name']}' is no box, sphere or cylinder, so it cannot be given to Tesseract")
    collision = ET.SubElement(ET.SubElement(robot, "link", name=body["name"]), "collision")
    ET.SubElement(ET.SubElement(collision, "geometry"), kind, {key: words(size) for key, size in body[kind].items()})
    joint = ET.SubElement(robot, "joint", name=f"{body['name']}_fixed", type="fixed")
    ET.SubElement(joint, "parent", link=parent)
    ET.SubElement(joint, "child", link=body["name"])
    ET.SubElement(joint, "origin", xyz=words(X_PB.translation), rpy=words(pin.rpy.matrixToRpy(X_PB.rotation)))


def root_link(path: SampledPath) -> str:
    return str(next(frame.name for frame in path.world.model.frames if frame.type == pin.BODY))


def urdf(path: SampledPath) -> ET.Element:
    """The robot's collision geometry and joints, with the scene's bodies."""
    source = ET.parse(path.scene["robot"]["model"]).getroot()
    robot = ET.Element("robot", NAMESPACE, name="scene")
    named = list(zip(path.world.names, path.world.geometry.geometryObjects, strict=True))
    for link in source.iterfind("link"):
        name = link.attrib["name"]
        ET.SubElement(robot, "link", name=name).extend(link.findall("collision"))
        shapes = (shape for owner, shape in named if owner == name)
        for collision, shape in zip(link.iterfind("collision"), shapes, strict=True):
            for mesh in collision.iter("mesh"):
                mesh.set("filename", f"file://{shape.meshPath}")  # As the judge found it.
    robot.extend(source.findall("joint"))
    for body in path.scene.get("attached", []) + path.scene.get("obstacles", []):
        add_body(robot, body, body.get("link", root_link(path)), path.pose_of(body.get("pose", {})))
    return robot


def srdf(path: SampledPath, kinematics: Path | None) -> ET.Element:
    """It allows just the contacts that the judge does."""
    robot = ET.Element("robot", name="scene")
    group = ET.SubElement(robot, "group", name="planned")
    for name in path.joints:
        ET.SubElement(group, "joint", name=name)
    ET.SubElement(robot, "contact_managers_plugin_config", filename=CONTACT_MANAGERS)
    if kinematics:
        ET.SubElement(robot, "kinematics_plugin_config", filename=f"file://{kinematics}")
    names = path.world.names
    checked = {frozenset((names[pair.first], names[pair.second])) for pair in path.world.geometry.collisionPairs}
    for first, second in itertools.combinations(sorted(set(names)), 2):
        if frozenset((first, second)) not in checked:
            ET.SubElement(robot, "disable_collisions", link1=first, link2=second, reason="Never")
    return robot


def plan(session: Session, planner: str, path: SampledPath, seed: Array, limit: float) -> tuple[Progress, float] | None:
    """How far its answer gets, and the seconds that it took. None if the planner is not meant for this robot.

    `seed` has a configuration for each pose, where TrajOpt begins.
    """
    scene, kinematics = path.scene, None
    stem = f"tesseract/{scene['name'].replace('/', '-')}.{planner}"
    if planner == "Descartes":
        if not (solver := CLOSED_FORM_IK.get(Path(scene["robot"]["model"]).name)):
            return None
        plugins = {
            "search_libraries": ["tesseract_kinematics_ur_factory"],
            "inv_kin_plugins": {"planned": {"default": "ik", "plugins": {"ik": solver}}},
        }
        kinematics = session.scratch(f"{stem}.yaml")
        kinematics.write_text(json.dumps({"kinematic_plugins": plugins}), "utf-8")
    if path.axis is not None and abs(path.axis[2]) != 1:
        raise BenchmarkError(f"the free axis of {scene['name']} is not z, so it cannot be given to Tesseract")
    job = {
        "planner": planner,
        "urdf": ET.tostring(urdf(path), encoding="unicode"),
        "srdf": ET.tostring(srdf(path, kinematics), encoding="unicode"),
        "start": scene["start"],
        "joints": path.joints,
        "seed": seed.tolist(),
        "link": scene["goal"]["link"],
        "frame": scene["goal"].get("frame", root_link(path)),
        "free_z": path.axis is not None,
        "poses": [X_FT.homogeneous.tolist() for X_FT in path.poses],
        "timeout": limit,
    }
    question, answer = session.scratch(f"{stem}.job.json"), session.scratch(f"{stem}.result.json")
    question.write_text(json.dumps(job), "utf-8")
    run([*session.tesseract, "-P", SCRIPT, question, answer])
    result = json.loads(answer.read_text("utf-8"))
    if not result["solved"]:
        return Progress(0, "out of time" if "TIME_LIMIT" in result["message"] else "gives up"), result["seconds"]
    return path.progress(np.array(result["path"])), result["seconds"]
