"""Figures and tables in Markdown. A figure that has nothing to go on is NaN, and is printed as a dash."""

import math
import os
import platform
import re
import statistics
import textwrap
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from .session import Results, Session, run

Average = Callable[[Sequence[float]], float]
Row = Sequence[str]


def median(values: Sequence[float]) -> float:
    return statistics.median(values) if values else math.nan


def mean(values: Sequence[float]) -> float:
    return statistics.fmean(values) if values else math.nan


def number(value: float, decimals: int | None = None) -> str:
    """To three significant figures by default, but never with an exponent."""
    if math.isnan(value):
        return "-"
    if decimals is None:
        decimals = max(0, 2 - math.floor(math.log10(abs(value)))) if value else 0
    return f"{value:,.{decimals}f}"


def percent(part: int, whole: int, decimals: int = 1) -> str:
    return f"{100 * part / whole:.{decimals}f}%" if whole else "-"


def milliseconds(results: Results, stat: str) -> list[str]:
    """The median and the mean of a stat that is in microseconds."""
    return [number(average(results.values(stat)) / 1000) for average in (median, mean)]


def ratio(average: Average, ours: Results, theirs: Results, stat: str, their_stat: str | None = None) -> str:
    """Our average over theirs, on the problems that both solve."""
    both = ours.shared_with(theirs)
    return number(average(ours.values(stat, both)) / average(theirs.values(their_stat or stat, both)))


def table(header: Row, rows: Iterable[Row], labels: int = 1) -> str:
    """The first `labels` columns are set to the left, and the rest to the right."""
    rule = ["---" if column < labels else "---:" for column in range(len(header))]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def paragraph(text: str) -> str:
    return textwrap.fill(" ".join(text.split()), 120, break_on_hyphens=False)


def first_match(pattern: str, file: str | Path, otherwise: str) -> str:
    found = re.search(pattern, Path(file).read_text("utf-8"), re.MULTILINE) if Path(file).exists() else None
    return found[1] if found else otherwise


def toolchain(program: Path) -> str:
    """As the build folder that holds the program records it."""
    cache = program.parent / "CMakeCache.txt"
    if not cache.exists():
        return "compiler and build type unknown"
    compiler = run([first_match(r"^CMAKE_CXX_COMPILER:\w+=(.*)", cache, "c++"), "--version"]).splitlines()[0]
    build_type = first_match(r"^CMAKE_BUILD_TYPE:\w+=(.+)", cache, "unknown")
    return f"{compiler}, {build_type} build"


def hardware(session: Session) -> str:
    processor = first_match(r"^model name\s*: (.*)", "/proc/cpuinfo", platform.machine())
    simd = first_match(r"^flags.* (avx2)\b", "/proc/cpuinfo", "no AVX2").replace("avx", "AVX")
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9
    system = first_match(r'^PRETTY_NAME="(.*)"', "/etc/os-release", platform.system())
    return paragraph(
        f"""{processor} ({simd}), {len(os.sched_getaffinity(0))} logical cores, {memory:.0f} GB; {system};
        {toolchain(session.clearway)}. Everything runs on one thread unless it says otherwise."""
    )
