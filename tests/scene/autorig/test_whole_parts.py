"""Each part moves whole and with its own carrier, on variations of what modellers leave out or do by eye."""

from functools import partial

import numpy as np
import pytest
from pytest import approx

from support import combinations as made
from support.cars import Car, car, drum, lathe, ring_of, shell, torus, turned
from support.detection import check, check_carriers, expected_carriers
from support.geometry import ball, box, joined, moved, quads
from support.two_wheeler_models import bicycle, both_sides, motorcycle, tube
from wheelcaster.scene.autorig.detect.carriers import FORK, STEERING_WHEEL, steering
from wheelcaster.scene.autorig.detect.detection import detect
from wheelcaster.scene.autorig.detect.labels import PartLabel

# Profiles from the inner side to the hub, as (share of the width, share of the radius).
OPEN_TYRES = {
    "dished": [(-0.5, 1), (0.5, 1), (0.5, 0.79), (0.1, 0.79), (0.1, 0.6), (0.4, 0.3), (0.4, 0)],
    "rounded": [(-0.5, 1), (0.42, 1), (0.5, 0.9), (0.47, 0.75), (0.4, 0.68), (0.3, 0.68), (0.4, 0)],
    "deep cone": [(-0.5, 1), (0.5, 1), (0.5, 0.85), (-0.3, 0.6), (-0.3, 0)],
    **{
        f"lip over a tread at {tread}, {len(back)}": [
            *back,
            (-0.5, tread),
            (0.42, tread),
            (0.42, 1),
            (0.5, 1),
            (0.5, 0.7),
            (0.2, 0.6),
            (0.2, 0),
        ]
        for tread in (0.96, 0.88, 0.76)
        for back in ([], [(-0.5, 0)])
    },
}


@pytest.mark.parametrize("name", OPEN_TYRES)
@pytest.mark.parametrize("sides, width", [(10, 0.3), (32, 0.18)])
def test_a_tyre_with_one_sidewall_or_a_tall_lip_is_whole_and_as_wide_as_its_tread(name, sides, width):
    def wheel(r, w):
        return [("spin", lathe([(x * w, y * r) for x, y in OPEN_TYRES[name]], sides))]

    model = Car().add(shell(width=1.2))
    check(model.axle(-1.4, width=width, build=wheel).axle(1.3, width=width, build=wheel).placed(37, 3))


@pytest.mark.parametrize("seed", range(3))
def test_tread_blocks_that_were_placed_by_eye_spin(seed):
    def wheel(r, w):
        random = np.random.default_rng(seed)
        tops = np.linspace(1, 1.1, 18)[random.permutation(18)] * r
        blocks = [box((-w / 2, -0.1 * r, top - 0.15 * r), (w / 2, 0.1 * r, top)) for top in tops]
        return [
            ("spin", drum(0.96 * r, w)),
            *(("spin", turned(b, "x", 20 * i)) for i, b in enumerate(blocks)),
        ]

    model = car(wheel)
    check_carriers(detect(*model.mesh(), forward=model.forward), model)


@pytest.mark.parametrize("count, thickness", [(3, 0.03), (5, 0.012), (8, 0.02), (12, 0.004)])
@pytest.mark.parametrize("seed", range(2))
def test_unequal_spokes_spin_on_a_car_and_on_a_two_wheeler(count, thickness, seed):
    random = np.random.default_rng(seed)

    def spokes():
        halves, lengths = (each * random.uniform(0.92, 1.08, count) for each in (thickness, 0.17))
        bars = [box((-a, -a, 0.04), (a, a, b)) for a, b in zip(halves, lengths, strict=True)]
        return joined(
            *(turned(bar, "x", 360 * i / count + random.uniform(-4, 4)) for i, bar in enumerate(bars))
        )

    for model in (motorcycle(), car(lambda r, w: [("spin", torus(r, w))])):
        for index, wheel in enumerate(model.wheels):
            model.add(moved(spokes(), wheel.center), "spin", index)
        check(model.placed(70))


@pytest.mark.parametrize("inner, degrees, x", [(0.05, 90, 0.03), (0.15, 150, 0.025), (0.1, 200, 0.035)])
@pytest.mark.parametrize("cords", [False, True])
def test_a_skirt_guard_stays_with_the_frame(inner, degrees, x, cords):
    angles = np.radians(np.linspace(-degrees / 2, degrees / 2, 9))
    points = [(x, 1.05 + r * np.sin(a), 0.34 + r * np.cos(a)) for a in angles for r in (inner, 0.345)]
    panel = quads(points, [(i, i + 1, i + 3, i + 2) for i in range(0, 16, 2)])
    strings = joined(*(tube(*points[i : i + 2], 0.002, 4) for i in range(0, 18, 2)))
    check(bicycle().add(both_sides(strings if cords else panel)).placed(200, 2))


@pytest.mark.parametrize("head", [(0.3, 1.32), (0.5, 1.45), (0.7, 1.55)])
@pytest.mark.parametrize("welded", [False, True])
def test_a_rider_who_leans_over_the_handlebar_stays_with_the_frame(head, welded):
    model, (y, z) = motorcycle(), head
    model.add(both_sides(tube((0.3, 0.42, 1.07), (0.36, 0.4, 1.3), 0.008)), "fork")  # the mirrors' stalks
    rider = [
        moved(ball(0.12), (0, y, z)),
        both_sides(moved(ball(0.015), (0.04, y - 0.12, z))),
        tube((0, max(y + 0.2, 0.75), z - 0.15), (0, 1.15, 0.95), 0.14),
        both_sides(tube((0.2, max(y + 0.25, 0.8), z - 0.1), (0.3, 0.78, 1.15), 0.04)),
    ]
    for mesh in rider:
        model.add(mesh)
    parts = [mesh[0] for kind, _, mesh in model.parts[: -len(rider)] if kind != "spin"]
    ends = [(part[0], other) for part in parts for other in (part[-1], parts[0][0], parts[-2][0])]
    seams = [(np.array([a, a, b]), np.array([[0, 1, 2]])) for a, b in ends] if welded else []
    found, truth = detect(*joined(model.mesh(), *seams), forward=model.forward), expected_carriers(model)
    turns = found.carriers[: len(truth)] == FORK
    assert turns[truth == FORK].all() and not turns[-sum(len(mesh[1]) for mesh in rider) :].any()


def coarse_steering_wheel(sides, dish, phase):
    rim = lathe([(0, 0.15), (0.02, 0.19), (-0.02, 0.19), (0, 0.15)], sides)
    spoke = quads(
        [(-dish, -0.02, 0.02), (-dish, 0.02, 0.02), (0, 0.02, 0.16), (0, -0.02, 0.16)], [(0, 1, 2, 3)]
    )
    boss = box((-dish - 0.03, -0.05, -0.05), (-dish + 0.01, 0.05, 0.05))
    return turned(joined(rim, ring_of(spoke, 3), boss), "x", phase)


@pytest.mark.parametrize("sides, phase", [(6, 0), (6, 30), (7, 10), (8, 22.5), (10, 0)])
@pytest.mark.parametrize("dish, name", [(0.02, "Cylinder"), (0.09, "Torus"), (0.15, "SteeringWheel")])
def test_a_coarse_steering_wheel_turns_whole_about_its_column(sides, phase, dish, name):
    wheel = turned(turned(coarse_steering_wheel(sides, dish, phase), "z", 90), "x", 30)
    model = car().add(moved(wheel, (0.3, -0.3, 0.95)), "column")
    own = np.flatnonzero(expected_carriers(model) == STEERING_WHEEL)
    found = detect(*model.mesh(), [PartLabel(name, own)])
    check_carriers(found, model)
    ring, axis = found.steering_wheel, np.array([0, np.cos(np.radians(30)), np.sin(np.radians(30))])
    assert ring.axis == approx(axis, abs=0.02)
    assert np.linalg.norm(np.cross(ring.center - (0.3, -0.3, 0.95), axis)) < 0.004


@pytest.mark.parametrize("tractor", [(-3.0, -0.65, 0.65), (-2.7, -0.7, 0.6), (-2.9, -0.9, 0.7)])
@pytest.mark.parametrize("load", ["box", "tank", "flat"])
def test_a_short_tractor_with_three_axles_is_parted_from_its_semi_trailer(tractor, load):
    build = partial(made.lorry, load, tractor)
    found = detect(*build().model.placed(163, 0.03).mesh())
    assert [len(unit.layout.wheels) for unit in found.units] == [6, 6]
    check_carriers(found, build().model)


def test_legs_that_are_welded_to_the_frame_turn_though_a_loose_strut_stands_at_the_hub():
    model = bicycle()
    legs, frame = (next(mesh for kind, _, mesh in model.parts if kind == each) for each in ("steer", "body"))
    seams = [(np.array([legs[0][i], legs[0][i], frame[0][0]]), np.array([[0, 1, 2]])) for i in (0, -1)]
    strut = tube((0.06, 0, 0.34), (0.06, -0.15, 0.75), 0.004)
    found, truth = detect(*joined(model.mesh(), *seams, strut)), expected_carriers(model)
    assert np.isin(found.carriers[: len(truth)][truth == steering(0)], (FORK, steering(0))).all()
