"""Fails if a module includes a header from another's src/ folder."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PRIVATE_HEADER = re.compile(r'^\s*#\s*(?:include|define\s+\w+)\s*["<](?:\.\./)*(\w+)/src/', re.MULTILINE)


def main() -> None:
    modules = [source.parent for source in ROOT.glob("*/src")]
    faults = [
        f"{file.relative_to(ROOT)} includes {other}/src/; offer what it needs in {other}/include/"
        for module in modules
        for file in sorted(module.rglob("*.[ch]pp"))
        for other in PRIVATE_HEADER.findall(file.read_text("utf-8"))
        if other != module.name
    ]
    if faults or not modules:
        sys.exit("\n".join(faults) or "no module was found")


if __name__ == "__main__":
    main()
