#!/usr/bin/env python3
"""Writes the example arm's URDF and meshes, the bin, a post, a point cloud and a depth image beside this file.

The Wren is a made-up six-joint collaborative arm with a two-finger gripper. With every joint at zero it points
straight up, every link's axes are the world's, and the gripper is open. Units are metres, kilograms and radians.
"""

import copy
import itertools
import math
import random
import struct
import xml.etree.ElementTree as ET
import zlib
from collections.abc import Iterable
from pathlib import Path

Point = tuple[float, float, float]
Ring = list[Point]
Triangle = tuple[Point, Point, Point]
Station = tuple[float, float, float, float]  # On a tube's centre line: y, z, heading from +z towards +y, radius.

FOLDER = Path(__file__).resolve().parent
SIDES = 20
SEAM = 0.001  # Between the housings on either side of a joint.
SPACING, NOISE = 0.02, 0.002  # Of the points in the cloud.
UP, LEFT, RIGHT = 0.0, math.pi / 2, -math.pi / 2
COLOURS = {"shell": (0.93, 0.93, 0.91, 1), "graphite": (0.17, 0.18, 0.2, 1), "teal": (0.05, 0.55, 0.58, 1)}


def loft(rings: list[Ring]) -> list[Triangle]:
    """The closed surface through rings that run anticlockwise about the direction of travel."""
    triangles = []
    for low, high in itertools.pairwise(rings):
        for i in range(len(low)):
            triangles += [(low[i - 1], low[i], high[i]), (low[i - 1], high[i], high[i - 1])]
    for cap in (rings[0][::-1], rings[-1]):
        triangles += [(cap[0], a, b) for a, b in itertools.pairwise(cap[1:])]
    return triangles


def tube(*stations: Station) -> list[Triangle]:
    turn = [(math.cos(2 * math.pi * i / SIDES), math.sin(2 * math.pi * i / SIDES)) for i in range(SIDES)]
    return loft(
        [
            [(r * c, y + r * s * math.cos(heading), z - r * s * math.sin(heading)) for c, s in turn]
            for y, z, heading, r in stations
        ]
    )


def bend(y: float, z: float, before: float, after: float, radius: float) -> list[Station]:
    """A tube's tight quarter turn between two headings, where its straight centre lines would meet at (y, z)."""
    arc = radius + 0.004
    side = math.copysign(arc, after - before)
    centre_y = y + arc * (math.sin(after) - math.sin(before))
    centre_z = z + arc * (math.cos(after) - math.cos(before))
    headings = [before + (after - before) * i / 5 for i in range(6)]
    return [(centre_y - side * math.cos(h), centre_z + side * math.sin(h), h, radius) for h in headings]


def rounded(x: float, y: float, z: float, radius: float) -> Ring:
    """A level rectangle of sides x and y with round corners."""
    ring = []
    for quarter, (sign_x, sign_y) in enumerate(((1, 1), (-1, 1), (-1, -1), (1, -1))):
        for i in range(4):
            angle = (quarter + i / 3) * math.pi / 2
            corner_x, corner_y = sign_x * (x / 2 - radius), sign_y * (y / 2 - radius)
            ring.append((corner_x + radius * math.cos(angle), corner_y + radius * math.sin(angle), z))
    return ring


def d_shape(radius: float, z: float) -> Ring:
    """A level half circle about the z axis, squared off at x = -radius - 0.02."""
    angles = [math.pi * (i / SIDES - 0.5) for i in range(SIDES + 1)]
    half = [(radius * math.cos(angle), radius * math.sin(angle), z) for angle in angles]
    return [*half, (-radius - 0.02, radius, z), (-radius - 0.02, -radius, z)]


def write_stl(path: Path, triangles: list[Triangle]) -> None:
    data = b"clearway example".ljust(80) + struct.pack("<I", len(triangles))
    for a, b, c in triangles:
        normal = cross([q - p for p, q in zip(a, b, strict=True)], [q - p for p, q in zip(a, c, strict=True)])
        values = [*(n / math.hypot(*normal) for n in normal), *a, *b, *c]
        data += struct.pack("<12fH", *(round(v, 6) + 0.0 for v in values), 0)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def cross(u: list[float], v: list[float]) -> list[float]:
    return [u[i - 2] * v[i - 1] - u[i - 1] * v[i - 2] for i in range(3)]


def add(parent: ET.Element, tag: str, **values: str | float | Iterable[float]) -> ET.Element:
    def text(value: str | float | Iterable[float]) -> str:
        if isinstance(value, str):
            return value
        return " ".join(f"{round(v, 7) + 0.0:.5g}" for v in (value if isinstance(value, Iterable) else [value]))

    return ET.SubElement(parent, tag, {key: text(value) for key, value in values.items()})


def add_inertial(link: ET.Element, mass: float, triangles: list[Triangle]) -> None:
    """That of a uniform solid, summed over the tetrahedra between the origin and each triangle."""
    volumes = [sum(p * n for p, n in zip(a, cross(list(b), list(c)), strict=True)) for a, b, c in triangles]
    shares = [(volume / sum(volumes), t) for volume, t in zip(volumes, triangles, strict=True)]
    centre = [sum(share * sum(p[i] for p in t) / 4 for share, t in shares) for i in range(3)]

    def moment(i: int, j: int) -> float:
        total = sum(share * sum(p[i] * (p[j] + sum(q[j] for q in t)) for p in t) / 20 for share, t in shares)
        return mass * (total - centre[i] * centre[j])

    trace = sum(moment(i, i) for i in range(3))
    pairs = itertools.combinations_with_replacement(range(3), 2)
    inertial = add(link, "inertial")
    add(inertial, "origin", xyz=centre)
    add(inertial, "mass", value=mass)
    add(inertial, "inertia", **{f"i{'xyz'[i]}{'xyz'[j]}": trace * (i == j) - moment(i, j) for i, j in pairs})


def add_shape(
    link: ET.Element, colour: str, xyz: Point, kind: str, roll: float = 0, **sizes: str | float | Point
) -> None:
    for role in ("visual", "collision"):
        element = add(link, role)
        add(element, "origin", xyz=xyz, rpy=(roll, 0, 0))
        add(add(element, "geometry"), kind, **sizes)
        if role == "visual":
            add(element, "material", name=colour)


def add_housing(robot: ET.Element, name: str, mass: float, colour: str, triangles: list[Triangle]) -> ET.Element:
    write_stl(FOLDER / "wren" / "meshes" / f"{name}.stl", triangles)
    link = add(robot, "link", name=name)
    add_inertial(link, mass, triangles)
    add_shape(link, colour, (0, 0, 0), "mesh", filename=f"meshes/{name}.stl")
    return link


def add_arm_link(robot: ET.Element, name: str, mass: float, *stations: Station) -> None:
    """A tube with a coloured collar at the joint that carries it."""
    link = add_housing(robot, name, mass, "shell", tube(*stations))
    y, z, heading, radius = stations[0]
    xyz = (0, y + 0.005 * math.sin(heading), z + 0.005 * math.cos(heading))
    add_shape(link, "teal", xyz, "cylinder", roll=-heading, radius=radius + 0.0015, length=0.012)


def add_links(robot: ET.Element) -> None:
    profile = ((0, 0.09), (0.012, 0.09), (0.02, 0.078), (0.045, 0.067), (0.1 - SEAM, 0.064))
    add_housing(robot, "base", 3.2, "graphite", tube(*((0, z, UP, r) for z, r in profile)))
    add_arm_link(
        robot, "shoulder", 3.6, (0, SEAM, UP, 0.064), *bend(0, 0.1, UP, LEFT, 0.064), (0.085 - SEAM, 0.1, LEFT, 0.064)
    )
    add_arm_link(
        robot,
        "upper_arm",
        5.4,
        (SEAM, 0, LEFT, 0.064),
        *bend(0.082, 0, LEFT, UP, 0.064),
        *((0.082, z, UP, r) for z, r in ((0.11, 0.059), (0.17, 0.048), (0.28, 0.045), (0.33, 0.05))),
        *bend(0.082, 0.42, UP, RIGHT, 0.052),
        (SEAM, 0.42, RIGHT, 0.052),
    )
    add_arm_link(
        robot,
        "forearm",
        2.3,
        (-SEAM, 0, RIGHT, 0.052),
        *bend(-0.085, 0, RIGHT, UP, 0.052),
        *((-0.085, z, UP, r) for z, r in ((0.09, 0.049), (0.15, 0.041), (0.26 - SEAM, 0.04))),
    )
    add_arm_link(
        robot, "wrist_1", 1.2, (0, SEAM, UP, 0.04), *bend(0, 0.12, UP, LEFT, 0.04), (0.05 - SEAM, 0.12, LEFT, 0.04)
    )
    add_arm_link(
        robot, "wrist_2", 1.0, (SEAM, 0, LEFT, 0.04), *bend(0.058, 0, LEFT, UP, 0.04), (0.058, 0.07 - SEAM, UP, 0.04)
    )

    flange = add(robot, "link", name="flange")
    add_inertial(flange, 0.25, tube((0, 0, UP, 0.036), (0, 0.025, UP, 0.036)))
    add_shape(flange, "teal", (0, 0, 0.0125), "cylinder", radius=0.036, length=0.025)

    palm = ((0.06, 0.06, 0, 0.025), (0.06, 0.06, 0.012, 0.025), (0.056, 0.12, 0.035, 0.014), (0.05, 0.12, 0.07, 0.01))
    add_housing(robot, "palm", 0.7, "graphite", loft([rounded(*ring) for ring in palm]))
    for name in ("left_finger", "right_finger"):
        finger = add(robot, "link", name=name)
        add_inertial(finger, 0.04, loft([rounded(0.022, 0.01, z, 0.001) for z in (0, 0.07)]))
        add_shape(finger, "shell", (0, 0, 0.035), "box", size=(0.022, 0.01, 0.07))
    add(robot, "link", name="tool")


def add_joint(robot: ET.Element, name: str, kind: str, parent: str, child: str, xyz: Point) -> ET.Element:
    joint = add(robot, "joint", name=name, type=kind)
    add(joint, "parent", link=parent)
    add(joint, "child", link=child)
    add(joint, "origin", xyz=xyz)
    return joint


def add_joints(robot: ET.Element) -> None:
    y, z = (0, 1, 0), (0, 0, 1)
    parent = "base"
    for name, child, xyz, axis, travel, velocity, effort in (
        ("shoulder_pan", "shoulder", (0, 0, 0.1), z, 3.1, 2.6, 150),
        ("shoulder_lift", "upper_arm", (0, 0.085, 0.1), y, 2.3, 2.6, 150),
        ("elbow", "forearm", (0, 0, 0.42), y, 2.8, 3.1, 90),
        ("forearm_roll", "wrist_1", (0, -0.085, 0.26), z, 3.1, 3.5, 28),
        ("wrist_pitch", "wrist_2", (0, 0.05, 0.12), y, 2.9, 3.5, 28),
        ("wrist_roll", "flange", (0, 0.058, 0.07), z, 3.1, 4.0, 20),
    ):
        joint = add_joint(robot, name, "revolute", parent, child, xyz)
        add(joint, "axis", xyz=axis)
        add(joint, "limit", lower=-travel, upper=travel, velocity=velocity, effort=effort)
        add(joint, "dynamics", damping=effort / 50, friction=effort / 100)
        parent = child
    add_joint(robot, "palm_mount", "fixed", "flange", "palm", (0, 0, 0.025))
    add_joint(robot, "tool_point", "fixed", "palm", "tool", (0, 0, 0.12))
    for name, child, side in (("grip", "left_finger", 1), ("grip_mirror", "right_finger", -1)):
        joint = add_joint(robot, name, "prismatic", "palm", child, (0, side * 0.045, 0.07))
        add(joint, "axis", xyz=(0, -side, 0))
        add(joint, "limit", lower=0, upper=0.04, velocity=0.1, effort=60)
        if name != "grip":
            add(joint, "mimic", joint="grip")


def cells(low: float, high: float) -> list[float]:
    count = round((high - low) / SPACING)
    return [low + (high - low) * (i + 0.5) / count for i in range(count)]


def seen_points() -> list[Point]:
    """What cameras see of a table, a carton, a ball, and the arm's own shoulder."""
    points = [(x, y, 0.0) for x in cells(0.15, 0.75) for y in cells(-0.6, 0.6) if abs(x - 0.5) > 0.15 or abs(y) > 0.1]
    xs, ys, zs = cells(0.35, 0.65), cells(-0.1, 0.1), cells(0, 0.5)
    for face in ((xs, ys, [0.5]), (xs, [-0.1, 0.1], zs), ([0.35, 0.65], ys, zs)):
        points += itertools.product(*face)
    for i in range(150):
        z, turn = 1 - (i + 0.5) / 75, i * math.pi * (3 - math.sqrt(5))
        out = 0.07 * math.sqrt(1 - z * z)
        points.append((0.5 + out * math.cos(turn), out * math.sin(turn), 0.57 + 0.07 * z))
    points += [(0.064 * math.cos(i / 3.2), 0.064 * math.sin(i / 3.2), z) for i in range(20) for z in cells(0.04, 0.14)]
    noise = random.Random(1)
    return [
        (x + noise.uniform(-NOISE, NOISE), y + noise.uniform(-NOISE, NOISE), z + noise.uniform(-NOISE, NOISE))
        for x, y, z in points
    ]


def write_ply(path: Path, points: list[Point]) -> None:
    properties = "".join(f"property float {axis}\n" for axis in "xyz")
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(points)}\n{properties}end_header\n"
    path.write_bytes(header.encode() + b"".join(struct.pack("<3f", *(round(v, 4) + 0.0 for v in p)) for p in points))


def write_robot(name: str, robot: ET.Element) -> None:
    ET.indent(robot)
    (FOLDER / "wren" / name).write_text(f'<?xml version="1.0"?>\n{ET.tostring(robot, encoding="unicode")}\n')


def twin_of(robot: ET.Element) -> ET.Element:
    """Two of the arm on one bench, from a macro that puts "left_" or "right_" before each name."""
    twin = ET.Element("robot", {"name": "twin_wren", "xmlns:xacro": "http://www.ros.org/wiki/xacro"})
    twin.extend(part for part in robot if part.tag not in ("link", "joint"))
    add(twin, "link", name="bench")
    macro = add(twin, "xacro:macro", name="arm", params="side y")
    macro.extend(copy.deepcopy(part) for part in robot if part.tag in ("link", "joint"))
    mount = add(macro, "joint", name="mount", type="fixed")
    add(mount, "child", link="base")
    add(mount, "origin", xyz="0 ${y} 0")
    for tag, key in (("link", "name"), ("joint", "name"), ("parent", "link"), ("child", "link"), ("mimic", "joint")):
        for element in macro.iter(tag):
            element.set(key, f"${{side}}_{element.get(key)}")
    add(mount, "parent", link="bench")
    add(twin, "xacro:arm", side="left", y=0.4)
    add(twin, "xacro:arm", side="right", y=-0.4)
    return twin


def write_depth_image(file: Path) -> None:
    """A carton on a table, in millimetres from 1.6 m above it. It is not compressed, so every zlib writes the same."""
    width, height = 80, 60
    depths = [[1400 if 40 <= u < 50 and 24 <= v < 36 else 1600 for u in range(width)] for v in range(height)]
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 16, 0, 0, 0, 0),
        b"IDAT" + zlib.compress(b"".join(struct.pack(f">x{width}H", *row) for row in depths), level=0),
        b"IEND",
    )
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    file.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))


def main() -> None:
    robot = ET.Element("robot", name="wren")
    robot.append(ET.Comment(" Written by ../generate.py: make changes there. "))
    for name, rgba in COLOURS.items():
        add(add(robot, "material", name=name), "color", rgba=rgba)
    add_links(robot)
    add_joints(robot)
    write_robot("wren.urdf", robot)
    write_robot("twin.urdf.xacro", twin_of(robot))

    # Up the outside, over the rim and down the inside: one closed, concave solid.
    walls = ((0.27, 0.37, 0, 0.03), (0.3, 0.4, 0.2, 0.03), (0.288, 0.388, 0.2, 0.024), (0.259, 0.359, 0.006, 0.024))
    write_stl(FOLDER / "bin.stl", loft([rounded(*ring) for ring in walls]))
    # A post on its base plate. The seam that is welded lies 2 mm from each.
    steps = ((0.14, 0), (0.14, 0.01), (0.098, 0.01), (0.098, 0.25))
    write_stl(FOLDER / "post.stl", loft([d_shape(*ring) for ring in steps]))
    write_ply(FOLDER / "sensed.ply", seen_points())
    write_depth_image(FOLDER / "depth.png")


if __name__ == "__main__":
    main()
