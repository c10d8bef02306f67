"""Moving obstacles: durations beside the witness's, and planning time beside the same problems with nothing moving."""

import json
import sys
from collections.abc import Iterator

from .report import median, number, paragraph, ratio, table
from .session import QUICK_PROBLEMS, Command, Session, read_lines, run


def moving(session: Session) -> Iterator[str]:
    folder = session.data / "moving"
    scenes = read_lines(folder / "panda.jsonl")[: QUICK_PROBLEMS if session.quick else None]
    for scene in scenes:
        scene["robot"] |= {key: str((folder / scene["robot"][key]).resolve()) for key in ("model", "srdf")}
    still = [scene | {"obstacles": [body for body in scene["obstacles"] if "motion" not in body]} for scene in scenes]
    sets = {"Moving": scenes, "Without the moving bodies": still}
    jobs = {name: session.bench(session.write_problems(f"moving-{i}", sets[name])) for i, name in enumerate(sets)}
    results = session.measure("moving", jobs)
    ours, plain = results.values()
    judge: Command = [sys.executable, session.data / "tools/judge_moving.py", ours.problems.file, ours.file]
    *faults, verdict = run(judge, statuses=(0, 1)).splitlines()
    session.faults.extend(faults)
    witness = json.loads((folder / "panda.witness.json").read_text("utf-8"))
    known = sum(witness[scene["name"]] for scene in scenes)
    yield paragraph(
        f"""`total_us` of `clearway bench`, the median of {session.repeats}. Motions that are known to pass the judge
        take {number(known, 1)} s in all. `judge_moving.py` says: {verdict}."""
    )
    rows = [
        (
            name,
            found.score(),
            number(sum(found.values("duration")), 1),
            number(median(found.values("total_us")) / 1000),
            number(max(found.values("total_us"), default=0) / 1000),
            ratio(median, found, plain, "total_us"),
        )
        for name, found in results.items()
    ]
    yield table(("Problems", "Solved", "Total duration, s", "Median, ms", "Greatest, ms", "Ratio of medians"), rows)
