"""What every section shares: the options, the folders, and running programs on problems."""

import json
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Command = Sequence[str | Path]

CLEARWAY = "clearway"
ROBOTS = ("panda", "ur5", "fetch", "baxter")
QUICK_PROBLEMS = 5


class BenchmarkError(Exception):
    """A measurement that cannot be taken."""


def run(command: Command, *, stdin: str = "", statuses: Collection[int] = (0,)) -> str:
    """Returns what the command printed."""
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    if done.returncode not in statuses:
        said = (done.stdout[-2000:] + done.stderr[-2000:]).strip()
        raise BenchmarkError(f"{shlex.join(map(str, command))} ended with status {done.returncode}\n{said}")
    return done.stdout


def read_lines(file: Path) -> list[Json]:
    return [json.loads(line) for line in file.read_text("utf-8").splitlines() if line.strip()]


@dataclass(frozen=True)
class Problems:
    """Scenes whose paths are absolute, and the file that holds them."""

    file: Path
    scenes: list[Json]


@dataclass(frozen=True)
class Job:
    """A planner and what it is to solve. It is run as COMMAND PROBLEMS [OUTPUT_FLAG] RESULTS."""

    command: Command
    problems: Problems
    output_flag: tuple[str, ...] = ("-o",)

    def run(self, results: Path) -> float:
        """Returns the wall time in seconds."""
        results.unlink(missing_ok=True)
        began = time.perf_counter()
        run([*self.command, self.problems.file, *self.output_flag, results])
        return time.perf_counter() - began


@dataclass(frozen=True)
class Results:
    """What came of repeating a job."""

    problems: Problems
    file: Path  # Of the last repeat.
    solved: dict[str, dict[str, float]]  # The median of each stat, for the problems that every repeat solved.

    def values(self, stat: str, among: Collection[str] | None = None) -> list[float]:
        return [stats[stat] for name, stats in self.solved.items() if among is None or name in among]

    def shared_with(self, other: "Results") -> set[str]:
        return self.solved.keys() & other.solved.keys()

    def score(self) -> str:
        return f"{len(self.solved)} of {len(self.problems.scenes)}"


def figures(stats: Json) -> dict[str, float]:
    """The stats that are used. A peer need give only the first two."""
    found = {stat: float(stats[stat]) for stat in ("path_us", "path_length")}
    found |= {stat: float(stats.get(stat, 0)) for stat in ("prepare_us", "total_us", "duration")}
    return found | {"search_us": found["path_us"] - found["prepare_us"]}


def solved_stats(file: Path) -> dict[str, dict[str, float]]:
    try:
        return {r["name"]: figures(r["stats"]) for r in read_lines(file) if r["status"] == "success"}
    except (KeyError, TypeError, ValueError) as error:
        raise BenchmarkError(f"{file} is not like the results of 'clearway bench': {error!r}") from error


def median_stats(repeats: list[dict[str, dict[str, float]]]) -> dict[str, dict[str, float]]:
    return {
        name: {stat: statistics.median(repeat[name][stat] for repeat in repeats) for stat in stats}
        for name, stats in repeats[0].items()
        if all(name in repeat for repeat in repeats)
    }


@dataclass(frozen=True, eq=False)
class Session:
    data: Path
    build: Path
    clearway: Path  # The program that is measured.
    out: Path
    peers: dict[str, list[str]]
    tesseract: list[str]  # The command of a Python that has it, or nothing.
    pink: list[str]  # The same.
    quick: bool
    with_ompl: bool
    judge_every: int
    faults: list[str] = field(default_factory=list)  # Wrong answers from clearway, which fail the run.
    began: float = field(default_factory=time.monotonic)

    @property
    def repeats(self) -> int:
        return 1 if self.quick else 3

    def program(self, name: str) -> Path:
        return self.build / "benchmarks" / name

    def scratch(self, name: str) -> Path:
        file = self.out / "scratch" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        return file

    def note(self, text: str) -> None:
        print(f"[{time.monotonic() - self.began:4.0f} s] {text}", file=sys.stderr, flush=True)

    def write_problems(self, name: str, scenes: Iterable[Json]) -> Problems:
        problems = Problems(self.scratch(f"{name}.jsonl"), list(scenes))
        problems.file.write_text("".join(json.dumps(scene) + "\n" for scene in problems.scenes), "utf-8")
        return problems

    def problems(self, name: str, every: int = 1) -> Problems:
        """Every Nth problem of a shared set."""
        folder = self.data / "problems"
        scenes = read_lines(folder / f"{name}.jsonl")
        if self.quick:
            scenes = scenes[:: max(1, len(scenes) // QUICK_PROBLEMS)][:QUICK_PROBLEMS]
        for scene in scenes:
            scene["robot"] |= {key: str((folder / scene["robot"][key]).resolve()) for key in ("model", "srdf")}
        return self.write_problems(name if every == 1 else f"{name}-every-{every}", scenes[::every])

    def bench(self, problems: Problems, *options: str) -> Job:
        return Job([self.clearway, "bench", *options], problems)

    def peer_jobs(self, problems: Problems) -> dict[str, Job]:
        return {name: Job(command, problems, output_flag=()) for name, command in self.peers.items()}

    def measure(self, title: str, jobs: dict[str, Job], repeats: int | None = None) -> dict[str, Results]:
        """Runs the jobs in turn, several times over, so that the machine's drift falls on all alike."""
        files = {name: self.scratch(f"results/{title}.{'-'.join(name.split())}.jsonl") for name in jobs}
        found: dict[str, list[dict[str, dict[str, float]]]] = {name: [] for name in jobs}
        self.note(f"{title}: {', '.join(jobs)}")
        for _ in range(repeats or self.repeats):
            for name, job in jobs.items():
                job.run(files[name])
                found[name].append(solved_stats(files[name]))
        return {name: Results(job.problems, files[name], median_stats(found[name])) for name, job in jobs.items()}
