"""A guided vehicle on ground and lines that do not suit it."""

from math import degrees, pi, radians

import numpy as np
import pytest
from pytest import approx

from support.directing import direct, mark_at, track
from support.geometry import floor, grid, quad, quads, strip, translation, world_of
from support.guided_soak import judge, level, soak
from support.paths import DT, auto_bezier, distances, line
from support.vehicles import SEDAN, G, uprightness
from wheelcaster.physics import Line, Simulation, Vehicle, VehicleSpec
from wheelcaster.physics.path.route import Route

TRUCK = VehicleSpec.preset("truck")


def steering(car):
    return degrees(car.wheels[0].steer_angle + car.wheels[1].steer_angle) / 2


@pytest.mark.parametrize("preset", ["sedan", "van"])
def test_with_one_side_over_a_ramp_it_lands_on_its_wheels(preset):
    ramp = quad((0.2, -10, 0), (0.2, -15, 1.1), (3, -15, 1.1), (3, -10, 0))
    take = direct(
        track(100),
        [],
        3,
        speed=20,
        target=20,
        world=world_of(floor(500), ramp),
        spec=VehicleSpec.preset(preset),
        watch=lambda car: (uprightness(car), car.center_of_mass[2], car.velocity[2]),
    )
    upright, height, rise = take.extras.T
    assert 0.6 < upright.min() < 0.97
    assert height.min() > height[0] / 2
    assert rise.max() < 20 * 1.1 / 5
    assert upright[-1] > 0.999 and height[-1] == approx(height[0], abs=0.03)


def test_it_comes_up_on_top_of_a_cliff_that_has_no_floor_inside():
    cliff = strip([(10, 0), (-15, 0), (-15.5, 2), (-100, 2)])
    take = direct(track(90), [], 4, speed=10, world=world_of(cliff), watch=uprightness)
    assert take.anchors[-1] == approx((0, -40, 2), abs=0.03)
    assert take.anchors[:, 2].max() < 3 and take.extras.min() > 0.8


@pytest.mark.parametrize(("preset", "drift"), [("van", -40), ("offroad", -25)])
@pytest.mark.slow
def test_a_drift_on_a_hilly_street_stays_on_its_wheels(preset, drift):
    world, tree, _ = level("../towns/truck_town.glb")
    drawn = auto_bezier(
        [
            (24.5, -14.8),
            (-30.6, -14.8),
            (-40, -5.4),
            (-40, 11.9),
            (-32.9, 18.6),
            (-23.7, 20.5),
            (-9.9, 26.5),
            (-0.8, 27.1),
        ]
    )
    drawn.points[:, 2] = [tree.ray_cast((x, y, 50), (0, 0, -1))[0].z for x, y, _ in drawn.points]
    marks = [mark_at(drawn, 62), mark_at(drawn, 75, drift=radians(drift)), mark_at(drawn, 89)]
    worst = judge(world, tree, [preset], drawn, pi, 10, marks, 11)
    assert worst["tilt"] < 45 and worst["tumble"] < 4 and worst["rise"] < 0.6 and not worst["buried"]


@pytest.mark.parametrize("seed", [1, 4, 7, 9, 10, 31, 49, 64])
@pytest.mark.slow
def test_it_stays_on_its_wheels_and_the_ground_along_random_paths(seed):
    run, faults = soak(seed)
    assert not faults, run


def test_a_bend_beyond_the_lock_is_noted_and_the_wheels_stop_at_it():
    take = direct(track(5, (3 * pi, 3), 20), [], 4, speed=4, target=4, spec=TRUCK, watch=steering)
    assert "PAST_LOCK" in take.causes
    assert take.extras.max() < degrees(TRUCK.max_steer) * 1.2


def test_a_tight_bend_is_widened_within_the_smoothing():
    drawn = track(15, (pi, 2), 30)
    tight, widened = (
        direct(drawn, [], 3, speed=8, target=8, spec=TRUCK, smoothing=each) for each in (0, 1.5)
    )
    assert tight.causes >= {"PAST_LOCK"}
    assert not widened.causes & {"PAST_LOCK", "TIGHT_BEND"}
    assert distances(drawn, widened.anchors).max() <= 1.5


@pytest.mark.parametrize("step", [0.1, 1.0, 10.0])
@pytest.mark.parametrize("seed", range(4))
def test_jitter_where_a_recorded_car_waited_makes_no_swerve(step, seed):
    y = np.r_[np.arange(0, 30, step), np.full(30, 30.0), np.arange(30 + step, 60.1, step)]
    dx, dy = np.random.default_rng(seed).normal(0, 0.05, (2, len(y))) * (y == 30)
    route = Route(line(dx, dy - y), 2.8, 4.5)
    assert np.abs(route.points[:, 0]).max() < 0.05
    assert route.length == approx(60, abs=0.02)


@pytest.mark.slow
def test_a_bezier_round_an_even_bend_is_steered_evenly():
    angles = np.radians(np.arange(0, 271, 30))
    drawn = auto_bezier(np.c_[25 - 25 * np.cos(angles), -25 * np.sin(angles)])
    exact, even = (
        direct(drawn, [], 7, speed=12, target=12, smoothing=each, watch=steering) for each in (0, 0.1)
    )
    middle = slice(round(3 / DT), None)
    assert np.ptp(exact.extras[middle]) > 2
    assert np.ptp(even.extras[middle]) < 0.5
    assert distances(drawn, even.anchors).max() <= 0.1
    assert not even.causes


def test_smoothing_leaves_straights_and_clean_arcs_alone():
    drawn = track(30, (60, 25), 60)
    assert Route(drawn, 2.8, 4.5, 0.5).points == approx(Route(drawn, 2.8, 4.5).points)


def loop(radius=10.0, aside=6.0):
    """The line and the world of a loop that begins 20 m on, and moves aside to pass itself."""
    turn = np.linspace(0, 2 * pi, 181)
    share = turn / (2 * pi)
    ring = np.c_[aside * share**2 * (3 - 2 * share), -20 - radius * np.sin(turn), radius * (1 - np.cos(turn))]
    edges = np.stack([np.add(ring, (x, 0, 0)) for x in (2.5, -2.5)], axis=1).reshape(-1, 3)
    road = quads(edges, [(i, i + 1, i + 3, i + 2) for i in range(0, len(edges) - 2, 2)])
    return Line(np.vstack([(0, 0, 0), ring, (aside, -120, 0)]), False), world_of(floor(500), road)


@pytest.mark.parametrize(
    ("guided", "speed", "preset", "anchor"),
    [
        (True, 28, "sports", "FRONT_AXLE"),
        (True, 10, "sedan", "REAR_AXLE"),
        (True, 28, "motorcycle", "FRONT_AXLE"),
        (False, 28, "sports", "FRONT_AXLE"),
        (False, 28, "offroad", "REAR_AXLE"),
    ],
)
@pytest.mark.slow
def test_it_goes_round_a_vertical_loop(guided, speed, preset, anchor):
    drawn, world = loop()
    take = direct(
        drawn,
        [],
        125 / speed,
        guided,
        speed,
        speed,
        world,
        VehicleSpec.preset(preset),
        lambda car: (uprightness(car), *car.velocity),
        anchor=anchor,
    )
    x, y, z = take.anchors.T
    pulls = np.linalg.norm(take.extras[6:, 1:] - take.extras[:-6, 1:], axis=1) / (6 * DT)
    assert z.max() == approx(20, abs=0.3) and take.extras[:, 0].min() < -0.95
    assert np.hypot(y + 20, z - 10)[z > 1] == approx(10, abs=0.3)
    assert (x[-1], z[-1]) == approx((6, 0), abs=0.15) and y[-1] < -35 and take.extras[-1, 0] > 0.99
    assert pulls.max() < 2 * (speed**2 / 10 + G)
    assert not take.causes & {"BEYOND_GRIP", "TIGHT_BEND", "PAST_LOCK", "FALLS"}


def test_a_loop_with_no_road_is_ridden_like_a_rail():
    take = direct(loop()[0], [], 4.5, True, 28, 28, watch=uprightness)
    _, y, z = take.anchors.T
    assert np.hypot(y + 20, z - 10)[z > 3] == approx(10, abs=2)
    assert take.extras.min() < -0.9 and take.extras[-1] > 0.99 and abs(z[-1]) < 0.2


def test_a_fast_lift_carries_it_up():
    sim = Simulation(world_of(floor(500)))
    car, (lift,) = sim.add(Vehicle(sim.world, SEDAN, (0, 0, 0), speed=5)), sim.world.colliders
    sim.follow(car, track(50), 5, guided=True)
    for step in range(1, 181):
        lift.set_pose(translation((0, 0, 1.5 * (step * DT) ** 2)), velocity=(0, 0, 3 * step * DT))
        sim.step(DT, {})
    assert car.velocity[2] == approx(4.5, abs=0.2)
    assert not any(wheel.suspension.bottomed for wheel in car.wheels)


def test_it_lies_square_to_a_steep_bank():
    def bowl(x, y):
        return np.clip(np.hypot(x - 30, y) - 30, -8, 8) * np.clip(-y / 30, 0, 1) * 0.9

    take = direct(track((70, 30)), [], 2.6, speed=18, target=18, world=world_of(grid(130, 1, bowl)))
    assert uprightness(take.car) == approx(np.cos(np.arctan(0.9)), abs=0.04)
    assert all(wheel.load for wheel in take.car.wheels)
