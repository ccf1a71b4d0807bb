"""A combination is added, baked, driven, copied and removed as one."""

import bpy
import numpy as np
import pytest
from mathutils import Vector
from pytest import approx

from support.models import select
from support.rigs import add_floor, add_vehicle, key, keys_of, matrix_at, position_at
from support.scenes import curve_through, link
from wheelcaster.scene.live.session import Session, start_to_drive
from wheelcaster.scene.rig.rigs import Rig, starts_in
from wheelcaster.ui.gizmo_handles import handles_of

ops = bpy.ops.wheelcaster


@pytest.fixture
def scene(scene):
    scene.frame_end = 24
    add_floor()
    return scene


def add_trailer(preset="trailer"):
    assert ops.add_trailer(preset=preset) == {"FINISHED"}
    return Rig.of(bpy.context.object)


def lorry(**placement):
    tractor = add_vehicle("semi_truck", **placement)
    tractor.start.wheelcaster.start_speed, tractor.start.wheelcaster.steer = 6, 0.6
    return tractor, add_trailer("semi_trailer")


def hitch_gaps(tractor, trailer):
    """At each frame, between the hitch on the trailer and the place on the tractor that it started at."""
    own = trailer.start.wheelcaster.hitch.location
    held = tractor.home().inverted() @ trailer.home() @ own
    frames = range(1, bpy.context.scene.frame_end + 1)
    return [(matrix_at(tractor.body, f) @ held - matrix_at(trailer.body, f) @ own).length for f in frames]


@pytest.mark.parametrize("unit", [1, 0.01])
def test_a_combination_bakes_hitched_after_it_is_moved_renamed_hidden_and_reopened(scene, unit, tmp_path):
    scene.unit_settings.scale_length = unit
    scene.objects[0].scale = (1 / unit,) * 3
    tractor, trailer = lorry(rotation=(0, 0, 1))
    tractor.start.location.x, tractor.start.name, trailer.start.name = 30 / unit, "Zed", "Abe"
    trailer.start.hide_viewport = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "lorry.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "lorry.blend"))
    tractor, trailer = (Rig.of(bpy.data.objects[name]) for name in ("Zed", "Abe"))
    select(tractor.body)
    ops.bake(selected_only=True)
    trailer.start.hide_viewport = False
    bpy.context.view_layer.update()
    assert max(hitch_gaps(tractor, trailer)) * unit < 1e-3
    assert np.linalg.norm(np.subtract(position_at(trailer.body, 24), position_at(trailer.body, 1))) * unit > 4


@pytest.mark.slow
def test_trailers_chain_behind_whatever_part_is_active_and_light_up_with_the_tractor(scene):
    car = add_vehicle("offroad")
    car.start.wheelcaster.start_speed, car.start.wheelcaster.indicator = 10, "LEFT"
    key(car.start, "brake", {1: 0, 10: 0, 11: 1})
    first = add_trailer()
    select(car.wheels[0])
    second = add_trailer()
    second.start.wheelcaster.delivery.channels = True
    ops.bake()
    assert second.start.wheelcaster.towed_by == first.start
    assert max(*hitch_gaps(car, first), *hitch_gaps(first, second)) < 1e-3
    for frame, brake in ((5, 0), (15, 1)):
        scene.frame_set(frame)
        assert (second.body["wheelcaster_brake"], second.body["wheelcaster_indicator"]) == (brake, -1)


def test_a_toy_gets_a_toy_trailer_and_a_saloon_no_semi_trailer(scene):
    car = add_vehicle()
    before = set(scene.objects)
    with pytest.raises(RuntimeError, match='"Sedan" has no room for a fifth wheel'):
        ops.add_trailer(preset="semi_trailer")
    assert set(scene.objects) == before
    car.start.scale = (0.1,) * 3
    trailer = add_trailer()
    assert trailer.home().to_scale().x == approx(0.1, rel=0.25)
    ops.bake()
    assert position_at(trailer.body, 24) == approx(trailer.home().translation[:], abs=1e-3)


def test_unhitched_it_stays_behind_with_its_legs_down(scene):
    tractor, trailer = lorry(location=(5, 0, 0))
    legs, home = trailer.start.wheelcaster.hitch.legs, trailer.home().translation[:]

    def lowest():
        return min((matrix_at(legs, 24) @ vertex.co).z for vertex in legs.data.vertices)

    assert lowest() > 0.25
    ops.unhitch()
    tractor.start.location.y -= 10
    ops.bake()
    assert position_at(trailer.body, 24) == approx(home, abs=2e-3)
    assert lowest() == approx(0, abs=2e-3)


def test_the_chase_camera_is_behind_the_trailer(scene):
    tractor, trailer = lorry()
    tractor.start.wheelcaster.delivery.chase_camera = True
    ops.bake()
    seen = matrix_at(trailer.body, 1).inverted() @ matrix_at(scene.camera, 1).translation
    assert seen.y > 7 and seen.z > 4


def test_a_click_on_the_trailer_drives_the_tractor_and_both_are_kept(scene):
    tractor, trailer = lorry()
    tractor.start.wheelcaster.collide_with_rigs = trailer.start.wheelcaster.collide_with_rigs = False
    assert start_to_drive(scene, trailer.body) == start_to_drive(scene, None) == tractor.start
    session = Session(scene, bpy.context.view_layer, tractor.start)
    session.advance(1.0)
    seen = session.simulation.actor_of(trailer.start).pose().position
    session.keep()
    assert position_at(trailer.body, 25) == approx(seen, abs=1e-3)


@pytest.mark.slow
def test_duplicate_and_remove_take_the_whole_combination(scene):
    tractor, trailer = lorry(rotation=(0, 0, 0.5))
    ops.duplicate_rig()
    copy = Rig.of(bpy.context.object)
    ahead = Rig.of(copy.start.wheelcaster.towed_by)
    assert len(starts_in(scene)) == 4 and ahead.start != tractor.start
    tractor.start.wheelcaster.collide_with_rigs = trailer.start.wheelcaster.collide_with_rigs = False
    ops.bake()
    shift = ahead.home().translation - tractor.home().translation
    assert shift.length > 2.6
    assert position_at(copy.body, 24) == approx((Vector(position_at(trailer.body, 24)) + shift)[:], abs=2e-3)
    select(ahead.body)
    ops.remove_rig()
    assert set(starts_in(scene)) == {tractor.start, trailer.start}


def test_a_lock_on_one_member_holds_for_the_combination(scene):
    tractor, trailer = lorry()
    ops.bake()
    before = keys_of(tractor.body, trailer.body)
    trailer.start.wheelcaster.lock_bake, tractor.start.wheelcaster.steer = True, -1
    ops.bake()
    ops.clear_bake()
    assert keys_of(tractor.body, trailer.body) == before


def test_dragging_the_hitchs_handle_moves_it(scene):
    _, trailer = lorry()
    hitch = trailer.start.wheelcaster.hitch
    before = hitch.location.copy()
    handle = next(each for each in handles_of(trailer.start) if each.label == "Hitch Y")
    assert handle.position[:] == approx((trailer.home() @ before)[:], abs=1e-5)
    handle.move(Vector((0, 0.25, 0)))
    assert (hitch.location - before)[:] == approx((0, 0.25, 0), abs=1e-5)


def _tow_itself(_tractor, trailer):
    trailer.wheelcaster.towed_by = trailer


def _loop(tractor, trailer):
    tractor.wheelcaster.towed_by = trailer


def _delete(tractor, _trailer):
    for obj in (*Rig.of(tractor).body.children_recursive, Rig.of(tractor).body, tractor):
        bpy.data.objects.remove(obj)


def _delete_in_viewport(tractor, _trailer):
    select(tractor)
    for obj in (Rig.of(tractor).body, *Rig.of(tractor).body.children_recursive):
        obj.select_set(True)
    bpy.ops.object.delete()


def _move_away(_tractor, trailer):
    trailer.location.x += 6


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (_tow_itself, '"Semi Trailer" tows itself'),
        (_loop, '"Semi T.*" and "Semi T.*" tow each other in a loop'),
        (_delete, '"Semi Trailer" is towed by "Semi Truck", which has been deleted'),
        (_delete_in_viewport, '"Semi Trailer" is towed by "Semi Truck", which has been deleted'),
        (_move_away, r'"Semi Trailer" is towed by "Semi Truck", but its hitch is 4.76 m from "Semi Truck"'),
    ],
)
def test_a_bad_hitch_is_refused_by_name_and_the_last_bake_stays(scene, spoil, message):
    tractor, trailer = lorry()
    scene.frame_end = 4
    ops.bake()
    before = keys_of(trailer.body)
    spoil(tractor.start, trailer.start)
    select(trailer.start)
    with pytest.raises(RuntimeError, match=message):
        ops.bake(selected_only=True)
    assert keys_of(trailer.body) == before


def test_a_tractor_is_not_baked_without_its_broken_trailer(scene):
    tractor, trailer = lorry()
    scene.frame_end = 3
    _tow_itself(tractor.start, trailer.start)
    with pytest.raises(RuntimeError, match="tows itself"):
        ops.bake()
    assert not tractor.body.animation_data


def test_a_trailer_whose_model_was_deleted_still_bakes(scene):
    scene.frame_end = 3
    add_floor()
    add_vehicle()
    bpy.ops.wheelcaster.add_trailer()
    trailer = Rig.of(bpy.context.object)
    bpy.data.batch_remove([part for part in trailer.body.children if part not in trailer.wheels])
    bpy.ops.wheelcaster.bake()
    assert trailer.is_baked


@pytest.mark.slow
def test_a_guided_lorry_backs_its_trailers_axle_onto_a_mark(scene):
    scene.frame_end = 72
    tractor = add_vehicle("semi_truck")
    trailer, settings = add_trailer("semi_trailer"), tractor.start.wheelcaster
    settings.path = curve_through([(0, -5, 0), (0, 10, 0), (1, 25, 0), (6, 40, 0)])
    settings.follow.guided, settings.target_speed = True, -3
    mark = settings.follow.marks.add()
    mark.object, mark.use_frame, mark.frame, mark.hold = link("Bay", location=(1, 25, 0)), True, 70, 10
    ops.bake()
    axle = matrix_at(trailer.body, 70) @ Vector((0, 2.5, 0))
    assert (axle.xy - Vector((1, 25))).length < 0.2  # Three axles turn about a point behind the middle one.
    assert max(hitch_gaps(tractor, trailer)) < 1e-3
