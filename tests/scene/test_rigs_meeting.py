"""Rigs meet alike in a bake, the preview and a live drive, and the user is told of it."""

import re
from math import pi

import bpy
import numpy as np
import pytest
from mathutils.bvhtree import BVHTree
from pytest import approx

from support.assets import CHECKOUT
from support.geometry import box
from support.models import add_object, select
from support.rigs import add_character, add_floor, add_vehicle, keys_of, matrix_at, position_at
from support.scenes import curve_through
from wheelcaster.scene import world_from_scene
from wheelcaster.scene.baking import bake
from wheelcaster.scene.live.session import Session
from wheelcaster.scene.rig.rigs import Rig, descendants, starts_in
from wheelcaster.scene.simulate.simulation import SceneSimulation


@pytest.fixture
def scene(scene):
    scene.frame_end = 36
    add_floor()
    return scene


def car(name, place, heading=0.0, speed=0.0, preset="sedan"):
    rig = add_vehicle(preset)
    unit = bpy.context.scene.unit_settings.scale_length
    rig.start.name, rig.start.location, rig.start.rotation_euler.z = (
        name,
        np.divide((*place, 0), unit),
        heading,
    )
    rig.start.wheelcaster.start_speed = speed
    return rig


def baked(*rigs):
    scene = bpy.context.scene
    return [
        note.text
        for note in bake(scene, bpy.context.view_layer, [rig.start for rig in rigs] or starts_in(scene)).notes
    ]


def track(rig):
    return np.array([position_at(rig.body, frame) for frame in range(1, bpy.context.scene.frame_end + 1)])


def surface(rig):
    """The body's meshes as they are drawn now."""
    vertices, faces = [], []
    for part in descendants(rig.body):
        if part.type == "MESH" and part.parent == rig.body and part.wheelcaster.role == "NONE":
            faces += [[len(vertices) + index for index in face.vertices] for face in part.data.polygons]
            vertices += [part.matrix_world @ vertex.co for vertex in part.data.vertices]
    return vertices, BVHTree.FromPolygons(vertices, faces)


@pytest.mark.parametrize("unit", [1, 0.01])
def test_a_ram_moves_both_cars_and_is_reported(scene, unit):
    scene.unit_settings.scale_length = unit
    bpy.data.objects["Plane"].scale *= 1 / unit
    ram, parked = car("Ram", (0, 0), speed=10), car('Parked "1"', (0, -7))
    (note,) = baked()
    names, frame, speed = re.fullmatch(r"(.*) at frame (\d+), at ([\d.]+) km/h\.", note).groups()
    assert names == '"Parked "1"" hits "Ram"' or names == '"Ram" hits "Parked "1""'
    assert int(frame) == approx(1 + 24 * (7 - 4.55) / 10, abs=1)
    assert float(speed) / 3.6 == approx(10, abs=0.4)
    assert position_at(parked.body, 36)[1] * unit < -7 - 4
    assert position_at(ram.body, 36)[1] * unit > -10


@pytest.mark.parametrize(("preset", "heading"), [("sedan", 0), ("van", pi), ("sports", pi / 2)])
def test_a_bumper_that_pushes_touches_the_model_that_it_pushes(scene, preset, heading):
    one, other = (
        car("One", (0, 0), speed=1),
        car("Other", (0, -5.3 if heading != pi / 2 else -3.6), heading, 0, preset),
    )
    one.start.wheelcaster.throttle, other.start.wheelcaster.brake = 0.3, 1
    scene.frame_end = 48
    baked()
    matrix_at(one.body, 48)
    (points, tree), (other_points, other_tree) = surface(one), surface(other)
    gaps = [
        *(other_tree.find_nearest(p)[3] for p in points),
        *(tree.find_nearest(p)[3] for p in other_points),
    ]
    assert min(gaps) < 0.02
    # Drawn back by 2 cm, the models do not cross.
    one.start.location.y += 0.02
    bpy.context.view_layer.update()
    assert not surface(one)[1].overlap(other_tree)


def test_rigs_that_do_not_touch_are_baked_in_silence_and_as_alone(scene):
    one, _ = car("One", (0, 0), speed=10), car("Other", (20, 0), speed=5)
    assert baked() == []
    together = keys_of(one.body)
    one.start.wheelcaster.collide_with_rigs = False
    baked(one)
    assert keys_of(one.body) == together


def test_it_is_on_for_new_rigs_and_off_for_those_of_format_1(scene):
    assert add_vehicle().start.wheelcaster.collide_with_rigs
    assert add_character().start.wheelcaster.collide_with_rigs
    bpy.ops.wm.open_mainfile(filepath=str(CHECKOUT / "tests/fixtures/format_1.blend"))
    assert [start.wheelcaster.collide_with_rigs for start in starts_in(bpy.context.scene)] == [False] * 5


def test_a_rig_with_it_off_is_passed_through(scene):
    ram, parked = car("Ram", (0, 0), speed=10), car("Parked", (0, -7))
    parked.start.wheelcaster.collide_with_rigs = False
    (note,) = baked()
    assert 'Turn on Collide With Rigs for "Parked"' in note
    assert position_at(ram.body, 36)[1] < -13


@pytest.mark.parametrize("how", ["locked", "unselected", "hidden and reopened", "in the NLA"])
def test_a_rig_that_is_not_being_baked_plays_back_and_pushes(scene, how, tmp_path):
    ram = car("Ram", (0, 0), speed=10)
    baked()
    line = track(ram)
    parked = car("Parked", (0, -7))
    ram.start.wheelcaster.lock_bake = how == "locked"
    if how == "in the NLA":
        data = ram.body.animation_data
        data.nla_tracks.new().strips.new("Bake", 1, data.action)
        data.action = None
    if how == "hidden and reopened":
        for obj in (ram.start, *ram.start.children_recursive):
            obj.hide_viewport = True
        bpy.ops.wm.save_mainfile(filepath=str(tmp_path / "shot.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
        ram, parked = (Rig.of(bpy.data.objects[name]) for name in ("Ram", "Parked"))
    notes = baked() if how == "locked" else baked(parked)
    assert any('"Parked" hits "Ram"' in note for note in notes)
    # Nothing slows the ram, so the parked car leaves at its speed.
    assert position_at(parked.body, 36)[1] == approx(line[-1][1] - 4.55, abs=0.3)
    if how != "hidden and reopened":
        assert track(ram) == approx(line)


@pytest.mark.slow
def test_a_kept_drive_the_preview_and_a_bake_agree(scene):
    hero, _ = car("Hero", (0, 0), speed=8), car("Broken", (40, 0))
    bpy.data.objects.remove(Rig.of(bpy.data.objects["Broken"]).body)
    locked = car("Locked", (7.5, -15), -pi / 2, 4)
    baked(locked)
    locked.start.wheelcaster.lock_bake = True
    victim = car("Victim", (0.8, -6.5), 0.3)
    victim.start.wheelcaster.throttle = 0.1

    session = Session(scene, bpy.context.view_layer, hero.start)
    session.keys.press("forward")
    seen = {}
    for _ in range(48):
        session.advance(1 / 24 + 1e-9)
        seen[round(session.simulation.frame)] = [actor.pose().position for actor in session.simulation.actors]
    bpy.context.view_layer.update()
    assert victim.body.matrix_world.translation[:] == approx(seen[49][1], abs=0.15)
    pairs = {frozenset((touch.name, touch.other)) for touch in session.simulation.impacts.touches}
    assert {"Hero", "Victim"} in pairs
    assert any("Locked" in pair for pair in pairs)
    session.keep()

    for again in (False, True):
        if again:
            baked()
        for frame, positions in seen.items():
            assert np.array([position_at(rig.body, frame) for rig in (hero, victim)]) == approx(
                np.array(positions), abs=1e-3
            )
    preview = SceneSimulation.around(scene, bpy.context.view_layer, hero.start, world_from_scene())
    for _ in range(48 * 5):
        preview.step()
    assert np.array([actor.pose().position for actor in preview.actors]) == approx(
        np.array(seen[49]), abs=1e-3
    )


def test_a_dropped_drive_leaves_the_other_rigs_as_they_were(scene):
    hero, victim = car("Hero", (0, 0), speed=10), car("Victim", (0, -6))
    before = [obj.matrix_basis.copy() for obj in victim.moving]
    session = Session(scene, bpy.context.view_layer, hero.start)
    session.advance(1.0)
    assert victim.body.location.length > 1
    session.close()
    assert [obj.matrix_basis for obj in victim.moving] == before


def test_rigs_that_start_inside_each_other_are_named_and_stay(scene):
    one, _ = car("One", (0, 0)), car("Other", (0.5, 1))
    (note,) = baked()
    assert '"One" and "Other" are inside each other at frame 1' in note
    assert np.abs(track(one)).max() < 1e-3


@pytest.mark.parametrize(("aside", "count"), [(0.5, 1), (2.3, 0)])
@pytest.mark.parametrize("locked", [False, True])
def test_a_guided_car_that_goes_through_another_rig_is_named(scene, locked, aside, count):
    scene.frame_end = 8
    hero, other = car("Hero", (0, 0), speed=10), car("Other", (aside, -6))
    for rig, x, speed in ((hero, 0, 10), (other, aside, 0)):
        settings = rig.start.wheelcaster
        settings.path = curve_through([(x, 5, 0), (x, -50, 0)], "POLY")
        settings.follow.guided, settings.target_speed = True, speed
    other.start.wheelcaster.lock_bake = locked
    assert sum('"Hero" is guided through "Other" at frame' in note for note in baked()) == count


def test_a_locked_walker_pushes_a_person_but_no_car(scene):
    walker = add_character()
    walker.start.wheelcaster.move = (2, 0)
    scene.frame_end = 72
    baked()
    walker.start.wheelcaster.lock_bake = True
    other, parked = add_character(), car("Parked", (5, 0))
    other.start.location = (1.5, 0.1, 0)
    baked()
    assert np.linalg.norm(track(other) - track(walker), axis=1).min() > 0.55
    assert np.ptp(track(parked), axis=0).max() < 1e-3


@pytest.mark.parametrize(("beam", "touches"), [(3.25, True), (3.4, False)])
def test_a_roof_that_scrapes_a_beam_is_reported(scene, beam, touches):
    car("Truck", (0, 0), speed=5, preset="truck").start.wheelcaster.throttle = 0.5
    bpy.ops.mesh.primitive_cube_add(size=1, location=(0, -5.5, beam + 0.5), scale=(8, 1, 1))
    bpy.context.object.name = "Beam"
    assert [note.partition(" at frame")[0] for note in baked()] == ['"Truck" hits "Beam"'] * touches


def test_a_rig_that_cannot_go_on_keeps_the_last_bake_of_all_that_it_touched(scene, monkeypatch):
    one, other = car("One", (0, 0), speed=10), car("Other", (0, -6))
    baked()
    before = keys_of(one.body, other.body)

    def overflow(*_):
        raise OverflowError

    monkeypatch.setattr("wheelcaster.physics.dynamics.pair_collider.PairCollider.contacts", overflow)
    select(one.start)
    with pytest.raises(RuntimeError, match=r'"One" and "Other" stopped at frame \d+'):
        bpy.ops.wheelcaster.bake()
    assert keys_of(one.body, other.body) == before


def test_a_press_that_crushes_a_car_is_named(scene):
    rig, press = car("Wreck", (0, 0)), add_object("Press", box((-4, -4, 0), (4, 4, 1)))
    for frame, height in ((1, 1.8), (30, 0.4)):
        press.location.z = height
        press.keyframe_insert("location", frame=frame)
    assert any('"Press" crushes "Wreck"' in note for note in baked())
    assert track(rig)[:, 2].min() > -0.2


@pytest.mark.slow
def test_a_car_that_is_knocked_off_its_path_blames_the_hit_and_not_its_tyres(scene):
    target = car("Target", (0, -7), speed=15).start.wheelcaster
    target.path, target.target_speed = curve_through([(0, 0, 0), (0, -200, 0)]), 15
    car("Ram", (4.5, -4.5), -0.45, 21).start.wheelcaster.throttle = 1
    notes = baked()
    (note,) = (note for note in notes if note.startswith("On "))
    assert re.search(r'"Target" is knocked .* m off by "Ram"', note)
