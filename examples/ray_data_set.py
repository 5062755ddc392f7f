"""Turns a folder of models into a multi-view data set for each, on a running Ray cluster.

    python examples/ray_data_set.py MODELS SET

Every node must have softshade, and see both folders under the same paths. Run it again to resume.
"""

import shutil
import sys
from pathlib import Path

import ray

import softshade as ss


def render_model(row: dict[str, str], models: Path, data_set: Path) -> dict[str, str]:
    """Safe to repeat, as Ray does when a worker dies."""
    model, folder = models / row["name"], data_set / row["name"]
    listing = folder / "transforms.json"
    if listing.exists() and listing.stat().st_mtime >= model.stat().st_mtime:
        return {**row, "status": "skipped"}
    shutil.rmtree(folder, ignore_errors=True)  # what a killed worker left
    ss.set_threads(1)  # Ray runs a task on each core
    try:
        scene = ss.load(model, root=models, fit=True, fixed_rig=True, size=256, background="transparent")
        ss.save_data_set(scene, folder, scene.sphere(24), ["normals", "mask"], depth_scale=10000)
    except (ss.Error, MemoryError) as error:
        return {**row, "status": f"failed: {error}"}
    return {**row, "status": "rendered"}


def main(models: Path, data_set: Path) -> int:
    ray.init(address="auto")
    files = sorted(path for path in models.rglob("*") if path.suffix.lower() in ss.MODEL_EXTENSIONS and path.is_file())
    rows = ray.data.from_items([{"name": str(path.relative_to(models))} for path in files])
    failed = False
    for row in rows.map(render_model, fn_args=(models, data_set)).iter_rows():
        print(f"{row['name']}: {row['status']}", flush=True)
        failed |= row["status"].startswith("failed")
    return 2 if failed else 0


if __name__ == "__main__":
    if len(sys.argv) != 3 or not Path(sys.argv[1]).is_dir():
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()))
