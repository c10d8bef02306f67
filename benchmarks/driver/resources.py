"""What it costs to load a robot, and what a second thread gains."""

import hashlib
import json
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .report import median, number, paragraph, table
from .robot import mesh_files
from .session import ROBOTS, Command, Session, run

FRESH_PROCESSES = 9
THREAD_COPIES = 20


def loading(session: Session) -> Iterator[str]:
    processes = 1 if session.quick else FRESH_PROCESSES
    rows = []
    for robot in ROBOTS:
        session.note(f"loading {robot}")
        scene = session.problems(robot).scenes[0]
        file, memory = session.scratch(f"{robot}.json"), session.scratch(f"{robot}.memory.txt")
        file.write_text(json.dumps(scene), "utf-8")
        meshes = mesh_files(Path(scene["robot"]["model"]))
        plan: Command = [session.clearway, "plan", file]
        # A process inherits its parent's peak, so a small parent has to measure it.
        run(["time", "-q", "-f", "%M", "-o", memory, *plan])
        peak = int(memory.read_text("utf-8")) * 1024 / 1e6
        loads, wholes, theirs = [], [], []
        for _ in range(processes):
            began = time.perf_counter()
            printed = run(plan)
            wholes.append((time.perf_counter() - began) * 1000)
            loads.append(json.loads(printed)["stats"]["load_us"] / 1000)
            reference = json.loads(run([session.program("load_meshes"), *meshes]))
            theirs.append(reference["load_us"] / 1000)
        load, whole, usual = median(loads), median(wholes), median(theirs)
        figures = (usual, load, load / usual, whole, whole / usual, peak)
        rows.append((robot, f"{reference['triangles']:,}", *map(number, figures)))
    yield paragraph(
        f"""`clearway plan` on the set's first problem, against assimp reading each of the robot's mesh files once and
        FCL building an OBBRSS tree for it. Loading is `load_us`. The whole is the wall time from the start of the
        process to its exit, on as many threads as it uses, while the time of assimp and FCL leaves out starting theirs.
        Each is the median of {processes} fresh processes. Memory is the peak resident size of `clearway plan`."""
    )
    header = ("assimp + FCL, ms", "Loading, ms", "Ratio", "Whole plan, ms", "Ratio", "Peak memory, MB")
    yield table(("Robot", "Triangles", *header), rows)


def digest(results: Path) -> str:
    """Of everything but the stats."""
    hashed = hashlib.sha256()
    with results.open(encoding="utf-8") as lines:
        for line in lines:
            hashed.update(json.dumps(json.loads(line) | {"stats": None}).encode())
    return hashed.hexdigest()


def threads(session: Session) -> Iterator[str]:
    copies = 2 if session.quick else THREAD_COPIES
    problems = session.write_problems("panda-repeated", session.problems("panda").scenes * copies)
    results, other = session.scratch("results/threads.jsonl"), session.scratch("results/processes.jsonl")
    rows = []
    for name, options in (("Paths", ["--path-only"]), ("Trajectories", [])):
        session.note(f"threads: {name.lower()}")
        seconds: dict[int, list[float]] = {1: [], 2: []}
        digests, side_by_side = set(), []
        for _ in range(session.repeats):
            for count, times in seconds.items():
                times.append(session.bench(problems, *options, "--threads", str(count)).run(results))
                digests.add(digest(results))
            with ThreadPoolExecutor(2) as pool:
                side_by_side.append(max(pool.map(session.bench(problems, *options).run, (results, other))))
        one, two = (len(problems.scenes) / median(times) for times in seconds.values())
        ceiling = 2 * median(seconds[1]) / median(side_by_side)
        rows.append((name, *map(number, (one, two, two / one, ceiling)), "yes" if len(digests) == 1 else "NO"))
        if len(digests) > 1:
            session.faults.append(f"{name.lower()} differ between runs on one thread and on two")
    results.unlink()
    other.unlink()
    yield paragraph(
        f"""Problems a second of `clearway bench --threads N` on {copies} copies of the panda set, by the wall time of
        the whole process (median of {session.repeats}). Results are compared apart from their `stats`. Two processes of
        one thread each, side by side, show what the machine allows."""
    )
    yield table(("Finding", "1 thread", "2 threads", "Ratio", "Two processes", "Same results"), rows)
