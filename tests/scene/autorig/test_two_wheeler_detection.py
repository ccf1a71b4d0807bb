"""The wheels, the front and the fork of generated two-wheelers with no names."""

from functools import partial
from math import degrees

import numpy as np
import pytest
from pytest import approx

from support.cars import Car, drum, shell, turned
from support.detection import check_carriers, check_wheels
from support.geometry import box, joined, moved
from support.two_wheeler_models import bicycle, motorcycle, posed, scooter, tube
from wheelcaster.scene.autorig.detect import carriers
from wheelcaster.scene.autorig.detect.detection import DetectionError, detect
from wheelcaster.scene.autorig.detect.kinds import kinds_of

MODELS = {
    "roadster": (motorcycle, 26, "motorcycle"),
    "upright fork": (motorcycle, 0, "motorcycle"),
    "chopper": (partial(motorcycle, base=1.9, sweep=0.25), 40, "motorcycle"),
    "racer": (partial(motorcycle, fairing=True, sweep=0.05), 24, "motorcycle"),
    "with a rider": (partial(motorcycle, rider=True), 26, "motorcycle"),
    "scooter": (scooter, 25, "motorcycle"),
    "bicycle": (bicycle, 18, "bicycle"),
    "town bicycle": (partial(bicycle, basket=True, sweep=0.2), 21, "bicycle"),
    "folding bicycle": (partial(bicycle, radius=0.21), 17, "bicycle"),
}


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("steer, lean, heading, scale", [(0, 0, 70, 40), (25, 11, 200, 0.1)])
def test_the_fork_is_found_with_its_rake(name, steer, lean, heading, scale):
    build, rake, preset = MODELS[name]
    model = posed(build(rake), rake, steer, lean).placed(heading, scale)
    found = detect(*model.mesh())
    assert -found.layout.axes[1] == approx(model.forward, abs=2e-3)
    check_wheels(found, model)
    assert degrees(found.fork.rake) == approx(rake, abs=1)
    assert found.fork.point == approx(found.layout.hubs[0], abs=0.01 * scale)
    check_carriers(found, model)
    assert kinds_of(found.units[0].shape)[0] == preset


def test_a_discs_arms_spin_and_a_hose_beside_the_tyre_does_not():
    model = motorcycle()
    for angle in (10, 70, 130):
        arm = turned(box((0.03, -0.005, -0.11), (0.04, 0.005, 0.11)), "x", angle)
        model.add(moved(arm, (0, 0, 0.31)), "spin", 0)
    model.add(tube((0.076, -0.2, 0.47), (0.076, -0.05, 0.57), 0.006), "steer", 0)
    check_carriers(detect(*model.mesh()), model)


def test_a_fork_is_cut_from_a_frame_that_it_is_welded_to():
    model = motorcycle()
    parts = [mesh[0] for kind, _, mesh in model.parts if kind != "spin"]
    ends = [(part[0], other) for part in parts for other in (part[-1], parts[-1][0])]
    found = detect(*joined(model.mesh(), *((np.array([a, a, b]), np.array([[0, 1, 2]])) for a, b in ends)))
    kinds = np.repeat(*zip(*((kind, len(mesh[1])) for kind, _, mesh in model.parts), strict=True))
    turns = found.carriers[: len(kinds)] == carriers.FORK
    assert turns[np.isin(kinds, ["fork", "steer"])].all() and not turns[kinds == "body"].any()


def test_a_car_that_has_lost_the_wheels_of_one_side_is_no_two_wheeler():
    model = Car().add(shell()).axle(-1.4).axle(1.25)
    model.parts = [part for part in model.parts if part[1] not in (1, 3)]
    with pytest.raises(DetectionError, match="2 round parts"):
        detect(*model.mesh())


def test_the_rollers_of_a_stand_are_not_the_wheels():
    rollers = [moved(drum(0.04, 0.03), (x, y, 0.04)) for x in (-0.2, 0.2) for y in (1.4, 1.7)]
    found = detect(*joined(turned(motorcycle().mesh(), "x", 6), *rollers))
    assert found.layout.radii == approx([0.31, 0.31], rel=0.01) and found.layout.axes[1][1] > 0.99


def test_a_fork_at_full_lock_shows_its_rake_past_a_thicker_tube():
    model = motorcycle(26).add(tube((0.2, 0, 0.31), (0.2, 0.4, 0.7), 0.035), "fork")
    model.add(tube((-0.2, 0, 0.31), (-0.2, 0.4, 0.7), 0.035), "fork")
    assert degrees(detect(*posed(model, 26, 45, 0).mesh()).fork.rake) == approx(26, abs=1.5)
