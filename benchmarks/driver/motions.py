"""How quick, how clear of obstacles and how repeatable the motions are, and how soon a bad goal is refused."""

import functools
import math
import random
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from .planning import JUDGES, SETS, robot_of
from .report import Row, median, number, paragraph, percent, table
from .session import CLEARWAY, BenchmarkError, Job, Json, Results, Session, read_lines, run

POSE_SETS = tuple(name for name in SETS if name != robot_of(name))
TOOL_LINKS = {"panda": "panda_hand", "ur5": "ee_link", "fetch": "gripper_link", "baxter": "right_gripper"}
REFINED_SET = "panda"
REFINE = ("--refine", "0.005")
SEEDS = 4
GOAL_SHIFT = 1e-3  # In metres.
DISTINCT = 0.5  # Two configurations count as different if any joint differs by more radians than this.
REFUSALS = 20  # Problems a set. More of them steady the median, but each may take the whole timeout.


def quality_row(session: Session, title: str, link: str, results: Results) -> Row:
    script = session.data / "tools" / "quality.py"
    options = ("--every", str(session.judge_every), "--link", link)
    if not results.solved:
        raise BenchmarkError(f"no problem of {title} was solved, so there is no motion to measure")
    session.note(f"measuring {results.file.stem}")
    text = run([sys.executable, script, results.problems.file, results.file, *options])
    try:
        found = {name: float(value) for name, value in (line.rsplit(": ", 1) for line in text.splitlines())}
        return (
            title,
            results.score(),
            str(math.ceil(len(results.solved) / session.judge_every)),
            number(found["duration / floor"]),
            number(found["median clearance, mm"], 1),
            f"{found['keeps clear']:.1%}",
            number(found["tool path, median"]),
        )
    except (KeyError, ValueError) as error:
        raise BenchmarkError(f"{script} did not print the figures expected of it: {error!r}\n{text}") from error


def quality(session: Session) -> Iterator[str]:
    titles, links, planned = [], [], []
    for name, options in (*((name, ()) for name in SETS), (REFINED_SET, REFINE)):
        job = session.bench(session.problems(name), *options)
        titles.append(f"{name}, `{' '.join(options)}`" if options else name)
        links.append(TOOL_LINKS[robot_of(name)])
        label = f"motions-{name}-refined" if options else f"motions-{name}"
        planned.append(session.measure(label, {CLEARWAY: job}, repeats=1)[CLEARWAY])
    # Only now, since other work would take from the time that refining is given.
    with ThreadPoolExecutor(JUDGES) as pool:
        rows = list(pool.map(functools.partial(quality_row, session), titles, links, planned))
    yield paragraph(
        """By `quality.py`, with Pinocchio and Coal. The floor is the least time from the start to the motion's own end
        with no obstacles, and the ratio to it is of sums. A motion keeps clear if it stays 10 mm from every obstacle,
        or 80% of the clearance at its nearer end if that is less. The tool path is the median of its length over the
        straight line between its ends."""
    )
    yield table(
        ("Set", "Solved", "Measured", "Duration over the floor", "Median clearance, mm", "Keeps clear", "Tool path"),
        rows,
    )


def with_goal_at(scene: Json, xyz: Sequence[float]) -> Json:
    goal = scene["goal"]
    return scene | {"goal": goal | {"pose": goal["pose"] | {"xyz": list(xyz)}}}


def with_shifted_goal(scene: Json) -> Json:
    """In a direction that is random, but the same in every run."""
    generator = random.Random(scene["name"])
    direction = [generator.gauss(0, 1) for _ in range(3)]
    scale = GOAL_SHIFT / math.hypot(*direction)
    return with_goal_at(scene, [x + scale * d for x, d in zip(scene["goal"]["pose"]["xyz"], direction, strict=True)])


def with_colliding_goal(scene: Json) -> Json:
    """At the nearest centre of an obstacle, which is the likeliest to be within reach."""
    centres = (body["pose"]["xyz"] for body in scene["obstacles"])
    return with_goal_at(scene, min(centres, key=functools.partial(math.dist, scene["goal"]["pose"]["xyz"])))


def differing_ends(runs: Sequence[Results]) -> tuple[str, str]:
    """How many of the problems that every run solves end in different configurations, and their share."""
    ends = [
        {r["name"]: r["points"][-1]["positions"] for r in read_lines(results.file) if r["status"] == "success"}
        for results in runs
    ]
    names = solved_by_all(runs)
    differing = sum(
        any(max(joint) - min(joint) > DISTINCT for joint in zip(*(end[name] for end in ends), strict=True))
        for name in names
    )
    return f"{differing} of {len(names)}", percent(differing, len(names))


def duration_spread(runs: Sequence[Results]) -> float:
    """The median, over the problems, of the range of a problem's durations over their median."""
    durations = ([results.solved[name]["duration"] for results in runs] for name in solved_by_all(runs))
    return median([(max(values) - min(values)) / median(values) for values in durations])


def solved_by_all(runs: Sequence[Results]) -> list[str]:
    return [name for name in runs[0].solved if all(name in results.solved for results in runs)]


def repeatability(session: Session) -> Iterator[str]:
    rows = []
    for name in POSE_SETS:
        problems = session.problems(name)
        shifted = session.write_problems(f"{name}-shifted", map(with_shifted_goal, problems.scenes))
        jobs = {f"seed {seed}": session.bench(problems, "--seed", str(seed)) for seed in range(SEEDS)}
        jobs["shifted"] = session.bench(shifted, "--seed", "0")
        *seeded, moved = session.measure(f"repeatability-{name}", jobs, repeats=1).values()
        for change, runs in (
            (f"{SEEDS} seeds", seeded),
            (f"Goal moved by {GOAL_SHIFT * 1e3:g} mm", [seeded[0], moved]),
        ):
            rows.append((name, change, *differing_ends(runs), number(100 * duration_spread(runs), 1)))
    yield paragraph(
        f"""Repeatability, on the problems that every run solves. Ends differ if some joint's last value varies by over
        {DISTINCT} rad between the runs. A goal is moved in a random direction, and planned with the same seed. The
        spread is a problem's longest duration less its shortest, over its median."""
    )
    yield table(("Set", "Between", "Ends differ", "Share", "Median spread of durations, %"), rows, labels=2)


def outcomes(session: Session, name: str, job: Job) -> list[Json]:
    """Every result, whatever its status."""
    file = session.scratch(f"results/{name}.jsonl")
    job.run(file)
    return read_lines(file)


def refusal(session: Session) -> Iterator[str]:
    rows = []
    for name in POSE_SETS:
        session.note(f"refusal-{name}")
        scenes = session.problems(name).scenes
        scenes = scenes[:: math.ceil(len(scenes) / REFUSALS)]
        free, colliding = (
            outcomes(session, title, session.bench(session.write_problems(title, chosen)))
            for title, chosen in ((f"{name}-free", scenes), (f"{name}-colliding", map(with_colliding_goal, scenes)))
        )
        if reached := sum(r["status"] == "success" for r in colliding):
            session.faults.append(f"{reached} goals of {name} were reached inside an obstacle")
        # A goal out of reach is refused for another reason, and would hide the time that a collision takes.
        refused = [r for r in colliding if r["status"] not in ("success", "goal_unreachable")]
        to_refuse = median([r["stats"]["total_us"] / 1000 for r in refused])
        to_plan = median([r["stats"]["total_us"] / 1000 for r in free if r["status"] == "success"])
        figures = (to_refuse, to_plan, to_refuse / to_plan)
        rows.append((name, f"{len(refused)} of {len(colliding)}", *map(number, figures)))
    yield paragraph(
        """The median `total_us` to refuse a pose goal that is moved to the nearest centre of an obstacle, against that
        to plan the problems as they were. Each runs once. Goals that are refused as out of reach are not counted."""
    )
    yield table(("Set", "Goals counted", "To refuse, ms", "To plan, ms", "Ratio"), rows)


def motions(session: Session) -> Iterator[str]:
    yield from quality(session)
    yield from repeatability(session)
    yield from refusal(session)
