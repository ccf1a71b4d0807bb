"""Beams, spray and wet tracks."""

import bpy
import numpy as np
import pytest
from mathutils import Vector
from pytest import approx

from support.models import save_and_reopen
from support.rigs import add_floor, add_vehicle, key, position_at
from wheelcaster import scene as api
from wheelcaster.scene.baking.extras.lamps import beams
from wheelcaster.scene.blender.bulk import read
from wheelcaster.scene.edit.duplication import duplicate_rig
from wheelcaster.scene.notes import Kind


def lit_vehicle(preset="sedan", frames=3):
    add_floor(2000 / bpy.context.scene.unit_settings.scale_length)
    rig = add_vehicle(preset)
    rig.start.wheelcaster.delivery.beams = rig.start.wheelcaster.headlights = True
    bpy.context.scene.frame_end = frames
    return rig


def spots(start):
    return [obj for obj in start.children_recursive if obj.type == "LIGHT"]


def power_at(spot, frame):
    bpy.context.scene.frame_set(frame)
    return spot.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.energy


def values(obj, name):
    return read(obj.data.attributes[name].data, "value", np.float32)


@pytest.mark.parametrize(
    ("preset", "unit", "count"), [("sedan", 1, 2), ("van", 0.01, 2), ("motorcycle", 1, 1)]
)
def test_beams_leave_the_head_lamps_wide_flat_and_dipped(scene, preset, unit, count):
    scene.unit_settings.scale_length = unit
    rig = lit_vehicle(preset)
    api.bake()
    film = rig.start.wheelcaster.delivery.made.lights
    lamps = [film.matrix_world @ face.center for face in film.data.polygons if face.material_index == 0]
    assert len(spots(rig.start)) == count
    for spot in spots(rig.start):
        place, reach = spot.matrix_world.translation, np.tan(spot.data.spot_size / 2)
        assert min((place - lamp).length for lamp in lamps) * unit < 0.2
        top, low, side = (
            (spot.matrix_world.to_3x3() @ Vector((x * reach, y * reach, -1))).normalized()
            for x, y in ((0, 1), (0, -1), (1, 0))
        )
        assert top.y < -0.99 and abs(top.z) < 0.02 and -0.3 < low.z < -0.1 and abs(side.x) > 0.5
        assert power_at(spot, 1) == approx(beams.POWER * place.z**2, rel=0.05)
        for way in (top, low, side):  # Nothing of the vehicle is in the way.
            hit = scene.ray_cast(bpy.context.evaluated_depsgraph_get(), place, way)[4]
            assert hit is None or hit.name == "Plane" or preset == "motorcycle"


def test_without_lamps_the_beams_are_at_the_nose_and_follow_headlights(scene, tmp_path):
    rig = lit_vehicle(frames=6)
    rig.start.wheelcaster.delivery.lights = False
    key(rig.start, "headlights", {1: False, 4: True})
    api.bake()
    name, nose = rig.start.name, min(y for _, y, _ in api.spec_of(rig.start).hull)
    save_and_reopen(tmp_path / "shot.blend")
    left, right = spots(bpy.data.objects[name])
    assert power_at(left, 3) == 0 < power_at(left, 4)
    assert left.data.animation_data.drivers[0].driver.is_simple_expression
    assert left.location.x == approx(-right.location.x) and left.location.x > 0.4
    assert left.matrix_world.translation.y == approx(nose, abs=0.2)
    assert not api.is_stale(bpy.data.objects[name])


@pytest.mark.slow
def test_clearing_takes_the_beams_away_unless_the_user_has_changed_one(scene):
    rig = lit_vehicle()
    before = set(bpy.data.objects)
    api.bake()
    api.bake()
    assert not api.clear_bake() and set(bpy.data.objects) == before and not bpy.data.lights
    assert "wheelcaster_headlights" not in rig.body
    api.bake()
    moved = spots(rig.start)[0]
    moved.location.z, power = 2, power_at(moved, 1)
    rig.start.wheelcaster.delivery.beam_strength = 2
    api.bake()
    assert moved.location.z == 2 and power_at(moved, 1) == approx(2 * power, rel=1e-4)
    assert [note.kind for note in api.clear_bake()] == [Kind.KEPT]
    assert power_at(moved, 2) == 0


def test_beams_that_never_shine_get_a_hint(scene):
    lit_vehicle().start.wheelcaster.headlights = False
    assert ["Turn on Headlights" in note.text for note in api.bake().notes] == [True]


@pytest.mark.slow
def test_only_so_many_cars_of_the_traffic_get_beams_and_they_are_the_nearest(scene, monkeypatch):
    monkeypatch.setattr(beams, "MOST_TRAFFIC", 2)
    hero = lit_vehicle()
    cars = api.add_traffic([api.add_lane([(10, -200, 0), (10, 200, 0)])], count=6, speed=10)
    for car in cars:
        car.wheelcaster.delivery.beams = car.wheelcaster.headlights = True
    assert any("6 cars of the traffic" in note.text for note in api.bake().notes)
    cars.sort(key=lambda car: car.location.length)
    assert [len(spots(car)) for car in cars] == [2, 2, 0, 0, 0, 0]
    assert spots(hero.start)[0].data.use_shadow and not spots(cars[0])[0].data.use_shadow
    assert power_at(spots(cars[0])[0], 2) > 0


@pytest.mark.parametrize("owner", ["object", "material"])
def test_a_slide_smokes_and_marks_up_to_the_wet_where_all_tyres_spray_and_leave_tracks(scene, owner):
    add_floor(20, (0, 4, 0))
    puddle = add_floor(20, (0, -16, 0))
    puddle.data.materials.append(bpy.data.materials.new("Water"))
    (puddle if owner == "object" else puddle.data.materials[0]).wheelcaster.wet = True
    car = add_vehicle()
    settings = car.start.wheelcaster
    settings.start_speed, settings.handbrake, scene.frame_end = 18, 1, 18
    settings.delivery.smoke = settings.delivery.skid_marks = True
    api.bake()
    smoke, marks, stride = settings.delivery.made.smoke, settings.delivery.made.skid_marks, 18 / 24
    spray, along = values(smoke, "spray") > 0, np.array([vertex.co.y for vertex in smoke.data.vertices])
    assert (along[spray].max(), along[~spray].min()) == approx((-6, -6), abs=stride)
    black, tracks = ([f.center.y for f in marks.data.polygons if f.material_index == slot] for slot in (0, 1))
    assert (min(black), max(tracks)) == approx((-6, -6), abs=stride)
    assert marks.data.materials[1].name == "Wheelcaster Wet Tracks"
    assert min(tracks) == approx(min(position_at(wheel, 18)[1] for wheel in car.wheels), abs=stride)


def test_spray_thickens_with_speed(scene):
    add_floor().wheelcaster.wet = True
    settings, strengths = add_vehicle().start.wheelcaster, []
    settings.delivery.smoke, scene.frame_end = True, 4
    for settings.start_speed in (1, 8, 24):
        api.bake()
        smoke = settings.delivery.made.smoke
        strengths.append(values(smoke, "strength").mean() if smoke.data.vertices else 0)
    assert strengths[0] == 0 < 2 * strengths[1] < strengths[2]


@pytest.mark.slow
def test_a_copy_of_a_rig_switches_its_own_beams(scene):
    rig = lit_vehicle()
    api.bake()
    copy = duplicate_rig(rig.start, bpy.context.view_layer)
    copy.wheelcaster.headlights = False
    api.bake()
    assert [power_at(spot, 2) > 0 for spot in (*spots(rig.start), *spots(copy))] == [True, True, False, False]
