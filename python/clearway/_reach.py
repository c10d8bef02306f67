"""Where a tool can reach in a scene."""

import json
import threading
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._base import Array, FileName
from ._results import Status, ViewResult
from ._scenes import Scene, as_source


@dataclass(frozen=True, eq=False, kw_only=True)
class ReachMap(ViewResult):
    """The positions at which a link has any solution, N x 3, and a page that draws them.

    `reached` and `blocked` have a row for each position and a column for each of the `directions`. They say where there
    is a free solution, and where there are solutions but none that is free.
    """

    link: str
    step: float
    directions: Array
    positions: Array = field(repr=False)
    reached: NDArray[np.bool_] = field(repr=False)
    blocked: NDArray[np.bool_] = field(repr=False)
    _json: str = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """The document that `clearway reach` would write."""
        document: dict[str, Any] = json.loads(self._json)
        return document


def map_reach(
    scene: Scene,
    link: str = "",
    *,
    axis: ArrayLike = (0, 0, 1),
    directions: ArrayLike | None = None,
    region: tuple[ArrayLike, ArrayLike] | None = None,
    step: float | None = None,
    seed: int | None = None,
    threads: int = 0,
    folder: FileName | None = None,
    cancel: threading.Event | None = None,
) -> ReachMap:
    """Tries a grid of positions, with the link's `axis` along each direction. The defaults are those of the command."""
    request = {"link": link, "axis": axis, "directions": directions, "region": region, "step": step}
    text, html = _core.scene_reach(as_source(scene, folder), request, threads, {"seed": seed}, cancel)
    document = json.loads(text)
    places, count = document["places"], len(document["directions"])

    def mask(key: str) -> NDArray[np.bool_]:
        return np.array([[k in place[key] for k in range(count)] for place in places], dtype=bool).reshape(-1, count)

    return ReachMap(
        status=Status(document["status"]),
        warnings=document.get("warnings", []),
        html=html,
        link=document["link"],
        step=document["step"],
        directions=np.array(document["directions"], dtype=float),
        positions=np.array([place["xyz"] for place in places], dtype=float).reshape(-1, 3),
        reached=mask("reached"),
        blocked=mask("blocked"),
        _json=text,
    )
