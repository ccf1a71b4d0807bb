"""Each fixture was saved by an earlier release, with its bake and a record of what it stored."""

import json

import bpy
import numpy as np
import pytest
from mathutils import Vector
from pytest import approx

from support import cars, models, stored
from support.assets import CHECKOUT
from support.paths import distances, line
from support.rigs import matrix_at
from wheelcaster.scene import spec_of, versioning
from wheelcaster.scene.blender import animation
from wheelcaster.scene.blender.fingerprint import fingerprint
from wheelcaster.scene.rig.rigs import START_ROLES, Rig, starts_in
from wheelcaster.scene.status import status_of
from wheelcaster.scene.versioning.defaults import RIG_DEFAULTS

REWRITTEN = (".format_version", ".rest.record")  # by the migration


def format_of(record):
    return record["settings"]["bpy.data.objects['Sedan'].format_version"]


@pytest.fixture(params=sorted(CHECKOUT.glob("tests/fixtures/format_*.blend")), ids=lambda path: path.stem)
def record(request, scene):
    bpy.ops.wm.open_mainfile(filepath=str(request.param))
    return json.loads(bpy.context.scene["record"])


def test_every_setting_has_the_value_that_it_had(record, capfd):
    now = stored.settings()
    assert "Traceback" not in capfd.readouterr().err  # Blender only prints an error in a property's getter
    for path in [path for path in now if path.endswith(".bake_record") and now[path]]:
        # Saving came after the record was made, and added the list of bakes that were up to date.
        now[path] = json.dumps({key: part for key, part in json.loads(now[path]).items() if key != "saved"})
    kept = {path: value for path, value in record["settings"].items() if not path.endswith(REWRITTEN)}
    # A rig's settings mean nothing on other objects, which take the new defaults.
    for obj in bpy.data.objects:
        for name in () if obj.wheelcaster.role in START_ROLES else RIG_DEFAULTS:
            kept.pop(f"{obj!r}.{name}", None)
    assert {path: now[path] for path in kept} == approx(kept)


def test_opening_changes_no_key_and_moves_nothing(record, monkeypatch):
    def state():
        curves = {action.name: animation.all_curves(action) for action in bpy.data.actions}
        bpy.context.view_layer.update()
        return (
            {name: [fingerprint(curve) for curve in each] for name, each in curves.items()},
            {
                obj.name: (obj.rotation_mode, obj.matrix_basis.copy(), obj.matrix_world.copy())
                for obj in bpy.data.objects
            },
        )

    migrated = state()
    monkeypatch.setattr(versioning, "migrate", lambda: None)
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
    assert len(migrated[0]) > 20 and state() == migrated


def test_opening_makes_no_bake_stale(record):
    assert status_of(bpy.context.view_layer).stale == {}


def test_every_take_plays_its_keys(record):
    assert len(record["takes"]) == 5
    assert stored.take_keys() == record["takes"]


@pytest.mark.slow
@pytest.mark.parametrize("cleared", [False, True])
def test_it_bakes_alike(record, cleared):
    rigs = [Rig.of(start) for start in starts_in(bpy.context.scene)]
    names = set(bpy.data.objects.keys())
    # Speed and drift between marks are smoother than in format 2, whose rigs keep only their line and marks.
    marked = [rig for rig in rigs if rig.start.wheelcaster.follow.marks and format_of(record) < 3]

    def tracks():
        """The anchor is what keeps to the line, and the body swings about it."""
        assert all(rig.start.wheelcaster.follow.anchor == "NOSE" for rig in marked)
        noses = [Vector((0, min(y for _, y, _ in spec_of(rig.start).hull), 0)) for rig in marked]
        return [
            np.array([matrix_at(rig.body, frame) @ nose for frame in range(1, 49)])
            for rig, nose in zip(marked, noses, strict=True)
        ]

    def poses():
        parts = [*(part for rig in rigs if rig not in marked for part in rig.moving), *cameras()]
        rows = []
        for frame in range(1, 49, 4):
            bpy.context.scene.frame_set(frame)
            rows.append([part.matrix_world.copy() for part in parts])
        return np.array(rows)

    def cameras():
        return [obj for obj in bpy.data.objects if obj.type == "CAMERA"]

    saved, saved_tracks = poses(), tracks()
    for rig in rigs if format_of(record) < 3 else ():  # The chase camera now follows the body's offsets too.
        if chase := rig.start.wheelcaster.delivery.made.chase_camera:
            saved[:, cameras().index(chase) - len(cameras()), :3, 3] += rig.body.delta_location
    assert (
        len(rigs)
        == sum(role == "BODY" for path, role in record["settings"].items() if path.endswith(".role"))
        >= 5
    )
    assert all((matrix_at(rig.body, 48).translation - rig.home().translation).length > 1 for rig in rigs)
    if cleared:
        bpy.ops.wheelcaster.clear_bake()
    assert bpy.ops.wheelcaster.bake() == {"FINISHED"}
    assert poses() == approx(saved, abs=1e-3)
    for rig, track, was in zip(marked, tracks(), saved_tracks, strict=True):
        assert distances(line(*was.T[:2]), track[:-1]).max() < 0.01
        for mark in rig.start.wheelcaster.follow.marks:
            assert track[mark.frame - 1] == approx(was[mark.frame - 1], abs=0.01)
    assert set(bpy.data.objects.keys()) == names


def test_remove_rig_gives_the_model_back(record):
    model = bpy.data.objects["Model"]
    models.select(model)
    assert bpy.ops.wheelcaster.remove_rig() == {"FINISHED"}
    built = cars.car(lambda radius, width: cars.detailed_wheel(radius, width, 12)).placed(offset=(10, 0, 0))
    twin = models.add_object("Twin", built.mesh())
    assert model.parent is None
    assert len(model.data.polygons) == len(twin.data.polygons)
    assert np.array([model.matrix_world @ v.co for v in model.data.vertices]) == approx(
        np.array([v.co for v in twin.data.vertices]), abs=1e-5
    )


@pytest.mark.parametrize("bakes_again", [False, True])
def test_extras_from_the_oldest_blender_do_not_pass_for_changed(scene, bakes_again, capfd):
    """A newer Blender rewrites some of a file's settings as it opens it."""
    bpy.ops.wm.open_mainfile(filepath=str(CHECKOUT / "tests/fixtures/extras.blend"))
    before = bpy.context.scene["before_the_bake"].splitlines()
    assert len(bpy.data.objects) >= len(before) + 7
    capfd.readouterr()
    if bakes_again:
        bpy.ops.wheelcaster.bake()
    bpy.ops.wheelcaster.clear_bake()
    assert "Warning" not in capfd.readouterr().out
    assert bpy.data.objects.keys() == before
