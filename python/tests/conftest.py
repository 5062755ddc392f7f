import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import softshade as ss

ROOT = Path(__file__).parents[2]
SCENES = ROOT / "scenes"

CORNERS = [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]
FACES = [[0, 1, 2], [0, 2, 3]]
UV = [[0, 0], [1, 0], [1, 1], [0, 1]]

# From 4 away, a unit is 10 pixels: the square covers rows 10 to 29, and columns 20 to 39.
FRONT = ss.Camera.look_at((0, 0, 4), intrinsics=(40, 40, 29.5, 19.5), size=(60, 40))
SQUARE = np.zeros((40, 60), bool)
SQUARE[10:30, 20:40] = True
MIDDLE = (20, 30)


@pytest.fixture
def square():
    return ss.Mesh(CORNERS, FACES, uv=UV)


@pytest.fixture
def torus():
    return ss.Scene(ss.Mesh.shape("torus"), size=(96, 64))


def command(*arguments, **options):
    return subprocess.run([sys.executable, "-m", "softshade", *map(str, arguments)], capture_output=True, **options)


def python(source):
    """In a process of its own, so that a deadlock fails the test."""
    done = subprocess.run([sys.executable, "-c", source], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def level(linear):
    """The sRGB byte of so much light."""
    return round(255 * (12.92 * linear if linear < 0.0031308 else 1.055 * linear ** (1 / 2.4) - 0.055))


def moved(x=0.0, y=0.0, z=0.0):
    matrix = np.eye(4)
    matrix[:3, 3] = x, y, z
    return matrix


def files_in(folder):
    """Each file's content, by its path from the folder."""
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
