from dataclasses import replace
from math import inf, nan, radians, sqrt

import numpy as np
import pytest
from pytest import approx
from scipy.spatial import ConvexHull

from support.geometry import ball
from support.vehicles import SEDAN, drift_angle, drive, heading, on_plain, plain, steps, uprightness
from wheelcaster.physics.vectors import length
from wheelcaster.physics.vehicle import PRESETS, Controls, SimulationError, Vehicle, VehicleSpec, hull_points


def pairs(places, x=0.8, radius=0.35):
    return [((side * x, y, radius), radius, 0.6 * radius) for y in places for side in (-1, 1)]


LAYOUTS = {
    "delta": ("sedan", [((0, -1.1, 0.3), 0.3, 0.12), *pairs([0.9], 0.6, 0.3)]),
    "tadpole": ("sports", [((0, 1.4, 0.33), 0.33, 0.3), *pairs([-1.0], 0.8, 0.3)]),
    "tractor": ("offroad", pairs([-1.2], 0.7, 0.4) + pairs([1.0], 0.9, 0.85)),
    "eight axles": ("truck", pairs(np.linspace(5, -5, 8), 1.1, 0.55)),
    "toy": ("van", pairs([-0.09, 0.09], 0.06, 0.03)),
}


@pytest.mark.parametrize(
    "change",
    [
        {"mass": 0},
        {"power": -1},
        {"gears": 2.5},
        {"max_rpm": 500},
        {"probe": "CUBE"},
        {"max_steer": nan},
        {"torque_curve": (0, 0)},
        {"gyration": (1, 0, 1)},
        {"center_of_mass": (0, 1.5, 0.5)},
        {"hull": [(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)]},
        {"wheels": SEDAN.wheels[:2]},
        {"wheels": SEDAN.wheels * 5},
        {"wheels": [replace(SEDAN.wheels[0], center=(0, y, 0.3)) for y in (-1, 0, 1)]},
    ],
)
def test_impossible_settings_are_refused_by_name(change):
    with pytest.raises(ValueError, match=next(iter(change))):
        replace(SEDAN, **change)


@pytest.mark.parametrize("change", [{"radius": 0}, {"grip": -1}, {"frequency": inf}, {"center": (0, 0)}])
def test_impossible_wheels_are_refused_by_name(change):
    with pytest.raises(ValueError, match=next(iter(change))):
        SEDAN.with_wheels(**change)


@pytest.mark.parametrize("control", [{"throttle": 1.1}, {"brake": -0.1}, {"steer": nan}, {"handbrake": "on"}])
def test_controls_are_checked_by_name(control):
    with pytest.raises(ValueError, match=next(iter(control))):
        Controls(**control)


def test_arguments_are_checked_by_name():
    for name, call in {
        "preset": lambda: VehicleSpec.preset("hovercraft"),
        "position": lambda: Vehicle(plain(), SEDAN, (0, nan, 0)),
        "rotation": lambda: Vehicle(plain(), SEDAN, (0, 0, 0), (0, 0, 0, 0)),
        "speed": lambda: on_plain(speed=1e9),
        "dt": lambda: on_plain().step(0.2),
    }.items():
        with pytest.raises(ValueError, match=name):
            call()


def test_a_state_that_overflows_stops_the_simulation():
    car = on_plain()
    car.velocity = (1e308, 1e308, 1e308)
    with pytest.raises(SimulationError):
        car.step(0.01)


def test_wheels_are_put_in_order():
    assert replace(SEDAN, wheels=SEDAN.wheels[::-1]) == SEDAN
    assert SEDAN.wheels[0].center[0] > 0 > SEDAN.wheels[0].center[1]


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_fitted_to_itself_keeps_its_mass_and_wheels(preset):
    stock = VehicleSpec.preset(preset)
    spec = VehicleSpec.fitted(preset, [(w.center, w.radius, w.width) for w in stock.wheels], stock.hull)
    assert (spec.mass, spec.power, spec.wheels) == (approx(stock.mass), approx(stock.power), stock.wheels)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_stands_and_drives_untuned(layout):
    spec = VehicleSpec.fitted(*LAYOUTS[layout])
    car = on_plain(spec)
    assert length(drive(car, 0.2, 10).position) < 1e-6
    pace = sqrt(np.ptp(spec.hull, axis=0)[1] / 4.5)
    assert drive(car, 2 * pace, 24, throttle=1).speed > 3 * pace
    assert abs(heading(car)) < 0.01
    for steer in (1, -1):
        for _ in steps(car, 1.25 * pace, 24, throttle=1, steer=steer):
            assert uprightness(car) > 0.98
            assert abs(drift_angle(car)) < radians(30)
        assert car.angular_velocity[2] * steer < -0.15 / pace


@pytest.mark.parametrize("size", [0.3, 12.0])
def test_a_scaled_vehicle_drives_the_same_course_to_scale(size):
    ends = []
    for factor in (1.0, size / 4.54):
        car, rate = on_plain(SEDAN.scaled(factor)), 20 / sqrt(factor)
        for controls in ({"throttle": 1}, {"steer": 1}):
            drive(car, 2 * sqrt(factor), rate, **controls)
        ends.append(np.array(car.position) / factor)
    assert ends[1] == approx(ends[0], abs=0.02 * np.linalg.norm(ends[0]))


def test_hull_points_are_a_close_subset():
    cloud = ball(1.0, 100)[0] * (0.9, 2.2, 0.6)
    points = hull_points(cloud)
    assert len(points) <= 40
    assert set(points) <= set(map(tuple, cloud.tolist()))
    assert ConvexHull(points).volume > 0.75 * ConvexHull(cloud).volume
    assert np.ptp(points, axis=0) == approx(np.ptp(cloud, axis=0))
