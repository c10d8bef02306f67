"""The Panda's problems with their obstacles as a sensor would give them: as points."""

import json
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from . import tessellate
from .report import mean, median, milliseconds, number, paragraph, ratio, table
from .session import BenchmarkError, Json, Session, run
from .tessellate import Array

POINTS = 100_000
RADIUS = 0.005
EVERY = 2  # A cloud takes 1.2 MB.
PLAIN = "Primitives"


def inset(body: Json) -> Json:
    """The shape that the centres of balls lie on, if the balls touch the body's surface from within."""
    if "box" in body:
        return body | {"box": {"size": [max(side - 2 * RADIUS, 0) for side in body["box"]["size"]]}}
    if "cylinder" in body:
        radius, length = body["cylinder"]["radius"], body["cylinder"]["length"]
        return body | {"cylinder": {"radius": max(radius - RADIUS, 0), "length": max(length - 2 * RADIUS, 0)}}
    raise BenchmarkError(f"obstacle '{body['name']}' is neither a box nor a cylinder, so it cannot be sampled")


def face_areas(body: Json) -> Array:
    """Of each pair of a box's faces, or of a cylinder's side and its caps."""
    if "box" in body:
        x, y, z = body["box"]["size"]
        return 2 * np.array([y * z, z * x, x * y], dtype=np.float64)
    radius, length = body["cylinder"]["radius"], body["cylinder"]["length"]
    return np.array([math.tau * radius * length, math.tau * radius**2], dtype=np.float64)


def surface_points(body: Json, count: int, random: np.random.Generator) -> Array:
    areas = face_areas(body)
    faces = random.choice(len(areas), count, p=areas / areas.sum())
    ends = random.choice((-0.5, 0.5), count)
    points = random.uniform(-0.5, 0.5, (count, 3))
    if "box" in body:
        points[np.arange(count), faces] = ends
        points *= body["box"]["size"]
    else:
        angle = math.tau * points[:, 0]
        out = body["cylinder"]["radius"] * np.where(faces == 0, 1, np.sqrt(points[:, 1] + 0.5))
        along = body["cylinder"]["length"] * np.where(faces == 0, points[:, 2], ends)
        points = np.stack([out * np.cos(angle), out * np.sin(angle), along], axis=1)
    return tessellate.place(points, body.get("pose", {}))


def sample(obstacles: list[Json], seed: int) -> Array:
    """POINTS points, spread evenly at random over all the surfaces, in no order."""
    random = np.random.default_rng(seed)
    bodies = [inset(body) for body in obstacles]
    areas = np.array([face_areas(body).sum() for body in bodies])
    counts = random.multinomial(POINTS, areas / areas.sum())
    points = np.concatenate([surface_points(b, count, random) for b, count in zip(bodies, counts, strict=True)])
    return points[random.permutation(POINTS)]


def write_ply(points: Array, file: Path) -> None:
    properties = "".join(f"property float {axis}\n" for axis in "xyz")
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(points)}\n{properties}end_header\n"
    file.write_bytes(header.encode() + points.astype("<f4").tobytes())


def depth_images(session: Session, scene: Json) -> Iterator[str]:
    session.note("timing a depth image")
    file = session.scratch("clouds/depth.json")
    file.write_text(json.dumps(scene), "utf-8")
    found = json.loads(run([session.program("depth_image"), file]))
    yield paragraph(
        f"""A 640 x 480 depth image of the Panda on a floor, with {found["removed"]:,} pixels on the robot or within
        20 mm of it. `without_robot` alone takes {number(found["without_robot_us"] / 1000)} ms on its points.
        Preparation is what the first plan or checker that uses the obstacle adds. Each time is the median of 11."""
    )
    cases = {"Points": "", "With unseen space, 1.6 x 1.6 x 1.2 m in 20 mm cells": "unseen_"}
    yield table(
        ("Depth image", "To an obstacle, ms", "With preparation, ms"),
        [
            (name, *(number(found[key + stat] / 1000) for stat in ("add_us", "prepared_us")))
            for name, key in cases.items()
        ],
    )


def clouds(session: Session) -> Iterator[str]:
    session.note(f"sampling clouds of {POINTS} points")
    plain = session.problems("panda", EVERY)
    scenes = []
    for index, scene in enumerate(plain.scenes):
        file = session.scratch(f"clouds/{index}.ply")
        write_ply(sample(scene["obstacles"], index), file)
        scenes.append(scene | {"obstacles": [{"name": "seen", "points": {"file": str(file), "radius": RADIUS}}]})
    problems = {PLAIN: plain, f"{POINTS:,} points": session.write_problems("panda-clouds", scenes)}
    results = session.measure("clouds", {name: session.bench(some, "--path-only") for name, some in problems.items()})
    one_search = median(results[PLAIN].values("search_us"))

    yield paragraph(
        f"""Every other panda problem, with each scene's obstacles replaced by one cloud: balls of {RADIUS * 1000:g} mm
        radius, spread at random over all their surfaces and touching them from within, so that each problem keeps its
        answer. Search is `path_us` less `prepare_us`. Ratios are to primitives, on the problems solved both ways. The
        last column is the median preparation over the median search on primitives."""
    )
    header = ("Search median, ms", "Search mean, ms", "Ratio of medians", "Ratio of means", "Preparation median, ms")
    yield table(
        ("Obstacles", "Solved", *header, "Preparation, in searches"),
        [
            (
                name,
                r.score(),
                *milliseconds(r, "search_us"),
                *(ratio(average, r, results[PLAIN], "search_us") for average in (median, mean)),
                number(median(r.values("prepare_us")) / 1000),
                number(median(r.values("prepare_us")) / one_search),
            )
            for name, r in results.items()
        ],
    )
    yield from depth_images(session, plain.scenes[0])
