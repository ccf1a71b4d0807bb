"""From an asset's file to an engine, by the command line."""

import bpy
import numpy as np
import pytest

from support.assets import import_asset
from support.linking import new_file, override, save_asset
from support.models import rig
from support.players import gap, play, shown_points
from support.rigs import add_floor, add_vehicle
from wheelcaster.operators.command_line import run
from wheelcaster.scene.rig.rigs import starts_in

FRAMES = np.array([1, 7, 18])


@pytest.mark.slow
def test_godot_plays_two_shots_of_one_linked_download_on_one_skeleton(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    import_asset("vehicles/the86guy_muscle_car.glb")
    rig(life_size=True)
    asset = save_asset(tmp_path / "car.blend")
    shots = {"chase": ((5, 0, 0), 25, 0.3, []), "parking": ((-40, 9, 0), -2, -1, ["--no-meshes"])}
    for name, (place, speed, steer, flags) in shots.items():
        new_file().frame_end = FRAMES[-1]
        add_floor()
        settings = override(asset, place).start.wheelcaster
        settings.start_speed, settings.steer = speed, steer
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / f"{name}.blend"))
        assert run(["bake", f"{name}.blend", "-o", f"{name}.blend"]) == 0
        shown = shown_points(starts_in(bpy.context.scene)[0], FRAMES)
        assert np.abs(shown[-1] - shown[0]).max() > 1
        for suffix in (".glb", ".fbx"):
            assert run(["export", f"{name}.blend", "-o", name + suffix, "--skeleton", *flags]) == 0
            played = play(tmp_path / f"chase{suffix}", (FRAMES - 1) / 24, 96, tmp_path / (name + suffix))
            assert played.clip_meshes == (not flags) and gap(played.points, shown) < 1e-3


@pytest.mark.slow
def test_export_takes_a_combination_as_one_rig_and_asks_which_of_several(scene, tmp_path, capfd):
    scene.frame_end = 2
    add_floor()
    add_vehicle()
    bpy.ops.wheelcaster.add_trailer(preset="trailer")
    shot, output = str(tmp_path / "shot.blend"), tmp_path / "out.usda"
    command = ["export", shot, "-o", str(output)]

    def fails_with(message):
        bpy.ops.wm.save_as_mainfile(filepath=shot)
        return run(command) == 1 and message in capfd.readouterr().err and not output.exists()

    assert fails_with("Bake it first")
    add_vehicle("van", location=(9, 0, 0))
    bpy.ops.wheelcaster.bake()
    assert fails_with("Choose one with --rig: Sedan, Van.")
    assert run([*command, "--rig", "Trailer"]) == 0
    assert all(f'"{name}_Body"' in output.read_text("utf-8") for name in ("Sedan", "Trailer"))
