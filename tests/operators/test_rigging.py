from math import radians

import bpy
import numpy as np
import pytest
from mathutils import Vector
from pytest import approx

from support import cars
from support.geometry import box, joined, moved
from support.models import (
    add_model,
    add_object,
    appearance,
    assert_same_look,
    file_state,
    rig,
    save_and_reopen,
    select,
)
from support.rigs import add_character, add_floor, add_vehicle, key, keys_of, matrix_at, position_at
from wheelcaster.scene.blender import animation
from wheelcaster.scene.rig.rigs import Rig, starts_in

ops = bpy.ops.wheelcaster


def drive(rigged, frames=36, **controls):
    """Where the body gets to, in the frame of its start."""
    for name, value in ({"throttle": 1.0} | controls).items():
        key(rigged.start, name, {1: value})
    bpy.context.scene.frame_end = frames
    ops.bake()
    return rigged.start.matrix_world.inverted() @ matrix_at(rigged.body, frames).translation


def front(rigged):
    return (-rigged.start.matrix_world.col[1].xyz)[:]


@pytest.mark.parametrize(
    ("forward", "heading", "expected"),
    [("X", 90, (1, 0, 0)), ("NEG_X", 90, (-1, 0, 0)), ("Y", 0, (0, 1, 0)), ("NEG_Y", 180, (0, -1, 0))],
)
def test_forward_overrides_the_guess(scene, forward, heading, expected):
    assert front(rig(add_model(cars.car().placed(heading)), forward=forward)) == approx(expected, abs=1e-6)


@pytest.mark.parametrize("unit", [1.0, 0.01])
def test_length_scales_the_model_and_not_the_start(scene, unit):
    scene.unit_settings.scale_length = unit
    add_model(cars.car().placed(scale=70, offset=(300, 0, 5)))
    state = file_state()
    rigged = rig(length=2.2)
    points = appearance()[:, :3]
    assert np.ptp(points[:, 1]) * unit == approx(2.2, rel=1e-4)
    assert points[:, 2].min() == approx(5, abs=1e-4)
    assert rigged.start.scale[:] == (1, 1, 1)
    assert rigged.wheels[0].wheelcaster.radius * unit == approx(0.165, rel=1e-4)
    ops.remove_rig()
    assert file_state() == state


@pytest.mark.parametrize(("scale", "warns"), [(1e-4, True), (1, False), (100, True), (1e4, True)])
def test_an_unlikely_size_rigs_with_the_offer_of_length(scene, capfd, scale, warns):
    assert len(rig(add_model(cars.car().placed(scale=scale))).wheels) == 4
    assert ("set Length" in capfd.readouterr().out) == warns


def test_a_lorry_gets_a_heavier_preset_than_a_car(scene, capfd):
    rig(add_model(cars.car().axle(2.0)))
    rig(add_model(cars.car()))
    assert [line.rpartition(" as ")[2][:5] for line in capfd.readouterr().out.splitlines()] == [
        "truck",
        "sedan",
    ]


def test_modelled_steering_and_camber_drive_straight_without_wobble(scene):
    rigged = rig(add_model(cars.car(cars.detailed_wheel, steer=25, camber=8)))
    add_floor()
    x, y, _ = drive(rigged)
    assert y < -2 and abs(x) < 0.01
    for frame in range(20, 36, 3):
        axle = (matrix_at(rigged.body, frame).inverted() @ rigged.wheels[0].matrix_world).col[0]
        assert axle[:3] == approx((np.cos(radians(8)), 0, np.sin(radians(8))), abs=0.01)


def test_calipers_steer_with_their_wheels_and_do_not_spin(scene):
    rigged = rig(add_model(cars.car(cars.detailed_wheel)))
    add_floor()
    drive(rigged, steer=1.0)
    caster, knuckle = rigged.wheels[0], rigged.followers[0]
    assert len(knuckle.children) == 2 and caster.rotation_euler.x > 3 and caster.rotation_euler.z < -0.1
    assert knuckle.matrix_world.col[0][:] == approx(caster.matrix_world.col[0][:], abs=1e-4)
    assert knuckle.matrix_local.col[2][:3] == approx((0, 0, 1), abs=0.05)


@pytest.mark.parametrize(
    "model",
    [
        cars.Car().add(cars.shell()).axle(-1.4, track=0).axle(1.2),
        cars.Car().add(cars.shell(floor=0.5)).axle(-1.4, 0.3, 0.15).axle(1, 0.95, 0.5, 2),
    ],
)
def test_three_wheelers_and_tractors_drive(scene, model):
    rigged = rig(add_model(model))
    add_floor()
    x, y, z = drive(rigged)
    assert y < -1 and abs(x) < 0.05 and abs(z) < 0.1


def test_one_undo_restores_the_model(scene):
    select(add_object("Car", cars.car().mesh()))
    state = file_state()
    bpy.ops.ed.undo_push()
    ops.rig_vehicle()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert file_state() == state


def broken():
    obj = add_object("Car", cars.car().mesh())
    obj.data.vertices[3].co.x = float("nan")
    return [obj]


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (list, "Nothing is selected"),
        (lambda: [add_object("Empty")], '"Empty" has no visible faces'),
        (
            lambda: [add_object("Crate", box((0, 0, 0), (1, 2, 1)))],
            '"Crate" has no round parts.*Mark as Wheel',
        ),
        (broken, '"Car" has vertices that are not finite'),
        (lambda: [add_vehicle().wheels[0]], 'belongs to the rig "Sedan"'),
    ],
)
def test_failure_says_why_and_changes_nothing(scene, build, message):
    select(*build())
    state = file_state()
    with pytest.raises(RuntimeError, match=message):
        ops.rig_vehicle()
    assert file_state() == state


def test_a_linked_object_is_refused_and_a_linked_mesh_is_rigged(scene, tmp_path):
    path = str(tmp_path / "library.blend")
    bpy.data.libraries.write(path, {add_object("Car", cars.car().mesh())})
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes])
    with bpy.data.libraries.load(path, link=True) as (_, linked):
        linked.objects = ["Car"]
    scene.collection.objects.link(linked.objects[0])
    with pytest.raises(RuntimeError, match="Make Local"):
        rig()
    assert len(rig(linked.objects[0].make_local()).wheels) == 4


SQUARES = [
    moved(box((-0.1, -0.3, -0.3), (0.1, 0.3, 0.3)), (x, y, 0.3)) for y in (-1.4, 1.2) for x in (0.8, -0.8)
]


def test_marked_objects_are_wheels_until_the_mark_is_cleared(scene):
    add_object("Body", cars.shell())
    squares = [add_object("Square", mesh) for mesh in SQUARES]
    select(*squares)
    ops.mark_wheel()
    assert [caster.children for caster in rig().wheels] == [(obj,) for obj in squares]
    ops.remove_rig()
    ops.mark_wheel(clear=True)
    with pytest.raises(RuntimeError, match="no round parts"):
        rig()


def test_marked_faces_are_wheels(scene):
    obj = add_object("Car", joined(cars.shell(), *SQUARES))
    for vertex in obj.data.vertices:
        vertex.select = abs(vertex.co.x) > 0.68
    for element in (*obj.data.edges, *obj.data.polygons):
        element.select = all(obj.data.vertices[index].select for index in element.vertices)
    select(obj)
    bpy.ops.object.mode_set(mode="EDIT")
    ops.mark_wheel()
    ops.rig_vehicle()
    assert [len(caster.children[0].data.polygons) for caster in Rig.of(bpy.context.object).wheels] == [12] * 4


def test_flip_front_leaves_the_model_and_drives_the_other_way(scene):
    add_floor()
    root = add_model(cars.car(cars.detailed_wheel, camber=5).placed(30))
    look, state = appearance(), file_state()
    rigged = rig(root)
    before = front(rigged)
    drive(rigged, frames=5)
    ops.flip_front()
    rigged = Rig.of(rigged.start)
    assert front(rigged) == approx([-value for value in before], abs=1e-6)
    assert_same_look(look, appearance())
    assert (
        rigged.wheels[0].name.endswith("1.L")
        and rigged.wheels[0].location.x > 0 > rigged.wheels[0].location.y
    )
    x, y, _ = drive(rigged, steer=0.5)
    assert y < -1 and x < -0.1 and all(caster.rotation_euler.x > 3 for caster in rigged.wheels)
    ops.remove_rig()
    assert file_state() == state


def test_a_locked_bake_is_not_cleared_by_the_way(scene):
    add_floor()
    rigged = add_vehicle()
    drive(rigged, frames=3)
    rigged.start.wheelcaster.lock_bake = True
    for operator in (ops.flip_front, ops.remove_rig):
        with pytest.raises(RuntimeError, match="Lock Bake"):
            operator()


def test_the_model_stays_where_its_rig_was_moved_to(scene):
    rigged = rig(add_object("Car", cars.car().mesh()))
    rigged.start.location += Vector((5, 6, 7))
    rigged.start.rotation_euler.z = 1
    look = appearance()
    ops.remove_rig()
    assert_same_look(look, appearance())
    assert [obj.name for obj in bpy.data.objects] == ["Car"]


@pytest.mark.parametrize("add", [add_vehicle, add_character])
def test_removing_a_generated_rig_leaves_its_meshes_at_rest_and_keeps_its_take(scene, add):
    add_floor()
    rigged = add(location=(3, 4, 0), rotation=(0, 0, 1))
    look = appearance()
    drive(rigged, frames=8, move=(1, 0))
    take = animation.action_of(rigged.start)
    ops.remove_rig()
    assert_same_look(look, appearance())
    assert all(obj.type == "MESH" and obj.wheelcaster.role == "NONE" for obj in bpy.data.objects)
    assert take.use_fake_user


@pytest.mark.parametrize(
    "add", [add_vehicle, add_character, lambda: rig(add_object("Car", cars.car(cars.detailed_wheel).mesh()))]
)
def test_a_duplicate_shares_nothing_and_moves_alike(scene, add):
    add_floor()
    first = add()
    first.start.wheelcaster.performance.life = 0  # Life goes by place, and the copy stands elsewhere.
    end = drive(first, frames=12, move=(0, -2))
    keys = keys_of(first.start, *first.moving)
    ops.duplicate_rig()
    second = Rig.of(bpy.context.object)

    def used(rigged):
        objects = [rigged.start, *rigged.start.children_recursive]
        return {each for obj in objects for each in (obj, obj.data, animation.action_of(obj))} - {None}

    assert not used(first) & used(second)
    assert len(second.followers) == len(first.followers)
    assert drive(second, frames=12)[:] == approx(end[:], abs=1e-4)
    select(second.start)
    ops.remove_rig()
    assert keys_of(first.start, *first.moving) == keys


@pytest.mark.slow
def test_eight_cars_each_work_after_duplicating_reopening_and_appending(scene, tmp_path):
    rig(add_object("Car", cars.car(cars.detailed_wheel).mesh()))
    ground = add_floor()
    drive(Rig.of(starts_in(scene)[0]), frames=4)
    select(*starts_in(scene))
    for _ in range(3):
        ops.duplicate_rig()
    select(*(obj for obj in scene.objects if obj != ground))
    bpy.ops.object.duplicate(linked=True)
    save_and_reopen(tmp_path / "cars.blend")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "cars.blend")) as (source, target):
        target.objects = source.objects
    scene = bpy.context.scene
    for obj in target.objects:
        scene.collection.objects.link(obj)

    starts = starts_in(scene)
    for index, start in enumerate(starts):
        start.location.x, start.wheelcaster.start_speed = 4 * index, 2 * index
    scene.frame_end = 7
    ops.bake()
    places = np.array([position_at(Rig.of(start).body, 7) for start in starts])
    assert places[:, 0] == approx(4 * np.arange(8), abs=1e-3)
    assert np.diff(places[:, 1]) == approx(-2 * 6 / 24, abs=0.06)
    for start in starts:
        select(start)
        ops.remove_rig()
    meshes = [obj.data for obj in scene.objects if obj.name.startswith("Car")]
    assert len(meshes) == 8 and len({len(mesh.polygons) for mesh in meshes}) == 1


def test_the_extras_of_a_bake_stay_with_the_original_and_go_with_its_rig(scene):
    add_floor()
    add_model(cars.car())
    names = set(bpy.data.objects.keys())
    first = rig(bpy.data.objects["Model"])
    extras = first.start.wheelcaster.delivery
    extras.skid_marks = extras.onboard_camera = extras.collider = True
    drive(first, frames=8, handbrake=1.0)
    baked = set(bpy.data.objects.keys())
    ops.duplicate_rig()
    select(bpy.context.object)
    ops.remove_rig()
    assert baked <= set(bpy.data.objects.keys()) and extras.made.skid_marks and extras.made.collider
    select(first.start)
    ops.remove_rig()
    assert not (baked - names) & {obj.name for obj in bpy.data.objects if obj.type != "CAMERA"}
