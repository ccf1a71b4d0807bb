"""A route goes round a bench sooner than over it, and off as few ledges as it can."""

import numpy as np
import pytest
from pytest import approx

from support.buildings import block, world_with
from support.geometry import floor, strip
from wheelcaster.physics import CharacterSpec, WalkMap

SPEC = CharacterSpec()


def route_among(parts, origin, destination, distance):
    world = world_with([("Floor", *floor(60)), *parts])
    return WalkMap(world, SPEC, origin, distance=distance).route(origin, destination)


@pytest.mark.parametrize(("half_length", "top"), [(1.2, 0.0), (20, 0.3)], ids=["bench", "low wall"])
def test_a_route_steps_over_something_low_only_if_the_way_round_is_long(half_length, top):
    low = block("Bench", (-half_length, -0.3, 0), (half_length, 0.3, 0.3))
    route = route_among([low], (0, 2, 0), (0, -2, 0), distance=4.3)
    assert route[:, 2].max() == approx(top, abs=0.01)


def test_a_route_goes_round_by_a_ramp_sooner_than_off_a_ledge():
    terrace = block("Terrace", (-1, 0, 0), (2.1, 1.5, 0.6))
    corners, faces = strip([(0, 0.6), (-1.2, 0)], width=1.2)
    ramp = ("Ramp", corners + np.array((1.5, 0, 0)), faces)
    route = route_among([terrace, ramp], (0, 0.8, 0.6), (0, -1.8, 0), distance=3.5)
    assert np.abs(np.diff(route[:, 2])).max() < SPEC.step_height
    assert route[:, 0].max() > 0.9


def test_a_route_goes_round_by_one_ledge_sooner_than_straight_over_two():
    terrace, shelf = block("Terrace", (-3, 0, 0), (3, 2, 1.2)), block("Shelf", (-0.8, -1.3, 0), (0.8, 0, 0.6))
    route = route_among([terrace, shelf], (0, 1, 1.2), (0, -2.5, 0), distance=4.3)
    assert set(route[:, 2].round(2)) == {0, 1.2}


@pytest.mark.parametrize(("heights", "is_reached"), [(2.9, True), (3.1, False)])
def test_a_character_walks_off_a_ledge_of_up_to_three_times_its_height(heights, is_reached):
    top = heights * SPEC.height
    world = world_with([("Floor", *floor(60)), block("Tower", (-0.6, -0.6, 0), (0.6, 0.6, top))])
    assert WalkMap(world, SPEC, (0, 0, top), distance=2.5).reaches((2, 0, 0)) == is_reached
