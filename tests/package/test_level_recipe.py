"""The manual's recipe for testing a level, run by a pytest of its own as a reader would run it."""

import re
import subprocess
import sys

import bpy
import pytest

from support.assets import CHECKOUT
from support.rigs import add_floor


@pytest.mark.slow
@pytest.mark.parametrize(("gap", "outcome"), [(3, "2 passed"), (1.2, "1 failed, 1 passed")])
def test_the_recipe_tells_whether_a_gate_is_wide_enough(scene, tmp_path, gap, outcome):
    add_floor()
    for side in (-1, 1):
        bpy.ops.mesh.primitive_cube_add(location=(side * (1 + gap / 2), 0, 1))
        bpy.context.object.name = "Post"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    (recipe,) = re.findall(r"```py\n(.*?)```", (CHECKOUT / "docs/scripting.md").read_text("utf-8"), re.S)
    (tmp_path / "test_level.py").write_text(recipe, "utf-8")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:pytest-blender"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120, check=False)
    assert outcome in done.stdout, done.stdout
    assert done.returncode == ("failed" in outcome) == ('"Post' in done.stdout)
