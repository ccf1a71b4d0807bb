"""The manual's recipe for testing a level, run by a pytest of its own as a reader would run it."""

import re
import subprocess
import sys

import bpy
import pytest

from support.assets import CHECKOUT, import_asset
from support.rigs import add_floor
from support.scenes import link


def run_recipe(tmp_path, tests):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    (recipe,) = re.findall(r"```py\n(.*?)```", (CHECKOUT / "docs/scripting.md").read_text("utf-8"), re.S)
    (tmp_path / "test_level.py").write_text(recipe, "utf-8")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:pytest-blender", "-k", tests]
    return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120, check=False)


@pytest.mark.slow
@pytest.mark.parametrize(("gap", "outcome"), [(3, "2 passed"), (1.2, "1 failed, 1 passed")])
def test_the_recipe_tells_whether_a_gate_is_wide_enough(scene, tmp_path, gap, outcome):
    add_floor()
    for side in (-1, 1):
        bpy.ops.mesh.primitive_cube_add(location=(side * (1 + gap / 2), 0, 1))
        bpy.context.object.name = "Post"
    done = run_recipe(tmp_path, "gate")
    assert outcome in done.stdout, done.stdout
    assert done.returncode == ("failed" in outcome) == ('"Post' in done.stdout)


@pytest.mark.slow
def test_the_recipe_names_only_the_coin_that_is_out_of_reach(scene, tmp_path):
    coins = [obj for obj in import_asset("levels/kenney_platformer.glb") if obj.name.startswith("Coin")]
    # Two jumps of 0.98 m from the highest floor near, at 1.5 m, and a body of 1 m, reach up to 4.46 m.
    for name, height in (("Coin Low", 4.2), ("Coin High", 4.7)):
        link(name, location=(-20, -4, height))
    done = run_recipe(tmp_path, "coin")
    assert len(coins) == 14 and "assert ['Coin High'] == []" in done.stdout, done.stdout
