"""Each script runs in a process of its own, and is told to use an OpenGL that need not be there."""

import os
import subprocess
import sys
import textwrap

import pytest

PREAMBLE = """
import mujoco, numpy as np, sys

model = mujoco.MjModel.from_xml_string('''
<mujoco>
  <visual><headlight ambient=".2 .2 .2" diffuse=".5 .5 .5" specular="0 0 0"/></visual>
  <asset>
    <texture name="plain" type="2d" builtin="flat" rgb1="0 1 0" width="4" height="4"/>
    <material name="floor" texture="plain"/>
  </asset>
  <worldbody>
    <camera name="above" pos="0 0 4"/>
    <geom type="plane" size="9 9 1" material="floor"/>
    <geom type="box" size=".5 .5 .5" pos="0 .6 .5" rgba="1 .5 0 1"/>
  </worldbody>
</mujoco>''')
data = mujoco.MjData(model)
mujoco.mj_forward(model, data)
BOX, FLOOR = (15, 32), (40, 32)

def draw(renderer=None):
    renderer = renderer or mujoco.Renderer(model, 48, 64)
    renderer.update_scene(data, "above")
    return renderer.render()
"""


@pytest.fixture
def run(tmp_path):
    def run(source, backend="osmesa"):
        script = tmp_path / "train.py"
        script.write_text(PREAMBLE + textwrap.dedent(source))
        arguments, env = [sys.executable, "-m", "softshade.mujoco", script], os.environ | {"MUJOCO_GL": backend}
        done = subprocess.run(arguments, capture_output=True, text=True, timeout=300, env=env)
        assert done.returncode == 0, done.stderr
        return done.stderr

    return run


def test_it_draws_where_opengl_is_switched_off(run):
    run("assert draw()[BOX].any()", backend="disable")


def test_colour_depth_and_segments_have_their_values_on_paper(run):
    run("""
        renderer = mujoco.Renderer(model, 48, 64)
        color = draw(renderer)
        assert abs(color[BOX] - 255 * 0.7 * np.array([1, 0.5, 0])).max() <= 1, color[BOX]
        assert abs(color[FLOOR] - 255 * 0.7 * np.array([0, 1, 0])).max() <= 1, color[FLOOR]
        renderer.enable_depth_rendering()
        assert np.allclose([draw(renderer)[at] for at in (BOX, FLOOR)], [3, 4], 1e-4)
        renderer.enable_segmentation_rendering()
        assert [draw(renderer)[at].tolist() for at in (BOX, FLOOR)] == [[1, 5], [0, 5]]
        assert "OpenGL" not in sys.modules and "glfw" not in sys.modules
    """)


def test_changes_and_uploads_show(run):
    run("""
        renderer = mujoco.Renderer(model, 48, 64)
        draw(renderer)
        model.geom_rgba[1], model.tex_data[:] = (0, 0, 1, 1), 255
        assert draw(renderer)[BOX].argmax() == 2 and draw(renderer)[FLOOR][0] == 0
        mujoco.mjr_uploadTexture(model, renderer._mjr_context, 0)
        assert draw(renderer)[FLOOR][0] > 170
    """)


def test_viewports_share_a_buffer_and_text_warns_once(run):
    said = run("""
        renderer = mujoco.Renderer(model, 48, 64)
        alone, context, both = draw(renderer), renderer._mjr_context, np.empty((48, 128, 3), np.uint8)
        for left in 0, 64:
            mujoco.mjr_render(mujoco.MjrRect(left, 0, 64, 48), renderer.scene, context)
            mujoco.mjr_overlay(0, 0, mujoco.MjrRect(left, 0, 64, 48), "a", "b", context)
        mujoco.mjr_readPixels(both, None, mujoco.MjrRect(0, 0, 128, 48), context)
        assert np.array_equal(both[::-1], np.hstack([alone, alone]))
    """)
    assert said.count("does not draw text (mjr_overlay)") == 1


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_workers_inherit_it(run, method):
    run(f"""
        if __name__ == "__main__":
            import multiprocessing
            own = draw()
            with multiprocessing.get_context({method!r}).Pool(2) as pool:
                assert all(np.array_equal(own, theirs) for theirs in pool.map(draw, [None] * 2))
    """)
