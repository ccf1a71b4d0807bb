"""From the installed zip to keyframes, on levels that others made."""

import json
import shutil
from math import dist, pi, radians
from pathlib import Path
from statistics import median

from pytest import approx

from support.assets import asset, inventory
from support.window import run_blender
from support.window_drive import SESSION, begin, end, position_at


def load_level(window, name, folder):
    """Shown as boxes, which software GL draws quickly. A sandboxed Blender can only read a copy."""
    path = shutil.copy(asset(f"levels/{name}"), folder)
    window.run(
        f"""
        bpy.ops.import_scene.gltf(filepath={str(path)!r})
        for obj in bpy.context.scene.objects:
            obj.display_type = "BOUNDS"
        bpy.context.scene.frame_end = 2
        """
    )


def test_fifty_metres_of_desert_road_bake_with_no_tyre_in_it(window, resources, tmp_path):
    load_level(window, "desert_track.glb", tmp_path)
    spawn = inventory()["levels"]["desert_track.glb"]["spawn"]
    window.run(f"bpy.ops.wheelcaster.add_vehicle(location={spawn}, rotation=(0, 0, {radians(90 + 20)}))")
    begin(window)
    with window.holding("w"):
        window.wait_for(f"import math; math.dist({SESSION}.pose.position, {spawn}) > 50")
        end(window, "Return")
    last = window.run("bpy.context.scene.frame_end")
    driven = position_at(window, "Sedan Body", last)
    assert dist(driven, spawn) > 50

    kept, baked = tmp_path / "kept.blend", tmp_path / "baked.blend"
    window.run(f"bpy.ops.wheelcaster.clear_bake(); bpy.ops.wm.save_as_mainfile(filepath={str(kept)!r})")
    run_blender(resources, "--command", "wheelcaster", "bake", kept, "-o", baked)
    check = Path(__file__).with_name("tyre_depth.py")
    printed = run_blender(resources, "--background", baked, "--python-exit-code", 1, "--python", check)
    rows = json.loads(printed.split("depths:")[1].splitlines()[0])
    assert len(rows) == 4 * last
    # How far it runs on before Enter is heard, and so whether it leaves the road, depends on the machine.
    depths = [depth for distance, depth in rows if distance <= 50]
    assert max(depths) < 0.002
    assert median(depths) > -0.002  # nor do they hover

    window.run(f"bpy.ops.wm.open_mainfile(filepath={str(baked)!r})", in_viewport=False)
    assert dist(position_at(window, "Sedan Body", last), driven) < 1e-3


def test_the_stairs_of_the_inn_are_walked_up(window, tmp_path):
    load_level(window, "fantasy_inn.glb", tmp_path)
    window.run(f"bpy.ops.wheelcaster.add_character(location=(33, -1.5, 5), rotation=(0, 0, {pi}))")
    begin(window)
    with window.holding("w"):
        window.wait_for(f"{SESSION}.pose.position[1] > 3")
        end(window, "Return")
    # At 1.8 m/s and 24 frames a second, the stairs lie within the first 60 frames.
    feet = window.run(
        """
        body = bpy.data.objects["Character Body"]
        [bpy.context.scene.frame_set(frame) or body.matrix_world.translation[:] for frame in range(1, 61)]
        """
    )
    x, _, z = zip(*feet, strict=True)
    assert x == approx([33] * len(x), abs=0.05)
    assert z[-1] - z[0] > 1.5
