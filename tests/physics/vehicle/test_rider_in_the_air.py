"""In the air a rider holds the nose a little up."""

from math import asin, degrees

import pytest

from support.vehicles import drive, plain, turn
from wheelcaster.physics import Vehicle, VehicleSpec


@pytest.mark.parametrize("dive", [20, -30])
def test_a_motorcycle_that_takes_off_diving_or_rearing_is_brought_nearly_level(dive):
    bike = Vehicle(plain(), VehicleSpec.preset("motorcycle"), (0, 0, 30), turn("X", dive), speed=15)
    drive(bike, 1.5)
    assert not any(wheel.hit for wheel in bike.wheels)
    assert 1 < degrees(asin(bike.point((0, -1, 0))[2] - bike.position[2])) < 6
