"""Crashes between rigs on paths, and with traffic."""

from math import pi

import bpy
import numpy as np
import pytest
from pytest import approx

from support.crashes import TRUCK, momentum, placed
from support.geometry import box
from support.random_shots import add_mesh
from support.rigs import add_floor, key, matrix_at, position_at
from support.vehicles import SEDAN, plain, turn
from wheelcaster import scene as api
from wheelcaster.physics import Simulation, Vehicle
from wheelcaster.scene.baking import resuming
from wheelcaster.scene.baking.job import Bake
from wheelcaster.scene.rig.rigs import Rig

pytestmark = pytest.mark.usefixtures("scene")


def on_path(points, speed, heading=0.0, preset="sedan", **follow):
    start = api.add_vehicle(preset, points[0], heading)
    api.add_path(start, points)
    start.wheelcaster.start_speed = start.wheelcaster.target_speed = speed
    for name, value in follow.items():
        setattr(start.wheelcaster.follow, name, value)
    return start


def simulated(frames):
    """The kinds of a bake's notes, and each rig's motion."""
    scene = bpy.context.scene
    scene.frame_end = frames
    starts = [obj for obj in scene.objects if obj.wheelcaster.role == "VEHICLE"]
    job = Bake(scene, bpy.context.view_layer, starts)
    list(job.simulate())
    print(*job.notes, sep="\n")
    return [note.kind for note in job.notes], {motion.rig.start: motion for motion in job.motions}


def turned(motion):
    """Degrees, at the most."""
    yaws = np.unwrap(np.arctan2(motion.axes[:, 1, 0], motion.axes[:, 0, 0]))
    return np.degrees(np.abs(yaws - yaws[0]).max())


def crossing(**follow):
    add_floor()
    ram = on_path([(0, 9, 0), (0, -90, 0)], 12, **follow)
    return ram, on_path([(-7, 0, 0), (90, 0, 0)], 12, pi / 2, **follow)


@pytest.mark.slow
def test_a_nudge_on_the_rear_quarter_spins_a_released_car():
    add_floor()
    fleeing = on_path([(0, 0, 0), (0, -200, 0)], 20, guided=True, release_on_hit=True)
    way = [(2.4, 3.2, 0), (2.4, -5, 0), (1.6, -20, 0), (0, -35, 0), (-0.4, -55, 0), (-0.4, -200, 0)]
    chasing = on_path(way, 20, guided=True)
    kinds, motions = simulated(120)
    assert kinds == ["CRASH"]
    assert turned(motions[fleeing]) > 80 and abs(motions[fleeing].speeds[-1]) < 0.5
    assert motions[chasing].speeds[-1] == approx(20, abs=0.1)


@pytest.mark.parametrize(
    ("after_hit", "pedals"), [("BRAKE", (0, 1)), ("COAST", (0, 0)), ("CARRY_ON", (1, 0))]
)
def test_released_drivers_do_as_they_are_told(after_hit, pedals):
    ram, _ = crossing(guided=True, release_on_hit=True, after_hit=after_hit)
    kinds, motions = simulated(44)
    drive = motions[ram].drive
    assert kinds == ["CRASH"] and turned(motions[ram]) > 5
    assert (drive.throttle[20:].max() > 0.1, drive.brake[-5:].min() == 1) == pedals


def test_two_rigs_that_only_follow_their_paths_crash_by_accident_and_brake():
    ram, _ = crossing()
    kinds, motions = simulated(44)
    assert kinds == ["HIT"] and motions[ram].drive.brake[-1] == 1


@pytest.mark.slow
def test_keying_guided_on_takes_a_car_that_was_hit_back():
    ram, _ = crossing()
    key(ram, "follow.guided", {1: False, 20: True})
    assert simulated(96)[1][ram].positions[-1, 0] == approx(0, abs=0.02)


def test_a_wall_releases_a_guided_car():
    add_floor()
    add_mesh("Wall", *box((-9, -11, 0), (9, -10, 3)))
    car = on_path([(0, 0, 0), (0, -90, 0)], 12, guided=True, release_on_hit=True)
    kinds, motions = simulated(30)
    assert kinds == ["CRASH"] and motions[car].positions[:, 1].min() > -9


def test_a_released_vehicle_meets_the_hit_with_its_own_mass():
    sim = Simulation(plain())
    cars = placed(sim, TRUCK, (0, 7), speed=15), placed(sim, SEDAN, (0, 0))
    sim.follow(cars[0], [(0, 9, 0), (0, -90, 0)], 15, guided=True, release_on_hit=True)
    while not sim.impacts:
        before = momentum(cars)
        sim.step(1 / 120)
    assert momentum(cars)[1] == approx(before[1], rel=0.01) and cars[1].speed > 1


def test_a_driver_lets_off_the_throttle_on_its_roof():
    sim = Simulation(plain())
    car = sim.add(Vehicle(sim.world, SEDAN, (0, 0, 1.6), turn("Y", 180)))
    sim.follow(car, [(0, 9, 0), (0, -90, 0)], 15)
    for _ in range(30):
        sim.step(1 / 120)
        assert car.controls.throttle == 0


def truck_into_traffic():
    add_floor()
    (car,) = api.add_traffic([api.add_lane([(-60, 0, 0), (60, 0, 0)])], count=1, speed=3)
    bpy.context.view_layer.update()
    x = car.matrix_world.translation.x + 1
    return on_path([(x, 10, 0), (x, -90, 0)], 15, preset="truck", guided=True, release_on_hit=True), car


@pytest.mark.slow
@pytest.mark.parametrize("has_extras", [False, True])
def test_a_car_of_traffic_is_knocked_away_by_the_masses(has_extras):
    truck, car = truck_into_traffic()
    car.wheelcaster.delivery.skid_marks = has_extras
    kinds, motions = simulated(48)
    hit = int(motions[truck].impacts.argmax())
    heavy, light = (api.spec_of(each).mass for each in (truck, car))
    assert kinds == ["CRASH"]
    assert motions[truck].speeds[hit + 1] == approx(15 * heavy / (heavy + light), rel=0.06)
    assert motions[car].positions[-1, 1] < -10 and not motions[car].hidden.any()
    assert motions[car].drive.brake[-1] == motions[truck].drive.brake[-1] == 1


@pytest.mark.slow
def test_the_keys_of_a_car_that_was_hit_are_the_same_in_a_resumed_bake():
    _, car = truck_into_traffic()
    bpy.context.scene.frame_end, body = 40, Rig.of(car).body
    resuming.forget()
    api.bake()
    first = matrix_at(body, 40)
    api.bake()
    assert matrix_at(body, 40) == first and position_at(body, 40)[1] < -5
