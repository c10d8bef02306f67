"""Looking into a description, as `clearway inspect` and `clearway expand` do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from . import _core
from ._base import FileName, warn_caller
from ._model import Robot, load_robot


@dataclass(frozen=True)
class Finding:
    """Something about a robot that looks wrong. `kind` is such as "mesh_units", and `place` is "file:line" or empty."""

    kind: str
    place: str
    message: str
    blocks_planning: bool


def inspect(robot: Robot | FileName) -> list[Finding]:
    """What looks wrong with a robot or its file. To learn of every missing mesh, load it with `read_meshes=False`."""
    loaded = robot if isinstance(robot, Robot) else load_robot(robot, read_meshes=False)
    return [Finding(kind, place, message, blocks) for (kind, place, message), blocks in _core.inspect(loaded)]


def expand_xacro(
    file: FileName,
    *,
    args: Mapping[str, str] | None = None,
    packages: Mapping[str, FileName] | None = None,
    package_path: Sequence[FileName] = (),
) -> str:
    """The XML that a xacro file expands to. Warns of the file's own messages, and of what looks wrong in it."""
    xml, warnings = _core.expand_xacro(file, {"args": args, "packages": packages, "package_path": package_path})
    warn_caller(warnings)
    return xml
