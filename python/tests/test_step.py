"""STEP files through the real converter, and drawings of them."""

import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import ROOT

import softshade as ss

pytest.importorskip("cascadio")
PLATE = ROOT / "examples/pinned-plate.step"


@pytest.fixture(scope="module")
def plate():
    return ss.load(PLATE)


def test_an_assembly_has_its_names_colours_and_unit(plate):
    assert [part.name for part in plate.objects] == ["Plate", "Pin", "Pin"]
    assert plate.objects[1].mesh is plate.objects[2].mesh
    assert (plate.unit, plate.world_up) == ("mm", (0, 0, 1))
    np.testing.assert_allclose(plate.bounds, [[-30, -15, -12], [30, 15, 8]], atol=1e-4)
    red, _, blue = plate.objects[0].material.diffuse
    assert blue > 4 * red


def test_parts_are_chosen_by_name_or_number(plate):
    assert set(np.unique(plate.render(outputs="ids", size=64, hide="pin").ids)) == {0, 1}
    assert set(np.unique(plate.render(outputs="ids", size=64, only=["Plate", 3]).ids)) == {0, 1, 3}


def test_a_fillet_has_tangent_edges_and_a_cylinder_no_seam(plate, tmp_path):
    plate.save_svg(tmp_path / "front.svg", orthographic=True, azimuth=0, elevation=0, tangent_edges=True)
    lines = ElementTree.parse(tmp_path / "front.svg").findall(".//*[@class='tangent']/*")
    ends = np.array([line.get("d")[1:].replace("L", " ").split() for line in lines], float)
    # Two upright lines, 8 mm long and 48 apart.
    assert ends.shape == (2, 4)
    np.testing.assert_allclose([abs(ends[0, 0] - ends[1, 0]), *abs(ends[:, 1] - ends[:, 3])], [48, 8, 8], atol=0.05)


def test_the_command_reads_folders_and_diffs(tmp_path):
    shutil.copy(PLATE, tmp_path)
    (tmp_path / "hollow.stp").write_text("ISO-10303-21;\nHEADER;\nENDSEC;\nDATA;\nENDSEC;\nEND-ISO-10303-21;\n")

    def run(*arguments):
        return subprocess.run(
            [sys.executable, "-m", "softshade", *arguments], cwd=tmp_path, capture_output=True, text=True
        )

    assert "hollow.stp" in run("render", ".", "--size", "32", "-o", "out/").stderr
    assert (tmp_path / "out/pinned-plate.step.png").exists()
    assert run("diff", PLATE, PLATE.name).returncode == 0


def test_a_part_with_no_name_of_its_own_has_its_products(tmp_path):
    text = re.sub(r"(USAGE_OCCURRENCE\(')(\d+)','[^']*'", r"\1NAUO\2',' '", PLATE.read_text())
    assert text.count("'NAUO") == 3
    (tmp_path / "unnamed.step").write_text(text)
    assert [part.name for part in ss.load(tmp_path / "unnamed.step").objects] == ["Plate", "Pin", "Pin"]


def test_a_diff_cuts_curves_finer_than_its_tolerance(plate):
    against_usual = ss.diff_models(PLATE, plate)
    assert not against_usual.matches
    assert against_usual.largest_change < 0.05
    assert ss.diff_models(PLATE, PLATE).matches
