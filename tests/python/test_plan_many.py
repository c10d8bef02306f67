"""Streams of scenes, on threads, on processes, and on a Dask cluster that loses a worker."""

import contextlib
import itertools
import multiprocessing
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import clearway as cw
import distributed
import pytest
from python_support import EXAMPLES, PATIENCE, endless_scene, scene_dict, timeless


def scenes(count=None, **planner):
    """Edits one dict over and over, as a user's generator might."""
    scene = scene_dict(EXAMPLES / "pillar.json")
    for i in itertools.islice(itertools.count(), count):
        scene["name"] = str(i)
        scene["planner"] |= {"seed": i, **planner}
        scene["goal"]["joints"]["wrist_roll"] = i % 100 / 100
        yield scene


def documents(results):
    return [timeless(result.to_dict()) for result in results]


def serial(count):
    results = documents(map(cw.SceneRunner().plan, scenes(count)))
    assert {result["status"] for result in results} == {"success"}
    return results


def test_threads_give_the_serial_results_and_load_the_robot_once():
    results = list(cw.plan_many(scenes(40)))
    assert documents(results) == serial(40)
    assert (
        1 <= sum(result.stats.load_us > 0 for result in results) <= 2
    )  # One thread may read it and another prepare it.


def test_a_process_pool_gives_the_serial_results():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert documents(cw.plan_many(scenes(20), pool, batch_size=3)) == serial(20)


def test_bad_scenes_keep_their_places_and_lose_no_other():
    good = next(scenes())
    mixed = [good | {"name": "typo", "gaol": 1}, "pillar.json", "absent.json", None, good | {"margin": object()}, good]
    with ThreadPoolExecutor(1) as pool:
        results = list(cw.plan_many(mixed, pool, folder=EXAMPLES))
    assert [result.status for result in results] == ["invalid_input", "success", *["invalid_input"] * 3, "success"]
    assert results[0].to_dict() == {
        "version": 1,
        "name": "typo",
        "status": "invalid_input",
        "message": results[0].message,
    }
    assert "gaol" in results[0].message
    assert "absent.json" in results[2].message


def test_an_iterator_that_fails_loses_nothing_before_it():
    def failing():
        yield from scenes(5)
        raise KeyError("mine")

    names = []
    with pytest.raises(KeyError, match="mine"):
        for result in cw.plan_many(failing(), batch_size=3):
            names.append(result.name)
    assert names == list("01234")


def test_an_endless_stream_is_read_only_so_far_ahead():
    read = 0

    def counted():
        nonlocal read
        for scene in scenes():
            read += 1
            yield scene

    with contextlib.closing(cw.plan_many(counted(), max_pending=6, batch_size=2)) as results:
        for taken, result in enumerate(itertools.islice(results, 60)):
            assert result.name == str(taken)
            assert read - taken <= 6


def test_closing_the_stream_stops_plans_that_are_running():
    results = cw.plan_many([next(scenes()), endless_scene(), endless_scene()])
    assert next(results)
    closing = threading.Thread(target=results.close)
    closing.start()
    closing.join(PATIENCE)
    assert not closing.is_alive()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("clearway")]


def test_mistakes_are_reported_at_the_call():
    with pytest.raises(TypeError, match="use plan"):
        cw.plan_many(next(scenes()))
    with pytest.raises(TypeError, match="executor"):
        cw.plan_many([], "dask")
    with pytest.raises(cw.InputError, match="batch_size"):
        cw.plan_many([], batch_size=0)


def test_a_scene_that_kills_every_worker_fails_alone(monkeypatch):
    class Client:
        def nthreads(self):
            return {"worker": 1}

        def submit(self, work, pure):
            future, results = Future(), work()
            if any(result.name == "2" for result in results):
                future.set_exception(distributed.KilledWorker("task", type("Worker", (), {"address": "w"}), 3))
            else:
                future.set_result(results)
            return future

    monkeypatch.setattr(distributed, "Client", Client)
    results = list(cw.plan_many(scenes(6), Client(), batch_size=4))
    assert [result.name for result in results] == list("012345")
    assert [result.status for result in results] == ["success"] * 2 + ["worker_failed"] + ["success"] * 3


@contextlib.contextmanager
def two_workers(folder):
    """A scheduler on loopback, and two worker processes that nothing restarts."""
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    options["scheduler_kwargs"]["dashboard"] = False
    with distributed.LocalCluster(n_workers=0, **options) as cluster, distributed.Client(cluster) as client:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address, "--nthreads", "1"]
        command += ["--host", "127.0.0.1", "--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        environment = os.environ | {"PYTHONPATH": str(Path(cw.__file__).parents[1])}
        workers = [subprocess.Popen([*command, "--name", name], cwd=folder, env=environment) for name in "ab"]
        try:
            client.wait_for_workers(2, timeout=PATIENCE)
            yield client, dict(zip("ab", workers, strict=True))
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_cluster_that_loses_a_worker_midway_gives_the_serial_results(tmp_path):
    count = 400
    with two_workers(tmp_path) as (client, workers):
        stream = cw.plan_many(scenes(count), client, batch_size=4, max_pending=80)
        results = list(itertools.islice(stream, 100))

        # The victim holds results that have not been fetched, so they must be planned again.
        deadline = time.monotonic() + PATIENCE
        while not (holders := [address for address, keys in client.has_what().items() if len(keys) > 1]):
            assert time.monotonic() < deadline
            results.append(next(stream))
        victim = workers[client.scheduler_info()["workers"][holders[0]]["name"]]
        victim.kill()
        victim.wait()

        results += stream
        assert len(client.nthreads()) == 1
    assert documents(results) == serial(count)
    assert 1 <= sum(result.stats.load_us > 0 for result in results) <= 2
