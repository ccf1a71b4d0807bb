"""A bake depends on the file alone: not on what is hidden, active or already evaluated.

Blender forgets all evaluated transforms when it opens a file, so these tests save and reopen.
"""

import os
import random

import bpy
import numpy as np
import pytest
from pytest import approx

from support import scenes
from support.figures import add_figure
from support.geometry import box
from support.models import add_object, select
from support.rigs import add_character, add_floor, add_vehicle, key, keys_of, position_at
from wheelcaster.scene import world_from_scene
from wheelcaster.scene.baking import bake, resuming
from wheelcaster.scene.blender.evaluation import layer_of
from wheelcaster.scene.live.session import Session
from wheelcaster.scene.paths.path_settings import read_lines
from wheelcaster.scene.rig.ownership import is_stamped
from wheelcaster.scene.rig.rigs import Rig, starts_in
from wheelcaster.scene.scenery.watch import Watch
from wheelcaster.scene.simulate.trajectory import Trajectory

SEEDS = int(os.environ.get("WHEELCASTER_SEEDS", "6"))


def reopen(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))


def baked_keys():
    scene = bpy.data.scenes["Scene"]
    resuming.forget()
    job = bake(scene, layer_of(scene), starts_in(scene))
    assert not job.skipped
    moving = [obj for start in starts_in(scene) for obj in Rig.of(start).moving]
    keys = keys_of(*moving, bpy.data.objects["Person"])
    assert all(keys)
    return [
        {curve: points for curve, points in each.items() if "hide_viewport" not in curve} for each in keys
    ]


def gather(name, *objects):
    collection = scenes.new_collection(name)
    for obj in objects:
        obj.users_collection[0].objects.unlink(obj)
        collection.objects.link(obj)


def build_shot(scene):
    """Each rig depends on things that only an evaluation gives. Hidden walls stand in the way of two."""
    scene.frame_end = 8
    add_floor(400)
    keyed = add_vehicle(location=(30, 40, 0), rotation=(0, 0, 1))
    keyed.start.wheelcaster.start_speed = 10
    keyed.start.driver_add("wheelcaster.steer").driver.expression = "frame / 10"
    keyed.start.parent = carrier = scenes.link("Carrier")
    scenes.key(carrier, "location", 0, {1: 2, 8: 3})
    belly = add_object("Belly", box((-0.5, -0.5, 0.9), (0.5, 0.5, 1)))
    belly.parent = keyed.body
    belly.modifiers.new("Array", "ARRAY").count = 4

    follower = add_vehicle("truck", location=(-30, 10, 0))
    settings = follower.start.wheelcaster
    settings.path = road = scenes.curve_through([(0, 5, 0), (0, -10, 0), (0, -40, 0)], name="Road")
    road.location, road.data.bevel_depth, road.wheelcaster.collide = (-30, 10, 0), 0.1, False
    hook = road.modifiers.new("Hook", "HOOK")
    hook.object = bend = scenes.link("Bend", location=(-20, 10, 0))
    hook.vertex_indices_set([3, 4, 5])
    settings.start_speed, settings.follow.arrive, settings.follow.arrive_frame = 8, True, 60
    settings.follow.arrive_object = beside = scenes.link("Beside", location=(-26, -15, 0))

    walker = add_character(location=(10, -20, 0))
    walker.start.wheelcaster.path = trail = scenes.curve_through([(0, 0, 0), (2, -4, 0)], "POLY", "Trail")
    trail.location = (10, -20, 0)
    jumper = add_character(location=(-10, -20, 0))
    jumper.start.scale *= 1.2
    key(jumper.start, "move", {1: (0, -3), 8: (2, -3)})

    guided = add_vehicle("sports", location=(60, 0, 0))
    settings = guided.start.wheelcaster
    settings.path = line = scenes.curve_through([(0, 0, 0), (0, -10, 0), (5, -30, 0)], name="Line")
    line.location, settings.follow.guided, settings.start_speed = (60, 0, 0), True, 10
    mark = settings.follow.marks.add()
    mark.object = corner = scenes.link("Corner", location=(60, -12, 0))
    mark.use_frame, mark.frame, mark.drift = True, 20, 0.3

    bike = add_vehicle("motorcycle", location=(80, 0, 0), rotation=(0, 0, 2))
    bike.start.wheelcaster.start_speed = 12
    key(bike.start, "steer", {1: 0, 8: 0.5})

    add_figure(clips=("Idle", "Walk"), heading=1)[0].location = (-60, 5, 0)
    bpy.ops.wheelcaster.rig_character()
    figure = Rig.of(bpy.context.object)
    key(figure.start, "move", {1: (0, -1), 8: (1, 0)})

    tractor = add_vehicle("offroad", location=(100, 0, 0), rotation=(0, 0, -1))
    tractor.start.wheelcaster.start_speed, tractor.start.wheelcaster.steer = 6, 0.5
    bpy.ops.wheelcaster.add_trailer()

    select(lane := scenes.curve_through([(0, 30, 0), (0, 0, 0), (9, -30, 0)], name="Lane"))
    lane.location = (-100, 0, 0)
    bpy.ops.wheelcaster.add_traffic(count=2)
    select(lane)
    bpy.ops.wheelcaster.add_stop_line()
    stop_line = bpy.context.object

    gather("Targets", road, bend, beside, trail, carrier, line, corner, lane, stop_line)
    for rig in (keyed, follower, guided, walker, jumper, bike, figure, tractor):
        gather(rig.start.name, rig.start, *rig.start.children_recursive)
    add_object("Wall", box((-15, -20.6, 0), (-5, -20.5, 3))).hide_viewport = True
    add_object("Fence", box((5, -20.6, 0), (15, -20.5, 3))).hide_viewport = True


@pytest.fixture(scope="module")
def shot(addon, tmp_path_factory):
    """The path of an unbaked file, and the keys that it gives with everything showing."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    build_shot(bpy.context.scene)
    path = tmp_path_factory.mktemp("shot") / "shot.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    keys = baked_keys()
    for name in ("Character", "Character.001"):
        assert position_at(Rig.of(bpy.data.objects[name]).body, 8)[1] < -20.25, "a hidden wall stopped it"
    return path, keys


def untidy(dice, path):
    """One thing that a user does to a file. The scenery stays as it is."""
    scene, window = bpy.data.scenes["Scene"], bpy.context.window
    layer = layer_of(scene)
    branch = dice.choice(layer.layer_collection.children)
    obj = dice.choice(branch.collection.objects)
    match dice.randrange(12):
        case 0:
            branch.exclude = not branch.exclude
        case 1:
            branch.hide_viewport = True
        case 2:
            branch.collection.hide_viewport = True
        case 3:
            obj.hide_viewport = True
        case 4 if obj.visible_get(view_layer=layer):
            obj.hide_set(True, view_layer=layer)
        case 5:
            for frame in (1, 5):
                obj.hide_viewport = frame == 1
                obj.keyframe_insert("hide_viewport", frame=frame)
        case 6:
            window.scene = dice.choice([scene, bpy.data.scenes.new("Other")])
        case 7 if window.scene == scene:
            window.view_layer = scene.view_layers.new("Other")
        case 8 if obj.visible_get(view_layer=layer):
            layer.objects.active = obj
        case 9:
            scene.frame_set(dice.randrange(20))
        case 10:
            window.scene = sharing = bpy.data.scenes.new("Sharing")
            sharing.collection.children.link(branch.collection)
            sharing.frame_set(7)
        case 11:
            reopen(path)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_keys_are_the_same_whatever_is_hidden_or_active(shot, seed, tmp_path):
    source, expected = shot
    dice = random.Random(seed)
    bpy.ops.wm.open_mainfile(filepath=str(source))
    for _ in range(dice.randrange(5, 25)):
        untidy(dice, tmp_path / "untidy.blend")
    if seed % 3:
        reopen(tmp_path / "untidy.blend")
    names = set(bpy.data.objects.keys())
    assert baked_keys() == expected
    assert {obj.name for obj in bpy.data.objects if obj.name in names or not is_stamped(obj)} == names


@pytest.mark.slow
@pytest.mark.parametrize("how", ["another scene", "excluded", "disabled", "appears later"])
def test_what_blender_has_not_evaluated_bakes_as_if_it_showed(shot, how, tmp_path):
    source, expected = shot
    bpy.ops.wm.open_mainfile(filepath=str(source))
    for branch in bpy.context.view_layer.layer_collection.children:
        branch.exclude = how == "excluded"
        for obj in list(branch.collection.objects):
            obj.hide_viewport = how == "disabled"
            if how == "appears later":
                scenes.key(obj, "hide_viewport", 0, {1: 1, 5: 1, 6: 0})
    if how == "another scene":
        bpy.context.window.scene = bpy.data.scenes.new("Other")
    reopen(tmp_path / "hidden.blend")
    assert baked_keys() == expected


@pytest.fixture
def hidden_follower(scene, tmp_path):
    """A car at (30, 40) on a path that has a surface. Both are disabled, and have never been evaluated."""
    add_floor()
    rig = add_vehicle(location=(30, 40, 0))
    rig.start.wheelcaster.path = path = scenes.curve_through([(0, 0, 0), (0, -60, 0)])
    path.location, path.data.bevel_depth = (30, 40, 0), 0.1
    for obj in (path, rig.start, *rig.start.children_recursive):
        obj.hide_viewport = True
    reopen(tmp_path / "hidden.blend")
    return bpy.data.objects["Sedan"]


def test_a_live_drive_reads_a_hidden_rig_in_its_place_and_leaves_nothing_behind(hidden_follower):
    names = bpy.data.objects.keys()
    session = Session(bpy.context.scene, bpy.context.view_layer, hidden_follower)
    session.advance(0.5)
    session.close()
    assert session.pose.position[:2] == approx((30, 39.5), abs=0.45)
    assert bpy.data.objects.keys() == names


def test_previewing_a_hidden_rig_is_not_taken_for_a_change_to_the_scenery(hidden_follower):
    watch, layer = Watch(lambda: None), bpy.context.view_layer
    watch.start()
    try:
        trajectory = Trajectory(bpy.context.scene, layer, hidden_follower, watch.read(layer).world)
        layer.update()
        assert not watch.is_stale(layer)
    finally:
        watch.stop()
    assert trajectory.actor.pose().position == approx((30, 40, 0), abs=0.01)


def test_a_deleted_path_no_longer_steers(scene):
    scene.frame_end = 24
    add_floor()
    rig = add_vehicle()
    rig.start.wheelcaster.path = path = scenes.curve_through([(0, 0, 0), (0, -40, 0)])
    with bpy.context.temp_override(selected_objects=[path]):
        bpy.ops.object.delete()
    bpy.ops.wheelcaster.bake()
    assert position_at(rig.body, 24) == approx((0, 0, 0), abs=0.01)


@pytest.mark.parametrize("new", [200, 50, 70])
def test_a_rig_keeps_its_spot_on_a_deck_under_time_stretching(scene, new):
    scene.frame_end, scene.render.frame_map_new = 30, new
    deck = add_floor(20)
    scenes.key(deck, "location", 0, {0: 0, 100: 8})
    scenes.key(deck, "location", 2, {0: 0, 100: 4})
    rig = add_character()
    rig.start.location.z = 0.1
    bpy.ops.wheelcaster.bake()
    offsets = np.array([position_at(rig.body, frame) - position_at(deck, frame) for frame in range(8, 31)])
    assert position_at(deck, 30)[0] == approx(0.08 * 30 * 100 / new)
    assert np.ptp(offsets, axis=0) == approx(0, abs=1e-3)


@pytest.mark.parametrize(("unit", "gravity"), [(0.01, -981), (0.01, -9.81), (0.3048, -32.185), (10, -0.981)])
def test_gravity_is_the_earths_whether_or_not_it_was_corrected_for_the_unit_scale(scene, unit, gravity):
    scene.unit_settings.scale_length, scene.gravity.z, scene.frame_end = unit, gravity, 25
    rig = add_character(location=(0, 0, 0))
    bpy.ops.wheelcaster.bake()
    assert position_at(rig.body, 25)[2] * unit == approx(-9.81 / 2, rel=0.01)


@pytest.mark.parametrize(
    ("gravity", "kind", "warns"),
    [(-9.81, "ACTIVE", True), (-981, "ACTIVE", False), (-9.81, "PASSIVE", False)],
)
def test_a_bake_warns_only_if_rigid_bodies_would_fall_otherwise(scene, gravity, kind, warns):
    scene.unit_settings.scale_length, scene.gravity.z, scene.frame_end = 0.01, gravity, 2
    add_floor()
    bpy.ops.mesh.primitive_cube_add(location=(500, 0, 100))
    bpy.ops.rigidbody.object_add(type=kind)
    notes = bake(scene, bpy.context.view_layer, [add_character().start]).notes
    assert ["rigid bodies at 0.0981 m/s²" in note.text for note in notes] == [True] * warns


@pytest.mark.parametrize(
    ("surface", "solid"), [(None, False), ("ShaderNodeBsdfTransparent", False), ("ShaderNodeBsdfGlass", True)]
)
def test_a_volume_without_a_surface_is_not_scenery(scene, surface, solid):
    material = bpy.data.materials.new("Fog")
    if not material.node_tree:
        material.use_nodes = True
    tree = material.node_tree
    tree.links.clear()
    for socket, shader in (("Volume", "ShaderNodeVolumeScatter"), ("Surface", surface)):
        if shader:
            tree.links.new(tree.nodes.new(shader).outputs[0], tree.get_output_node("ALL").inputs[socket])
    scenes.square().data.materials.append(material)
    assert bool(scenes.under(world_from_scene())) == solid


def test_a_smoke_domain_is_not_scenery(scene):
    bpy.ops.mesh.primitive_cube_add()
    fluid = bpy.context.object.modifiers.new("Fluid", "FLUID")
    fluid.fluid_type, fluid.show_viewport = "DOMAIN", False  # The solver fails in some of Blender's builds.
    assert scenes.under(world_from_scene()) is None


@pytest.mark.parametrize("layer", ["action", "strip", "action over a muted bake"])
def test_a_bake_that_was_pushed_down_under_a_combine_layer_is_not_doubled(scene, layer):
    scene.frame_end = 13
    add_floor()
    rig = add_vehicle()
    rig.start.wheelcaster.start_speed, rig.start.wheelcaster.delivery.channels = 10, True
    bpy.ops.wheelcaster.bake()
    data = rig.body.animation_data

    def push_down():
        strip = data.nla_tracks.new().strips.new("Strip", 1, data.action)
        data.action = None
        return strip

    push_down().mute = muted = layer.endswith("muted bake")
    scenes.key(rig.body, "location", 0, {1: 0, 25: 3})
    mine = data.action
    if layer == "strip":
        push_down().blend_type = "COMBINE"
    else:
        data.action_blend_type = "COMBINE"
    scene.frame_end = 25
    for speed in (5, 8):
        rig.start.wheelcaster.start_speed = speed
        bpy.ops.wheelcaster.bake()
        assert position_at(rig.body, 25)[:2] == approx((0 if muted else 3, -speed), abs=0.5)
        assert rig.body["wheelcaster_speed"] == approx(speed, abs=1)
    bpy.ops.wheelcaster.clear_bake()
    assert (data.action, data.action_blend_type) == (
        (None, "REPLACE") if layer == "strip" else (mine, "COMBINE")
    )


def test_a_path_over_the_length_limit_is_refused_before_it_is_finely_tessellated(scene):
    """Blender's work on a NURBS spline is its control points times the points that come out."""
    zigzag = [(i % 2, -100 * i, 0) for i in range(15_000)]
    rig = add_vehicle()
    rig.start.wheelcaster.path = path = scenes.curve_through(zigzag, "NURBS")
    path.data.resolution_u = 1
    (line,) = read_lines(path, bpy.context.evaluated_depsgraph_get(), 1.0)
    assert len(line.points) <= len(zigzag)
    with pytest.raises(RuntimeError, match="the limit for this rig"):
        bpy.ops.wheelcaster.bake()
