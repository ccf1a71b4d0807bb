"""What downloads really hold: helpers, lettering, springs, turned wheels, tracks and steering wheels."""

from functools import partial

import numpy as np
import pytest
from pytest import approx

from support import cars
from support.cars import Car, car, drum, lathe, ring_of, shell, torus, turned
from support.detection import check, expected_carriers
from support.geometry import ball, box, joined, moved
from wheelcaster.scene.autorig.detect.carriers import STEERING_WHEEL
from wheelcaster.scene.autorig.detect.detection import DetectionError, detect
from wheelcaster.scene.autorig.detect.labels import PartLabel

PLACES = [(0, 1.0), (37, 0.01), (-110, 80.0)]  # headings and scales


def check_anywhere(model):
    return [check(model.placed(heading, scale)) for heading, scale in PLACES]


def cube(half):
    return box((-half,) * 3, (half,) * 3)


@pytest.mark.parametrize("front, rear, skew", [(2.5, 2.5, 0.6), (-6, -6, -1.5), (20, 0, 2), (15, 15, 0)])
@pytest.mark.parametrize("profile", [cars.SALOON, cars.VAN])
def test_the_heading_is_the_bodys_however_the_wheels_are_turned(front, rear, skew, profile):
    gear = Car().axle(-1.4, steer=front).axle(1.25, steer=rear).placed(skew)
    door = moved(turned(box((0, 0, 0.3), (0.05, 1.0, 1.2)), "z", -50), (0.66, -0.8, 0))
    gear.add(shell(profile)).add(door).forward = np.array([0.0, -1.0, 0.0])
    for heading, scale in PLACES:
        model = gear.placed(heading, scale)
        back = detect(*model.mesh(), forward=model.forward).layout.axes[1]
        assert np.degrees(np.linalg.norm(back + model.forward)) < 0.15


HELPERS = {
    "balls round the wheels": lambda hubs: [moved(ball(0.36), hub) for hub in hubs],
    "balls as large as the wheels": lambda hubs: [moved(ball(0.33), hub) for hub in hubs],
    "balls under the wheels": lambda hubs: [moved(ball(0.4), hub - (0, 0, 0.9)) for hub in hubs],
    "balls at the contacts": lambda hubs: [moved(ball(0.12), hub * (1, 1, 0)) for hub in hubs],
    "balls outside the wheels": lambda hubs: [moved(ball(0.33), hub * (2, 1.3, 1)) for hub in hubs],
    "boxes round the wheels": lambda hubs: [moved(cube(0.34), hub) for hub in hubs],
    "boxes under the wheels": lambda hubs: [moved(cube(0.5), hub - (0, 0, 1)) for hub in hubs],
    "a cube at the origin": lambda _: [cube(1)],
    "a box round it all": lambda _: [box((-1, -2.4, -0.02), (1, 2.4, 1.5))],
}


@pytest.mark.parametrize("name", HELPERS)
def test_helper_balls_and_boxes_are_no_wheels_and_no_part_of_the_body(name):
    model = car(cars.detailed_wheel)
    for mesh in HELPERS[name]([wheel.center for wheel in model.wheels]):
        model.add(mesh, "helper")
    for found, (_, scale) in zip(check_anywhere(model), PLACES, strict=True):
        assert found.length == approx(4.4 * scale, rel=1e-3)


def arc(profile, degrees, start):
    """Part of a surface of revolution."""
    vertices, triangles = lathe(profile, 72)
    return turned((vertices, triangles[(triangles % 72 <= degrees / 5).all(axis=1)]), "x", start)


def lettered_wheel(r, w):
    letters = [
        turned(
            box((side * 0.46 * w, -0.07 * r, 0.7 * r), (side * 0.56 * w, 0.07 * r, (0.86 + i / 200) * r)),
            "x",
            14 * i,
        )
        for i in range(7)
        for side in (1, -1)
    ]
    sticker = arc([(0.37 * w, 0.62 * r), (0.45 * w, 0.68 * r)], 50, 200)
    barrel = arc([(0.05 * w, 0.57 * r), (0.3 * w, 0.575 * r)], 40, 100)
    return [*cars.detailed_wheel(r, w), *(("spin", mesh) for mesh in (*letters, sticker, barrel))]


def sprung_wheel(r, w, leaves):
    spokes = ring_of(box((-0.01, -0.01, 0.05), (0.01, 0.01, r - w / 2)), 12)
    spring = [
        box((-0.2, -0.8 * r + i / 20, z), (-0.14, 0.8 * r - i / 20, z + 0.01)) for i, z in enumerate(leaves)
    ]
    clamp = box((-0.21, -0.05, -0.05), (-0.13, 0.05, 0.05))
    hub = [torus(r, w), spokes, drum(0.06, 0.14), moved(drum(0.16, 0.04), (-0.08, 0, 0))]
    return [*(("spin", mesh) for mesh in hub), *(("body", mesh) for mesh in (*spring, clamp))]


def lipped_wheel(r, w, rim, proud, welded):
    half = [(0.3, 1), (0.46, 0.96), (0.5, (1 + rim) / 2), (0.47, rim)]
    lip = [(0.47, rim), (0.5 + proud, rim - 0.005), (0.5 + proud, rim - 0.04), (0.2, rim - 0.1), (0.2, 0)]
    profile = [(-x * w, y * r) for x, y in half[::-1]] + [(x * w, y * r) for x, y in half]
    rim_mesh = lathe([(x * w + (0 if welded else 0.001), y * r) for x, y in lip])
    return [("spin", lathe(profile)), ("spin", rim_mesh)]


def test_lettering_and_stickers_spin_and_the_caliper_behind_them_does_not():
    check_anywhere(car(lettered_wheel))


@pytest.mark.parametrize("leaves", [(-0.005,), (-0.02, -0.005, 0.01), (0.06, 0.075)])
def test_a_leaf_spring_behind_a_spoked_wheel_stays_with_the_body(leaves):
    build = partial(sprung_wheel, leaves=leaves)
    check_anywhere(
        Car().add(shell(width=1)).axle(-1.4, 0.45, 0.1, build=build).axle(1.3, 0.45, 0.1, build=build)
    )


@pytest.mark.parametrize("rim", [0.66, 0.78, 0.84])
@pytest.mark.parametrize("proud, welded", [(0.12, True), (0.06, True), (0.12, False)])
def test_a_proud_rim_does_not_widen_the_caster(rim, proud, welded):
    check(car(partial(lipped_wheel, rim=rim, proud=proud, welded=welded)).placed(37))


def tank(axles, links=False):
    model = Car().add(box((-1.1, -3, 0.5), (1.1, 3, 1.6))).add(box((-0.8, -1, 1.6), (0.8, 1, 2.2)))
    for y in np.linspace(-2.4, 2.4, axles):
        model.axle(y, 0.24, 0.3, 2.8)
    runs = [(y, y + 0.18) for y in np.arange(-2.6, 2.5, 0.2)] if links else [(-2.6, 2.6)]
    for x in (-1.4, 1.4):
        for z in (-0.07, 0.9):
            model.add(joined(*(box((x - 0.25, a, z), (x + 0.25, b, z + 0.06)) for a, b in runs)))
    return model.placed(25)


@pytest.mark.slow
@pytest.mark.parametrize("links", [False, True])
def test_a_tank_is_told_by_its_tracks(links):
    assert detect(*tank(6, links).mesh()).on_tracks
    for axles in (0, 10):
        with pytest.raises(DetectionError, match="runs on tracks"):
            detect(*tank(axles, links).mesh())


def test_many_axles_are_not_tracks():
    model = Car().add(shell(cars.CAB_OVER, 9, floor=0.6))
    for y in np.linspace(-3.7, 3.7, 8):
        model.axle(y, 0.5, 0.3, 2.1)
    assert not detect(*model.mesh()).on_tracks


def steering_wheel(flat=1.0):
    """Its column runs down −X."""
    vertices, triangles = torus(0.19, 0.03, 32)
    vertices[:, 2] = np.maximum(vertices[:, 2], -0.19 * flat)
    spokes = ring_of(box((-0.03, -0.012, 0.02), (-0.01, 0.012, 0.17)), 3)
    return joined((vertices, triangles), spokes, moved(drum(0.05, 0.05), (-0.02, 0, 0)))


def in_cabin(mesh, tilt, x):
    return moved(turned(turned(mesh, "z", 90), "x", tilt), (x, -0.3, 0.95))


def cabin(tilt, x, wheel):
    model = car().add(in_cabin(wheel, tilt, x), "column")
    model.add(in_cabin(box((-0.4, -0.07, -0.07), (-0.08, 0.07, 0.07)), tilt, x))  # the shroud
    model.add(in_cabin(box((-0.11, 0.07, 0), (-0.1, 0.18, 0.01)), tilt, x))  # a stalk
    for side in (-1, 1):
        model.add(moved(turned(torus(0.2, 0.03), "z", 90), (side * 0.4, -2.0, 0.6)))  # lamp bezels
        model.add(moved(turned(drum(0.2, 0.08), "z", 90), (side * 0.3, 0.6, 1.1 + side / 20)))  # headrests
    return model


@pytest.mark.parametrize("tilt, x, flat", [(20, 0.35, 1), (25, -0.35, 0.85), (65, 0.3, 1), (10, 0, 0.8)])
def test_the_steering_wheel_is_found_with_its_column(tilt, x, flat):
    model = cabin(tilt, x, steering_wheel(flat))
    check_anywhere(model)
    ring = detect(*model.mesh()).steering_wheel
    axis = np.array([0, np.cos(np.radians(tilt)), np.sin(np.radians(tilt))])
    assert ring.axis == approx(axis, abs=0.005)
    assert np.linalg.norm(np.cross(ring.center - (x, -0.3, 0.95), axis)) < 0.001


def test_a_steering_wheel_is_cut_from_the_dashboard_that_it_is_welded_to():
    rim = torus(0.19, 0.03, 24)
    column = lathe([(-0.5, 0.02), (-0.05, 0.02)], 24)
    spokes = [np.array([rim[0][4 * 24 + i], rim[0][4 * 24 + i + 1], column[0][24 + i]]) for i in (0, 8, 16)]
    wheel = in_cabin(joined(rim, *((corners, np.array([[0, 1, 2]])) for corners in spokes)), 25, 0.3)
    column = in_cabin(column, 25, 0.3)
    model = car().add(wheel, "column").add(column)
    model.add((np.array([column[0][0], *model.parts[0][2][0][1:3]]), np.array([[0, 1, 2]])))
    check_anywhere(model)


def test_a_yoke_is_a_steering_wheel_only_by_its_name():
    vertices, triangles = steering_wheel()
    model = cabin(20, 0.35, (vertices, triangles[vertices[triangles, 2].max(axis=1) < 0.1]))
    yoke = expected_carriers(model) == STEERING_WHEEL
    assert detect(*model.mesh()).steering_wheel is None
    found = detect(*model.mesh(), [PartLabel("SteeringWheel_01", np.flatnonzero(yoke))])
    assert np.array_equal(found.carriers == STEERING_WHEEL, yoke)
