"""The Panda's problems in harder worlds: as one large mesh, and among many more obstacles."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from . import tessellate
from .report import mean, median, milliseconds, number, paragraph, ratio, table
from .robot import Arm, Array, BallCover
from .session import BenchmarkError, Json, Session, read_lines

PLAIN = "plain"
MESH_EVERY = {1_000: 1, 100_000: 7}  # By triangles. A large mesh takes 5 MB.
CLUTTER_FACTORS = (10, 100)
CLEARANCE = 0.005  # Between the balls that stand in for the shapes. The shapes are about 5 cm farther apart.
# New obstacles fill a ball around the Panda's shoulder, from which its fingers reach about a metre.
CLUTTER_CENTRE = (0.0, 0.0, 0.33)
CLUTTER_RADIUS = 1.5
CLUTTER_SIZES = (0.02, 0.08)


def meshes(session: Session) -> Iterator[str]:
    rows = []
    for count, every in MESH_EVERY.items():
        session.note(f"making meshes of {count} triangles")
        plain = session.problems("panda", every)
        scenes, counts = [], []
        for index, scene in enumerate(plain.scenes):
            triangles = tessellate.merge(scene["obstacles"], count)
            file = session.scratch(f"meshes/{count}-{index}.stl")
            tessellate.write_stl(triangles, file)
            scenes.append(scene | {"obstacles": [{"name": "merged", "mesh": {"file": str(file)}}]})
            counts.append(len(triangles))
        merged = session.write_problems(f"panda-mesh-{count}", scenes)
        jobs = {PLAIN: session.bench(plain, "--path-only"), "mesh": session.bench(merged, "--path-only")}
        results = session.measure(f"meshes-{count}", jobs)
        labels = ("Primitives", f"The same as {min(counts):,} to {max(counts):,} triangles")
        rows += [
            (
                label,
                r.score(),
                *milliseconds(r, "search_us"),
                *(ratio(average, r, results[PLAIN], "search_us") for average in (median, mean)),
                number(median(r.values("prepare_us")) / 1000),
            )
            for label, r in zip(labels, results.values(), strict=True)
        ]
    yield paragraph(
        """The panda problems with each scene's obstacles merged into one mesh, evenly tessellated, with cylinders
        inscribed. Search is `path_us` less `prepare_us`. Ratios are to primitives, on the problems solved both ways."""
    )
    header = ("Search median, ms", "Search mean, ms", "Ratio of medians", "Ratio of means", "Preparation median, ms")
    yield table(("Obstacles", "Solved", *header), rows)


def small_shape(kind: int, size: Array) -> tuple[Json, float]:
    """A box, a cylinder or a sphere, and the radius of a ball around it."""
    x, y, z = size.tolist()
    if kind == 0:
        return {"box": {"size": [x, y, z]}}, math.hypot(x, y, z) / 2
    if kind == 1:
        return {"cylinder": {"radius": x / 2, "length": z}}, math.hypot(x, z) / 2
    return {"sphere": {"radius": x / 2}}, x / 2


def scatter(swept: Array, seed: int) -> Iterator[Json]:
    """Small obstacles without end, each at least CLEARANCE from the balls of a `BallCover.sweep`."""
    random, batch = np.random.default_rng(seed), 1024
    tree = KDTree(swept, balanced_tree=False, compact_nodes=False)
    keep_out = CLEARANCE + BallCover.RADIUS + BallCover.STEP / 2
    names = (f"clutter_{i}" for i in itertools.count())
    while True:
        offsets = random.uniform(-1, 1, (batch, 3))
        centres = (CLUTTER_CENTRE + CLUTTER_RADIUS * offsets[np.linalg.norm(offsets, axis=1) <= 1]).round(4)
        distances, _ = tree.query(centres, distance_upper_bound=keep_out + CLUTTER_SIZES[1])
        kinds = random.integers(3, size=batch)
        sizes = random.uniform(*CLUTTER_SIZES, (batch, 3)).round(3)
        turns = random.uniform(-math.pi, math.pi, (batch, 3)).round(3)
        for centre, distance, kind, size, rpy in zip(centres, distances, kinds, sizes, turns, strict=False):
            shape, radius = small_shape(kind, size)
            if distance - radius > keep_out:
                yield {"name": next(names), **shape, "pose": {"xyz": centre.tolist(), "rpy": rpy.tolist()}}


def clutter(session: Session) -> Iterator[str]:
    plain = session.problems("panda")
    jobs = {PLAIN: session.bench(plain, "--path-only")}
    found = read_lines(session.measure("clutter-paths", jobs, repeats=1)[PLAIN].file)
    solved = [(scene, result) for scene, result in zip(plain.scenes, found, strict=True) if "path" in result]
    if not solved:
        raise BenchmarkError("no plain problem was solved, so there is no path to keep clear")
    session.note("scattering obstacles")
    cover = BallCover(Arm(Path(plain.scenes[0]["robot"]["model"]), solved[0][1]["joint_names"]))
    scenes: dict[int, list[Json]] = {factor: [] for factor in CLUTTER_FACTORS}
    for seed, (scene, result) in enumerate(solved):
        count = len(scene["obstacles"])
        new = itertools.islice(scatter(cover.sweep(np.array(result["path"])), seed), count * (max(scenes) - 1))
        obstacles = [*scene["obstacles"], *new]
        for factor, cluttered in scenes.items():
            cluttered.append(scene | {"obstacles": obstacles[: count * factor]})
    for factor, cluttered in scenes.items():
        problems = session.write_problems(f"panda-clutter-{factor}", cluttered)
        jobs[f"{factor} times"] = session.bench(problems, "--path-only")
    results = session.measure("clutter", jobs)

    yield paragraph(
        f"""`path_us`, which includes preparing the obstacles, on the panda problems with more of them. The new ones are
        boxes, cylinders and spheres of {CLUTTER_SIZES[0] * 100:g} to {CLUTTER_SIZES[1] * 100:g} cm, scattered evenly
        within {CLUTTER_RADIUS:g} m of the shoulder, but clear of the path that clearway found in the plain scene
        (by covering balls, which leaves the nearest some 5 to 8 cm away). Ratios are to the plain scenes, on the
        problems solved both ways."""
    )
    header = ("Median, ms", "Mean, ms", "Ratio of medians", "Ratio of means", "Preparation median, ms")
    yield table(
        ("Scenes", "Mean obstacles", "Solved", *header),
        [
            (
                name,
                number(mean([len(scene["obstacles"]) for scene in r.problems.scenes]), 0),
                r.score(),
                *milliseconds(r, "path_us"),
                *(ratio(average, r, results[PLAIN], "path_us") for average in (median, mean)),
                number(median(r.values("prepare_us")) / 1000),
            )
            for name, r in results.items()
        ],
    )
