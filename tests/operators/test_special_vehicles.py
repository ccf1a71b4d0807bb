"""The bus, the tractor, the forklift and the kart in a scene, and life size for an absurdly sized model."""

import bpy
import numpy as np
import pytest
from pytest import approx

from support import cars
from support.models import add_model, rig, save_and_reopen
from support.rigs import add_floor, add_vehicle, position_at
from wheelcaster import scene as api
from wheelcaster.physics import VehicleSpec

PRESETS = ("bus", "tractor", "forklift", "kart")


@pytest.mark.parametrize("preset", PRESETS)
def test_a_stock_body_is_its_preset_fills_its_hull_and_has_its_lamps(scene, preset):
    car, stock = add_vehicle(preset), VehicleSpec.preset(preset)
    spec = api.spec_of(car.start)
    for name in ("steer", "driven", "radius"):
        assert [getattr(w, name) for w in spec.wheels] == approx([getattr(w, name) for w in stock.wheels])
    assert np.ptp(spec.hull, axis=0) == approx(np.ptp(stock.hull, axis=0), abs=0.06)
    add_floor()
    scene.frame_end, car.start.wheelcaster.delivery.channels = 2, True
    assert not api.bake().notes


def test_rear_steering_is_saved_turns_the_steering_wheel_and_leaves_with_the_preset(scene, tmp_path):
    add_floor()
    add_vehicle("forklift")
    save_and_reopen(tmp_path / "yard.blend")
    start = bpy.context.object
    start.wheelcaster.throttle, start.wheelcaster.steer, bpy.context.scene.frame_end = 1, 1, 30
    api.bake()
    assert position_at(start.children[0], 30)[1] < -0.5 and start.children[0].matrix_world.to_euler().z < -0.3
    assert start.wheelcaster.steering_wheel.rotation_euler.x < -1  # Its X points at the driver.
    bpy.ops.wheelcaster.apply_preset(preset="sedan")
    assert [wheel.steer for wheel in api.spec_of(start).wheels] == [1, 1, 0, 0]


@pytest.mark.parametrize(
    "scale, life_size, length", [(100, None, 4.4), (0.01, None, 4.4), (0.5, None, 2.2), (100, False, 440)]
)
def test_only_an_absurd_size_is_mended_unasked(scene, scale, life_size, length):
    notes, model = [], cars.Car().add(cars.shell(width=1.75)).axle(-1.4).axle(1.25).placed(0, scale)
    start = api.rig_vehicle([add_model(model)], life_size=life_size, notes=notes)
    assert start.wheelcaster.rigging.length == approx(length, rel=1e-4)
    assert ("turn off Life Size" in notes[0].text) == (length != approx(4.4 * scale))


def test_the_operator_keeps_the_size_for_a_script(scene):
    assert rig(add_model(cars.car().placed(0, 100))).start.wheelcaster.rigging.length == approx(440, rel=1e-4)
