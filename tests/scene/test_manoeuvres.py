"""Route To for vehicles. What it promises is checked on the driven bake."""

from math import radians

import pytest

from support import manoeuvres as places
from wheelcaster import scene as api


@pytest.mark.slow
def test_a_car_turns_in_the_road(scene):
    start, goal = places.road()
    assert not places.route(start, goal)
    assert not api.bake([start]).notes
    assert places.misses(start, goal) < (0.1, radians(1))
