from math import pi

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from pytest import approx

from support import scenes
from support.models import select
from support.rigs import add_character, add_floor, add_vehicle, key
from support.streets import add_lane, add_traffic
from wheelcaster import scene as api
from wheelcaster.scene import baking
from wheelcaster.scene.blender import rigid_bodies
from wheelcaster.scene.cli.headless import bake_to
from wheelcaster.scene.live.session import Session
from wheelcaster.scene.rig.rigs import starts_in
from wheelcaster.scene.status import status_of


def add(kind, location, **size):
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(location=location, **size)
    return bpy.context.object


def cone(x, y, unit=1.0):
    """A traffic cone with its origin at its foot, as downloads have it."""
    obj = add("cone", (x / unit, y / unit, 0), radius1=0.2 / unit, depth=0.7 / unit)
    obj.data.transform(Matrix.Translation((0, 0, 0.35 / unit)))
    return obj


def make_props(*objects):
    select(*objects)
    bpy.ops.wheelcaster.make_props()
    bpy.context.view_layer.update()


def points(obj):
    bpy.context.view_layer.update()
    return np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices])


def play(scene):
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)


def test_props_get_the_shape_and_the_mass_of_their_kind(scene):
    add_floor(40)
    box, ball = add("cube", (0, 0, 0.5), size=1), add("uv_sphere", (2, 0, 0.3), radius=0.3)
    barrel, marker = add("cylinder", (4, 0, 0.45), radius=0.3, depth=0.9), cone(6, 0)
    lying = add("cylinder", (8, 0, 0.3), radius=0.3, depth=0.9)
    lying.data.transform(Matrix.Rotation(pi / 2, 4, "X"))
    box.scale.x = 0.5
    props, before = (box, ball, barrel, marker, lying), points(marker)
    make_props(*props)
    shapes = [obj.rigid_body.collision_shape for obj in props]
    assert shapes == ["BOX", "SPHERE", "CYLINDER", "CONVEX_HULL", "CONVEX_HULL"]
    assert box.rigid_body.mass == approx(5 * 4)
    assert barrel.rigid_body.mass == approx(5 * 2 * pi * 0.3 * (0.3 + 0.9), rel=0.01)
    assert marker.location.z == approx(0.7 / 4, abs=1e-3)
    assert points(marker) == approx(before, abs=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("unit", [1, 0.01])
def test_a_car_scatters_what_it_hits_and_the_rest_sleeps(scene, unit, tmp_path):
    scene.unit_settings.scale_length, scene.frame_end, scene.gravity.z = unit, 90, -9.81 / unit
    add_floor(400 / unit)
    start = add_vehicle().start
    start.wheelcaster.start_speed = 10
    key(start, "brake", {20: 0, 21: 1})
    stack = [add("cube", (0.6 / unit, -8 / unit, z / unit), size=0.6 / unit) for z in (0.3, 0.9)]
    hit, missed = [cone(-0.5, -8, unit), *stack], cone(4, -8, unit)
    make_props(*hit, missed)
    before = {obj.name: points(obj) * unit for obj in (*hit, missed)}
    *hit, missed = before
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wheelcaster.bake()
    play(bpy.context.scene)
    after = {name: points(bpy.data.objects[name]) * unit for name in before}
    assert after[missed] == approx(before[missed], abs=1e-4)
    for name in hit:
        assert np.linalg.norm((after[name] - before[name]).mean(axis=0)) > 2
        assert after[name][:, 2].min() > -0.02
    assert min(after[name][:, 2].min() for name in hit) < 0.02


@pytest.mark.slow
def test_a_fast_car_presses_no_cone_through_the_road(scene):
    scene.frame_end = 12
    add_floor(400)
    add_vehicle().start.wheelcaster.start_speed = 35
    cones = [cone(x, -4.5 - x) for x in (-0.8, -0.4, 0, 0.4, 0.8)]
    for obj in cones:
        obj.scale *= 0.6
    make_props(*cones)
    bpy.ops.wheelcaster.bake()
    play(scene)
    assert min(obj.matrix_world.translation.z for obj in cones) > 0


def test_instanced_ground_holds_props_too(scene):
    scene.frame_end, tiles = 30, scenes.new_collection("Tiles", in_scene=False)
    scenes.square(collection=tiles)
    scenes.instancer("Yard", tiles, (5, 0, 1))
    boxes = [add("cube", (5 + x, 0, 2), size=0.4) for x in (-0.5, 0.5)]
    for box in boxes:
        make_props(box)
        box.rigid_body.use_start_deactivated = False
    assert sum(obj.name.startswith("Prop Ground") for obj in scene.objects) == 1
    play(scene)
    assert [points(box)[:, 2].min() for box in boxes] == approx([1, 1], abs=0.01)


def test_centring_a_prop_moves_neither_its_children_nor_others_with_its_mesh(scene):
    add_floor(40)
    first = cone(0, 0)
    first.rotation_euler.z, first.scale = 1, (2, 2, 1.5)
    second, scenery = (scenes.link("Cone", first.data, (x, 0, 0)) for x in (2, 4))
    lamp = add("cube", (0, 0, 0.8), size=0.1)
    lamp.parent, group = first, scenes.link("Cones")
    first.parent = second.parent = group
    everything = (first, second, scenery, lamp)
    before = np.concatenate([points(obj) for obj in everything])
    make_props(group)
    assert np.concatenate([points(obj) for obj in everything]) == approx(before, abs=1e-5)
    assert first.data == second.data != scenery.data
    kinds = [obj.rigid_body and obj.rigid_body.type for obj in everything]
    assert kinds == ["ACTIVE", "ACTIVE", "PASSIVE", None]
    assert not lamp.wheelcaster.collide


@pytest.mark.parametrize("fault", ["too large", "flat", "animated", "no mesh"])
def test_a_bad_selection_is_refused_by_name_and_changes_nothing(scene, fault):
    good = cone(0, 0)
    bad = {
        "too large": lambda: add("cube", (0, 0, -10), size=20),
        "flat": lambda: add_floor(1),
        "animated": lambda: cone(2, 0),
        "no mesh": lambda: scenes.curve_through([(0, 0, 0), (1, 0, 0)]),
    }[fault]()
    bad.name = "Odd One"
    if fault == "animated":
        bad.keyframe_insert("location")
    with pytest.raises(RuntimeError, match=f'"Odd One" .*{fault}'):
        make_props(good, bad)
    assert (scene.rigidbody_world, good.location.z) == (None, 0)


@pytest.mark.parametrize(("preset", "speed"), [("van", 10), ("sports", 20)])
def test_in_centimetres_a_hit_does_not_press_a_box_through_the_road(scene, preset, speed):
    scene.unit_settings.scale_length, scene.frame_end, scene.gravity.z = 0.01, 30, -981
    add_floor(40_000)
    add_vehicle(preset).start.wheelcaster.start_speed = speed
    make_props(box := add("cube", (10, -700, 25), size=50))
    bpy.ops.wheelcaster.bake()
    play(scene)
    assert box.matrix_world.translation.y < -900
    assert points(box)[:, 2].min() > -2


def moved(obj, scene):
    """How far it has gone by the last frame, in metres."""
    scene.frame_set(scene.rigidbody_world.point_cache.frame_start)
    before = obj.matrix_world.translation.copy()
    play(scene)
    return (obj.matrix_world.translation - before).length * scene.unit_settings.scale_length


def test_a_teleport_sweeps_no_prop_away(scene):
    scene.frame_end = 12
    add_floor(100)
    start = add_character().start
    start.wheelcaster.teleport_to = (0, -20, 0)
    key(start, "teleport", {1: 0, 4: 0, 5: 1})
    make_props(between := cone(0, -10))
    api.bake()
    assert moved(between, scene) < 1e-4
    scene.frame_set(6)
    api.clear_bake()
    assert not start.wheelcaster.delivery.made.collider and len(bpy.data.actions) == 1


@pytest.mark.parametrize(("first", "pre_roll"), [(1001, 0), (1, 24), (40, 24)])
def test_props_are_hit_whenever_the_shot_starts(scene, first, pre_roll):
    add_floor(400)
    make_props(marker := cone(0, -6 - 10 * pre_roll / 24))
    add_vehicle().start.wheelcaster.start_speed = 10  # It comes after Make Props, and is a hitter too.
    scene.frame_end, scene.frame_start, scene.wheelcaster.pre_roll = first + 20, first, pre_roll
    api.bake()
    assert 2 < moved(marker, scene) < 15


def test_only_traffic_that_comes_near_a_prop_gets_a_collider_and_none_an_actor(scene):
    scene.frame_end = 2
    add_floor(600)
    near, far = (add_traffic(add_lane((x, 0), (x, -20), name=f"Lane {x}"), count=1)[0] for x in (0, 150))
    make_props(cone(3, -10))
    motions = baking.bake(scene, bpy.context.view_layer, [near.start, far.start]).motions
    assert all(motion.background for motion in motions)
    assert [bool(rig.start.wheelcaster.delivery.made.collider) for rig in (near, far)] == [True, False]


def test_after_the_command_line_any_frame_shows_the_props_hit(scene, tmp_path):
    scene.frame_end = 24
    add_floor(100)
    start = add_vehicle().start
    make_props(cone(0, -6))
    for speed, is_hit in ((10, True), (0, False)):
        start.wheelcaster.start_speed, name = speed, start.name
        bake_to(bpy.context.scene, [start], tmp_path / "out.blend", None, None, print)
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out.blend"))
        bpy.context.scene.frame_set(22)
        assert (bpy.data.objects["Cone"].matrix_world.translation.y < -7) == is_hit
        start = bpy.data.objects[name]


@pytest.mark.slow
@pytest.mark.parametrize("unit", [0.01, 0.001])
def test_props_fall_as_on_earth_and_stay_on_the_ground_in_any_unit(scene, unit):
    scene.unit_settings.scale_length, scene.frame_end = unit, 24
    add_floor(400 / unit)
    add_vehicle("van").start.wheelcaster.start_speed = 10
    dropped, box = (
        add("cube", np.divide(at, unit), size=0.5 / unit) for at in ((5, 0, 1.25), (0.1, -5, 0.25))
    )
    make_props(dropped, box, marker := cone(-0.6, -5, unit))
    dropped.rigid_body.use_start_deactivated = False
    assert not [note.text for note in api.bake().notes if "gravity" in note.text]
    heights = []
    for frame in range(1, 25):
        scene.frame_set(frame)
        heights.append([obj.matrix_world.translation.z * unit for obj in (dropped, box, marker)])
    assert heights[6][0] == approx(1.25 - 9.81 / 2 * 0.25**2, abs=0.01)
    assert heights[-1][0] == approx(0.25, abs=0.02)
    assert np.min(heights) > 0.1 and np.max(heights) < 1.3 and box.matrix_world.translation.y * unit < -7


def test_a_prop_rides_on_ground_that_rises(scene):
    scene.frame_end = 25
    scenes.key(add("cube", (0, 0, 1), size=2), "location", 2, {1: 1, 49: 2})
    make_props(crate := add("cube", (0, 0, 2.25), size=0.5))
    assert moved(crate, scene) == approx(0.5, abs=0.01)


@pytest.mark.parametrize(("node", "height"), [("SetShadeSmooth", 0.7 / 4), ("Transform", 0)])
def test_nodes_that_only_shade_leave_a_prop_free_to_topple_whatever_their_name(scene, node, height):
    add_floor(40)
    tree, given, result = scenes.geometry_nodes(marker := cone(0, 0))
    marker.modifiers[0].name, node = "Lisser par angle", tree.nodes.new(f"GeometryNode{node}")
    tree.links.new(given, node.inputs[0])
    tree.links.new(node.outputs[0], result)
    make_props(marker)
    assert marker.location.z == approx(height, abs=1e-3)


@pytest.fixture
def knocked(scene):
    """A cone that a baked car has hit."""
    scene.frame_end = 16
    add_floor(60)
    add_vehicle().start.wheelcaster.start_speed = 10
    make_props(prop := cone(0.3, -4))
    api.bake()
    return prop


def test_the_last_frame_shows_a_knocked_prop_with_no_playing_before_it(knocked, tmp_path):
    name = knocked.name
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.context.scene.frame_set(16)
    assert bpy.data.objects[name].matrix_world.translation.y < -6


def test_a_cleared_bake_knocks_nothing_over(scene, knocked):
    rigid_bodies.bake_cache(scene)
    api.clear_bake()
    assert moved(knocked, scene) < 1e-3


@pytest.mark.parametrize("edit", ["place", "mass"])
def test_a_change_to_a_prop_makes_the_bake_stale_and_playing_does_not(scene, knocked, edit):
    play(scene)
    assert status_of(bpy.context.view_layer).stale == {}
    if edit == "place":
        knocked.location.x += 5
    else:
        knocked.rigid_body.mass *= 2
    assert list(status_of(bpy.context.view_layer).stale.values()) == ["props"]
    api.bake()
    assert status_of(bpy.context.view_layer).stale == {}


def test_a_live_drive_does_not_replay_the_baked_knock_and_cancelling_brings_it_back(scene, knocked):
    (start,) = starts_in(scene)
    start.wheelcaster.start_speed = 0
    session = Session(scene, bpy.context.view_layer, start)
    for _ in range(15):
        session.advance(1 / 24)
    assert scene.frame_current > 12 and knocked.matrix_world.translation.y == approx(-4, abs=1e-3)
    session.close()
    scene.frame_set(16)
    assert knocked.matrix_world.translation.y < -6


def test_a_bake_names_a_prop_whose_transforms_were_applied_until_it_is_made_again(knocked):
    select(knocked)
    bpy.ops.object.transform_apply()
    assert [note.subject for note in api.bake().warnings] == [knocked]
    make_props(knocked)
    assert not api.bake().warnings
