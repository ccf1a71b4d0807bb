"""Where a crowd may be, and who is put there."""

import numpy as np
import pytest
from pytest import approx

from support.geometry import box, floor, grid, ramp, world_of
from support.pedestrians import corners, patch, pavements_of, record
from wheelcaster.physics.crowd import (
    MAX_PEOPLE,
    Crossing,
    Crowd,
    NoRoomError,
    Pavements,
    Person,
    place_people,
)

ROAD = [(np.array([(-30.0, 0, 0), (30, 0, 0)]), 6.0)]


def filled(pavements, **options):
    with pytest.raises(NoRoomError) as error:
        place_people(pavements, MAX_PEOPLE, **options)
    return np.array([each.position for each in place_people(pavements, error.value.fits, **options)])


def test_as_many_as_are_said_to_fit_stand_apart_and_one_more_is_refused():
    pavements = pavements_of([floor(10)])
    feet = filled(pavements)
    apart = np.linalg.norm(feet[:, None] - feet, axis=2) + np.eye(len(feet))
    assert 1.5 < len(feet) / 100 < 2 and apart.min() > 0.5
    with pytest.raises(NoRoomError, match=f"holds {len(feet)} people"):
        place_people(pavements, len(feet) + 1)
    assert np.linalg.norm(filled(pavements, taken=[(1, 1, 0)]) - (1, 1, 0), axis=1).min() > 0.6


@pytest.mark.parametrize("count", [0, MAX_PEOPLE + 1, 2.5])
def test_a_count_out_of_range_is_refused(count):
    with pytest.raises(ValueError, match="count must be"):
        place_people(pavements_of([floor(5)]), count)


@pytest.mark.parametrize(
    ("ground", "lanes", "text"),
    [
        (ramp(60), (), "no place to walk"),
        (floor(1), (), "no place to walk"),
        (floor(0.01), (), "no place to walk"),
        (floor(5), ROAD, "no place to walk"),
        (floor(5000), (), "the limit is 200,000"),
    ],
)
def test_ground_that_holds_nobody_or_is_too_large_is_refused(ground, lanes, text):
    with pytest.raises(ValueError, match=text):
        pavements_of([ground], lanes=lanes)


def test_a_seed_gives_one_varied_crowd():
    pavements = pavements_of([floor(30)])
    people = place_people(pavements, 300, 4)
    assert people == place_people(pavements, 300, 4) != place_people(pavements, 300, 5)
    assert set(np.unique([each.group for each in people if each.group >= 0], return_counts=True)[1]) == {2, 3}
    assert 0.05 < np.mean([each.stands for each in people]) < 0.2
    assert 0.15 < np.std([each.speed for each in people]) < 0.25


@pytest.mark.parametrize("is_ground", [False, True])
def test_nobody_is_put_in_or_on_a_house_or_a_bench(is_ground):
    things = [box((-6, -6, 0), (6, 6, 5)), box((7, -2, 0), (7.6, 2, 0.45))]
    ground, scenery = ([floor(18), *things], []) if is_ground else ([floor(18)], things)
    x, y, z = np.abs(feet := filled(pavements_of(ground, scenery, doors=[(0, -5.9, 0)]))).T
    assert np.maximum(x, y).min() > 6.2 and not z.any()
    assert not ((np.abs(x - 7.3) < 0.45) & (y < 2) & (feet[:, 0] > 0)).any()


@pytest.mark.parametrize("flipped", [False, True])
def test_a_room_with_a_ceiling_is_used_whichever_way_its_floor_faces(flipped):
    vertices, triangles = floor(8)
    pavements = pavements_of([(vertices, triangles[:, :: 1 - 2 * flipped])], [floor(9, 2.5)])
    assert pavements.area == approx(64, rel=0.07)


def test_joints_between_turned_slabs_do_not_cut_the_ground():
    turn = np.array([(0.8, 0.6, 0), (-0.6, 0.8, 0), (0, 0, 1)])
    slabs = [box((x, y, -0.2), (x + 0.97, y + 0.97, 0)) for x in range(10) for y in range(3)]
    pavements = pavements_of([(v @ turn, t) for v, t in slabs], doors=np.array([(9.5, 1.5, 0)]) @ turn)
    run = record(Crowd(pavements, [Person(tuple((0.5, 1.5, 0) @ turn), door=0)]), 8)
    assert not run.shown[-1, 0] and np.abs(run.heights[run.shown]).max() < 0.03


def test_roads_are_left_out_but_not_a_bridge_over_them():
    world = world_of(ground := floor(20), bridge := patch(-2, -8, 2, 8, 5.0))
    pavements = Pavements(world, corners(ground, bridge), ROAD, doors=[(0, 7, 5)])
    _, y, z = filled(pavements).T
    assert np.abs(y[z == 0]).min() > 3.2 and np.abs(y[z == 5]).min() < 1


def test_doors_crossings_and_people_off_the_pavement_are_named():
    crossings = [Crossing((0, -3, 0), (0, 3, 0)), Crossing((25, -3, 0), (25, 3, 0))]
    pavements = pavements_of([floor(20)], lanes=ROAD, crossings=crossings, doors=[(40, 0, 0), (5, 8, 0)])
    assert (pavements.idle_doors, pavements.idle_crossings) == ([0], [1])
    crowd = Crowd(pavements, [Person((5, 10.5, 0)), Person((50, 0, 2))])
    run = record(crowd, 2)
    assert crowd.astray == [1] and (run.places[:, 1] == 50).all() and (run.heights[:, 1] == 2).all()
    assert run.walked[-1, 0] > 2 and run.places[:, 0].imag.max() < 10


def test_feet_are_on_hilly_ground_far_from_the_origin():
    vertices, triangles = grid(20, 1.0, lambda x, y: np.sin(x / 3) + 0.2 * y)
    world = world_of(hill := (vertices + np.array([-7000, 4000, 300]), triangles))
    pavements = Pavements(world, corners(hill))
    run = record(Crowd(pavements, place_people(pavements, 20)), 3)
    feet = np.stack([run.places.real, run.places.imag, run.heights + 1], axis=-1)[run.shown]
    assert world.raycast_many(feet, (0, 0, -1)).distance == approx(1, abs=0.015)
