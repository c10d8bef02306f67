"""Whether time and memory grow in step with the input."""

import itertools
import json
import math
import resource
import struct
from collections.abc import Callable, Iterator
from pathlib import Path

from .report import number, paragraph, table
from .session import Json, Session, run

Arguments = list[str | Path]
FACTORS = (1, 10, 100)
REPEATS = 5
LONG_RUN_MS = 2000


def link(index: int) -> str:
    geometry = '<geometry><sphere radius="0.01"/></geometry>'
    return f'<link name="l{index}"><collision>{geometry}</collision></link>\n'


def joint(index: int | str, parent: int | str, kind: str) -> str:
    return f"""<joint name="j{index}" type="{kind}"><parent link="l{parent}"/><child link="l{index}"/>
<origin xyz="0.05 0 0"/><axis xyz="0 0 1"/><limit lower="-1" upper="1" velocity="1" effort="1"/></joint>\n"""


def write(file: Path, text: str) -> Path:
    file.write_text(text, "utf-8")
    return file


def chain(file: Path, links: int, movable: int) -> Path:
    """A straight row of balls, with its movable joints spread evenly along it."""
    every = (links - 1) // movable
    kinds = ("revolute" if i % every == 0 and i <= every * movable else "fixed" for i in range(1, links))
    joints = "".join(joint(i, i - 1, kind) for i, kind in enumerate(kinds, 1))
    return write(file.with_suffix(".urdf"), f'<robot name="chain">{"".join(map(link, range(links)))}{joints}</robot>')


def scene(file: Path, links: int = 8, obstacles: list[Json] | None = None) -> Path:
    """Seven joints turn a little, far from any obstacle, so that the search is no part of the cost."""
    names = [f"j{(links - 1) // 7 * i}" for i in range(1, 8)]
    document = {
        "robot": {"model": chain(file, links, 7).name},
        "limits": {"acceleration": 10, "jerk": 500},
        "obstacles": obstacles or [],
        "start": dict.fromkeys(names, 0),
        "goal": {"joints": dict.fromkeys(names, 0.1)},
    }
    return write(file.with_suffix(".json"), json.dumps(document))


def links_read(file: Path, count: int) -> Arguments:
    return ["fk", chain(file, count, count - 1), "--json"]


def links_planned(file: Path, count: int) -> Arguments:
    return ["plan", scene(file, links=count), "--timeout", "600"]


def triangles(file: Path, count: int) -> Arguments:
    """A closed ring above the robot."""
    side = max(3, round(math.sqrt(count / 2)))

    def corner(i: int, j: int) -> bytes:
        around, across = (2 * math.pi * (k % side) / side for k in (i, j))
        radius = 1 + 0.2 * math.cos(across)
        return struct.pack("<3f", radius * math.cos(around), radius * math.sin(around), 1 + 0.2 * math.sin(across))

    grid = [[corner(i, j) for j in range(side + 1)] for i in range(side + 1)]
    with file.with_suffix(".stl").open("wb") as stl:
        stl.write(struct.pack("<80xI", 2 * side * side))
        for near, far in itertools.pairwise(grid):
            for j in range(side):
                for face in (near[j] + far[j] + far[j + 1], near[j] + far[j + 1] + near[j + 1]):
                    stl.write(bytes(12) + face + bytes(2))
    return ["plan", scene(file, obstacles=[{"name": "ring", "mesh": {"file": file.with_suffix(".stl").name}}])]


def obstacles(file: Path, count: int) -> Arguments:
    places = ([i % 20 / 10, i // 20 % 20 / 10, 1 + i // 400 / 10] for i in range(count))
    boxes: list[Json] = [
        {"name": f"b{i}", "box": {"size": [0.05] * 3}, "pose": {"xyz": xyz}} for i, xyz in enumerate(places)
    ]
    return ["plan", scene(file, obstacles=boxes)]


def world_models(file: Path, count: int) -> Arguments:
    box = "<geometry><box><size>0.05 0.05 0.05</size></box></geometry>"
    crate = f'<link name="l"><collision name="c">{box}</collision></link>'
    poses = (f"<pose>{i % 20 / 10} {i // 20 % 20 / 10} {1 + i // 400 / 10} 0 0 0</pose>" for i in range(count))
    models = "".join(f'<model name="m{i}">{pose}{crate}</model>\n' for i, pose in enumerate(poses))
    world = write(file.with_suffix(".sdf"), f'<sdf version="1.7"><world name="w">{models}</world></sdf>')
    return ["plan", scene(file, obstacles=[{"name": "room", "world": {"file": world.name}}])]


def points(file: Path, count: int) -> Arguments:
    """One smooth move to the goal, with a point every 10 ms."""
    duration = count / 100

    def point(u: float) -> Json:
        return {
            "time_from_start": round(u * duration, 2),
            "positions": [0.1 * u**3 * (10 - 15 * u + 6 * u**2)] * 7,
            "velocities": [3 * u**2 * (1 - u) ** 2 / duration] * 7,
            "accelerations": [6 * u * (1 - u) * (1 - 2 * u) / duration**2] * 7,
        }

    trajectory = {"joint_names": [f"j{i}" for i in range(1, 8)], "points": [point(i / count) for i in range(count + 1)]}
    return ["check", scene(file), write(file.with_suffix(".points.json"), json.dumps(trajectory))]


def macro_calls(file: Path, count: int) -> Arguments:
    macro = f'<xacro:macro name="part" params="i"><link name="l${{i}}"/>{joint("${i}", "${i - 1}", "revolute")}'
    calls = "".join(f'<xacro:part i="{i + 1}"/>\n' for i in range(count))
    text = f'<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">{macro}</xacro:macro>{calls}</robot>'
    return ["expand", write(file.with_suffix(".xacro"), text)]


# What grows, its usual size, the size that stands for none, and what writes the input.
INPUTS: tuple[tuple[str, int, int, Callable[[Path, int], Arguments]], ...] = (
    ("Links, `fk`", 50, 2, links_read),
    ("Links, `plan`", 40, 8, links_planned),
    ("Triangles, `plan`", 10_000, 18, triangles),
    ("Obstacles, `plan`", 500, 1, obstacles),
    ("SDF models, `plan`", 100, 1, world_models),
    ("Points, `check`", 1_000, 30, points),
    ("Macro calls, `expand`", 200, 1, macro_calls),
)


def cost(session: Session, arguments: Arguments) -> tuple[float, float]:
    """The least CPU time in ms, and the least peak memory in MB, of several runs."""
    memory = session.scratch("growth/memory.txt")
    # A process inherits its parent's peak, so a small parent has to measure it. Its own clock is too coarse.
    command: Arguments = ["time", "-q", "-f", "%M", "-o", memory, session.clearway, *arguments]
    times, peaks = [], []
    for _ in range(1 if session.quick else REPEATS):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        run(command)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime))
        peaks.append(int(memory.read_text("utf-8")) * 1024 / 1e6)
        if times[-1] > LONG_RUN_MS:
            break
    return min(times), min(peaks)


def growth(session: Session) -> Iterator[str]:
    factors = FACTORS[:2] if session.quick else FACTORS
    rows = []
    for label, usual, least, make in INPUTS:
        session.note(f"growth: {label}")
        sizes = (least, *(usual * factor for factor in factors))
        costs = [cost(session, make(session.scratch(f"growth/{make.__name__}-{size}"), size)) for size in sizes]
        row = [label, f"{usual:,}"]
        for floor, *values in zip(*costs, strict=True):
            added = [max(value - floor, 0) for value in values]
            row += [number(floor, 0), " / ".join(number(value, 1 if value < 100 else 0) for value in added)]
        rows.append(row)
    yield paragraph(
        f"""CPU time (user and system) and peak resident memory of the whole command, on generated input: the least of
        {1 if session.quick else REPEATS} runs, or one run if it takes over {LONG_RUN_MS // 1000} s. The floor is the
        cost of a tiny input. What is added to it is given at {" / ".join(map(str, factors))} times the usual size."""
    )
    yield table(("Input", "Usual size", "Floor, ms", "Added, ms", "Floor, MB", "Added, MB"), rows)
