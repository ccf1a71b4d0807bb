"""A van that has the power for its speed reaches it, holds it, and is not said to lack any."""

from math import atan, cos, degrees, sin

import pytest
from pytest import approx

from support.vehicles import slope
from wheelcaster.physics import Mark, Simulation, Vehicle, VehicleSpec


def van_on_a_hill(grade, speed, target, marks=()):
    angle = atan(grade)
    world = slope(degrees(angle))
    sim, rotation = Simulation(world), (cos(angle / 2), -sin(angle / 2), 0, 0)
    van = sim.add(Vehicle(world, VehicleSpec.preset("van"), (0, 0, 0), rotation, speed))
    return sim, van, sim.follow(van, [(0, 0, 0), (0, -90, 90 * grade)], speed=target, marks=marks)


def test_changing_gear_on_the_way_up_to_speed_is_no_lack_of_power():
    sim, van, driver = van_on_a_hill(0, 0, 10, [Mark("Gate", (0, -20, 0))])
    for _ in range(720):
        sim.step(1 / 120)
    assert not driver.errors and van.speed == approx(10, rel=0.03)


@pytest.mark.parametrize(("grade", "speed"), [(0.04, 10), (0.07, 9), (0.1, 9)])
def test_it_holds_its_gear_and_its_speed_up_a_gentle_hill(grade, speed):
    sim, van, driver = van_on_a_hill(grade, speed - 1, speed)
    gears = []
    for _ in range(720):
        sim.step(1 / 120)
        gears.append(van.gear)
    assert len(set(gears[360:])) == 1 and van.speed == approx(speed, rel=0.01) and not driver.errors
