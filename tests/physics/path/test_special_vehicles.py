"""The bus, the tractor, the forklift and the kart drive, and follow lines by their own means and guided."""

from math import tan

import numpy as np
import pytest
from pytest import approx

from support.directing import direct, mark_at, track
from support.paths import distances
from support.vehicles import drive, on_plain, steps, uprightness
from wheelcaster.physics import VehicleSpec

# The radius of a tight bend for each, and a speed to take it at.
BENDS = {"bus": (14, 7), "tractor": (6, 5), "forklift": (1.8, 2), "kart": (5, 6)}


@pytest.mark.slow
@pytest.mark.parametrize("guided", [False, True])
@pytest.mark.parametrize("preset", BENDS)
def test_it_keeps_to_a_line_through_two_bends_and_stops_at_the_end(preset, guided):
    radius, speed = BENDS[preset]
    drawn = track(radius / 2, (radius, radius), (radius, -radius), radius / 2)
    seconds = drawn.length / speed + 6
    take = direct(drawn, [], seconds, guided, target=speed, spec=VehicleSpec.preset(preset))
    assert distances(drawn, take.anchors).max() < (0.03 if guided else 0.1)
    assert take.anchors[-1] == approx(drawn.point_at(1), abs=0.1) and not take.causes


def test_a_forklift_turns_about_a_point_beside_its_front_axle():
    spec = VehicleSpec.preset("forklift")
    car = drive(on_plain(spec, 0.5), 0.5, steer=-0.5, direct_steer=True)
    base = spec.wheels[-1].center[1] - spec.wheels[0].center[1]
    assert [wheel.steer_angle for wheel in car.wheels[:2]] == [0, 0] and car.rotation[3] > 0
    for wheel in car.wheels[2:]:
        assert wheel.spec.center[0] - base / tan(wheel.steer_angle) == approx(base / tan(spec.max_steer / 2))


@pytest.mark.slow
@pytest.mark.parametrize("guided", [False, True])
def test_a_forklift_backs_out_of_a_bay_and_drives_off_with_its_wheels_along_their_travel(guided):
    drawn = track(-1, (-3, 2), -1, 1, (2, -2), 2)

    def slip(car):
        return max(abs(wheel.force[0]) / wheel.load for wheel in car.wheels)

    marks = [mark_at(drawn, 5.0, reverse=True), mark_at(drawn, drawn.length, time=12.0, speed=0.0)]
    take = direct(drawn, marks, 12.5, guided, target=-1, spec=VehicleSpec.preset("forklift"), watch=slip)
    assert distances(drawn, take.anchors).max() < 0.1
    assert take.anchors[-1] == approx(drawn.point_at(1), abs=0.1)
    assert np.median(take.extras) < 0.2


@pytest.mark.parametrize("preset", BENDS)
def test_it_stays_upright_through_a_swerve_near_its_top_speed(preset):
    spec = VehicleSpec.preset(preset)
    car = on_plain(spec, 0.9 * spec.top_speed)
    for steer, brake in ((1, 0), (-1, 1)):
        assert all(uprightness(car) > 0.99 for _ in steps(car, 0.8, 24, steer=steer, brake=brake))
