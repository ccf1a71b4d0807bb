"""How the people of a crowd move among each other and the scenery."""

import numpy as np
import pytest
from pytest import approx

from support.geometry import box, floor, ramp, stairs
from support.pedestrians import (
    CORRIDOR_SPEEDS,
    DOOR_FLOW,
    TICK,
    corridor,
    corridor_speed,
    door_flow,
    leaving_a_room,
    patch,
    pavements_of,
    record,
    scattered,
    square,
)
from wheelcaster.physics.arrays import phasors
from wheelcaster.physics.crowd import RADIUS, Crowd, Person, place_people
from wheelcaster.physics.crowd.avoidance import NeighbourPairs, past_neighbours


@pytest.mark.parametrize("density", CORRIDOR_SPEEDS)
@pytest.mark.slow
def test_speed_in_a_corridor_falls_with_density_as_measured(density):
    speed, found = corridor_speed(density)
    assert found == approx(density, rel=0.15)
    assert speed == approx(CORRIDOR_SPEEDS[density], rel=0.15)


@pytest.mark.slow
def test_a_room_empties_through_a_door_for_one_at_the_measured_rate():
    run = leaving_a_room()
    assert not run.shown[-1].any() and run.closest > 0.3999
    assert door_flow(run) == approx(DOOR_FLOW, rel=0.25)


@pytest.mark.slow
def test_two_streams_form_lanes_and_pass():
    east, west = scattered(50, (8, 0.3), (28, 3.7), 0, [1]), scattered(50, (32, 0.3), (52, 3.7), 1, [0])
    run = record(Crowd(corridor(60, 4, [(0.5, 2, 0), (59.5, 2, 0)]), east + west), 28)
    # Of those in line with each other where the streams overlap, half would go the same way by chance.
    places, goes_east = run.places[12 * 24], np.arange(100) < 50
    offsets = places[:, None] - places
    in_line = (np.abs(offsets.imag) < 0.25) & (np.abs(offsets.real) < 4) & (offsets != 0)
    in_line &= np.abs(places.real - 30) < 4
    assert (goes_east[:, None] == goes_east)[in_line].mean() > 0.8
    assert np.nanmin(run.places[-1, :50].real) > np.nanmax(run.places[-1, 50:].real) - 5
    assert run.closest > 0.3999


@pytest.mark.slow
def test_on_a_square_nobody_touches_jitters_spins_or_meets_a_post():
    pavements, boxes = square()
    people = place_people(pavements, 200, 1)
    run = record(Crowd(pavements, people), 30)
    assert run.closest > 0.3999
    for low, high in np.array(boxes)[..., :2]:
        feet = np.stack([run.places.real, run.places.imag], axis=-1)[run.shown]
        assert np.linalg.norm(feet - np.clip(feet, low, high), axis=1).min() > RADIUS - 0.03
    assert np.nanpercentile(np.abs(np.diff(run.places, 2, axis=0)), 99) / TICK**2 < 4
    turns = np.abs(np.diff(run.headings, axis=0)) * run.shown[1:] * run.shown[:-1]
    assert turns.sum(axis=0).max() / 30 < 0.7
    moves = np.diff(run.places, axis=0)
    assert (
        np.abs(np.angle(moves * 1j * phasors(-run.headings[1:])))[np.abs(moves) > TICK] < 0.35
    ).mean() > 0.97
    assert np.nansum(np.abs(moves)) == approx((run.walked[-1] - run.walked[0]).sum(), rel=0.01)

    # People come and go only at the edges and the door, and standers stay.
    changes = np.concatenate(
        [run.places[1:][run.shown[1:] & ~run.shown[:-1]], run.places[:-1][run.shown[:-1] & ~run.shown[1:]]]
    )
    at_door, at_edge = np.abs(changes + 3j) < 1, np.maximum(np.abs(changes.real), np.abs(changes.imag)) > 19
    assert not len(changes[~at_door & ~at_edge])
    assert at_door.any() and at_edge.sum() > 50 and run.shown.mean() > 0.85
    stands, groups = np.array([(each.stands, each.group) for each in people]).T
    assert run.walked[-1, stands == 1].max() < 1.5 and run.walked[-1, stands == 0].mean() > 25
    grouped = groups >= 0
    assert np.nanpercentile(np.abs(run.places[:, grouped] - run.places[:, groups[grouped]]), 95) < 2


def test_the_same_people_walk_the_same_way_and_at_their_own_speeds():
    pavements = pavements_of([floor(40)])
    people = [Person((-9, 0, 0), speed=1.0, seed=3), Person((9, 0, 0), speed=1.7, seed=8)]
    run = record(Crowd(pavements, people), 3)
    assert run.walked[-1] == approx([3.0, 5.1], rel=0.03)
    assert (record(Crowd(pavements, people[1:]), 3).places[:, 0] == run.places[:, 1]).all()


@pytest.mark.parametrize("tick", [1 / 15, 1 / 60])
def test_people_go_up_a_kerb_and_stairs_with_their_feet_on_each_step(tick):
    ground = [patch(-2, 3, 2, 6, -0.15), box((-2, 0, -0.3), (2, 3, 0)), stairs(width=2, landing=3)]
    crowd = Crowd(pavements_of(ground, doors=[(0, -5, 1.7)]), [Person((1, 5, -0.15), door=0)], tick)
    run = record(crowd, 11)
    y, z, speeds = run.places.imag[run.shown], run.heights[run.shown], run.speeds[run.shown]
    assert z == approx(np.where(y > 3, -0.15, 0.17 * np.clip(np.ceil(-y / 0.28), 0, 10)), abs=1e-6)
    assert not run.shown[-1, 0] and 0.6 < speeds[(y < -0.7) & (y > -2)].mean() < 0.9


def test_people_keep_to_their_own_floor():
    ground = [patch(0, 0, 12, 3), patch(0, 0, 12, 3, 3.0)]
    pavements = pavements_of(ground, doors=[(11.5, 1.5, 0), (0.5, 1.5, 3)])
    run = record(Crowd(pavements, [Person((1, 1.5, 0), door=0), Person((11, 1.5, 3), door=1)]), 6)
    assert run.speeds.min() > 1.3 and (run.heights == (0, 3)).all()


def test_people_go_round_a_slope_that_is_too_steep():
    ground = [patch(-6, -6, 6, 6), ramp(60, 2, 4)]
    run = record(Crowd(pavements_of(ground, doors=[(0, -5, 0)]), [Person((0.3, 4, 0), door=0)]), 10)
    assert not run.shown[-1, 0] and run.heights[run.shown].max() < 0.01


def test_two_who_meet_where_only_one_fits_both_get_through():
    narrows = [box((5, -1, 0), (9, 0.9, 3)), box((5, 1.6, 0), (9, 4, 3))]
    pavements = pavements_of([patch(0, 0, 14, 2.5)], narrows, doors=[(0.5, 1.2, 0), (13.5, 1.2, 0)])
    run = record(Crowd(pavements, [Person((3, 1.2, 0), door=1), Person((11, 1.2, 0), door=0)]), 22)
    assert not run.shown[-1].any() and run.closest > 0.3999


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize(("room", "turn"), [(0.3, -1), (0.9, 1)])
def test_one_who_stands_is_passed_on_the_side_of_a_wall_only_if_a_body_fits_there(side, room, turn):
    near = NeighbourPairs.of(np.array([(0, 0.1 * side, 0), (0.6, 0, 0)]), np.full(2, 2.0), 2.5)
    going, walls = np.array([1, 0j]), 1j * side * np.array([room - 0.1, room])
    wanted = past_neighbours(near, going, going, going, np.zeros(2, bool), np.arange(2), walls)
    assert np.sign(wanted[0].imag) == turn * side
