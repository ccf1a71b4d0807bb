"""Trailers, alone and behind what tows them, on generated models with no names."""

from functools import partial

import numpy as np
import pytest
from pytest import approx

from support import combinations as made
from support.cars import Car, car, shell, torus, turned
from support.detection import check_carriers
from support.geometry import joined, moved
from wheelcaster.scene.autorig.detect import carriers
from wheelcaster.scene.autorig.detect.detection import DetectionError, detect
from wheelcaster.scene.autorig.detect.kinds import kinds_of

TOWED = {
    "box": made.lorry,
    "box of panels": partial(made.lorry, "panels"),
    "tanker": partial(made.lorry, "tank", trailer=(6, 7.3)),
    "flatbed with one axle": partial(made.lorry, "flat", trailer=(5.5,)),
    "city box with one axle": partial(made.lorry, trailer=(4.6,)),
    "logger with a bonnet": partial(made.lorry, "stakes", (-5, -0.65, 0.65), (8, 9.3), bonnet=True),
    "spread axles": partial(made.lorry, "flat", (-5, -0.65, 0.65), (7, 10), bonnet=True),
    "legs left down": partial(made.lorry, foot=0),
    "toy with no frame": partial(made.lorry, "box", (-3.2, 0.2), (4.5, 6.1), 0.72, frame=False),
    "caravan": made.car_and_caravan,
    "caravan with a jockey wheel": partial(made.car_and_caravan, (3.8, 4.6), jockey=True),
    "small box trailer": partial(made.car_and_caravan, (1.9,), 0.9, 1.4, 0.24),
    "centre-axle trailer": partial(made.lorry_and_drawbar_trailer, (4.5, 5.8)),
    "farm trailer": made.farm_tractor,
    "road train": made.road_train,
    "lone semi-trailer": made.lone_semi_trailer,
    "lone tanker": partial(made.lone_semi_trailer, "tank", (7,)),
    "lone flatbed with no kingpin": partial(made.lone_semi_trailer, "flat", (7, 8.3), pin=False),
    "lone caravan": made.lone_caravan,
    "lone twin-axle caravan": partial(made.lone_caravan, (3.8, 4.6)),
    "lone box trailer": partial(made.lone_caravan, (1.9,), 0.9, 1.4, 0.24, jockey=False),
}
RIGID = [(0, 4.5), (0, 4.4, 5.7), (0, 2.05, 5.2, 6.5), (0, 1.9, 4.6, 5.9, 7.2), (0, 1.7, 3.4, 5.1, 6.8)]


def check_hitches(found, truth, scale=1.0, within=0.08):
    assert [len(unit.layout.wheels) for unit in found.units] == truth.wheels
    hitches = [unit.hitch for unit in found.units if unit.hitch]
    assert [hitch.kind for hitch in hitches] == [kind for kind, _, _ in truth.hitches]
    for hitch, (_, y, z) in zip(hitches, truth.hitches, strict=True):
        assert hitch.point / scale == approx(y * found.layout.axes[1] + (0, 0, z), abs=within)


@pytest.mark.parametrize("name", TOWED)
@pytest.mark.parametrize("heading, scale", [pytest.param(0, 1, marks=pytest.mark.slow), (163, 0.03)])
def test_each_part_goes_with_its_unit_and_the_hitch_is_at_the_coupling(name, heading, scale):
    truth = TOWED[name]()
    model = truth.model.placed(heading, scale)
    found = detect(*model.mesh())
    assert -found.layout.axes[1] == approx(model.forward, abs=1e-3)
    check_hitches(found, truth, scale)
    check_carriers(found, model)


@pytest.mark.parametrize("axles", RIGID)
@pytest.mark.parametrize("frame", [True, False])
def test_a_rigid_lorry_stays_one_body(axles, frame):
    truth = made.rigid_lorry(axles, frame)
    found = detect(*truth.model.placed(180).mesh())
    check_hitches(found, truth)
    assert not found.may_have_trailer


def test_a_wagon_has_a_drawbar_and_a_car_with_a_pole_or_a_dragster_has_none():
    pole = made.slab(0.04, -4.3, -2.1, 0.4, 0.48)
    wagon = Car().add(made.slab(0.9, -2, 2, 0.7, 1.5)).add(pole).axle(-1.3).axle(1.3)
    assert detect(*wagon.mesh()).units[0].hitch.point == approx((0, -4.3, 0.44), abs=0.06)
    ring = moved(turned(turned(torus(0.18, 0.04), "z", 90), "x", 25), (0.3, -0.3, 0.9))
    dragster = Car().add(shell()).add(moved(pole, (0, 6.4, 0))).axle(-1.4, 0.25).axle(1.4, 0.45)
    for model in (car().add(pole).add(ring), dragster):
        assert detect(*model.mesh()).units[0].hitch is None


@pytest.mark.parametrize("axles, bonnet", [((-3.4, 0.4), False), ((-5, -0.65, 0.65), True)])
def test_a_tractor_alone_is_a_semi_truck(axles, bonnet):
    found = detect(*made.add_tractor(Car(), axles, bonnet=bonnet).placed(180).mesh())
    assert kinds_of(found.units[0].shape)[0] == "semi_truck" and found.layout.axes[1][1] == approx(-1)


@pytest.mark.parametrize("degrees", [2, -7])
def test_each_unit_of_a_bent_combination_has_its_own_heading(degrees):
    parts = made.lorry().model.parts
    towed = [kind == "trailer" or (kind == "spin" and wheel > 3) for kind, wheel, _ in parts]
    meshes = (turned(part[2], "z", degrees * flag) for part, flag in zip(parts, towed, strict=True))
    tractor, trailer = detect(*joined(*meshes)).units
    headings = [np.degrees(np.arcsin(unit.layout.axes[0][1])) for unit in (tractor, trailer)]
    assert headings == approx([0, degrees], abs=0.3)
    assert trailer.hitch.point[:2] == approx((0, 0), abs=0.1)


def test_the_front_axle_of_a_full_trailer_swivels_with_its_drawbar():
    model = made.lorry_and_drawbar_trailer((3, 8)).model.placed(180)
    truth = made.Combination(model, [6, 2, 2], [("BALL", 0, 0.95), ("FIFTH_WHEEL", 3, 1.01)])
    check_hitches(detect(*model.mesh()), truth)


def test_a_car_on_a_trailer_is_its_load():
    truth = made.lone_caravan((3.6, 4.3), 0.7)
    truth.model.add(moved(car().mesh(), (0, 3.6, 0.701)), "trailer", 0)
    found = detect(*truth.model.mesh())
    check_hitches(found, truth)
    check_carriers(found, truth.model)


def test_rails_that_run_under_both_are_sawn_behind_the_tractor():
    truth = made.lorry(frame=False)
    truth.model.add(rails := made.pair(0.2, 0.3, -4.5, 10, 0.7, 1.0))
    found = detect(*truth.model.mesh())
    check_hitches(found, truth)
    assert set(found.carriers[-len(rails[1]) :]) == {carriers.sawn(1)}
    assert 0.4 + 0.52 < found.units[1].seam[1] < 2


def welded(model):
    """Slivers join each part of the bodywork to the next."""
    parts = [mesh[0] for kind, _, mesh in model.parts if kind != "spin"]
    slivers = [
        (np.array([a[0], a[0], b[0]]), np.array([[0, 1, 2]])) for a in parts for b in (parts[0], a[-1:])
    ]
    slivers += [(np.array([a[0], a[0], a[-1]]), np.array([[0, 1, 2]])) for a in parts]
    return joined(model.mesh(), *slivers)


@pytest.mark.parametrize("name", ["box", "tanker", "caravan"])
def test_a_combination_that_is_one_surface_is_parted_by_place(name):
    truth = TOWED[name]()
    found = detect(*welded(truth.model))
    check_hitches(found, truth, within=0.45)
    kinds = np.repeat(*zip(*((kind, len(mesh[1])) for kind, _, mesh in truth.model.parts), strict=True))
    own = found.carriers[: len(kinds)]
    assert np.mean(own[kinds == "trailer"] > carriers.TRAILERS) > 0.9
    assert np.mean(own[kinds == "body"] == carriers.BODY) > 0.9


def test_the_user_has_the_last_word():
    assert len(detect(*made.lorry().model.mesh(), trailer=False).units) == 1
    assert detect(*made.lone_semi_trailer().model.mesh(), trailer=False).units[0].hitch is None
    bus = Car().add(shell([(0, 3), (1, 3)], 18, 2.5, 0.35))
    for y in (-6.3, -0.4, 5.6):
        bus.axle(y, 0.5, 0.3, 2.25)
    assert detect(*bus.mesh()).may_have_trailer
    assert [len(unit.layout.wheels) for unit in detect(*bus.mesh(), trailer=True).units] == [4, 2]
    assert detect(*car().mesh(), trailer=True).units[0].hitch.kind == "BALL"
    with pytest.raises(DetectionError, match="one axle"):
        detect(*made.lone_caravan(jockey=False).model.mesh(), trailer=False)


@pytest.mark.parametrize(
    "name, degrees",
    [
        ("box", 15),
        ("box of panels", -11),
        ("tanker", 60),
        ("logger with a bonnet", -25),
        ("caravan", 15),
        ("caravan with a jockey wheel", -35),
        ("small box trailer", 30),
        ("farm trailer", -20),
    ],
)
def test_a_trailer_that_is_modelled_in_a_turn_keeps_its_angle_and_its_parts(name, degrees):
    truth = TOWED[name]()
    model = made.bent(truth, degrees)
    found = detect(*turned(model.mesh(), "z", 140))
    backs = [unit.layout.axes[1] for unit in found.units]
    assert [np.degrees(np.arctan2(-x, y)) % 360 for x, y, _ in backs] == approx([140, 140 + degrees], abs=0.3)
    check_hitches(found, truth)
    check_carriers(found, model)


def test_two_cars_that_are_parked_at_an_angle_are_no_combination():
    other = turned(moved(car().mesh(), (0, 3, 0)), "z", 20)
    with pytest.raises(DetectionError, match="not one vehicle's"):
        detect(*joined(moved(car().mesh(), (0, -3, 0)), other))
