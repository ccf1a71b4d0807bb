"""The channels hold what the rig really did, whoever was driving."""

from math import pi

import bpy
import numpy as np
import pytest
from pytest import approx

from support.directing import track
from support.rigs import add_floor, add_vehicle, key, position_at
from support.scenes import curve_through
from wheelcaster.scene import world_from_scene
from wheelcaster.scene.blender import animation
from wheelcaster.scene.simulate.trajectory import Trajectory
from wheelcaster.ui.overlay.sketch import Sketch
from wheelcaster.ui.overlay.trajectory import sketch_trajectory


def car(speed=0.0, **placement):
    rig = add_vehicle(**placement)
    rig.start.wheelcaster.start_speed, rig.start.wheelcaster.delivery.channels = speed, True
    return rig


def channel(rig, name):
    """Its value at each frame."""
    (curve,) = (each for each in animation.curves(rig.body) if each.data_path == f'["wheelcaster_{name}"]')
    return np.array([point.co.y for point in curve.keyframe_points])


@pytest.mark.slow
@pytest.mark.parametrize(("guided", "side"), [(False, 1), (True, -1)])
def test_on_a_path_it_signals_ahead_of_a_turn_steers_and_brakes(scene, guided, side):
    scene.render.fps, scene.frame_end = 10, 76
    add_floor()
    rig = car(12, location=(0, 1.38, 0))
    settings = rig.start.wheelcaster
    settings.path = curve_through(track(48, (12 * pi / 2, -12 * side), 40, step=1.0).points, "POLY")
    settings.follow.guided = guided
    key(rig.start, "target_speed", {25: 12, 40: 8})
    bpy.ops.wheelcaster.bake()
    distance, signal = channel(rig, "distance"), channel(rig, "indicator")
    entry = np.searchsorted(distance, 48 + 1.38)
    assert set(signal[:10]) == {0} == set(signal[-2:])
    assert set(signal[entry - 25 : entry + 15]) == {side}
    flashes = channel(rig, "flash")[entry - 25 : entry + 15]
    assert set(flashes) == {0, side}
    assert 60 <= np.count_nonzero(np.diff(flashes)) / 2 * 15 <= 120
    assert channel(rig, "brake")[28:38].min() > 0.05 and not channel(rig, "throttle")[28:38].any()
    assert not channel(rig, "brake")[5:20].any()
    lock = np.arctan(2.76 / 12) / settings.vehicle.max_steer
    assert channel(rig, "steer")[entry + 8] == approx(side * lock, rel=0.3)


def test_keyed_controls_show_as_the_car_used_them(scene):
    """Throttle against the way that it rolls first brakes, and then reverses."""
    scene.frame_end = 48
    add_floor()
    rig = car(3)
    rig.start.wheelcaster.throttle = -1
    key(rig.start, "indicator", {1: "OFF", 10: "RIGHT", 20: "LEFT"})
    bpy.ops.wheelcaster.bake()
    names = ("throttle", "brake", "reverse", "grounded")
    assert [channel(rig, name)[2] for name in names] == [0, 1, 0, 1]
    assert [channel(rig, name)[40] for name in names] == [1, 0, 1, 1]
    assert channel(rig, "indicator")[[8, 9, 18, 19]].tolist() == [0, 1, 1, -1]
    y = np.array([position_at(rig.body, frame)[1] for frame in range(1, 49)])
    assert channel(rig, "distance")[-1] == approx(np.abs(np.diff(y)).sum(), rel=0.01)


def test_a_falling_car_is_not_grounded_until_its_wheels_reach_the_road(scene):
    scene.frame_end = 24
    add_floor()
    rig = car()
    rig.start.location.z = 3
    bpy.ops.wheelcaster.bake()
    drop = 3 - rig.start.wheelcaster.vehicle.droop_travel
    assert channel(rig, "grounded").argmax() == approx(24 * np.sqrt(2 * drop / 9.81), abs=1)


@pytest.mark.slow
def test_a_hit_is_keyed_as_the_speed_that_it_gave_and_is_drawn_in_the_preview(scene):
    scene.frame_end = 16
    add_floor()
    ram, parked = car(10), car(location=(0, -7, 0))
    bpy.ops.wheelcaster.bake()
    strength = channel(parked, "impact")
    first = np.flatnonzero(strength)[0]
    assert first == approx(24 * (7 - 4.55) / 10, abs=1)
    assert strength.sum() == approx(channel(parked, "speed").max(), rel=0.1)
    assert channel(ram, "impact") == approx(strength)

    trajectory, sketch = Trajectory(scene, bpy.context.view_layer, ram.start, world_from_scene()), Sketch(1)
    trajectory.advance(scene, np.inf)
    sketch_trajectory(sketch, trajectory)
    (label,) = (each for each in sketch.labels if " hits " in each.text)
    assert ram.start.name in label.text and parked.start.name in label.text
    assert label[0][1] == approx(-7 + 4.55 / 2, abs=0.2)
