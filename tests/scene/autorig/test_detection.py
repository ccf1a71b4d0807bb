from functools import partial

import numpy as np
import pytest
from pytest import approx

from support import cars
from support.cars import Car, car, drum, lathe, shell, turned
from support.detection import check, check_wheels, expected_carriers
from support.geometry import ball, box, floor, grid, joined, moved, quads
from support.two_wheeler_models import motorcycle
from wheelcaster.scene.autorig.detect.carriers import spinning
from wheelcaster.scene.autorig.detect.detection import DetectionError, detect
from wheelcaster.scene.autorig.detect.labels import PartLabel


def one_piece(shape):
    return lambda radius, width: [("spin", shape(radius, width))]


def lorry(axles=(-3, 1.5, 2.7), **rear):
    model = Car().add(shell(cars.CAB_OVER, 8, 1.2, 0.6)).axle(axles[0], 0.5, 0.3, 2.1)
    for y in axles[1:]:
        model.axle(y, 0.5, **{"width": 0.3, "track": 2.1} | rear)
    return model


def with_decoys():
    model = car(cars.detailed_wheel)
    model.add(moved(turned(cars.tyre(0.33, 0.22), "z", 90), (0, 2.35, 0.8)))  # a spare on the tail
    model.add(moved(turned(cars.tyre(0.33, 0.22), "y", 90), (0, 0.4, 1.55)))  # one on the roof
    model.add(moved(turned(turned(cars.torus(0.18, 0.04), "z", 90), "x", 25), (0.3, -0.3, 0.9)), "column")
    for side in (-1, 1):
        model.add(moved(cars.tyre(0.33, 0.22), (side * 0.8, -0.5, 0.62)))  # spares on the running boards
        model.add(moved(turned(drum(0.2, 0.9), "z", 90), (side * 0.7, 0.3, 0.3)))  # fuel tanks
        model.add(moved(turned(drum(0.1, 0.1), "z", 90), (side * 0.5, -2.2, 0.6)))  # headlamps
        model.add(moved(box((-0.1, 0, 0.03), (0.1, 0.01, 0.4)), (side * 0.8, 1.7, 0)))  # mud flaps
    return model.add(moved(drum(0.04, 1.5), (0, 1.25, 0.33))).add(moved(ball(0.15), (0, 1.25, 0.33)))


MODELS = {
    "plain": car,
    "detailed": partial(car, cars.detailed_wheel),
    "hexagons": partial(car, partial(cars.plain_wheel, sides=6)),
    "heptagons": partial(car, partial(cars.plain_wheel, sides=7)),
    "octagons": partial(car, partial(cars.detailed_wheel, sides=8)),
    "toruses": partial(car, one_piece(cars.torus)),
    "knobbly": partial(car, cars.knobbly_wheel),
    "tread blocks": partial(car, cars.blocked_wheel),
    "steered": partial(car, cars.detailed_wheel, steer=35),
    "cambered": partial(car, cars.detailed_wheel, camber=8, steer=-8),
    "decoys": with_decoys,
    "twin tyres": partial(lorry, width=0.65, track=1.95, build=cars.twin_wheel),
    "eight axles": partial(lorry, np.linspace(-3.7, 3.7, 8)),
    "tractor": lambda: Car().add(shell(floor=0.5)).axle(-1.4, 0.3, 0.15).axle(1, 0.95, 0.5, 2),
    "one in front": lambda: Car().add(shell(floor=0.7)).axle(-1.4, 0.25, track=0).axle(1.2),
    "one behind": lambda: Car().add(shell(floor=0.7)).axle(-1.4, steer=20).axle(1.2, track=0),
    "pram": lambda: Car().add(shell()).axle(-1.4, 0.6, 0.03).axle(1.2, 0.6, 0.03),
    "ground": lambda: car().add(floor(200), "ground").add(floor(5, 0.004), "shadow"),
    "plinth": lambda: car().add(moved(turned(drum(3.5, 0.4), "y", 90), (0, 0, -0.2)), "ground"),
    "sky dome": lambda: car().add(ball(60), "ground").add(grid(40, 1), "ground"),
}


@pytest.mark.parametrize("name", MODELS)
def test_finds_the_wheels_and_their_parts_at_any_heading_size_and_place(name):
    model = MODELS[name]()
    check(model)
    check(model.placed(37, 0.01, (3, -2, 1)))
    check(model.placed(-110, 80, (50_000, 20_000, -300)))


@pytest.mark.parametrize("width", np.linspace(0.4, 1.0, 7))
def test_fat_tyres_have_an_axis_even_where_their_moments_are_alike(width):
    check(Car().add(shell()).axle(-1.4, 0.33, width, 2.6).axle(1.2, 0.33, width, 2.6).placed(20))


def test_unwelded_shuffled_faces_are_the_same_model():
    model = with_decoys().placed(200)
    vertices, triangles = model.mesh()
    order = np.random.default_rng(1).permutation(len(triangles))
    loose = vertices[triangles[order]].reshape(-1, 3)
    found = detect(loose, np.arange(len(loose)).reshape(-1, 3))
    check_wheels(found, model)
    assert np.array_equal(found.carriers, expected_carriers(model)[order])


@pytest.mark.parametrize("sides", [8, 12, 32])
@pytest.mark.parametrize(
    "stray", [(0, 0, 0.1), (0, 0.2, -0.4), (0.3, 0, 0), (-0.5, 0.3, 0.3), (0, 0, -0.05), (1, 2, 1)]
)
def test_a_stray_vertex_does_not_move_the_wheel_and_goes_with_it(sides, stray):
    model = car(partial(cars.plain_wheel, sides=sides))
    model.parts[1][2][0][sides + 1] += stray
    check(model.placed(15))


def test_a_flat_spot_does_not_move_the_hub():
    model = car(partial(cars.detailed_wheel, sides=48))
    for _, _, (vertices, _) in model.parts:
        vertices[:, 2] = np.maximum(vertices[:, 2], 0.025)
    check(model)


def test_rough_tyres_are_found_to_within_their_roughness():
    model, random = car(one_piece(partial(cars.tyre, sides=40))), np.random.default_rng(2)
    for _, _, (vertices, _) in model.parts[1:]:
        vertices += random.uniform(-0.002, 0.002, vertices.shape)
    check(model, within=0.015)


@pytest.mark.parametrize("sides", [8, 12, 32])
def test_a_stretched_model_has_oval_wheels_that_are_still_found(sides):
    model = car(partial(cars.detailed_wheel, sides=sides))
    vertices, triangles = model.mesh()
    found = detect(vertices * (1, 1, 1.14), triangles)
    assert found.layout.radii == approx(0.33 * 1.14, rel=0.01)
    assert np.array_equal(found.carriers, expected_carriers(model))


def test_uneven_spokes_spin_and_a_wheel_arch_liner_does_not():
    def wheel(radius, width):
        spokes = [
            turned(box((0.05, -0.02, 0.03), (0.08, 0.02, 0.17 + i / 100)), "x", 70 * i) for i in range(5)
        ]
        liner = box((-0.1, -0.25, 0.02), (-0.1, 0.25, 0.15))
        return [("spin", cars.tyre(radius, width)), ("spin", joined(*spokes)), ("body", liner)]

    check(car(wheel))


def test_wheels_are_found_among_hundreds_of_taller_parts():
    poles = [
        box((x, y, 1.5), (x + 0.02, y + 0.02, 2.6)) for x in np.arange(-5, 6) / 9 for y in np.arange(40) / 20
    ]
    check(car().add(joined(*poles)))


def test_a_vehicle_on_a_slope_has_a_tilted_frame():
    model = car().placed(70, pitch=9)
    check(model)
    assert -detect(*model.mesh()).layout.axes[1] == approx(model.forward, abs=1e-6)


def welded(sides, to_body):
    """Each wheel is one surface with a rod that runs to the middle, and the rods may be one with the body."""
    wheel = lathe([(-0.11, 0.05), (-0.11, 0.33), (0.11, 0.33), (0.11, 0)], sides)
    model = car(lambda *_: [("spin", wheel)])
    for y in (-1.4, 1.25):
        rod = moved(lathe([(-0.69, 0.05), (0, 0.05), (0.69, 0.05)], sides), (0, y, 0.33))
        model.add(rod)
        if to_body:
            strut = [rod[0][sides + sides // 2], *model.parts[0][2][0][3:5]]
            model.add((np.array(strut), np.array([[0, 1, 2]])))
    return model


@pytest.mark.parametrize("sides", [6, 8, 24])
@pytest.mark.parametrize("to_body", [False, True])
def test_tyres_are_cut_from_what_they_are_welded_to(sides, to_body):
    check(welded(sides, to_body).placed(37))


def test_welded_tyres_are_found_behind_loose_hub_caps():
    model = welded(16, to_body=True)
    for index, wheel in enumerate(model.wheels):
        model.add(moved(drum(0.15, 0.02), wheel.center * (1.15, 1, 1)), "spin", index)
    check(model)


def test_tyres_that_touch_each_other_are_told_apart():
    check(lorry((-3, 1.5, 2.5)))


@pytest.mark.parametrize("profile", [cars.SALOON, cars.HATCHBACK, cars.VAN, cars.PICKUP, cars.CAB_OVER])
@pytest.mark.parametrize("heading", [0, 90, 180, 217])
def test_front_is_guessed_from_the_outline(profile, heading):
    model = car(profile=profile).placed(heading)
    check_wheels(detect(*model.mesh()), model)


@pytest.mark.parametrize("name", ["steered", "decoys", "twin tyres", "tractor"])
def test_front_is_guessed_from_the_running_gear(name):
    model = MODELS[name]()
    model.parts[0] = ("body", None, box((-0.6, -2.2, 0.5), (0.6, 2.2, 1.2)))
    model = model.placed(180)
    check_wheels(detect(*model.mesh()), model)


@pytest.mark.parametrize("name", ["wheel_frontLeft", "Wheel.Ft.L", "WheelFL", "tyre_lf.001", "Head light"])
def test_names_outvote_the_outline(name):
    model = car()
    rear_wheel = np.flatnonzero(expected_carriers(model) == spinning(3))
    found = detect(*model.mesh(), [PartLabel(name, rear_wheel), PartLabel(name, rear_wheel)])
    assert -found.layout.axes[1] == approx(-model.forward)


def test_marked_wheels_need_not_be_round_or_paired():
    model = Car().add(shell())
    for index, place in enumerate([(0.8, -1.4, 0.3), (-0.8, 0.6, 0.3), (0.8, 1.3, 0.3)]):
        model.add(moved(box((-0.1, -0.3, -0.3), (0.1, 0.3, 0.3)), place), "spin", index)
    carriers = expected_carriers(model)
    found = detect(*model.mesh(), marked=carriers > 0, forward=model.forward)
    assert np.array_equal(found.carriers, carriers)
    assert found.layout.radii == approx(0.3 * 2**0.5)


def test_one_marked_wheel_completes_those_that_are_found():
    model = car()
    model.parts[1] = ("spin", 0, moved(drum(0.33, 0.22, 5), model.wheels[0].center))
    with pytest.raises(DetectionError, match="3 round parts"):
        detect(*model.mesh())
    carriers = expected_carriers(model)
    assert np.array_equal(detect(*model.mesh(), marked=carriers == spinning(0)).carriers, carriers)


@pytest.mark.parametrize(
    ("mesh", "message"),
    [
        (shell(), "no round parts"),
        (floor(), "no round parts"),
        ((np.zeros((3, 3)), np.array([[0, 1, 2]])), "no round parts"),
        (Car().add(shell()).axle(1.2).mesh(), "2 round parts, 2 of them upright"),
        (turned(car().mesh(), "y", 45), "none of them upright"),
        (turned(car().mesh(), "y", 180), "reaches well below"),
        (
            turned(Car().add(shell(cars.VAN, 4.4, 1.7, 0.45)).axle(-1.4).axle(1.4).mesh(), "y", 180),
            "well below",
        ),
        (lorry(np.linspace(-5, 5, 9)).mesh(), "18 road wheels"),
        (joined(car().mesh(), car().placed(offset=(4, 1, 0)).mesh()), "one at a time"),
    ],
)
def test_what_is_no_vehicle_is_refused_with_what_was_found(mesh, message):
    with pytest.raises(DetectionError, match=message):
        detect(*mesh)


def test_forward_along_the_axles_is_refused():
    with pytest.raises(DetectionError, match="axles along"):
        detect(*car().mesh(), forward=(1, 0, 0))


@pytest.mark.parametrize("name", ["Roue_Arrière", "Hinterrad", "roda_traseira", "Задний бампер", "后轮"])
def test_names_in_other_languages_tell_the_rear(name):
    model = car().add(box((-0.5, -2.3, 0.3), (0.5, -2.2, 0.5)))
    vertices, triangles = model.mesh()
    found = detect(vertices, triangles, [PartLabel(name, np.arange(len(triangles))[-12:])])
    assert found.front_signs[0] == "names" and found.layout.axes[1] == approx((0, -1, 0), abs=1e-3)


SETS = {
    "wall": [box((-5, 4, -0.3), (5, 4.1, 3))],
    "cove": [
        quads(
            [(x, y, z) for y, z in ((-4, 0), (3, 0), (4, 3)) for x in (-3, 3)], [(0, 1, 3, 2), (2, 3, 5, 4)]
        )
    ],
    "barrel and lamp post": [
        moved(turned(drum(0.3, 0.9), "y", 90), (2.2, 1, 0.45)),
        moved(turned(drum(0.06, 4), "y", 90), (-2, -3, 2)),
    ],
    "tyre": [moved(drum(0.33, 0.2), (2.2, -0.6, 0.33))],
}


@pytest.mark.parametrize("name", SETS)
@pytest.mark.parametrize("build", [car, motorcycle])
def test_the_set_that_a_vehicle_is_shown_in_stays_behind(name, build):
    model = build()
    alone = detect(*model.mesh())
    for mesh in SETS[name]:
        model.add(mesh, "ground")
    found = check(model.placed(37))
    assert found.length == approx(alone.length) and not found.stray_wheels


def test_marked_wheels_do_not_turn_a_wrong_forward_into_a_model_that_lies_down():
    model = car()
    with pytest.raises(DetectionError, match="axles along"):
        detect(*model.mesh(), marked=expected_carriers(model) > 0, forward=(1, 0, 0))
