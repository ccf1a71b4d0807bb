"""The preset, the life size, the front and the name, on models with the measures of real classes."""

from typing import NamedTuple

import numpy as np
import pytest
from pytest import approx

from support import cars
from support.cars import Car, shell
from support.geometry import box, joined, moved
from support.two_wheeler_models import both_sides
from wheelcaster.scene.autorig.detect.detection import detect
from wheelcaster.scene.autorig.detect.kinds import kinds_of, life_scale
from wheelcaster.scene.autorig.detect.naming import title_among

COUPE = [(0, 0.5), (0.3, 0.8), (0.48, 1.2), (0.65, 1.2), (0.9, 0.9), (1, 0.88)]
ROADSTER = [(0, 0.45), (0.15, 0.72), (0.5, 0.85), (0.6, 1.2), (0.78, 1.18), (1, 0.7)]
ESTATE = [(0, 0.95), (0.26, 1.15), (0.38, 1.8), (0.96, 1.8), (1, 1.1)]
BUS = [(0, 2.8), (0.01, 3.1), (1, 3.1)]
BONNETED = [(0, 1.5), (0.17, 1.65), (0.21, 2.6), (0.4, 2.6), (0.401, 2.0), (1, 2.0)]


class Class(NamedTuple):
    preset: str
    profile: list
    length: float
    width: float
    height: float
    radius: float
    axles: tuple = (0.19, 0.79)  # as shares of the length

    def build(self):
        tallest = max(z for _, z in self.profile)
        profile = [(share, z * self.height / tallest) for share, z in self.profile]
        model = Car().add(shell(profile, self.length, self.width, 0.6 * self.radius))
        tyre = 0.65 * self.radius
        for share in self.axles:
            model.axle((share - 0.5) * self.length, self.radius, tyre, self.width - tyre + 0.02)
        return model


CLASSES = {
    "supercar": Class("sports", COUPE, 4.5, 1.95, 1.17, 0.35),
    "long bonnet": Class("sports", ROADSTER, 4.45, 1.7, 1.2, 0.33),
    "saloon": Class("sedan", cars.SALOON, 4.8, 1.83, 1.45, 0.33),
    "hatchback": Class("sedan", cars.HATCHBACK, 4.0, 1.73, 1.47, 0.3),
    "city car": Class("sedan", cars.HATCHBACK, 3.55, 1.63, 1.49, 0.29),
    "four by four": Class("offroad", ESTATE, 4.6, 1.9, 1.85, 0.41),
    "pick-up": Class("offroad", cars.PICKUP, 5.6, 2.0, 1.92, 0.41),
    "panel van": Class("van", cars.VAN, 5.5, 2.03, 2.5, 0.35),
    "minibus": Class("van", cars.VAN, 4.9, 1.9, 1.98, 0.33),
    "bus": Class("bus", BUS, 12, 2.55, 3.1, 0.5, (0.22, 0.72)),
    "flatbed": Class("truck", cars.CAB_OVER, 7, 2.4, 2.8, 0.48),
    "bonneted": Class("truck", BONNETED, 6.5, 2.3, 2.6, 0.5, (0.13, 0.76)),
    "six-wheeler": Class("truck", cars.CAB_OVER, 9, 2.5, 3.1, 0.52, (0.15, 0.68, 0.83)),
}


@pytest.mark.parametrize("name", CLASSES)
@pytest.mark.parametrize("units, heading", [(0.06, 180), (18, 90), (2000, 217)])
def test_the_preset_life_size_and_front_do_not_depend_on_units_or_an_aerial(name, units, heading):
    real = CLASSES[name]
    model = real.build().add(moved(box((0, 0, 0), (0.006, 0.006, 1.2)), (0, 0.5, real.height - 0.1)))
    model = model.placed(heading, units / real.length)
    found = detect(*model.mesh())
    assert kinds_of(found.units[0].shape)[0] == real.preset
    assert found.length * life_scale(found.units[0].shape, real.preset) == approx(real.length, rel=0.2)
    assert -found.layout.axes[1] == approx(model.forward, abs=1e-3) or not found.sure_of_front
    assert name == "bus" or found.layout.axes[1] @ model.forward < 0


def test_a_model_between_two_kinds_has_both():
    shapes = (
        detect(*CLASSES["saloon"]._replace(height=z).build().mesh()).units[0].shape for z in (1.2, 1.35, 1.5)
    )
    assert [set(kinds_of(shape)) for shape in shapes] == [{"sports"}, {"sports", "sedan"}, {"sedan"}]


def lorry(cab, load, height, axles):
    """A flat-fronted or bonneted cab, and a box or an open bed behind it."""
    model = Car().add(moved(shell(cab, 2.4, 2.3, 0.6), (0, -2.8, 0))).add(box((-0.5, -3.9, 0.6), (0.5, 4, 1)))
    if load == "box":
        model.add(box((-1.2, -1.45, 1), (1.2, 4, height)))
    else:
        model.add(box((-1.2, -1.45, 1), (1.2, 4, 1.1)))
        for x in (-1.2, 1.15):
            model.add(box((x, -1.45, 1.1), (x + 0.05, 4, height)))
    for y in axles:
        model.axle(y, 0.5, 0.3, 2.1)
    return model


@pytest.mark.parametrize("cab", [[(0, 2.7), (1, 2.7)], [(0, 1.6), (0.4, 1.7), (0.5, 2.7), (1, 2.7)]])
@pytest.mark.parametrize(
    "load, height", [("box", 2.2), ("box", 2.7), ("box", 3.6), ("bed", 1.6), ("bed", 2.3)]
)
@pytest.mark.parametrize("axles", [(-3, 2.4), (-2.6, 1.9, 3.1), (-3, -1.2, 1.9, 3.1)])
def test_a_lorry_with_no_names_faces_its_cab(cab, load, height, axles):
    model = lorry(cab, load, height, axles).placed(180)
    assert -detect(*model.mesh()).layout.axes[1] == approx(model.forward, abs=1e-3)


def test_a_model_that_is_the_same_at_both_ends_is_in_doubt():
    found = detect(*Car().add(box((-0.6, -2, 0.3), (0.6, 2, 1.2))).axle(-1.3).axle(1.3).mesh())
    assert not found.sure_of_front and -found.layout.axes[1] == approx(np.array([0, -1, 0]))


@pytest.mark.parametrize(
    ("names", "title"),
    [
        (
            ["Sketchfab_model", "root", "GLTF_SceneRootNode", "1967 Comet GT.obj.cleaner.gles"],
            "1967 Comet GT",
        ),
        (["Sketchfab_model", "0f3a9c1d77e24b6f8a5d9e0c1b2a3f4e.fbx", "RootNode.001", "Taxi.Body"], "Taxi"),
        (["tmpParent", "suv"], "suv"),
        (["RootNode (gltf orientation matrix)", "RootNode (model correction matrix)", "Buggy"], "Buggy"),
        (
            ["Object_Pivot_Node_$AssimpFbx$_Rotation", "CTRL_Main", "Global_Transform", "Cube.003_CityBus_0"],
            "CityBus",
        ),
        (["Karosserie", "Glass.001", "Comet.Body_Chrome_0"], "Comet"),
        (["SM_Ambulance_LOD0"], "Ambulance"),
        (["Mesh_0", "Cylinder.003", "Body", "Scene Collection"], ""),
        (["Грузовик"], "Грузовик"),
    ],
)
def test_the_title_is_the_first_name_that_says_something(names, title):
    assert title_among(names) == title


def test_an_open_utility_car_is_no_sports_car():
    profile = [(0, 1.05), (0.3, 1.1), (0.36, 1.5), (0.46, 1.5), (0.461, 1.05), (1, 1.05)]
    found = detect(*Class("offroad", profile, 4.6, 2.15, 1.5, 0.48).build().mesh())
    assert kinds_of(found.units[0].shape) == ["offroad"]


def forklift(lift, tines=1.1, rear=0.28):
    model = (
        Car().add(box((-0.35, -1.0, 0.2), (0.35, 1.3, 1.1))).add(box((-0.55, -0.6, 1.1), (0.55, 0.7, 2.1)))
    )
    mast = box((0.25, -1.35, 0.1), (0.35, -1.22, 2.3))
    model.add(both_sides(joined(mast, box((0.2, -1.35 - tines, lift), (0.32, -1.35, lift + 0.05)))))
    return model.axle(-0.8, 0.34, 0.22, 1).axle(0.85, rear, 0.2, 1)


def farm_tractor(front, rear, cab):
    model = Car().add(box((-0.35, -1.9, 0.6), (0.35, 0.3, 1.5))).add(box((-0.55, 0.3, 0.7), (0.55, 1.6, cab)))
    return model.axle(-1.2, front, 0.25, 1.6).axle(1.1, rear, 0.45, 1.7)


def kart(seat):
    model = (
        Car().add(box((-0.45, -0.95, 0.06), (0.45, 0.85, 0.2))).add(box((-0.2, 0.2, 0.2), (0.2, 0.5, seat)))
    )
    return model.axle(-0.52, 0.13, 0.13, 1.1).axle(0.52, 0.14, 0.2, 1.2)


@pytest.mark.parametrize(
    ("model", "preset"),
    [
        *((forklift(*each), "forklift") for each in ((0.05,), (0.9, 0.9), (0.1, 1.5, 0.34))),
        *((farm_tractor(*each), "tractor") for each in ((0.4, 0.7, 1.6), (0.6, 0.85, 2.8))),
        *((kart(seat), "kart") for seat in (0.5, 0.9)),
        (Class("bus", BUS, 13.5, 2.55, 3.7, 0.52, (0.2, 0.68, 0.79)).build(), "bus"),
        (Class("bus", BUS, 8, 2.4, 2.9, 0.45, (0.2, 0.72)).build(), "bus"),
        (lorry([(0, 2.7), (1, 2.7)], "box", 2.7, (-3, 2.4)), "truck"),
    ],
)
def test_a_working_vehicle_gets_its_own_preset_and_its_size_in_millimetres(model, preset):
    model = model.placed(200, 1000)
    found = detect(*model.mesh())
    assert kinds_of(found.units[0].shape)[0] == preset
    assert life_scale(found.units[0].shape, preset) == 0.001
    assert found.layout.axes[1] @ model.forward < 0 or (preset == "kart" and not found.sure_of_front)


def test_a_name_tells_the_kind_only_of_a_shape_that_could_be_one():
    def kind(name, title):
        return kinds_of(detect(*CLASSES[name].build().mesh()).units[0].shape, title)[0]

    assert kind("six-wheeler", "SchoolBus_02") == "bus" and kind("city car", "Go-Kart") == "kart"
    assert kind("minibus", "Camper Bus") == "van" and kind("bonneted", "Tractor Unit") == "truck"


@pytest.mark.parametrize("unit", [1, 0.01, 0.001, 0.0254, 100])
def test_a_car_in_a_common_unit_gets_exactly_its_own_size(unit):
    found = detect(*CLASSES["saloon"].build().placed(0, 1 / unit).mesh())
    assert found.length * life_scale(found.units[0].shape, "sedan") == approx(4.8)


def test_a_long_bonnet_that_passes_for_a_load_bed_leaves_the_front_a_guess():
    profile = [(0, 0.7), (0.45, 0.7), (0.52, 1.5), (0.8, 1.5), (0.81, 0.72), (1, 0.72)]
    model = Car().add(shell(profile)).axle(-1.4, 0.32).axle(1.5, 0.3)
    found = detect(*model.mesh())
    assert found.layout.axes[1][1] > 0 or not found.sure_of_front


def test_an_awning_on_one_side_changes_neither_the_kind_nor_the_life_size():
    car = cars.car().mesh()
    bare, shaded = (
        detect(*map(np.asarray, mesh)).units[0].shape
        for mesh in (car, joined(car, box((0.6, -0.7, 1.08), (2.0, 1.5, 1.12))))
    )
    assert kinds_of(shaded)[0] == kinds_of(bare)[0]
    assert life_scale(shaded, "sedan") == approx(life_scale(bare, "sedan"), rel=0.02)
