"""Paths and trajectories on the shared problems, and what an outside judge makes of them."""

import functools
import re
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from .plot import plot_solved
from .report import mean, median, milliseconds, number, paragraph, percent, ratio, table
from .session import CLEARWAY, ROBOTS, BenchmarkError, Job, Results, Session, run

BASELINE = "OMPL + FCL"
OMPL_SEARCH = "ompl:RRTConnect"
BASELINE_EVERY = {"panda": 1, "ur5": 10, "fetch": 10, "baxter": 10}
SETS = ("panda", "panda-pose", "ur5", "ur5-pose", "fetch", "baxter")
REFINED_SETS = ("panda", "panda-pose")
REFINE = ("--refine", "0.04")
JUDGES = 2


def robot_of(name: str) -> str:
    """A set's robot, which is also the name of the set that has the same problems with joint goals."""
    return name.removesuffix("-pose")


@functools.cache
def find_paths(session: Session, robot: str) -> dict[str, Results]:
    """By planner."""
    problems = session.problems(robot)
    title = f"paths-{robot}"
    results = session.measure(title, {CLEARWAY: session.bench(problems, "--path-only"), **session.peer_jobs(problems)})
    if session.with_ompl:
        limit = ("--timeout", "1") if session.quick else ()
        slow = {
            OMPL_SEARCH: session.bench(problems, "--path-only", "--planner", OMPL_SEARCH, *limit),
            BASELINE: Job([session.program("baseline"), *limit], session.problems(robot, BASELINE_EVERY[robot])),
        }
        results |= session.measure(title, slow, repeats=1)
    return results


@functools.cache
def find_trajectories(session: Session) -> tuple[dict[str, Results], dict[str, dict[str, Results]]]:
    """Clearway's results by set, and the untimed paths to the joint goals that each peer found meanwhile."""
    ours, peers = {}, {}
    for name in SETS:
        problems = session.problems(name)
        others = session.peer_jobs(session.problems(robot_of(name)))
        peers[name] = session.measure(f"trajectories-{name}", {CLEARWAY: session.bench(problems), **others})
        ours[name] = peers[name].pop(CLEARWAY)
        if name in REFINED_SETS:
            refined = session.measure(f"refined-{name}", {CLEARWAY: session.bench(problems, *REFINE)}, repeats=1)
            ours[f"{name}, `{' '.join(REFINE)}`"] = refined[CLEARWAY]
    return ours, peers


def paths(session: Session) -> Iterator[str]:
    by_robot = {robot: find_paths(session, robot) for robot in ROBOTS}
    yield paragraph(
        f"""`path_us` and `path_length` of `clearway bench --path-only`, over the problems solved. Clearway and the
        peers take turns, {session.repeats} times over, and each problem counts with its median time. `{OMPL_SEARCH}`
        (OMPL's search with clearway's checks and proof) and the {BASELINE} baseline run once."""
    )
    yield table(
        ("Set", "Planner", "Solved", "Median, ms", "Mean, ms", "Mean length"),
        [
            (robot, name, r.score(), *milliseconds(r, "path_us"), number(mean(r.values("path_length")), 2))
            for robot, planners in by_robot.items()
            for name, r in planners.items()
        ],
        labels=2,
    )
    ratios = [
        (
            robot,
            name,
            str(len(planners[CLEARWAY].shared_with(theirs))),
            ratio(median, planners[CLEARWAY], theirs, "path_us"),
            ratio(mean, planners[CLEARWAY], theirs, "path_us"),
            ratio(mean, planners[CLEARWAY], theirs, "path_length"),
        )
        for robot, planners in by_robot.items()
        for name, theirs in planners.items()
        if name not in (CLEARWAY, OMPL_SEARCH)
    ]
    if ratios:
        yield "Clearway's figure over the other's, on the problems that both solve:"
        yield table(("Set", "Against", "Problems", "Median time", "Mean time", "Mean length"), ratios, labels=2)
    plotted = {robot: {n: r for n, r in planners.items() if n != OMPL_SEARCH} for robot, planners in by_robot.items()}
    plot_solved(plotted, session.out / "solved.svg")
    yield "![Problems solved against time](solved.svg)"


def trajectories(session: Session) -> Iterator[str]:
    ours, peers = find_trajectories(session)
    yield paragraph(
        f"""`total_us` and `duration` of `clearway bench`, over the problems solved. Each problem counts with its median
        of {session.repeats}, but refined sets run once. A ratio is of medians, to the peer's untimed path to the joint
        goal, measured in turn with it, on the problems that both solve."""
    )
    yield table(
        ("Set", "Solved", "Median, ms", "Mean, ms", *(f"Ratio to {p}" for p in session.peers), "Mean duration, s"),
        [
            (
                name,
                results.score(),
                *milliseconds(results, "total_us"),
                *(
                    ratio(median, results, peers[name][peer], "total_us", "path_us") if peers.get(name) else "-"
                    for peer in session.peers
                ),
                number(mean(results.values("duration")), 3),
            )
            for name, results in ours.items()
        ],
    )


@dataclass(frozen=True)
class Verdict:
    last_line: str
    judged: int
    faulty: int
    colliding: int


def judge(session: Session, results: Results) -> Verdict:
    script = session.data / "tools" / "judge.py"
    command = [sys.executable, script, "--every", str(session.judge_every), results.problems.file, results.file]
    session.note(f"judging {results.file.stem}")
    text = run([str(word) for word in command], statuses=(0, 1))
    results.file.with_suffix(".judge.txt").write_text(text, "utf-8")
    *faults, last_line = text.splitlines() or [""]
    counts = re.search(r"(\d+) judged, (\d+) with a fault$", last_line)
    if not counts:
        raise BenchmarkError(f"the judge gave no verdict; to see why, run: {' '.join(map(str, command))}")
    return Verdict(last_line, int(counts[1]), int(counts[2]), sum(" hits " in fault for fault in faults))


def collisions(session: Session) -> Iterator[str]:
    untimed = {(robot, name): r for robot in ROBOTS for name, r in find_paths(session, robot).items()}
    timed, _ = find_trajectories(session)
    with ThreadPoolExecutor(JUDGES) as pool:
        verdicts = list(pool.map(functools.partial(judge, session), [*untimed.values(), *timed.values()]))
    on_paths = dict(zip(untimed, verdicts[: len(untimed)], strict=True))
    on_trajectories = dict(zip(timed, verdicts[len(untimed) :], strict=True))
    for (robot, name), verdict in on_paths.items():
        if verdict.faulty and name in (CLEARWAY, OMPL_SEARCH):
            session.faults.append(f"paths of {name} on {robot}: {verdict.last_line}")
    session.faults.extend(f"trajectories on {name}: {v.last_line}" for name, v in on_trajectories.items() if v.faulty)

    which = "every answer" if session.judge_every == 1 else f"one answer in {session.judge_every}"
    yield f"`judge.py` samples {which} on the robot's own collision geometry, with Pinocchio and Coal."
    yield table(
        ("Set", "Planner", "Paths judged", "With a fault", "Share", "Of those, collisions"),
        [
            (robot, name, str(v.judged), str(v.faulty), percent(v.faulty, v.judged), str(v.colliding))
            for (robot, name), v in on_paths.items()
        ],
        labels=2,
    )
    rows = [(name, verdict.last_line) for name, verdict in on_trajectories.items()]
    yield table(("Clearway's trajectories", "The judge's last line"), rows, labels=2)
