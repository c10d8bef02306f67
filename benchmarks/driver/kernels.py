"""The Google Benchmark cases of the inner loops."""

import json
from collections.abc import Iterator

from .report import median, number, paragraph, table
from .session import BenchmarkError, Json, Session, run


def kernels(session: Session) -> Iterator[str]:
    session.note("kernels")
    options = [f"--benchmark_repetitions={session.repeats}", f"--benchmark_min_time={0.01 if session.quick else 0.3}"]
    cases: dict[str, list[Json]] = {}
    for case in json.loads(run([session.program("kernels"), "--benchmark_format=json", *options]))["benchmarks"]:
        if case.get("error_occurred"):
            raise BenchmarkError(f"{case['name']}: {case['error_message']}")
        if case["run_type"] == "iteration":
            cases.setdefault(case["name"], []).append(case)
    yield paragraph(f"Google Benchmark on the example arm; processor time, median of {session.repeats}.")
    yield table(
        ("Case", "One call is", "Time, ns"),
        [
            (f"`{name}`", runs[0].get("label", ""), number(median([case["cpu_time"] for case in runs])))
            for name, runs in cases.items()
        ],
        labels=2,
    )
