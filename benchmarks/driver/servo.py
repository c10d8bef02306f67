"""The servo on the Panda: the time of a tick, hostile targets before an outside judge, and tracking beside Pink."""

import importlib
import json
import math
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from .report import mean, median, number, paragraph, table
from .session import QUICK_PROBLEMS, Command, Json, Problems, Session, read_lines, run

LINK = "panda_hand"
RATE = 1000
HOSTILE_TICKS = 20_000
JUDGE_STEP = 0.005  # Radians between the judge's tests for collision.
READY = (0, -0.785, 0, -2.356, 0, 1.571, 0.785)


def load_judge(session: Session) -> ModuleType:
    sys.path.append(str(session.data / "tools"))
    return importlib.import_module("judge")


def streams(session: Session, problems: Problems, targets: str, ticks: int, judged: bool) -> Iterator[Json]:
    """Runs each scene, and has the judge look at its set-points if asked."""
    for seed, scene in enumerate(problems.scenes):
        file = session.write_problems("servo-scene", [scene | {"planner": {"seed": seed}}]).file
        command: Command = [
            session.program("time_servo"),
            file,
            LINK,
            targets,
            str(ticks),
            "points" if judged else "times",
        ]
        stream = json.loads(run(command))
        faults = [stream["fault"]] if stream["fault"] else []
        if judged:
            end = {"joints": dict(zip(stream["joint_names"], stream["points"][-1]["positions"], strict=True))}
            faults += load_judge(session).faults(scene | {"goal": end}, file.parent, stream, JUDGE_STEP)
        session.faults.extend(f"servo, {targets}, {scene['name']}: {fault}" for fault in faults)
        yield stream | {"points": [], "faults": len(faults)}


def among_movers(session: Session) -> list[Json]:
    """Seeks the goals of the moving problems, in each of which an arm that stays at its start is hit."""
    folder = session.data / "moving"
    runs = []
    for seed, scene in enumerate(read_lines(folder / "panda.jsonl")[: QUICK_PROBLEMS if session.quick else None]):
        scene["robot"] |= {key: str((folder / scene["robot"][key]).resolve()) for key in ("model", "srdf")}
        file = session.write_problems("servo-scene", [scene | {"planner": {"seed": seed}}]).file
        stream = json.loads(run([session.program("time_servo"), file, LINK, "goal", str(15 * RATE), "times"]))
        # The promise is not made for a step that says that it is not proved.
        broken = bool(stream["fault"]) and stream["proved"]
        if broken:
            session.faults.append(f"servo, moving, {scene['name']}: {stream['fault']}")
        runs.append(stream | {"faults": int(broken)})
    return runs


def timing_row(title: str, runs: list[Json]) -> list[str]:
    ticks = sorted(time for one in runs for time in one["tick_us"])
    shares = [number(ticks[math.ceil(share * len(ticks)) - 1]) for share in (0.5, 0.99, 0.999, 1)]
    return [title, f"{len(ticks):,}", *shares, str(sum(one["faults"] for one in runs))]


def tracking(session: Session, scene: Json) -> Iterator[str]:
    import numpy as np

    judge = load_judge(session)
    names = list(scene["goal"]["joints"])
    scene = scene | {"obstacles": [], "start": scene["start"] | dict(zip(names, READY, strict=True))}
    world = judge.World(scene, session.data)
    first = world.link_pose(LINK, {})
    times = np.arange(1, 4 * RATE + 1) / RATE
    turn = 3 * (times - (1 - np.exp(-4 * times)) / 4)
    places = first.translation + 0.1 * np.stack([0 * turn, np.sin(turn), np.cos(turn) - 1], axis=1)
    quaternion = judge.pin.Quaternion(first.rotation).coeffs().tolist()
    file = session.scratch("servo-circle.json")
    file.write_text(json.dumps(scene), "utf-8")

    def row(title: str, positions: list[list[float]]) -> list[str]:
        q = np.array([READY, READY, READY, *positions[: len(times)]])
        reached = np.array([world.link_pose(LINK, dict(zip(names, one, strict=True))).translation for one in q[3:]])
        errors = 1000 * np.linalg.norm(reached - places, axis=1)
        peaks = [np.abs(np.diff(q, order, axis=0)).max() * RATE**order for order in (2, 3)]
        return [title, *(number(float(value)) for value in (errors.mean(), errors.max(), *peaks))]

    rows, limits = [], scene["limits"]
    for every in (1, 33):
        given = [places[max(i - (i + 1) % every, 0)] for i in range(len(places))]
        lines = [json.dumps({"link": LINK, "pose": {"xyz": xyz.tolist(), "quat_xyzw": quaternion}}) for xyz in given]
        for options in ([], ["--no-anticipation"]):
            said = run([session.clearway, "servo", file, "--rate", str(RATE), *options], stdin="\n".join(lines))
            title = " ".join([f"{RATE // every} Hz, clearway", *(f"`{option}`" for option in options)])
            rows.append(row(title, [json.loads(line)["positions"] for line in said.splitlines()]))
        if session.pink:
            poses = [judge.pin.SE3(first.rotation, xyz).homogeneous.tolist() for xyz in given]
            job = {"model": scene["robot"]["model"], "joints": names, "start": READY, "link": LINK, "poses": poses}
            script = Path(__file__).with_name("pink_track.py")
            answer = json.loads(run([*session.pink, "-P", script], stdin=json.dumps(job | {"period": 1 / RATE})))
            title = f"{RATE // every} Hz, Pink ({number(median(answer['tick_us']))} µs a tick)"
            rows.append(row(title, answer["positions"]))
    yield paragraph(
        f"""The hand is led round a circle of radius 0.1 m at up to 0.3 m/s, in free space. Errors are from where the
        circle is at that tick. Peaks are differences of the positions; the limits are
        {limits["acceleration"]} rad/s² and {limits["jerk"]} rad/s³."""
    )
    yield table(("Targets, and tracker", "Mean error, mm", "Worst, mm", "Peak acceleration", "Peak jerk"), rows)


def servo(session: Session) -> Iterator[str]:
    session.note("servo: goals")
    problems = session.problems("panda", 1 if session.quick else 4)
    goals = list(streams(session, problems, "goal", 15 * RATE, judged=False))
    moving = among_movers(session)
    session.note("servo: hostile targets")
    few = Problems(problems.file, problems.scenes[:: max(1, len(problems.scenes) // 52)][:52])
    hostile = list(streams(session, few, "hostile", RATE if session.quick else HOSTILE_TICKS, judged=True))
    reached = [one["duration"] for one in goals if one["reached"]]
    plans = [time / 1000 for one in goals + hostile for time in one["plan_us"]]
    yield paragraph(
        f"""Processor time of a tick at {RATE} Hz among the Panda's obstacles, without the {len(plans)} calls of the
        planner (median {number(median(plans))} ms, longest {number(max(plans, default=math.nan))} ms). Every stream
        goes through `check`, and the hostile ones through the judge too. Given only a scene's goal, the servo reaches
        {len(reached)} of {len(goals)}, in {number(mean(reached))} s on average. Among the {len(moving)} problems with
        moving bodies it reaches {sum(one["reached"] for one in moving)} goals, and is hit in
        {sum(bool(one["fault"]) for one in moving)}; a hit is a fault unless the servo said that it had no stop."""
    )
    yield table(
        ("Targets", "Ticks", "Median, µs", "99%", "99.9%", "Longest", "Faults"),
        [
            timing_row("The scene's goal", goals),
            timing_row("Hostile", hostile),
            timing_row("Among moving bodies", moving),
        ],
    )
    yield from tracking(session, problems.scenes[0])
