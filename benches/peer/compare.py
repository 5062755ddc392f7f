"""Times softshade against Mesa's llvmpipe on each workload, and prints a Markdown table."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import workloads

FRAMES = 9
# glibc otherwise hands llvmpipe's bins back to the kernel after every frame, which costs it a quarter.
PEER_ENVIRONMENT = {
    "EGL_PLATFORM": "surfaceless",
    "OPENBLAS_NUM_THREADS": "1",
    "MALLOC_TRIM_THRESHOLD_": "4000000000",
    "MALLOC_TOP_PAD_": "268435456",
    "MALLOC_MMAP_THRESHOLD_": "33554432",
}


def output_of(*command: object, **environment: str) -> str:
    return subprocess.check_output(list(map(str, command)), text=True, env=os.environ | environment)


def time_softshade(binary: Path, scene: Path, simd: str) -> float:
    report = output_of(binary, "bench", scene, "--frames", FRAMES, "--simd", simd, "--json")
    return float(json.loads(report)["frame_ms"]["median"])


def time_llvmpipe(scene: Path, vector_width: str, mode: str) -> tuple[float, str]:
    """The median frame in ms, and the driver's name."""
    script = Path(__file__).with_name("llvmpipe.py")
    printed = output_of(
        sys.executable, script, scene, FRAMES, mode, LP_NATIVE_VECTOR_WIDTH=vector_width, **PEER_ENVIRONMENT
    )
    driver, milliseconds = printed.splitlines()[-2:]
    return float(milliseconds), driver


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build of softshade")
    parser.add_argument("bunny", type=Path, help="the Stanford bunny, as OBJ")
    parser.add_argument("--simd", choices=["auto", "avx2"], default="auto", help="avx2 holds both sides to 256 bits")
    parser.add_argument("--rounds", type=int, default=3, help="how often the two take turns")
    args = parser.parse_args()
    wide = args.simd == "auto" and "avx512f" in Path("/proc/cpuinfo").read_text()
    settings = [(width, mode) for width in ["256"] + ["512"] * wide for mode in ("forward", "prepass")]

    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        workloads.write_assets(Path(folder), args.bunny)
        print("| Workload | softshade, ms | llvmpipe, ms | Ratio |\n| --- | --- | --- | --- |")
        for name, content in workloads.workloads().items():
            scene = Path(folder) / f"{name}.toml"
            workloads.write_scene(scene, content)
            (_, driver), fastest = min((time_llvmpipe(scene, *setting), setting) for setting in settings)
            rounds = [
                (time_softshade(args.binary.resolve(), scene, args.simd), time_llvmpipe(scene, *fastest)[0])
                for _ in range(args.rounds)
            ]
            ours, theirs = map(statistics.median, zip(*rounds, strict=True))
            ratios.append(statistics.median(theirs / ours for ours, theirs in rounds))
            print(f"| {name} | {ours:.1f} | {theirs:.1f} | {ratios[-1]:.1f} |", flush=True)
    print(f"\nGeometric mean {statistics.geometric_mean(ratios):.1f}, against {driver}")


if __name__ == "__main__":
    main()
