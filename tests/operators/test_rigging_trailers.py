"""Rig Vehicle on trailers and two-wheelers, from the model to the bake and back."""

from math import degrees

import bpy
import numpy as np
import pytest
from pytest import approx

from support import cars
from support import combinations as made
from support.assets import import_asset, inventory
from support.models import (
    add_model,
    add_object,
    appearance,
    assert_same_look,
    file_state,
    rig,
    save_and_reopen,
    select,
)
from support.rigs import add_floor, add_vehicle, key, matrix_at
from support.two_wheeler_models import bicycle, motorcycle, posed
from wheelcaster.physics.vehicle.presets.trailers import PLATE_LEAD
from wheelcaster.scene.rig.fork import Fork
from wheelcaster.scene.rig.rigs import Rig, find_start, starts_in
from wheelcaster.scene.rig.towing import combination

ops = bpy.ops.wheelcaster


def presets(start):
    return [each.wheelcaster.rigging.preset for each in combination(start)]


def drive_round_a_bend(scene, start, speed):
    floor, scene.frame_end = add_floor(400 / scene.unit_settings.scale_length, start.location), 30
    start.wheelcaster.start_speed = speed
    key(start, "steer", {1: 0.7})
    ops.bake()
    bpy.data.meshes.remove(floor.data)


def check_removal(state, tmp_path):
    save_and_reopen(tmp_path / "rigged.blend")
    select(combination(starts_in(bpy.context.scene)[0])[0])
    ops.remove_rig()
    assert file_state() == state


@pytest.mark.slow
def test_a_trailer_that_is_modelled_in_a_turn_starts_there_and_is_pulled_straight(scene, tmp_path):
    add_object("Outfit", made.bent(made.lorry(), 25).mesh())
    look, state = appearance(), file_state()
    tractor, trailer = (Rig.of(each) for each in combination(rig().start))
    assert_same_look(look, appearance())
    floor, scene.frame_end, tractor.start.wheelcaster.start_speed = add_floor(400), 30, 10
    ops.bake()
    bpy.data.meshes.remove(floor.data)
    first, last = (degrees(matrix_at(trailer.body, frame).to_euler().z) for frame in (1, 30))
    assert first == approx(25, abs=0.5) and 0 < last < 12
    check_removal(state, tmp_path)


@pytest.mark.parametrize(
    "build, axis, angle",
    [
        (lambda: made.car_and_caravan().model, "x", 90),
        (cars.car, "x", -90),
        (cars.car, "y", 90),
        (motorcycle, "x", 90),
        (lambda: made.lone_caravan(jockey=False).model, "x", 6),
        (lambda: made.lone_caravan((1.9,), 0.9, 1.4, 0.24, jockey=False).model, "x", 12),
    ],
)
def test_a_model_that_lies_down_or_rests_on_its_drawbar_is_stood_up(scene, tmp_path, build, axis, angle):
    model = build()
    add_object("Outfit", cars.turned(model.mesh(), axis, angle))
    state = file_state()
    rigs = [Rig.of(each) for each in combination(rig().start)]
    assert sum(len(each.wheels) for each in rigs) == len(model.wheels)
    assert np.array(rigs[0].start.matrix_world)[:3, :3] == approx(np.eye(3), abs=1e-3)
    sizes = np.ptp(appearance()[:, :3], axis=0)
    assert sizes == approx(np.ptp(model.mesh()[0], axis=0), abs=0.005)
    assert not any(obj.type == "MESH" and not obj.wheelcaster.collide for obj in rigs[0].body.children)
    check_removal(state, tmp_path)


@pytest.mark.parametrize(
    "build, kinds, unit",
    [(made.lorry, ["semi_truck", "semi_trailer"], 1), (made.car_and_caravan, ["sedan", "trailer"], 0.01)],
)
@pytest.mark.slow
def test_one_mesh_becomes_a_tractor_and_a_trailer_that_bend_at_the_hitch(scene, tmp_path, build, kinds, unit):
    scene.unit_settings.scale_length = unit
    add_object("Outfit", build().model.placed(40, 1 / unit).mesh())
    look, state = appearance(), file_state()
    start = rig().start
    assert [each.name for each in combination(start)] == ["Outfit Rig", "Outfit Trailer Rig"]
    assert presets(start) == kinds
    assert_same_look(look, appearance())

    drive_round_a_bend(scene, start, 6)
    tractor, trailer = (Rig.of(each) for each in combination(start))
    hitch = trailer.start.wheelcaster.hitch.location
    on_tractor = tractor.home().inverted() @ trailer.home() @ hitch
    ahead, behind = (matrix_at(each.body, 30) for each in (tractor, trailer))
    assert (ahead @ on_tractor - behind @ hitch).length * unit < 0.002
    assert degrees(ahead.col[1].angle(behind.col[1])) > 5
    check_removal(state, tmp_path)


def test_rails_under_both_are_cut_in_two_and_come_back_whole(scene, tmp_path, capfd):
    root = add_model(made.lorry(frame=False).model)
    add_object("Rails", made.slab(0.3, -4.5, 10, 0.7, 1.0), root)
    state = file_state()
    tractor, trailer = (Rig.of(each) for each in combination(rig().start))
    assert 'Faces of "Rails" run from the tractor' in capfd.readouterr().out
    pieces = [obj for obj in scene.objects if obj.name.startswith("Rails")]
    for unit, span in ((tractor, (-4.5, 1.07)), (trailer, (1.07, 10))):
        y = np.concatenate([appearance(obj)[:, 1] for obj in pieces if find_start(obj) == unit.start])
        assert (y.min(), y.max()) == approx(span, abs=1e-3)
    check_removal(state, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("add", [add_model, lambda model: add_object("Outfit", model.mesh())])
def test_unhitched_rigs_of_one_model_are_removed_one_by_one_and_nothing_is_doubled(scene, add, first):
    add(made.car_and_caravan().model)
    look, starts = appearance(), combination(rig().start)
    select(starts[1])
    ops.unhitch()
    for index, start in enumerate((starts[first], starts[1 - first])):
        select(start)
        ops.remove_rig()
        assert len(starts_in(scene)) == 1 - index
        assert_same_look(look, appearance())


def test_a_copy_of_a_split_combination_is_removed_on_its_own(scene):
    add_object("Outfit", made.lorry().model.mesh())
    look = appearance()
    start = rig().start
    ops.duplicate_rig()
    ops.remove_rig()
    assert len(combination(start)) == len(starts_in(scene)) == 2
    assert_same_look(look, appearance(start))
    assert len(appearance()) == 2 * len(look)


def test_the_redo_panel_can_say_no_and_a_preset_must_suit_the_wheels(scene):
    add_model(made.lorry().model)
    state = file_state()
    with pytest.raises(RuntimeError, match="preset bicycle does not suit"):
        rig(preset="bicycle")
    assert file_state() == state
    whole = rig(trailer="NO")
    assert (len(whole.wheels), presets(whole.start)) == (10, ["truck"])


@pytest.mark.slow
def test_make_life_size_scales_a_combination_as_one(scene):
    add_model(made.lorry().model.placed(scale=0.1))
    rig()
    select(starts_in(scene)[1])
    ops.make_life_size()
    assert np.ptp(appearance()[:, 0]) == approx(2.5, rel=0.1)
    drive_round_a_bend(scene, starts_in(scene)[0], 5)


def test_a_lone_trailer_stands_on_its_legs_and_lifts_them_when_hitched(scene):
    add_model(made.lone_semi_trailer().model.placed(70))
    start = rig().start
    legs = start.wheelcaster.hitch.legs
    drive_round_a_bend(scene, start, 0)
    scene.frame_set(30)
    assert appearance(legs)[:, 2].min() == approx(0, abs=0.03)
    ops.clear_bake()
    for preset, message in (("sedan", "no room for a fifth wheel"), ("semi_truck", "")):
        tractor = add_vehicle(preset, location=(30, 0, 0), rotation=(0, 0, 1))
        select(tractor.body, legs)
        if message:
            with pytest.raises(RuntimeError, match=message):
                ops.hitch_trailer()
    ops.hitch_trailer()
    assert combination(start) == [tractor.start, start] and appearance(legs)[:, 2].min() > 0.3
    assert start.matrix_world.col[1][:] == approx(tractor.start.matrix_world.col[1][:], abs=1e-5)
    kingpin = tractor.start.matrix_world.inverted() @ start.matrix_world @ start.wheelcaster.hitch.location
    assert kingpin[:] == approx((0, tractor.wheels[-1].location.y - PLATE_LEAD, 2.3 * 0.52), abs=0.01)


@pytest.mark.parametrize("build, rake, preset", [(motorcycle, 26, "motorcycle"), (bicycle, 18, "bicycle")])
def test_a_two_wheeler_comes_off_its_stand_and_steers_by_its_fork(scene, tmp_path, build, rake, preset):
    add_object("Bike", posed(build(rake), rake, steer=20, lean=10).placed(130).mesh())
    state = file_state()
    rigged = rig()
    fork = Fork.of(rigged)
    assert presets(rigged.start) == [preset] and rigged.start.matrix_world.col[2][:3] == approx(
        (0, 0, 1), abs=1e-5
    )
    assert (degrees(fork.rake), degrees(fork.modelled_turn)) == approx((rake, 20), abs=1)
    drive_round_a_bend(scene, rigged.start, 6)
    body = matrix_at(rigged.body, 30)
    assert 5 < degrees(body.col[2].xyz.angle((0, 0, 1))) < 50
    # The handlebar, which is the widest part of the fork, stays parallel to the front axle.
    reach = appearance(rigged.fork)[:, :3] @ fork.caster.matrix_world.col[0][:3]
    straight = np.concatenate([mesh[0] for kind, _, mesh in build(rake).parts if kind == "fork"])
    assert np.ptp(reach) == approx(np.ptp(straight[:, 0]), abs=1e-3)
    check_removal(state, tmp_path)


def test_flip_front_finds_the_fork_at_the_other_end(scene):
    add_model(motorcycle().placed(scale=7))
    rig(forward="Y", length=2.2)
    ops.flip_front()
    rigged = Rig.of(bpy.context.object)
    assert rigged.start.matrix_world.col[1].y == approx(1) and degrees(Fork.of(rigged).rake) == approx(
        26, abs=1
    )
    assert np.ptp(appearance()[:, 1]) == approx(2.2, rel=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(
    "folder, name, kinds, metres",
    [
        ("trailers", "semi_truck_box_trailer.glb", ["semi_truck", "semi_trailer"], 15),
        ("trailers", "lowloader_trailer.glb", ["semi_trailer"], 13),
        ("two_wheelers", "kenney_motorcycle.glb", ["motorcycle"], 2.44),  # likely as it is, so kept
        ("two_wheelers", "vino_scooter.glb", ["motorcycle"], 1.8),
    ],
)
def test_downloads_rig_in_one_click(scene, tmp_path, folder, name, kinds, metres):
    import_asset(f"{folder}/{name}")
    truth, state = inventory()[folder][name], file_state()
    start = rig().start
    assert presets(start) == kinds
    assert (-start.matrix_world.col[1].xyz)[:] == approx(truth["forward"], abs=0.01)
    hubs = [caster.matrix_world.translation for each in combination(start) for caster in Rig.of(each).wheels]
    assert len(hubs) == len(truth["wheels"])
    for wheel in truth["wheels"]:
        assert np.linalg.norm(np.subtract(hubs, wheel["center"]), axis=1).min() < 0.05 * wheel["radius"]
    check_removal(state, tmp_path)
    rig(life_size=True)
    assert np.ptp(appearance()[:, :3] @ truth["forward"]) == approx(metres, rel=0.15)
