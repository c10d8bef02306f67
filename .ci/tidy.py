"""Runs clang-tidy on C++ sources, several to a translation unit.

Most of clang-tidy's time goes to walking Eigen, GoogleTest and the standard library, which a batch does only once.
A source that does not compile beside the others, as when two have a private name in common, goes to another batch.
"""

import argparse
import itertools
import json
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BATCH_SIZE = 25


def merged_flags(builds: list[Path]) -> list[str]:
    """Every include folder and definition that any target has."""
    flags: dict[str, None] = {}
    for build in builds:
        for entry in json.loads((build / "compile_commands.json").read_text("utf-8")):
            words = shlex.split(entry["command"].replace(" -isystem ", " -isystem"))
            flags.update(dict.fromkeys(word for word in words if word.startswith(("-I", "-isystem", "-D"))))
    return ["-std=c++20", "-w", *flags]


def first_batches(sources: list[Path]) -> list[list[Path]]:
    """The sources of each top folder, which share their headers, with the longest batches first."""
    # Highway compiles a source once for each instruction set, by including it in itself. Entry points always clash.
    loner = re.compile(r"foreach_target\.h|\bint (main|LLVMFuzzerTestOneInput)\(")
    alone = {source for source in sources if loner.search(source.read_text("utf-8"))}
    batches = [[source] for source in alone]
    for _, group in itertools.groupby(sorted(set(sources) - alone), key=lambda source: source.parts[0]):
        files = list(group)
        size = -(-len(files) // -(-len(files) // BATCH_SIZE))
        batches += [files[at : at + size] for at in range(0, len(files), size)]
    return sorted(batches, key=len, reverse=True)


def isolated(text: str, name: str) -> str:
    """Gives a source that is all one unnamed namespace, as tests are, a namespace of its own. No line moves."""
    pattern = r"(?s)(.*\nnamespace [\w:]+ \{\nnamespace \{)(\n.*\n)(\}  // namespace\n\}  // namespace [\w:]+\n)"
    whole = re.fullmatch(pattern, text)
    if whole is None or "\n}  // namespace" in whole[2]:
        return text
    return f"{whole[1]} namespace {name} {{{whole[2]}}}{whole[3]}"


def join(batch: list[Path], unit: Path) -> list[str]:
    """Writes the sources into `unit`, and returns the place that each of its lines came from.

    They are copied rather than included, since some checks look only at the main file.
    """
    lines, places = [], []
    for index, source in enumerate(batch):
        own = [f'#line 1 "{source}"', *isolated(source.read_text("utf-8"), f"source_{index}").split("\n")]
        lines += own
        places += [f"{source}:{number}" for number in range(len(own))]
    unit.write_text("\n".join(lines), "utf-8")
    return places


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)


def misfits(batch: list[Path], unit: Path, flags: list[str]) -> list[Path]:
    """The sources to take out of a batch that does not compile: for each error, the last that it mentions."""
    join(batch, unit)
    compiled = run("clang++", "-fsyntax-only", "-ferror-limit=0", "-fdiagnostics-show-note-include-stack", *flags, unit)
    if compiled.returncode == 0:
        return []
    blamed = set()
    for error in re.split(r"\n(?=(?:In file included from .*\n)*.*error: )", compiled.stdout):
        blamed.update([source for source in batch if f"{source}:" in error][-1:])
    return [source for source in batch[1:] if source in blamed] or batch[1:]


def findings(batch: list[Path], unit: Path, flags: list[str]) -> Iterator[str]:
    while batch:
        later: list[Path] = []
        while len(batch) > 1 and (removed := misfits(batch, unit, flags)):
            batch = [source for source in batch if source not in removed]
            later += removed
            print(f"Set aside for another batch: {' '.join(map(str, removed))}", file=sys.stderr, flush=True)
        places = join(batch, unit)
        linted = run("clang-tidy", "-quiet", "--config-file=.clang-tidy", unit if batch[1:] else batch[0], "--", *flags)
        if linted.returncode != 0:
            pieces = re.split(re.escape(str(unit)) + r":(\d+)", linted.stdout)
            pieces[1::2] = [places[int(line) - 1] for line in pieces[1::2]]
            yield f"{''.join(pieces)}clang-tidy failed on {' '.join(map(str, batch))}"
        batch = later


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, nargs="+", help="relative to the top of the repository")
    parser.add_argument("--build", type=Path, action="append", required=True, help="a configured build folder")
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    flags = merged_flags(args.build)

    def passes(batch: list[Path]) -> bool:
        with tempfile.TemporaryDirectory() as folder:
            found = list(findings(batch, Path(folder) / "batch.cpp", flags))
        for text in found:
            print(text, flush=True)
        return not found

    with ThreadPoolExecutor(args.jobs) as pool:
        return int(False in list(pool.map(passes, first_batches(args.sources))))


if __name__ == "__main__":
    sys.exit(main())
