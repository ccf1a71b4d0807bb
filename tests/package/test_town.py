"""A downloaded car is sent through a downloaded town, with nothing but the manual's functions."""

from math import pi

import bpy
import pytest

from support.assets import import_asset
from wheelcaster import scene

ROAD = [(3, -15, 7.3), (-4, -15, 5.7), (-13, -15, 5.2), (-20, -8, 5.2), (-20, 0, 5.2)]


@pytest.mark.slow
def test_a_car_meets_its_marks_in_town_until_a_crate_is_in_its_way(addon):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.frame_end = 200
    import_asset("towns/truck_town.glb")
    car = scene.rig_vehicle(import_asset("cars/american_muscle_71.glb"), life_size=True)
    scene.place(car, ROAD[0], heading=-pi / 2)
    scene.add_path(car, ROAD)
    scene.add_mark(car, ROAD[1], speed=4)
    scene.add_mark(car, ROAD[2], frame=90)
    stop = scene.add_mark(car, (-20, -3, 5.2), hold=200)

    result = scene.bake()
    assert (result.warnings, result.impacts) == ([], []) and not scene.is_stale(car)
    bpy.context.scene.frame_set(200)
    hubs = [obj.matrix_world.translation for obj in car.children_recursive if obj.wheelcaster.role == "WHEEL"]
    assert max(hub.y for hub in hubs) == pytest.approx(stop.location.y, abs=0.3)

    bpy.ops.mesh.primitive_cube_add(size=3, location=(-20, -7, 6))
    assert scene.is_stale(car)
    worst = scene.bake().notes[0]
    assert (worst.kind, worst.subject, worst.other) == ("BLOCKED", car, bpy.context.object)
    assert 90 < worst.frame < 200
