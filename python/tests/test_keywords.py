"""Keywords are typed, so that an editor completes them and mypy checks them."""

import os
import re
import runpy
import subprocess
import sys

from conftest import ROOT

PREAMBLE = """\
from pathlib import Path
import numpy as np
from PIL import Image
import softshade as ss
mesh, eye, picture = ss.Mesh.shape("cube"), np.eye(4), Image.new("RGB", (1, 1))
scene = ss.Scene(mesh)
"""

# Each call, with keywords that are right, misspelt, and of a wrong type.
OPTIONS = ('size=(8, 8), shadows=True, exposure=np.float32(1), style="clay", up="z"', "shadow=True", 'shadows="yes"')
LENS = ('fov=30, near=None, size=8, name="a"', "fow=30", 'fov="wide"')
OBJECT = ('transform=eye, point_size="auto", color_by=eye[0]', 'shade="flat"', 'point_size="big"')
LAMP = ('color="white", falloff="linear", range=2', "ranges=2", 'range="far"')
CALLS = {
    'ss.render("a.obj", {}).png()': OPTIONS,
    'len(ss.render("a.obj", turntable=2, {}))': OPTIONS,
    'ss.load("a.obj", {})': ('root=Path(), camera=1, files={"a": b""}, fit=True', "max_triangle=1", "strict=[]"),
    "ss.Scene(mesh, {})": ('backdrop=picture, environment=Path("a.hdr"), variant=2', "colour=eye", "samples=4.5"),
    **{f"scene.{call}{{}})": OPTIONS for call in ("render(", "play(", "pick((0, 0), ", "fitted_camera(")},
    **{f"scene.{call}(2, {{}})": OPTIONS for call in ("turntable", "sphere")},
    **{
        f"ss.Camera{call}{{}})": LENS
        for call in ("(", "().replace(", ".look_at(eye, ", ".opencv(eye, ", ".opengl(eye, ")
    },
    "ss.Material({})": ("roughness=1, texture=picture, normal_map=None", "roughnes=1", 'roughness="matte"'),
    "ss.Object(mesh, {})": OBJECT,
    "scene.add(mesh, {})": OBJECT,
    "ss.Texture(eye).replace({})": ('wrap="clamp"', 'warp="clamp"', "filter=1"),
    "ss.Light.ambient({})": ("intensity=2", "falloff=2", 'intensity="dim"'),
    "ss.Light.directional(eye, {})": ("shadows=True", "shadow=True", 'shadows="yes"'),
    "ss.Light.point(eye, {})": LAMP,
    "ss.Light.spot(eye, eye, {})": LAMP,
}


def test_the_keywords_are_up_to_date():
    script = runpy.run_path(str(ROOT / "python/write_keywords.py"))
    assert script["TARGET"].read_text("utf-8") == script["source"](), "run python/write_keywords.py"


def test_mypy_refuses_a_misspelt_keyword_and_a_wrong_type(tmp_path):
    right = [call.format(keywords) for call, (keywords, *_) in CALLS.items()]
    wrong = [call.format(keywords) for call, (_, *faults) in CALLS.items() for keywords in faults]
    lines = [*PREAMBLE.splitlines(), *right, *wrong]
    (tmp_path / "script.py").write_text("\n".join(lines))
    # As it finds an installed package, whose own faults it passes over.
    paths = {**os.environ, "PYTHONPATH": str(ROOT / "python")}
    command = [sys.executable, "-m", "mypy", "--strict", "--cache-dir", ROOT / "target/mypy-keywords", "script.py"]
    report = subprocess.run(command, cwd=tmp_path, env=paths, capture_output=True, text=True).stdout
    refused = {lines[int(number) - 1] for number in re.findall(r"^script.py:(\d+): error", report, re.MULTILINE)}
    assert refused == set(wrong), report
