"""Whether the time and memory of a tool path grow in step with its poses."""

import json
import math
from collections.abc import Iterator
from pathlib import Path

from .growth import LONG_RUN_MS, REPEATS, cost, write
from .report import number, paragraph, table
from .session import Session

WREN = Path(__file__).resolve().parents[2] / "scenes/examples/wren"
COUNTS = (1_000, 10_000, 100_000)
SPACING = 0.001  # In metres, of the path that grows longer.
SPEED = 0.1
RADIUS = 0.1


def row(distance: float) -> str:
    """The pose about so far along loops that drift and never repeat, with the tool pointing down and rocking."""
    angle = distance / RADIUS
    drift, pitch = angle / math.sqrt(500), math.pi + 0.2 * math.sin(angle / math.sqrt(2))
    x = 0.5 + RADIUS * math.cos(angle) + 0.04 * math.cos(drift)
    y = RADIUS * math.sin(angle) + 0.04 * math.sin(drift)
    return ",".join(f"{value:.9f}" for value in (x, y, 0.05, 0, math.sin(pitch / 2), 0, math.cos(pitch / 2)))


def scene(file: Path, count: int, length: float) -> Path:
    rows = (row(length * i / (count - 1)) for i in range(count))
    poses = write(file.with_suffix(".csv"), "\n".join(["x,y,z,qx,qy,qz,qw", *rows, ""]))
    document = {
        "robot": {"model": str(WREN / "wren.urdf"), "srdf": str(WREN / "wren.srdf")},
        "group": "arm",
        "limits": {"acceleration": 10, "jerk": 300},
        "obstacles": [{"name": "table", "box": {"size": [1.4, 1.6, 0.04]}, "pose": {"xyz": [0.4, 0, -0.02]}}],
        "start": "ready",
        "goal": {"link": "tool", "follow": {"file": poses.name}, "speed": SPEED},
        "planner": {"timeout": 600},
    }
    return write(file.with_suffix(".json"), json.dumps(document))


def growth(session: Session) -> Iterator[str]:
    rows = []
    for label, grows in (("Denser", False), ("Longer", True)):
        for count in COUNTS[:2] if session.quick else COUNTS:
            session.note(f"toolpaths: {label.lower()}, {count:,} poses")
            length = SPACING * (count if grows else COUNTS[0])
            file = scene(session.scratch(f"growth/path-{label.lower()}-{count}"), count, length)
            output = file.with_suffix(".result.json")
            cpu_ms, peak = cost(session, ["plan", file, "-o", output])
            result = json.loads(output.read_text("utf-8"))
            begin, end = result["follow_times"]
            figures = (length, cpu_ms, 1000 * cpu_ms / count, peak, end - begin)
            rows.append((label, f"{count:,}", *map(number, figures), f"{len(result['points']):,}"))
    yield paragraph(
        f"""`clearway plan` of the example arm along a generated CSV file at {SPEED:g} m/s: one curve that is sampled
        ever more densely, and one that grows longer with a pose every {SPACING * 1000:g} mm. CPU time (user and system)
        and peak resident memory are of the whole command, with reading and writing: the least of
        {1 if session.quick else REPEATS} runs, or one run if it takes over {LONG_RUN_MS // 1000} s."""
    )
    yield table(("Path", "Poses", "Length, m", "CPU, ms", "µs a pose", "Peak, MB", "On the path, s", "Points"), rows)
