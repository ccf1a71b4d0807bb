"""Route To along pavements, over crossings and round other rigs."""

import numpy as np
import pytest
from pytest import approx

from support.geometry import box, floor, world_of
from support.people import KERB, add_mesh, square
from support.rigs import add_character, position_at
from wheelcaster import scene as api
from wheelcaster.physics.crowd import Crossing
from wheelcaster.physics.crowd.preferences import ROADWAY, WalkingCosts
from wheelcaster.scene.paths.path_settings import read_lines


def route_to(rig, place, layer):
    return read_lines(api.route_to(rig.start, place), layer.depsgraph, 1.0)[0].points.T


@pytest.mark.slow
def test_a_route_takes_the_crossing_and_without_one_goes_straight_over(scene):
    add_mesh("Asphalt", *box((-9, -6, -1), (9, 6, 0)))
    for low, high in ((-6, -3.7), (3.7, 6)):
        add_mesh("Pavement", *box((-9, low, 0), (9, high, KERB))).wheelcaster.pavement = True
    api.make_roads([api.add_lane([(-9, 0, 0), (9, 0, 0)])])
    rig = add_character(location=(-8, -5, KERB))
    x, y, _ = route_to(rig, (-2, 5, KERB), scene.view_layers[0])
    assert np.ptp(x[np.abs(y) < 3.4]) < 1.5
    api.add_crossing((5, 0, 0))
    x, y, _ = route_to(rig, (-2, 5, KERB), scene.view_layers[0])
    assert x[np.abs(y) < 3.5] == approx(5, abs=1.5)


def test_a_route_keeps_to_a_paved_way_round_a_lawn(scene):
    square(14)
    for low, high in (((-5, -5), (5, -3)), ((3, -3), (5, 5))):
        add_mesh("Way", *box((*low, -0.1), (*high, 0.01))).wheelcaster.pavement = True
    x, y, _ = route_to(add_character(location=(-4, -4, 0.01)), (4, 4, 0), scene.view_layers[0])
    assert ((y < -2.9) | (x > 2.9)).all()


@pytest.mark.slow
def test_a_route_goes_round_a_parked_car_and_not_one_that_drives_off(scene):
    square(14)
    car, rig = api.add_vehicle(), add_character(location=(-3, 0.5, 0))
    assert np.abs(route_to(rig, (3, 0.5, 0), scene.view_layers[0])[1]).max() > 2.5
    scene.frame_end = 170
    assert not [note.text for note in api.bake().notes if note.is_warning]
    assert position_at(rig.body, 170) == approx((3, 0.5, 0), abs=0.05)
    car.wheelcaster.throttle = 0.5
    assert route_to(rig, (3, 0.5, 0), scene.view_layers[0])[1] == approx(0.5, abs=0.1)


def test_a_character_that_stands_in_another_still_gets_a_route(scene):
    square(8)
    rig, _ = add_character(location=(-2, 0, 0)), add_character(location=(-2, 0.35, 0))
    assert route_to(rig, (2, 0, 0), scene.view_layers[0])[0, -1] == approx(2, abs=0.05)


def test_only_a_crossing_in_reach_is_worth_a_detour_off_a_road():
    world, lanes = world_of(floor()), [(np.array([(-200.0, 0, 0), (200, 0, 0)]), 4.0)]
    route = np.linspace((0, -5, 0), (0, 5, 0), 201)
    for x, saving in ((10, 4 * (ROADWAY - 1)), (100, 0)):
        costs = WalkingCosts(world, np.empty((0, 3, 3)), lanes, [Crossing((x, -2, 0), (x, 2, 0))])
        assert costs.saving(route) == approx(saving, rel=0.2)
