"""The manual's Python runs as it is printed, in a clone."""

import re
import shutil

import numpy as np
import pytest
from conftest import ROOT
from PIL import Image

PAGES = [
    "README.md",
    "docs/python.md",
    "docs/pyrender.md",
    "docs/model-diffs.md",
    "docs/simulators.md",
    "docs/shaders.md",
]
BLOCKS = {
    f"{page}-{nth}": block
    for page in PAGES
    for nth, block in enumerate(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL), 1)
    # That would reach every later test. test_mujoco.py runs it in processes of its own.
    if "mujoco.install()" not in block
}


@pytest.fixture
def clone(tmp_path, monkeypatch):
    for folder in ("scenes", "golden", "examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("name", BLOCKS)
def test_a_block_runs_and_its_pictures_show_something(name, clone):
    exec(compile(BLOCKS[name], name, "exec"), {})
    for file in re.findall(r'save\("(\w+\.png)"\)', BLOCKS[name]):
        with Image.open(clone / file) as picture:
            assert np.asarray(picture).std() > 10
