"""Builds and runs clearway's benchmarks, and prints their figures as Markdown.

Robots, problems and the judge are read from the folder CLEARWAY_DATA (default ../shared).
Exit status: 0 done, 1 clearway gave a wrong answer, 2 something could not be measured.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from . import clouds, growth, ik, kernels, manipulation, motions, moving, planning, resources, scaling, servo, toolpaths
from .report import hardware
from .session import CLEARWAY, BenchmarkError, Session

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Section:
    title: str
    measure: Callable[[Session], Iterator[str]]  # Yields blocks of Markdown.
    targets: tuple[str, ...] = ("clearway_cli",)
    needs_data: bool = True


SECTIONS = {
    "paths": Section("Paths", planning.paths, ("clearway_cli", "baseline")),
    "trajectories": Section("Trajectories", planning.trajectories),
    "motions": Section("Motions", motions.motions),
    "collisions": Section("Collisions", planning.collisions, ("clearway_cli", "baseline")),
    "manipulation": Section("Manipulation", manipulation.manipulation),
    "toolpaths": Section("Tool paths", toolpaths.toolpaths),
    "moving": Section("Moving obstacles", moving.moving),
    "servo": Section("Servo", servo.servo, ("clearway_cli", "time_servo")),
    "meshes": Section("Mesh obstacles", scaling.meshes),
    "clouds": Section("Point clouds", clouds.clouds, ("clearway_cli", "depth_image")),
    "clutter": Section("Clutter", scaling.clutter),
    "loading": Section("Loading a robot", resources.loading, ("clearway_cli", "load_meshes")),
    "threads": Section("Threads", resources.threads),
    "growth": Section("Growth with the input", growth.growth, needs_data=False),
    "ik": Section("Inverse kinematics", ik.ik, ("solve_ik",)),
    "kernels": Section("Kernels", kernels.kernels, ("kernels",), needs_data=False),
}


def command_line(text: str) -> list[str]:
    command = shlex.split(text)
    if not command or not shutil.which(command[0]):
        raise argparse.ArgumentTypeError(f"there is no program '{command[0] if command else text}'")
    return command


def peer(text: str) -> tuple[str, list[str]]:
    name, _, rest = text.partition("=")
    if not re.fullmatch(r"\w[\w.+-]*", name) or name == CLEARWAY or not rest.strip():
        raise argparse.ArgumentTypeError(f"'{text}' is not NAME=COMMAND, with one word other than '{CLEARWAY}' as NAME")
    return name, command_line(rest)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/benchmark", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--only", nargs="+", action="extend", choices=SECTIONS, metavar="SECTION", help=", ".join(SECTIONS))
    add("--quick", action="store_true", help="a few problems, once: shows that it all runs, but measures little")
    add(
        "--peer",
        type=peer,
        action="append",
        default=[],
        metavar="NAME=COMMAND",
        help="another planner, run as COMMAND PROBLEMS.jsonl RESULTS.jsonl, that writes results like those of "
        "'clearway bench --path-only'; may be repeated",
    )
    add(
        "--tesseract",
        type=command_line,
        default=[],
        metavar="PYTHON",
        help="measure tool paths beside Tesseract too: the command of a Python, 3.11 or later, that has "
        "tesseract-robotics-nanobind 0.35, which needs the libstdc++ of GCC 13 or later",
    )
    add(
        "--pink",
        type=command_line,
        default=[],
        metavar="PYTHON",
        help="measure the servo's tracking beside Pink too: the command of a Python that has pin-pink and quadprog",
    )
    add("--every", type=int, default=1, metavar="N", help="judge, or measure the quality of, only every Nth answer")
    add("--no-ompl", action="store_true", help="leave out the baseline and ompl:RRTConnect, which are slow")
    add("--no-build", action="store_true", help="run the programs as they are")
    add("--program", type=Path, metavar="FILE", help="measure this program, not BUILD/clearway; implies --no-build")
    add("--build", type=Path, default=ROOT / "build", metavar="DIR", help="the build folder (default: build)")
    add(
        "--out",
        type=Path,
        metavar="DIR",
        help="for report.md, the plot and scratch/ (default: BUILD/benchmark-results)",
    )
    arguments = parser.parse_args()
    if arguments.every < 1:
        parser.error("--every must be at least 1")
    if len(dict(arguments.peer)) < len(arguments.peer):
        parser.error("two peers have the same name")
    return arguments


def targets(session: Session, sections: list[Section]) -> list[str]:
    return sorted({name for section in sections for name in section.targets if session.with_ompl or name != "baseline"})


def build(session: Session, sections: list[Section]) -> None:
    for command in (
        ["-S", str(ROOT), "-B", str(session.build), "--log-level=WARNING", "-DCLEARWAY_BENCHMARKS=ON"],
        ["--build", str(session.build), "--target", *targets(session, sections)],
    ):
        if subprocess.run(["cmake", *command], stdout=sys.stderr, check=False).returncode != 0:
            raise BenchmarkError("the build failed")


def require_programs(session: Session, sections: list[Section]) -> None:
    for target in targets(session, sections):
        file = session.clearway if target == "clearway_cli" else session.program(target)
        if not shutil.which(file):
            raise BenchmarkError(f"there is no program {file}; build the target {target}, or see --build and --program")


def blocks(session: Session, sections: list[Section]) -> Iterator[str]:
    yield "## Hardware"
    yield hardware(session)
    if session.quick:
        yield "This is a `--quick` run, on too few problems for its figures to mean anything."
    for section in sections:
        yield f"## {section.title}"
        yield from section.measure(session)


def main() -> int:
    arguments = parse_arguments()
    session = Session(
        data=Path(os.environ.get("CLEARWAY_DATA") or ROOT.parent / "shared").resolve(),
        build=arguments.build.resolve(),
        clearway=(arguments.program or arguments.build / "clearway").resolve(),
        out=(arguments.out or arguments.build / "benchmark-results").resolve(),
        peers=dict(arguments.peer),
        tesseract=arguments.tesseract,
        pink=arguments.pink,
        quick=arguments.quick,
        with_ompl=not arguments.no_ompl,
        judge_every=arguments.every,
    )
    sections = [section for name, section in SECTIONS.items() if name in (arguments.only or SECTIONS)]
    if not (session.data / "problems").is_dir() and (skipped := [s.title for s in sections if s.needs_data]):
        session.note(f"Skipped, as there is no {session.data / 'problems'} (set CLEARWAY_DATA): {', '.join(skipped)}")
        sections = [section for section in sections if not section.needs_data]
    if not sections:
        return 2
    try:
        if not (arguments.no_build or arguments.program):
            build(session, sections)
        require_programs(session, sections)
        session.out.mkdir(parents=True, exist_ok=True)
        with (session.out / "report.md").open("w", encoding="utf-8") as report:
            for block in blocks(session, sections):
                for stream in (sys.stdout, report):
                    print(block, end="\n\n", file=stream, flush=True)
    except (BenchmarkError, ImportError, OSError) as error:
        print(f"benchmark: {error}", file=sys.stderr)
        return 2
    session.note(f"The report is in {session.out}")
    for fault in session.faults:
        print(f"benchmark: FAULT: {fault}", file=sys.stderr)
    return 1 if session.faults else 0


if __name__ == "__main__":
    sys.exit(main())
