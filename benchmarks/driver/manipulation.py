"""Pick-and-place cycles and level carries, beside single plans to a pose."""

from collections.abc import Iterator

from .report import mean, median, milliseconds, number, paragraph, table
from .session import QUICK_PROBLEMS, Session
from .witness import Witness, feasible

SINGLE = "panda-pose"
KINDS = {"Pick and place": "cycle", "Level carry": "level"}


def manipulation(session: Session) -> Iterator[str]:
    single = session.problems(SINGLE)
    witness = Witness(session.data, single.scenes[0])
    jobs = {SINGLE: session.bench(single)}
    for title, kind in KINDS.items():
        session.note(f"finding witnesses: {title}")
        scenes = feasible(witness, kind, QUICK_PROBLEMS if session.quick else 100)
        jobs[title] = session.bench(session.write_problems(f"panda-{kind}", scenes))
    results = session.measure("manipulation", jobs)
    unit = median(results[SINGLE].values("total_us"))
    yield paragraph(
        """`total_us` of seeded Panda problems, each kept only if a scripted motion that Pinocchio tracks and Coal
        samples solves it. A cycle takes a part from a bin to a shelf and goes home, by three free moves and four
        straight ones, with four grasps to choose from. A carry takes a cup past a fence and four boxes, within 0.02 to
        0.2 rad of level."""
    )
    yield table(
        ("Set", "Solved", "Median, ms", "Mean, ms", f"Median, in {SINGLE} plans", "Mean duration, s"),
        [
            (
                name,
                r.score(),
                *milliseconds(r, "total_us"),
                number(median(r.values("total_us")) / unit),
                number(mean(r.values("duration")), 2),
            )
            for name, r in results.items()
        ],
    )
