"""Planning a stream of scenes on many threads or machines."""

import functools
import itertools
import json
import operator
import os
import sys
import threading
import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from . import _core
from ._base import FileName, InputError
from ._results import PlanResult, Status
from ._scenes import Scene, SceneRunner, Source, as_source

# A scene that could not even be written down travels as its result, which keeps its place in the order.
Batch: TypeAlias = list[Source | PlanResult]

_BATCH_SIZE = 16  # A Dask task costs about as much as a plan.
_PENDING_PER_THREAD = 128  # Enough that the other threads stay busy while a slow scene holds up the stream.


class Pending(Protocol):
    def done(self) -> bool: ...
    def result(self) -> Any: ...  # noqa: ANN401
    def cancel(self) -> object: ...


class Executor(Protocol):
    """A Dask `Client`, or an executor of `concurrent.futures`."""

    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Pending: ...  # noqa: ANN401


_runner_lock = threading.Lock()


@functools.lru_cache(maxsize=8)
def _runner(stream: str) -> SceneRunner:
    """This process's robots for one call of plan_many. A later call reads their files again."""
    return SceneRunner()


def _failure(status: Status, message: object, scene: object) -> PlanResult:
    if isinstance(scene, Source) and scene.text is not None:
        scene = json.loads(scene.text)
    name = scene.get("name") if isinstance(scene, Mapping) else None
    return PlanResult(status=status, message=str(message), name=name if isinstance(name, str) else "")


def _plan_one(runner: SceneRunner, source: Source, cancel: threading.Event | None) -> PlanResult:
    try:
        return _core.scene_plan(runner, source, {}, cancel)
    except ValueError as error:
        return _failure(Status.INVALID_INPUT, error, source)
    except (MemoryError, RuntimeError) as error:
        return _failure(Status.WORKER_FAILED, repr(error), source)


def plan_batch(stream: str, batch: Batch, cancel: threading.Event | None = None) -> list[PlanResult]:
    with _runner_lock:
        runner = _runner(stream)
    return [_plan_one(runner, item, cancel) if isinstance(item, Source) else item for item in batch]


def _freeze(scene: Scene, folder: Path) -> Source | PlanResult:
    """Copies a scene at once, as its maker may go on to edit it."""
    try:
        return as_source(scene, folder)
    except (InputError, TypeError, RecursionError) as error:
        return _failure(Status.INVALID_INPUT, error, scene)


def _local_threads() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Stream:
    """The batches that an executor has been given and whose results have not been taken, oldest first."""

    def __init__(self, executor: Executor | None, cleanup: ExitStack) -> None:
        self.pending: deque[tuple[Batch, Pending]] = deque()
        self.threads = _local_threads()
        self._name = uuid.uuid4().hex
        self._killed: tuple[type[Exception], ...] = ()
        self._submit: Callable[[Batch], Pending]
        dask = sys.modules.get("distributed")  # Whoever has a client has imported it.
        if executor is None:
            pool, stop = cleanup.enter_context(ThreadPoolExecutor(self.threads, "clearway")), threading.Event()
            cleanup.callback(stop.set)
            cleanup.callback(self._cancel)
            self._submit = lambda batch: pool.submit(plan_batch, self._name, batch, stop)
        elif dask is not None and isinstance(executor, dask.Client):
            client: Any = executor
            self.threads = max(sum(client.nthreads().values()), 1)
            self._killed = (dask.KilledWorker,)
            cleanup.callback(self.pending.clear)  # Dask drops a task with its last future.
            # In a partial, Dask does not search the scenes for tasks and keys.
            self._submit = lambda batch: client.submit(functools.partial(plan_batch, self._name, batch), pure=False)
        else:
            cleanup.callback(self._cancel)
            self._submit = lambda batch: executor.submit(plan_batch, self._name, batch)

    def _cancel(self) -> None:
        while self.pending:
            self.pending.pop()[1].cancel()

    def put(self, batch: Batch) -> None:
        self.pending.append((batch, self._submit(batch)))

    def take(self) -> list[PlanResult]:
        """Waits for the oldest batch. Dask itself repeats the work of a worker that dies, but only a few times."""
        batch, future = self.pending.popleft()
        try:
            results: list[PlanResult] = future.result()
        except self._killed as error:
            if len(batch) == 1:
                return [_failure(Status.WORKER_FAILED, error, batch[0])]
            self.pending.extendleft(([item], self._submit([item])) for item in reversed(batch))
            return []
        return results


def _results(
    scenes: Iterator[Scene], executor: Executor | None, folder: Path, batch_size: int, max_pending: int | None
) -> Generator[PlanResult, None, None]:
    with ExitStack() as cleanup:
        stream = _Stream(executor, cleanup)
        most_batches = max((max_pending or _PENDING_PER_THREAD * stream.threads) // batch_size, 1)
        failure = None
        more = True
        while more:
            batch: Batch = []
            try:
                for scene in itertools.islice(scenes, batch_size):
                    batch.append(_freeze(scene, folder))
            except Exception as error:  # The iterator's own: the scenes before it still get their results.
                failure = error
            more = failure is None and len(batch) == batch_size
            if batch:
                stream.put(batch)
            while stream.pending and (not more or len(stream.pending) >= most_batches or stream.pending[0][1].done()):
                yield from stream.take()
        if failure is not None:
            raise failure


def plan_many(
    scenes: Iterable[Scene],
    executor: Executor | None = None,
    *,
    folder: FileName | None = None,
    batch_size: int | None = None,
    max_pending: int | None = None,
) -> Generator[PlanResult, None, None]:
    """Yields a result for each scene, in order, reading at most `max_pending` scenes ahead.

    It plans on a thread for each core, or on `executor`: a Dask `Client`, or an executor of `concurrent.futures`,
    which gets `batch_size` scenes at a time. Each process loads a robot once. A malformed scene gives a result with
    the status `invalid_input`. Closing the generator drops the work that is left.
    """
    if isinstance(scenes, str | bytes | os.PathLike | Mapping):
        raise TypeError("plan_many takes an iterable of scenes; for one scene, use plan")
    if executor is not None and not hasattr(executor, "submit"):
        raise TypeError(f"executor must be a Dask Client or an Executor, not {type(executor).__name__}")
    for name, count in (("batch_size", batch_size), ("max_pending", max_pending)):
        if count is not None and operator.index(count) < 1:
            raise InputError(f"{name} must be at least 1")
    size = batch_size or (1 if executor is None else _BATCH_SIZE)
    base = Path("" if folder is None else folder).absolute()  # A worker has a working folder of its own.
    return _results(iter(scenes), executor, base, min(size, max_pending or size), max_pending)
