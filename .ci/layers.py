"""Fails if a module includes a header from another's src/ folder, or two headers define one type."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PRIVATE_HEADER = re.compile(r'^\s*#\s*(?:include|define\s+\w+)\s*["<](?:\.\./)*(\w+)/src/', re.MULTILINE)
NAMESPACE = re.compile(r"^namespace ([\w:]+) \{", re.MULTILINE)
TYPE = re.compile(r"^(?:struct|class) (\w+) (?:: |\{)", re.MULTILINE)


def namesakes(modules: list[Path]) -> Iterator[str]:
    """The linker merges what templates make of two types that share a name, and says nothing."""
    first: dict[str, Path] = {}
    for file in sorted(file for module in modules for file in module.rglob("*.hpp")):
        parts = NAMESPACE.split(file.read_text("utf-8"))
        for space, text in zip(parts[1::2], parts[2::2], strict=True):
            for name in TYPE.findall(text):
                if (other := first.setdefault(f"{space}::{name}", file)) != file:
                    yield f"{file.relative_to(ROOT)} and {other.relative_to(ROOT)} both define {name}; rename one"


def main() -> None:
    modules = [source.parent for source in ROOT.glob("*/src")]
    faults = [
        f"{file.relative_to(ROOT)} includes {other}/src/; offer what it needs in {other}/include/"
        for module in modules
        for file in sorted(module.rglob("*.[ch]pp"))
        for other in PRIVATE_HEADER.findall(file.read_text("utf-8"))
        if other != module.name
    ]
    faults += namesakes(modules)
    if faults or not modules:
        sys.exit("\n".join(faults) or "no module was found")


if __name__ == "__main__":
    main()
