"""Scenery meets the model's own shape, and not the hull round it."""

import pytest

from support.rigs import add_floor, position_at
from support.yards import BUS_SIDE, MIRROR_FOOT, block, drive, mirrored_bus
from wheelcaster import scene as api


@pytest.fixture
def bus(scene):
    add_floor()
    return mirrored_bus()


@pytest.mark.parametrize("guided", [False, True])
def test_mirrors_pass_over_a_low_wall(bus, guided):
    block("Wall", (BUS_SIDE + 0.06, 3), (-9, -7), (0, MIRROR_FOOT - 0.15))
    drive(bus, [(0, -3), (0, -60)], 6, 30, guided)
    result = api.bake()
    assert (result.impacts, [note.text for note in result.warnings if note.other]) == ([], [])
    assert position_at(bus.body, 30)[:2] == pytest.approx((0, -6 * 29 / 24), abs=0.1)


@pytest.mark.parametrize("guided", [False, True])
def test_a_mirror_hits_a_wall_as_high_as_itself(bus, guided):
    wall = block("Wall", (BUS_SIDE + 0.1, 3), (-9, -7), (0, 3))
    drive(bus, [(0, -3), (0, -60)], 6, 16, guided)
    result = api.bake()
    x, y, z = result.impacts[0].point
    assert y == pytest.approx(-7, abs=0.06) and x > BUS_SIDE and z > MIRROR_FOOT - 0.1
    assert wall in [note.other for note in result.warnings]


def test_a_bus_starts_beside_a_post_that_is_behind_its_mirror(bus, scene):
    block("Post", (BUS_SIDE + 0.05, 1.5), (-4.6, -4.4), (0, 4))
    scene.frame_end = 6
    result = api.bake()
    assert (result.impacts, result.warnings) == ([], [])
    assert position_at(bus.body, 6) == pytest.approx((0, 0, 0), abs=0.01)
