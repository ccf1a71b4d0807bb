"""Lamps are found, and light up for each car on its own, with the model's materials left as they are."""

import subprocess
import sys

import bpy
import numpy as np
import pytest
from mathutils import Vector
from pytest import approx

from support import cars
from support.assets import import_asset
from support.geometry import box, joined, quad
from support.models import add_object, file_state, rig, save_and_reopen, select
from support.rigs import add_floor, add_vehicle, key
from support.two_wheeler_models import bicycle, both_sides, tube
from wheelcaster import scene as api
from wheelcaster.scene.blender.fingerprint import fingerprint
from wheelcaster.scene.rig.rigs import Rig

KINDS = ("head", "brake", "reverse", "left", "right")
RED, AMBER, WHITE, BLUE = (0.6, 0.01, 0.01, 1), (0.9, 0.3, 0.01, 1), (0.9, 0.9, 0.9, 1), (0.02, 0.1, 0.5, 1)


def painted(obj, name, colour):
    material = bpy.data.materials.get(name) or bpy.data.materials.new(name)
    if not material.node_tree:
        material.use_nodes = True
    shader = material.node_tree.nodes["Principled BSDF"]
    shader.inputs["Base Color"].default_value = colour
    obj.data.materials.append(material)
    return shader


def blue_car():
    painted(add_object("Shell", cars.car().mesh()), "Paint", BLUE)


def add_pair(name, material, colour, x, end, z=0.6):
    """A lamp on each side, just clear of the nose at `end` = -1 or of the tail."""
    for side in (1, -1):
        middle = np.array((side * x, end * 2.21, z))
        painted(
            add_object(name, box(middle - (0.07, 0.01, 0.04), middle + np.array((0.07, 0.01, 0.04)))),
            material,
            colour,
        )


def baked(car=None):
    car = car or rig(forward="NEG_Y")
    add_floor()
    bpy.context.scene.frame_end, car.start.wheelcaster.delivery.channels = 2, True
    bpy.ops.wheelcaster.bake()
    return car


def films(car):
    """The corners of each kind of lamp, in the body's frame."""
    obj = car.start.wheelcaster.delivery.made.lights
    mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    points = np.array([vertex.co for vertex in mesh.vertices]).reshape(-1, 3, 3)
    slots = np.array([face.material_index for face in mesh.polygons])
    return {kind: points[slots == slot].reshape(-1, 3) for slot, kind in enumerate(KINDS) if slot in slots}


def places(car):
    """How far out each kind is, and at which end."""
    return {
        kind: (round(np.abs(points[:, 0]).mean(), 1), *set(np.sign(points[:, 1])))
        for kind, points in films(car).items()
    }


def lit(car, frame):
    bpy.context.scene.frame_set(frame)
    obj = car.start.wheelcaster.delivery.made.lights
    return {kind: approx(level) for kind in KINDS if (level := obj[f"wheelcaster_{kind}_lamp"])}


def test_lamps_are_found_by_name_whatever_their_colour(scene):
    blue_car()
    add_pair("HeadLight_L", "Paint", BLUE, 0.5, -1)
    add_pair("Cube", "brake_lamp.001", BLUE, 0.3, 1)
    add_pair("Cube", "Reversing", BLUE, 0.1, 1)
    add_pair("Blinker", "Paint", BLUE, 0.5, 1)
    add_pair("Brake Duct", "Paint", BLUE, 0.5, 1, z=0.4)
    car = baked()
    assert places(car) == {
        "head": (0.5, -1),
        "brake": (0.3, 1),
        "reverse": (0.1, 1),
        "left": (0.5, 1),
        "right": (0.5, 1),
    }
    assert films(car)["left"][:, 0].min() > 0 > films(car)["right"][:, 0].max()


def test_unnamed_lamps_are_found_by_colour_and_place_and_a_number_plate_is_not(scene):
    blue_car()
    add_pair("Cube", "A", WHITE, 0.5, -1, z=0.5)
    add_pair("Cube", "B", RED, 0.4, 1)
    add_pair("Cube", "C", AMBER, 0.6, 1)
    add_pair("Cube", "B", RED, 0.1, 1, z=0.4)
    assert places(baked()) == {"head": (0.5, -1), "brake": (0.4, 1), "left": (0.6, 1), "right": (0.6, 1)}


def test_a_lamp_that_is_only_painted_in_a_texture_is_cut_out_of_it(scene):
    blue_car()
    panel = add_object(
        "Panel", quad(*[(x, 2.21, z) for x, z in ((-0.6, 0.4), (0.6, 0.4), (0.6, 0.7), (-0.6, 0.7))])
    )
    for loop, uv in zip(panel.data.loops, panel.data.uv_layers.new().uv, strict=True):
        x, _, z = panel.data.vertices[loop.vertex_index].co
        uv.vector = (x / 1.21 + 0.5, (z - 0.55) / 0.31 + 0.5)
    texels = np.tile(BLUE, (3, 12, 1))
    texels[1, [1, 10]] = RED
    image = bpy.data.images.new("Atlas", 12, 3)
    image.pixels = texels.ravel()
    shader = painted(panel, "Atlas", WHITE)
    texture = shader.id_data.nodes.new("ShaderNodeTexImage")
    texture.image = image
    shader.id_data.links.new(texture.outputs[0], shader.inputs["Base Color"])
    x, _, z = np.abs(films(baked())["brake"]).T
    assert (x.min(), x.max(), z.min(), z.max()) == approx((0.4, 0.5, 0.5, 0.6), abs=0.015)


def test_the_users_choice_wins_and_the_model_comes_back_whole(scene):
    blue_car()
    add_pair("Headlight", "A", WHITE, 0.5, -1)
    add_pair("Cube", "Stop Lamp", RED, 0.5, 1)
    add_pair("Cube", "B", BLUE, 0.2, 1)
    floor = add_floor()
    bpy.data.materials["B"].wheelcaster.lamp = "BRAKE"
    for name in ("Headlight", "Headlight.001"):
        scene.objects[name].wheelcaster.lamp = "NONE"
    before = file_state(), [fingerprint(each) for each in bpy.data.materials]
    car = rig(*set(scene.objects) - {floor}, forward="NEG_Y")
    scene.frame_end, car.start.wheelcaster.delivery.channels = 2, True
    bpy.ops.wheelcaster.bake()
    assert places(car) == {"brake": (0.2, 1)}
    assert "No head lamps" in car.body.wheelcaster.rest.record
    bpy.ops.wheelcaster.remove_rig()
    assert (file_state(), [fingerprint(each) for each in bpy.data.materials]) == before


def test_a_lamp_that_moves_on_the_body_takes_its_light_along(scene):
    blue_car()
    add_pair("Headlight", "A", WHITE, 0.5, -1)
    car, pod = rig(forward="NEG_Y"), scene.objects["Headlight"]
    for frame in (1, 2):
        pod.keyframe_insert("location", frame=frame)
        pod.location.z += 0.2
    baked(car)
    bpy.ops.wheelcaster.bake()
    before = films(car)["head"]
    scene.frame_set(2)
    assert films(car)["head"] - before == approx(np.outer(before[:, 0] > 0, (0, 0, 0.2)), abs=1e-5)


@pytest.fixture
def pair(scene):
    """One brakes from frame 3, and the other reverses with its lights off and signals left."""
    one, other = add_vehicle(), add_vehicle(location=(3, 0, 0))
    key(one.start, "brake", {2: 0, 3: 1})
    settings = other.start.wheelcaster
    settings.throttle, settings.headlights, settings.indicator = -1, False, "LEFT"
    add_floor()
    scene.frame_end = 12
    settings.delivery.channels = one.start.wheelcaster.delivery.channels = True
    bpy.ops.wheelcaster.bake()
    return one, other


def test_cars_that_share_materials_are_each_lit_by_their_own_channels(pair):
    one, other = pair
    assert lit(one, 1) == {"head": 1, "brake": 0.3}
    assert lit(one, 5) == {"head": 1, "brake": 1}
    assert lit(other, 5) == {"reverse": 1, "left": 1}
    assert lit(other, 12) == {"reverse": 1}


RENDER = """
import bpy, sys
bpy.ops.wm.open_mainfile(filepath=sys.argv[1], use_scripts=False)
bpy.ops.render.render(write_still=True)
"""


@pytest.mark.slow
def test_in_the_dark_only_the_braking_car_glows_red_without_the_add_on(pair, scene, tmp_path):
    bpy.ops.object.camera_add(location=(1.5, 9, 0.7), rotation=(np.pi / 2, 0, np.pi))
    scene.camera, render = bpy.context.object, scene.render
    render.engine, render.resolution_x, render.resolution_y = "CYCLES", 96, 32
    scene.cycles.samples, scene.cycles.use_denoising, render.filepath = 8, False, str(tmp_path / "tail.png")
    scene.view_settings.view_transform = "Standard"
    scene.frame_set(12)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    subprocess.run([sys.executable, "-c", RENDER, tmp_path / "shot.blend"], check=True, capture_output=True)
    pixels = np.reshape(bpy.data.images.load(render.filepath).pixels[:], (32, 96, 4))
    red = (pixels[..., 0] > 0.8) & (pixels[..., 1] < 0.3)
    assert red[:, 48:].sum() > 4 and not red[:, :48].any()
    assert pixels[:, :48, 2].max() > 0.8 > pixels[:, 48:, 2].max()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["american_muscle_71", "huracan_spyder"])
def test_a_downloaded_car_gets_its_lamps_and_its_steering_wheel_with_no_edit(scene, name):
    import_asset(f"cars/{name}.glb")
    car = baked(rig(life_size=True))
    found = films(car)
    assert car.steering_wheel and {"left", "right"} <= found.keys()
    assert found["head"][:, 1].max() < -1.5 and found["brake"][:, 1].min() > 1.5
    assert np.abs(found["brake"][:, 0]).min() > 0.25


def test_a_lamp_with_nothing_white_in_it_lights_its_grey_reflector(scene):
    blue_car()
    add_pair("Part", "Lamp", (0.25, 0.25, 0.26, 1), 0.6, -1)
    head = films(baked())["head"]
    assert len(head) and np.abs(head[..., 0]) == approx(0.6, abs=0.08)


@pytest.mark.parametrize(
    "name",
    ["Light gray", "Light_black", "lightBlue", "Metal_Light", "Hose Clamp", "Headlight Guard", "Flight"],
)
def test_a_name_that_only_sounds_like_a_lamp_lights_nothing(scene, name):
    blue_car()
    painted(add_object("Grille", box((-0.4, -2.22, 0.35), (0.4, -2.2, 0.55))), name, WHITE)
    assert not films(baked())


FALSE_LAMPS = {
    "mirrors": (both_sides(box((0.8, -2.0, 0.75), (0.9, -1.98, 0.85))), WHITE),
    "springs": (both_sides(box((0.4, -1.5, 0.36), (0.48, -1.4, 0.45))), WHITE),
    "upright trim": (both_sides(box((0.4, -2.22, 0.3), (0.43, -2.2, 0.6))), WHITE),
    "ends of red paint": (both_sides(box((0.5, -1, 1.0), (0.64, 2.3, 1.12))), RED),
}


@pytest.mark.parametrize("name", FALSE_LAMPS)
def test_what_has_only_the_colour_of_a_lamp_stays_dark(scene, name):
    model = cars.Car().add(cars.shell(floor=0.5 if name == "springs" else 0.25)).axle(-1.4).axle(1.25)
    painted(add_object("Shell", model.mesh()), "Paint", BLUE)
    painted(add_object("Cube", FALSE_LAMPS[name][0]), "A", FALSE_LAMPS[name][1])
    assert not films(baked())


def test_a_white_handlebar_stays_dark(scene):
    painted(add_object("Frame", bicycle().mesh()), "Paint", BLUE)
    stem = joined(
        tube((-0.2, 0.19, 1.02), (0.2, 0.19, 1.02), 0.02), tube((0, 0.17, 0.9), (0, 0.19, 1.02), 0.02)
    )
    painted(add_object("Cube", stem), "A", WHITE)
    assert not films(baked())


@pytest.mark.parametrize("group, depth", [("Grp_Light_Brake_BL", 1), ("StopLamps", 2)])
def test_a_group_names_its_lamps_but_not_their_housings_and_a_whole_model_names_none(scene, group, depth):
    blue_car()
    add_pair("Object", "A", RED, 0.1, 1, z=0.4)
    add_pair("Object", "B", BLUE, 0.3, 1, z=0.4)
    parent = top = add_object(group)
    for _ in range(depth - 1):
        parent = add_object("Node", parent=parent)
    for obj in scene.objects:
        obj.parent = parent if obj.name.startswith("Object") else obj.parent
    add_pair("Reflector", "D", RED, 0.5, 1, z=0.7)
    add_pair("Badge", "C", WHITE, 0.05, -1, z=0.5)
    root = add_object("Light Truck")
    for obj in (top, *(obj for obj in scene.objects if obj.name.startswith(("Shell", "Badge")))):
        obj.parent = root
    assert places(baked()) == {"brake": (0.1, 1)}


def test_lamps_are_found_on_a_model_whose_every_material_came_with_transmission(scene):
    blue_car()
    add_pair("Cube", "B", RED, 0.4, 1)
    painted(add_object("Cube", both_sides(box((0.3, -2.1, 0.4), (0.5, -2, 0.5)))), "Under the skin", WHITE)
    bpy.data.materials["Paint"].node_tree.nodes["Principled BSDF"].inputs[
        "Transmission Weight"
    ].default_value = 1
    assert places(baked()).keys() == {"brake"}


@pytest.mark.parametrize("unit", [1, 0.01])
def test_a_click_lights_the_whole_spot_and_its_twin_in_place_of_what_was_found(scene, tmp_path, unit):
    scene.unit_settings.scale_length = unit
    blue_car()
    add_pair("Cube", "B", (0.1, 0.6, 0.1, 1), 0.2, 1)
    add_pair("Cube", "B", (0.1, 0.6, 0.1, 1), 0.5, 1)
    add_pair("Cube", "C", RED, 0.4, 1, z=0.4)
    before, car = file_state(), rig(forward="NEG_Y", length=4.42)
    car.start.location, car.start.rotation_euler.z = (3 / unit, 1 / unit, 0), 1.0
    bpy.context.view_layer.update()
    size = 1 / unit
    place = car.body.matrix_world @ car.in_body(scene.objects["Cube.002"]) @ Vector((0.54, 2.22, 0.62))
    bpy.ops.wheelcaster.add_lamp(kind="BRAKE", location=place)
    save_and_reopen(tmp_path / "car.blend")
    car, floor = Rig.of(bpy.context.object), add_floor(2000 * size)
    bpy.context.scene.frame_end = 2
    api.bake()
    x, _, z = films(car)["brake"].T / size
    assert (np.abs(x).min(), x.max(), x.min()) == approx((0.43, 0.57, -0.57), abs=0.005)
    assert (z.min(), z.max()) == approx((0.56, 0.64), abs=0.005)
    select(car.start)
    bpy.ops.wheelcaster.remove_rig()
    assert set(bpy.data.objects.keys()) == {*before[0], floor.name}


def test_a_click_on_bare_paint_makes_a_round_lamp_that_can_be_scaled(scene):
    blue_car()
    car = baked()
    select(car.start)
    with pytest.raises(RuntimeError, match="not on the body"):
        bpy.ops.wheelcaster.add_lamp(location=(0.4, -3, 0.45))
    bpy.ops.wheelcaster.add_lamp(location=(0.4, -2.2, 0.45))
    marker = next(obj for obj in car.body.children if obj.wheelcaster.lamp == "HEAD")
    for scale in (1, 1.5):
        marker.scale.x = scale
        assert api.is_stale(car.start)
        api.bake()
        x, _, z = films(car)["head"].T
        radius = marker.empty_display_size
        assert (x.max(), -x.min(), z.max()) == approx(
            (0.4 + scale * radius,) * 2 + (0.45 + radius,), abs=0.012
        )


def test_paint_that_comes_as_many_materials_and_trim_in_a_lamps_material_stay_dark(scene):
    painted(add_object("Shell", cars.car().mesh()), "Face 1", RED)
    add_pair("Corner", "Face 2", RED, 0.5, 1)
    for y in (-1.5, -0.5, 0.5):
        painted(add_object("Trim", both_sides(box((0.65, y, 0.8), (0.66, y + 0.8, 0.9)))), "Indicator", AMBER)
    assert not films(baked())


@pytest.mark.slow
@pytest.mark.parametrize(
    "path, kinds",
    [
        ("cars/osrf_prius/Hybrid.obj", {"head", "brake"}),
        ("cars/kikizana_red_dragon/scene.gltf", set()),
        ("two_wheelers/poly_bicycle.glb", set()),
    ],
)
def test_painted_lamps_of_a_download_are_found_and_its_springs_and_handlebar_are_not(scene, path, kinds):
    import_asset(path)
    assert films(baked(rig(life_size=True))).keys() - {"left", "right"} == kinds
