"""The Ray example on two nodes, with a bad file and a killed worker, against the command in one process."""

import contextlib
import importlib.util
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
import trimesh
from conftest import ROOT, command, files_in

if not importlib.util.find_spec("ray"):
    pytest.skip("Ray is not installed", allow_module_level=True)
psutil = pytest.importorskip("psutil")

SAME_AS_THE_EXAMPLE = """--fit --sphere 24 --size 256 --fixed-rig --background transparent
    -o alone/{name}/images/{view}.png --output-depth alone/{name}/depth/{view}.png --depth-scale 10000
    --output-normals alone/{name}/data/{view}.npz --output-mask alone/{name}/data/{view}.npz
    --write-cameras alone/{name}/transforms.json --camera-format nerf"""


@pytest.fixture
def cluster():
    """The process that holds it, and the environment for a driver."""
    # Its sockets' paths must be short.
    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as home:
        environment = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ} | {
            "HOME": home,
            "RAY_TMPDIR": home,
            "RAY_USAGE_STATS_ENABLED": "0",
            # Despite its name, this holds Ray to the loopback address on any system.
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_enable_metrics_collection": "0",
        }
        script = [sys.executable, Path(__file__).with_name("ray_cluster.py")]
        with subprocess.Popen(script, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
            address = run.stdout.readline().strip()
            assert address.startswith("127.0.0.1:")
            yield psutil.Process(run.pid), environment | {"RAY_ADDRESS": address}


def listening_addresses(cluster):
    for process in cluster.children(recursive=True):
        with contextlib.suppress(psutil.Error):
            yield from (link.laddr.ip for link in process.net_connections() if link.status == psutil.CONN_LISTEN)


def busy_workers(cluster):
    for process in cluster.children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if "render_model" in " ".join(process.cmdline()):
                yield process


def wait_for(find, driver):
    deadline = time.monotonic() + 300
    while not (found := find()):
        assert driver.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def kill_a_worker_in_mid_model(cluster, driver, data_set):
    def count(pattern):
        return len(list(data_set.rglob(pattern)))

    def stop_one():
        workers = list(busy_workers(cluster))
        for worker in workers:
            worker.suspend()
        all_are_midway = count("images") - count("transforms.json") == len(workers)
        stopped = workers.pop() if workers and all_are_midway else None
        for worker in workers:
            worker.resume()
        return stopped

    victim = wait_for(stop_one, driver)
    try:
        # It holds its node's only core, so whatever is finished now is the other node's work.
        finished = count("transforms.json")
        wait_for(lambda: count("transforms.json") > finished, driver)
    finally:
        victim.kill()


def test_two_nodes_give_the_files_of_one_process(cluster, tmp_path):
    holder, environment = cluster
    models, data_set = tmp_path / "models", tmp_path / "set"
    (models / "more").mkdir(parents=True)
    names = ["a.stl", "b.glb", "c.ply", "d.obj", "more/e.stl", "more/f.OFF"]
    for nth, name in enumerate(names):
        trimesh.creation.cone(1, 1 + nth, sections=3 + nth).export(models / name, name[-3:].lower())
    (models / "bad.stl").write_text("This is no model.")

    def start():
        script = [sys.executable, ROOT / "examples/ray_data_set.py", models, data_set]
        return subprocess.Popen(script, env=environment, stdout=subprocess.PIPE, text=True)

    def statuses(driver):
        lines = [line.split(": ") for line in driver.communicate(timeout=300)[0].splitlines()]
        assert driver.returncode == 2
        return {name: rest[0] for name, *rest in lines if name in [*names, "bad.stl"]}

    with contextlib.ExitStack() as stack:
        driver = stack.enter_context(start())
        stack.callback(driver.kill)
        kill_a_worker_in_mid_model(holder, driver, data_set)
        assert {address.removeprefix("::ffff:") for address in listening_addresses(holder)} == {"127.0.0.1"}
        assert statuses(driver) == dict.fromkeys(names, "rendered") | {"bad.stl": "failed"}

        assert command("render", "models", *SAME_AS_THE_EXAMPLE.split(), cwd=tmp_path).returncode == 2
        alone = files_in(tmp_path / "alone")
        assert len(alone) == len(names) * (3 * 24 + 1)
        assert files_in(data_set) == alone

        (data_set / "c.ply/transforms.json").rename(data_set / "c.ply/.draft")
        (models / "a.stl").touch()
        again = dict.fromkeys(["a.stl", "c.ply"], "rendered")
        driver = stack.enter_context(start())
        stack.callback(driver.kill)
        assert statuses(driver) == dict.fromkeys(names, "skipped") | {"bad.stl": "failed"} | again
        assert files_in(data_set) == alone
