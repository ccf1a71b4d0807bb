"""A bake is written whole or not at all, and is refused where it would be wrong."""

import bpy
import pytest
from pytest import approx

from support import scenes
from support.linking import reopen
from support.models import select
from support.rigs import add_character, add_floor, add_vehicle, keys_of, position_at
from support.streets import add_lane, add_traffic
from wheelcaster import scene as api
from wheelcaster.scene.baking import job, keys
from wheelcaster.scene.baking.extras import channels
from wheelcaster.scene.blender import animation
from wheelcaster.scene.blender.fingerprint import fingerprint
from wheelcaster.scene.errors import SceneError
from wheelcaster.scene.rig import visibility
from wheelcaster.scene.settings.delivery import MadeExtras

KINDS = ("objects", "meshes", "actions", "cameras", "materials", "node_groups", "lights")
EXTRAS = tuple(MadeExtras.__annotations__)
SWITCHES = ("channels", *EXTRAS)
STAGES = {
    "keys": (keys, "write_keys"),
    "figures": (keys, "key_figure"),
    "channels": (channels, "clear"),
    "visibility": (visibility, "write"),
    "traces": (keys.extras, "deliver_traces"),
    "record": (job, "record_bake"),
}


def contents():
    """All that the file holds, read by other means than those that put it back."""
    scene = bpy.context.scene
    scene.frame_set(2)
    found = {"camera": scene.camera and scene.camera.name, "world": bool(scene.rigidbody_world)}
    found["stale"] = [api.is_stale(obj) for obj in scene.objects if obj.wheelcaster.role == "VEHICLE"]
    for kind in KINDS:
        for block in getattr(bpy.data, kind):
            # Blender goes on counting a removed modifier among the users of an object.
            users = kind != "objects" and block.users
            found[kind, block.name] = (users, block.wheelcaster_stamps, fingerprint(block))
    for obj in bpy.data.objects:
        action, made = animation.action_of(obj), obj.wheelcaster.delivery.made
        found[obj.name] = (
            [each and each.name for each in (obj.parent, action, obj.data, *obj.users_collection)],
            [getattr(made, kind) for kind in EXTRAS],
            (obj.wheelcaster.rest.held, obj.wheelcaster.rest.record),
            sorted(key for key in obj.keys() if key != "wheelcaster"),  # noqa: SIM118
            [round(value, 4) for row in obj.matrix_world for value in row],
        )
    return found


def switch(rig, on):
    for name in SWITCHES:
        setattr(rig.start.wheelcaster.delivery, name, on)


def fail_after(monkeypatch, module, name):
    real = getattr(module, name)

    def failing(*arguments):
        real(*arguments)
        raise MemoryError

    monkeypatch.setattr(module, name, failing)


def assert_unchanged(before):
    after = contents()
    assert after.keys() == before.keys()
    for name, state in before.items():
        assert after[name] == state, name


@pytest.mark.slow
@pytest.mark.parametrize("earlier", ["none", "with extras", "with extras that are now off"])
def test_a_failure_at_any_stage_leaves_the_file_as_it_was(scene, monkeypatch, earlier):
    scene.frame_end = 3
    add_floor()
    car, walker = add_vehicle(), add_character(location=(5, 0, 0))
    add_traffic(add_lane((20, 0), (20, -30)), count=1, speed=60)
    car.body.keyframe_insert("location")
    car.start.wheelcaster.start_speed, car.start.wheelcaster.handbrake = 10, 1
    switch(car, True)
    if earlier != "none":
        api.bake()
        animation.curves(car.wheels[0])[0].keyframe_points[0].co.y += 1
    switch(car, earlier != "with extras that are now off")
    car.start.wheelcaster.start_speed, walker.start.wheelcaster.move = 20, (1, 0)
    before, bake = contents(), job.Bake(scene, bpy.context.view_layer, job.roots_in(scene))
    list(bake.simulate())
    for stage in STAGES.values():
        with monkeypatch.context() as patch, pytest.raises(MemoryError):
            fail_after(patch, *stage)
            bake.write()
        assert_unchanged(before)
    bake.write()
    assert position_at(car.body, 3)[1] == approx(-20 * 2 / 24, rel=0.05)
    assert not [block.name for kind in KINDS for block in getattr(bpy.data, kind) if not block.users]


@pytest.mark.slow
def test_a_failure_in_clearing_leaves_the_bake(scene, monkeypatch):
    scene.frame_end = 2
    add_floor()
    switch(add_vehicle(), True)
    api.bake()
    before = contents()
    fail_after(monkeypatch, job, "clear_keys")
    with pytest.raises(MemoryError):
        api.clear_bake()
    assert_unchanged(before)


def test_a_failure_leaves_the_props_knocked_over(scene, monkeypatch):
    scene.frame_end = 8
    add_floor()
    add_vehicle().start.wheelcaster.start_speed = 10
    bpy.ops.mesh.primitive_cube_add(size=0.5, location=(0, -3.5, 0.25))
    crate = bpy.context.object
    bpy.ops.wheelcaster.make_props()
    api.bake()
    thrown = position_at(crate, 8)
    fail_after(monkeypatch, job, "clear_keys")
    with pytest.raises(MemoryError):
        api.clear_bake()
    # The cache is simulated anew, and Bullet's tumble depends on the order of its bodies.
    assert thrown[1] < -4.5 and position_at(crate, 8) == approx(thrown, abs=0.25)
    assert scene.rigidbody_world.point_cache.is_baked


def test_tyres_are_squashed_while_one_of_a_shared_mesh_is_in_edit_mode(scene):
    scene.frame_end = 2
    add_floor()
    car = add_vehicle()
    car.start.wheelcaster.delivery.tyre_squash = True
    tyres = [wheel.children[0] for wheel in car.wheels]
    for tyre in tyres:
        tyre.data = tyres[0].data
    tyres[0].data.uv_layers.new()
    select(tyres[0])
    bpy.ops.object.mode_set(mode="EDIT")
    api.bake()
    assert tyres[0].mode == "EDIT" and all("Tyre Squash" in tyre.modifiers for tyre in tyres)


@pytest.mark.parametrize("retiming", ["animated time", "cut in two"])
def test_strips_get_the_new_bake_and_keep_their_timing(scene, retiming):
    scene.frame_end = 25
    add_floor()
    car = add_vehicle()
    car.start.wheelcaster.start_speed = 5
    api.bake()
    data = car.body.animation_data
    strips = data.nla_tracks.new().strips
    strip = strips.new("Bake", 1, data.action)
    if retiming == "animated time":
        strip.use_animated_time = True
        for frame, time in ((1, 1), (25, 13)):
            strip.strip_time = time
            strip.keyframe_insert("strip_time", frame=frame)
    else:
        strip.action_frame_end = 7
        strips.new("Again", 13, data.action).action_frame_end = 13
    data.action, car.start.wheelcaster.start_speed = None, 10
    api.bake()
    assert data.action is None
    assert position_at(car.body, 25)[1] == approx(-10 * 12 / 24, rel=0.03)


def test_a_missing_level_is_refused_and_the_last_bake_stays(scene, tmp_path):
    scene.frame_end, library = 3, tmp_path / "level.blend"
    level = scenes.new_collection("Level", in_scene=False)
    scenes.square(collection=level).scale *= 20
    bpy.data.libraries.write(str(library), {level})
    with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
        wanted.collections = ["Level"]
    scenes.instancer("Placed", wanted.collections[0])
    body = add_vehicle().body
    api.bake()
    before, name = keys_of(body), body.name
    library.unlink()
    reopen(tmp_path / "shot.blend")
    with pytest.raises(SceneError, match=r"level\.blend"):
        api.bake()
    assert keys_of(bpy.data.objects[name]) == before


def test_scenery_whose_python_driver_was_not_run_is_refused(scene, tmp_path):
    scene.frame_end, path = 2, str(tmp_path / "shot.blend")
    add_floor().parent = lift = scenes.link("Lift")
    lift.driver_add("location", 2).driver.expression = "__import__('math').sin(frame - 1)"
    add_vehicle()
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.wm.open_mainfile(filepath=path, use_scripts=False)
    with pytest.raises(SceneError, match='"Lift" has a Python driver'):
        api.bake()
    assert not bpy.data.actions
