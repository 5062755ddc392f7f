import numpy as np
import pytest
import trimesh
from conftest import ROOT, SCENES
from PIL import Image

import softshade as ss


def test_a_subdivided_box_is_the_same_and_a_longer_one_is_not():
    box = trimesh.creation.box((40, 4, 4))
    same = ss.diff_models(box, box.subdivide().subdivide(), tolerance=0)
    assert (same.matches, same.largest_change, same.largest_change_at, same.sides) == (True, 0, None, [])
    longer = ss.diff_models(box, ss.Scene(trimesh.creation.box((41, 4, 4))))
    assert (longer.matches, longer.added, longer.removed) == (False, True, False)
    assert longer.largest_change == pytest.approx(0.5, abs=1e-4)


def test_the_picture_is_the_manuals():
    changes = ss.diff_models(SCENES / "revisions/old.obj", SCENES / "revisions/new.obj")
    assert np.array_equal(changes.picture((720, 360)), Image.open(ROOT / "docs/model-diff.png").convert("RGBA"))


def test_bad_arguments_are_named(square):
    with pytest.raises(ValueError, match="tolerance"):
        ss.diff_models(square, square, tolerance=-1)
    with pytest.raises(ValueError, match="new has no objects"):
        ss.diff_models(square, ss.Scene())
    with pytest.raises(TypeError, match="old must be"):
        ss.diff_models(3, square)
