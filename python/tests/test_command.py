"""The package and the command draw the same bytes."""

import json

import numpy as np
import pytest
from conftest import ROOT, SCENES, command
from PIL import Image

import softshade as ss


@pytest.mark.parametrize("scene", sorted(SCENES.glob("*.toml")), ids=lambda path: path.stem)
def test_each_scene_gives_its_golden(scene):
    golden = Image.open(ROOT / "golden" / f"{scene.stem}.png").convert("RGBA")
    assert np.array_equal(ss.render(scene).color, golden)


@pytest.mark.parametrize(
    ("options", "arguments"),
    [
        ({}, ""),
        ({"style": "product", "exposure": 0.5}, "--style product --exposure 0.5"),
        ({"up": "z", "azimuth": 70, "shadows": True}, "--up z --azimuth 70 --shadows"),
        ({"color": "#ff8000", "background": "transparent"}, "--color #ff8000 --background transparent"),
        ({"environment": "studio", "environment_rotation": 40}, "--environment studio --environment-rotation 40"),
        ({"backdrop": SCENES / "checks.png"}, "--backdrop checks.png"),
    ],
)
def test_options_give_the_commands_file(tmp_path, options, arguments):
    command(
        "render", "cube.obj", "--size", "80x60", *arguments.split(), "-o", tmp_path / "a.png", cwd=SCENES, check=True
    )
    ss.render(SCENES / "cube.obj", size=(80, 60), **options).save(tmp_path / "b.png")
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()
    kept = ss.load(SCENES / "cube.obj").render(size=(80, 60), **options)
    assert ss.diff(tmp_path / "a.png", kept).matches


def test_data_and_turntables_are_the_commands(tmp_path):
    cube = SCENES / "cube.obj"
    command("render", cube, "--size=64", "-o", "a.png", "--output-depth", "a.npy", cwd=tmp_path, check=True)
    assert np.array_equal(np.load(tmp_path / "a.npy"), ss.render(cube, size=64, outputs="depth").depth)
    command("render", cube, "--size=64", "--turntable=5", "-o", "a.gif", cwd=tmp_path, check=True)
    ss.render(cube, size=64, turntable=5).save(tmp_path / "b.gif")
    assert (tmp_path / "a.gif").read_bytes() == (tmp_path / "b.gif").read_bytes()


def test_the_command_has_its_output_and_exit_status():
    assert ss.__version__ in command("--version", text=True).stdout
    assert json.loads(command("info", SCENES / "cube.obj", "--json").stdout)
    assert command("diff", SCENES / "checks.png", SCENES / "dot.png").returncode == 1
    failed = command("render", "missing.obj", text=True)
    assert failed.returncode == 2
    assert "missing.obj" in failed.stderr
