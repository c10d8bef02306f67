"""Tool paths: clearway's time and pace on the shared set, and how far other planners get."""

import json
import math
from collections.abc import Iterator
from types import ModuleType

import numpy as np

from . import greedy, tesseract
from .report import Row, median, number, paragraph, table
from .sampled_path import MAX_JUMP, SPACING, TURN, Progress, SampledPath, load_judge
from .session import CLEARWAY, QUICK_PROBLEMS, Problems, Results, Session, read_lines
from .toolpath_growth import growth

GREEDY = "Greedy tracking"
JUDGE_STEP = 0.003  # Radians between its collision samples, as on its own command line.
TRAJOPT_SECONDS = 30


def read_problems(session: Session) -> Problems:
    folder = session.data / "toolpaths"
    scenes = read_lines(folder / "problems.jsonl")
    if session.quick:
        scenes = scenes[:: math.ceil(len(scenes) / QUICK_PROBLEMS)]
    for scene in scenes:
        robot, follow = scene["robot"], scene["goal"]["follow"]
        packages = robot.get("packages", {})
        files = [(robot, key) for key in robot.keys() & {"model", "srdf"}] + [(packages, name) for name in packages]
        for holder, key in files + ([(follow, "file")] if isinstance(follow, dict) else []):
            holder[key] = str((folder / holder[key]).resolve())
    return session.write_problems("toolpaths", scenes)


def ours(session: Session, judge: ModuleType, results: Results) -> Iterator[str]:
    witness = json.loads((session.data / "toolpaths/witness.json").read_text("utf-8"))
    answers = {result["name"]: result for result in read_lines(results.file)}
    judged = list(results.solved)[:: session.judge_every]
    rows: list[Row] = []
    over_witness, faulty = [], 0
    for scene in results.problems.scenes:
        name, result = scene["name"], answers[scene["name"]]
        known = witness.get(name, math.nan)
        if name not in results.solved:
            status = "not solved every time" if result["status"] == "success" else f"`{result['status']}`"
            rows.append((name, status, "-", "-", "-", number(known, 3)))
            continue
        verdict = "not judged"
        if name in judged:
            session.note(f"judging {name}")
            faults = "; ".join(judge.faults(scene, results.problems.file.parent, result, JUDGE_STEP))
            verdict = faults or "no fault"
            if faults:
                faulty += 1
                session.faults.append(f"{name}: {faults}")
        begin, end = result["follow_times"]
        pace = judge.pace(scene, results.problems.file.parent, result) or math.nan
        if name in witness:
            over_witness.append(pace / known)
        times = (results.solved[name]["total_us"] / 1000, end - begin)
        rows.append((name, verdict, *map(number, times), number(pace, 3), number(known, 3)))
    yield paragraph(
        f"""`total_us` of `clearway bench`, the median of {session.repeats}, with the verdict of `judge_follow.py`. The
        pace is the time on the path over its length at `speed`, where it has one. The witness is a trajectory that is
        known to pass the judge."""
    )
    yield table(("Problem", "Verdict", "Planning, ms", "On the path, s", "Pace", "Witness's pace"), rows, labels=2)
    planning = [value / 1000 for value in results.values("total_us")]
    summary = (
        results.score(),
        f"{faulty} of {len(judged)}",
        number(median(planning)),
        number(max(planning, default=math.nan)),
        number(max(over_witness, default=math.nan), 3),
    )
    header = ("Solved", "With a fault", "Median, ms", "Greatest, ms", "Worst pace over the witness's")
    yield table(header, [summary], labels=0)


def described(progress: Progress) -> str:
    if not progress.stopped_by:
        return "finishes"
    return f"{progress.stopped_by} at {math.floor(100 * progress.share)}%" if progress.share else progress.stopped_by


def peers(session: Session, judge: ModuleType, results: Results) -> Iterator[str]:
    planners = tesseract.PLANNERS if session.tesseract else ()
    limit = 2 if session.quick else TRAJOPT_SECONDS
    finished: dict[str, list[bool]] = {name: [] for name in (GREEDY, *planners)}
    rows = []
    for scene in results.problems.scenes:
        session.note(f"{scene['name']}: {', '.join(finished)}")
        path = SampledPath(judge, scene)
        first = greedy.nearest_solution(path)
        progress = Progress(0, "no first solution") if first is None else path.progress(greedy.track(path, first))
        finished[GREEDY].append(not progress.stopped_by)
        row = [scene["name"], str(len(path.poses)), described(progress)]
        if planners:
            seed = np.array(list(greedy.track(path, path.start if first is None else first, clamped=True)))
        for planner in planners:
            if answer := tesseract.plan(session, planner, path, seed, limit):
                finished[planner].append(not answer[0].stopped_by)
            row += [described(answer[0]), number(1000 * answer[1])] if answer else ["-", "-"]
        rows.append(row)
    scores = {name: f"{sum(found)} of {len(found)}" for name, found in finished.items()}
    rows.append(["Finished", "", scores[GREEDY], *(cell for planner in planners for cell in (scores[planner], ""))])
    yield paragraph(
        f"""Other planners get an easier problem: to reach the path's poses, and more between them so that none are over
        {SPACING * 1000:g} mm or {TURN:g} rad apart, with no move from the start and no timing. Pinocchio and Coal check
        each answer at those samples alone, for the tolerance, joint limits, collisions and a jump of a joint by over
        {MAX_JUMP:g} rad. A share is of the samples. Greedy tracking is damped least squares from the collision-free IK
        solution nearest the start, of those found from {greedy.RESTARTS + 1} seeds. It is written in Python, so it is
        not timed."""
    )
    if planners:
        yield paragraph(
            f"""Tesseract's planners run once, with the default profiles of its Python package and its own collision
            checks, on convex hulls. The time is that of `solve`. Descartes checks collisions at the samples only. It
            runs on the UR5e, with Tesseract's closed-form IK, and tries either a free axis every 15° or else every
            winding of the joints. TrajOpt also checks between the samples. It begins with greedy tracking's whole
            path, clamped to the joint limits, and has 200 iterations or {limit} s."""
        )
    timed = (cell for planner in planners for cell in (planner, "ms"))
    yield table(("Problem", "Samples", GREEDY, *timed), rows)


def toolpaths(session: Session) -> Iterator[str]:
    judge = load_judge(session.data)
    results = session.measure("toolpaths", {CLEARWAY: session.bench(read_problems(session))})[CLEARWAY]
    yield from ours(session, judge, results)
    yield from peers(session, judge, results)
    yield from growth(session)
