"""The plot of problems solved against time."""

import math
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator, PercentFormatter

from .session import Results

# Told apart by dashes too, for those who cannot tell the colours.
COLOURS = ("#0072b2", "#d55e00", "#666666", "#009e73", "#cc79a7")
DASHES = ("-", "--", ":", "-.")


def time_label(ms: float, _position: int) -> str:
    return f"{ms:g} ms" if ms < 1000 else f"{ms / 1000:g} s"


def plot_solved(by_robot: dict[str, dict[str, Results]], svg: Path) -> None:
    """Writes one panel for each robot, with a curve for each planner, to `svg` and to a PNG beside it."""
    every = [us / 1000 for planners in by_robot.values() for r in planners.values() for us in r.values("path_us")]
    left, right = max(min(every, default=1) / 1.5, 1e-3), max(every, default=1) * 1.5
    # Text stays text, and the same figures give the same file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "clearway", "font.size": 9}):
        figure = Figure(figsize=(8, 5.2), layout="constrained")
        first = None
        for index, (robot, planners) in enumerate(by_robot.items()):
            axes = figure.add_subplot(math.ceil(len(by_robot) / 2), 2, index + 1)
            first = first or axes
            for i, (name, results) in enumerate(planners.items()):
                times = sorted(us / 1000 for us in results.values("path_us"))
                shares = [count / len(results.problems.scenes) for count in range(len(times) + 1)]
                # Steps of under 1% cannot be told from a line, which takes half the points.
                axes.plot(
                    [min(times, default=left), *times, right],
                    [*shares, shares[-1]],
                    label=name,
                    color=COLOURS[i % len(COLOURS)],
                    linestyle=DASHES[i % len(DASHES)],
                    drawstyle="steps-post" if len(results.problems.scenes) < 100 else "default",
                )
            axes.set(xscale="log", xlim=(left, right), ylim=(0, 1.03))
            axes.set_title(robot, loc="left", fontweight="bold")
            axes.xaxis.set_major_formatter(FuncFormatter(time_label))
            axes.xaxis.set_minor_locator(NullLocator())
            axes.yaxis.set_major_formatter(PercentFormatter(1))
            axes.grid(color="#e6e6e6")
            axes.spines[["top", "right"]].set_visible(False)
        if first:
            handles, labels = first.get_legend_handles_labels()
            figure.legend(handles, labels, loc="outside upper center", ncols=len(labels), frameon=False)
        figure.supxlabel("Time to a path", fontsize=10)
        figure.supylabel("Problems solved", fontsize=10)
        figure.savefig(svg, metadata={"Date": None, "Creator": None, "Format": None, "Type": None})
        figure.savefig(svg.with_suffix(".png"), dpi=130)
