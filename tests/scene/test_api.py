"""The public functions of `wheelcaster.scene`, called as a program would call them."""

import json
from math import cos, nan, pi, sin, tan

import bpy
import pytest
from pytest import approx

from support import scenes, stored
from support.figures import add_figure
from support.rigs import add_floor, keys_of, position_at
from wheelcaster import register, unregister
from wheelcaster import scene as api
from wheelcaster.physics import CharacterSpec, Vehicle, VehicleSpec
from wheelcaster.scene import Kind, SceneError
from wheelcaster.scene.rig.rigs import Rig
from wheelcaster.scene.status import status_of

STRAIGHT = [(0, 0, 0), (0, -30, 0)]


@pytest.fixture(autouse=True)
def floor(scene):
    scene.frame_end = 24
    add_floor()
    return bpy.context.object


def add_wall(face, name="Wall"):
    bpy.ops.mesh.primitive_cube_add(size=4, location=(0, face - 2, 2))
    bpy.context.object.name = name
    return bpy.context.object


def add_model():
    """A box on four cylinders, which faces along Y."""
    bpy.ops.mesh.primitive_cube_add(size=1, location=(0, 0, 0.8), scale=(1.7, 4.4, 0.9))
    parts = [bpy.context.object]
    for x, y in ((-0.9, -1.4), (0.9, -1.4), (-0.9, 1.4), (0.9, 1.4)):
        bpy.ops.mesh.primitive_cylinder_add(
            radius=0.33, depth=0.2, location=(x, y, 0.33), rotation=(0, pi / 2, 0)
        )
        parts.append(bpy.context.object)
    return parts


def everything():
    blocks = (bpy.data.objects, bpy.data.meshes, bpy.data.curves, bpy.data.actions, bpy.data.collections)
    return [each.keys() for each in blocks], stored.settings(), bpy.context.mode


@pytest.mark.parametrize("unit", [1, 0.01])
def test_a_guided_car_is_on_its_mark_at_its_frame_and_the_selection_is_left_alone(scene, floor, unit):
    scene.unit_settings.scale_length, floor.scale = unit, (1 / unit,) * 3
    floor.location.z = 2 / unit  # Blender has not evaluated this yet.
    car = api.add_vehicle("van", (5 / unit, 0, 9 / unit), pi / 2)
    assert car.matrix_world.translation[:] == approx((5 / unit, 0, 2 / unit))
    car.wheelcaster.follow.guided, car.wheelcaster.start_speed = True, 5
    api.add_path(car, [(5 / unit, 0, 2 / unit), (40 / unit, 0, 2 / unit)])
    api.add_mark(car, (12 / unit, 1 / unit, 2 / unit), frame=24)
    result = api.bake()
    front_axle = -min(wheel.center[1] for wheel in api.spec_of(car).wheels)
    assert position_at(Rig.of(car).body, 24)[0] * unit + front_axle == approx(12, abs=0.03)
    assert (result.starts, result.warnings, result.impacts) == ([car], [], [])
    assert bpy.context.selected_objects == [floor] == [bpy.context.object]


@pytest.mark.parametrize("unit", [1, 0.01])
def test_a_hit_comes_as_data_whatever_its_objects_are_named(scene, floor, unit):
    wall = add_wall(-8, 'at frame 2, "Plane"')
    scene.unit_settings.scale_length, floor.scale = unit, (1 / unit,) * 3
    wall.scale, wall.location = floor.scale, wall.location / unit
    car = api.add_vehicle()
    car.wheelcaster.start_speed = 10
    nose = -min(point[1] for point in api.spec_of(car).hull)
    result = api.bake([car])
    impact, note = result.impacts[0], result.notes[0]
    assert (impact.subject, impact.other) == (note.subject, note.other) == (car, wall)
    assert impact.frame == approx(1 + 24 * (8 - nose) / 10, abs=0.7)
    assert (impact.point[1] * unit, impact.speed) == (approx(-8, abs=0.1), approx(10, rel=0.06))
    assert (note.kind, note.frame, note.is_warning) == ("HIT", round(impact.frame), True)
    assert status_of(bpy.context.view_layer).notes[0][1:] == (car.name, note.frame, "HIT")


def test_notes_come_worst_first_and_information_is_no_warning():
    locked, floating, broken = (api.add_character((x, 0, 0)) for x in (0, 5000, 9))
    locked.wheelcaster.lock_bake = True
    bpy.data.objects.remove(Rig.of(broken).body)
    result = api.bake()
    kinds = [(Kind.SKIPPED, broken), (Kind.FALL, floating), (Kind.LOCKED, locked)]
    assert [(note.kind, note.subject) for note in result.notes] == kinds
    assert (result.warnings, result.starts) == (result.notes[:2], [floating])


def test_scenery_that_is_left_out_is_the_subject_of_its_note():
    wall = add_wall(-8)
    wall.data.vertices[0].co.x = nan
    api.add_character()
    assert [(note.kind, note.subject) for note in api.bake().notes] == [(Kind.SCENERY, wall)]


def test_a_missed_mark_is_named_by_its_object():
    person = api.add_character()
    api.add_path(person, STRAIGHT)
    mark = api.add_mark(person, (0, -20, 0))
    (note,) = api.bake().notes
    assert (note.kind, note.subject, note.other, note.frame) == (Kind.MISSED, person, mark, 24)


@pytest.mark.parametrize("kind", [[], ["OF_A_LATER_VERSION"]])
def test_notes_that_were_stored_without_a_known_kind_show_as_warnings(kind):
    person = api.add_character()
    api.bake()
    rest = Rig.of(person).body.wheelcaster.rest
    rest.record = json.dumps(
        json.loads(rest.record) | {"notes": [["It hits a wall.", "Character", 7, *kind]]}
    )
    (note,) = status_of(bpy.context.view_layer).notes
    assert note[:3] == ("It hits a wall.", person.name, 7) and Kind(note.kind).is_warning


def test_staleness_follows_bakes_and_edits_also_of_a_hidden_rig_in_a_file_that_was_just_opened(tmp_path):
    car, other = api.add_vehicle(), api.add_character((9, 0, 0))
    car.location.y, spec = 3, api.spec_of(car)
    assert api.is_stale(car)
    api.bake([car])
    assert not api.is_stale(car) and api.is_stale(other)
    for obj in (car, *car.children_recursive):
        obj.hide_viewport = True
    name, keys = car.name, keys_of(Rig.of(car).body)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    car = bpy.data.objects[name]
    assert not api.is_stale(car) and api.spec_of(car) == spec
    bpy.data.objects["Plane"].location.z -= 1
    assert api.is_stale(car)
    bpy.data.objects["Plane"].location.z += 1
    api.bake([car])
    assert keys_of(Rig.of(car).body) == keys
    assert api.clear_bake() == [] and api.is_stale(car) and not Rig.of(car).is_baked


def test_a_spec_holds_the_rigs_settings_and_drives_in_physics():
    car, person = api.add_vehicle("truck"), api.add_character((9, 0, 0))
    car.wheelcaster.vehicle.mass, person.scale = 9000, (2, 2, 2)
    spec = api.spec_of(car)
    assert isinstance(spec, VehicleSpec) and (spec.mass, len(spec.wheels)) == (approx(9000), 6)
    assert api.spec_of(person).height == approx(2 * CharacterSpec().height)
    truck = Vehicle(api.world_from_scene(), spec, (0, 0, 0))
    truck.settle()
    truck.step(1 / 120)
    assert sum(wheel.load for wheel in truck.wheels) == approx(9000 * 9.81, rel=0.03)


def test_a_model_is_rigged_with_what_was_done_to_it_in_edit_mode():
    shell, *wheels = add_model()
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.transform.translate(value=(0, 0.1, 0))
    notes = []
    car = api.rig_vehicle([shell, *wheels], forward="NEG_Y", notes=notes)
    assert max(wheel.center[1] for wheel in api.spec_of(car).wheels) - min(
        wheel.center[1] for wheel in api.spec_of(car).wheels
    ) == approx(2.9, abs=0.01)
    assert bpy.context.mode == "OBJECT" and "4 wheels" in notes[0].text and notes[0].subject == car


def test_a_doubt_of_rigging_is_a_python_warning_unless_notes_are_asked_for():
    with pytest.warns(UserWarning, match="front is a guess") as caught:
        api.rig_vehicle(add_model())
    assert caught[0].filename == __file__


def test_rigging_that_fails_returns_to_edit_mode():
    wall = add_wall(0)
    bpy.ops.object.mode_set(mode="EDIT")
    before = everything()
    with pytest.raises(SceneError, match="Wall"):
        api.rig_vehicle([wall])
    assert everything() == before


def test_adding_baking_and_exporting_see_the_mesh_that_is_being_edited(scene, tmp_path):
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.transform.translate(value=(0, 0, -1))
    car = api.add_vehicle()
    api.add_path(car, STRAIGHT)
    assert not api.bake().warnings
    assert position_at(Rig.of(car).body, 24)[2] == approx(-1, abs=0.05)
    assert api.export_rig(car, tmp_path / "car.glb").keys_per_second >= scene.render.fps
    assert (tmp_path / "car.glb").read_bytes()[:4] == b"glTF" and bpy.context.mode == "EDIT_MESH"


@pytest.mark.parametrize("bake", [api.bake, lambda: bpy.ops.wheelcaster.bake()], ids=["function", "button"])
def test_a_bake_in_edit_mode_is_fresh_once_that_is_left(bake):
    person = api.add_character()
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.transform.translate(value=(0, 0, -1))
    bake()
    bpy.ops.object.mode_set(mode="OBJECT")
    assert position_at(Rig.of(person).body, 24)[2] == approx(-1, abs=0.05)
    assert not api.is_stale(person)


def test_staleness_sees_edits_before_edit_mode_is_left():
    person = api.add_character()
    api.bake()
    bpy.ops.object.mode_set(mode="EDIT")
    assert not api.is_stale(person)
    bpy.ops.transform.translate(value=(0, 0, -1))
    assert api.is_stale(person)
    api.bake()
    bpy.ops.object.mode_set(mode="OBJECT")
    assert not api.is_stale(person)


@pytest.mark.parametrize("call", [api.world_from_scene, api.add_character])
def test_a_program_need_not_register_first(call):
    unregister()
    unregister()
    try:
        assert call()
    finally:
        register()


def test_a_rigged_model_is_stood_on_a_slope(floor):
    car = api.rig_vehicle(add_model(), forward="NEG_Y")
    floor.rotation_euler.y = 0.1
    api.place(car, (-20, 5, 50), pi / 2)
    assert car.matrix_world.translation[:] == approx((-20, 5, 20 * tan(0.1)), abs=0.01)
    assert (-car.matrix_world.col[1].xyz)[:] == approx((cos(0.1), 0, -sin(0.1)), abs=1e-4)


def test_a_figure_is_rigged_at_a_height():
    add_figure()
    person = api.rig_character([obj for obj in bpy.data.objects if obj.type == "ARMATURE"], height=1.5)
    assert api.spec_of(person).height == approx(1.5, abs=0.01)


def test_a_path_that_the_user_has_changed_is_kept():
    person, notes = api.add_character(), []
    first = api.add_path(person, STRAIGHT)
    assert api.add_path(person, [*STRAIGHT, (9, 0, 0), STRAIGHT[0]], closed=True) == first
    (spline,) = first.data.splines
    assert spline.use_cyclic_u and len(spline.bezier_points) == 3
    spline.bezier_points[0].co.x += 1
    assert api.add_path(person, STRAIGHT, notes=notes) == person.wheelcaster.path != first
    assert [(note.kind, note.subject) for note in notes] == [(Kind.KEPT, first)]


def test_traffic_is_added_and_baked():
    cars = api.add_traffic([api.add_lane([(0, 0, 0), (200, 0, 0)])], count=2, speed=8)
    before = [car.matrix_world.translation.x for car in cars]
    assert len(cars) == 2 and set(api.bake().starts) == set(cars)
    for car, x in zip(cars, before, strict=True):
        assert position_at(Rig.of(car).body, 24)[0] - x == approx(8, rel=0.2)


def test_another_scene_is_reached_by_overriding_the_context(floor):
    other = bpy.data.scenes.new("Other")
    other.collection.objects.link(floor)
    other.frame_end = 5
    with bpy.context.temp_override(scene=other, view_layer=other.view_layers[0]):
        person = api.add_character((0, 0, 3))
        assert api.bake().starts == [person] and not api.is_stale(person)
    assert person.users_scene == (other,) and person.location.z == approx(0)


def test_queries_leave_out_objects_with_all_their_instances(floor):
    group = scenes.new_collection("Roofs", in_scene=False)
    for height in (1, 2):
        scenes.square(location=(0, 0, height), collection=group)
    roofs, empty = scenes.instancer("Roofs", group), scenes.link("Empty")
    world, ray = api.world_from_scene(), ((0.1, 0.2, 5), (0, 0, -1))
    assert world.raycast(*ray, exclude=[empty]).distance == approx(3)
    roofs.name = "Renamed"
    hit = world.raycast(*ray, exclude=[roofs])
    assert hit.distance == approx(5) and world.raycast(*ray, exclude=[roofs, hit.collider]) is None
    assert not world.raycast_many([ray[0]], ray[1], exclude=bpy.context.scene.objects).found[0]
    bpy.data.objects.remove(empty)
    for bad in (floor, [empty], ["Plane"]):
        with pytest.raises(ValueError, match="exclude"):
            world.raycast(*ray, exclude=bad)


def test_registering_again_changes_nothing():
    car, handlers = api.add_vehicle("van"), len(bpy.app.handlers.load_post)
    register()
    assert car.wheelcaster.rigging.preset == "van" and len(bpy.app.handlers.load_post) == handlers


BAD_CALLS = {
    'add_vehicle("tank")': "preset",
    'add_vehicle(["van"])': "preset",
    "add_vehicle(location=(0, nan, 0))": "location",
    "add_vehicle(location=(1e300, 0, 0))": "location",
    "add_vehicle(location=(0, 0))": "location",
    'add_vehicle(heading="north")': "heading",
    "add_vehicle(tilt=(1e300, 0))": "tilt",
    "add_vehicle(collection=loose)": "Loose",
    "add_character(heading=nan)": "heading",
    'add_character(figure="no")': "figure",
    "add_character(collection=floor)": "collection",
    "rig_vehicle(floor)": "objects must be a list",
    "rig_vehicle([])": "objects",
    'rig_vehicle(["Plane"])': r"objects\[0\]",
    "rig_vehicle([floor, gone])": r"objects\[1\] has been deleted",
    "rig_vehicle([car])": "Sedan",
    "rig_vehicle([floor], length=nan)": "length",
    'rig_vehicle([floor], forward="UP")': "forward",
    'rig_vehicle([floor], preset="tank")': "preset",
    "rig_vehicle([floor], notes=True)": "notes",
    "rig_character([floor])": "Plane",
    "rig_character([floor], height=-1)": "height",
    "place(car, (0, 0, nan))": "location",
    "place(car, (1, 2, 3), nan)": "heading",
    "add_path(car, [(0, 0, 0)])": "points",
    "add_path(car, [(0, 0, 0), (0, 0, 1)])": r"points\[1\]",
    "add_path(car, [(0, 0, 0), (nan, 0, 1)])": r"points\[1\]",
    "add_path(car, path)": "points",
    "add_path(trailer, STRAIGHT)": "Trailer",
    "add_lane(STRAIGHT, closed=True)": "points",
    "add_mark(person, (0, 0, 0))": "Character.* no path",
    "add_mark(car, (0, -20, 0), frame=5)": "Sedan.* out of order",
    "add_mark(car, (0, -20, 0), frame=20.5)": "frame",
    "add_mark(car, (0, -20, 0), speed=3, hold=2)": "Speed and a Hold",
    "add_mark(car, (0, -20, 0), drift=nan)": "drift",
    "add_mark(car, (0, -20, 0), look_at=gone)": "look_at",
    "add_traffic(path)": "curves must be a list",
    "add_traffic([floor])": "Plane",
    "add_traffic([path], count=2.5)": "count",
    "add_traffic([path], speed=nan)": "speed",
    "add_traffic([path], seed=-1)": "seed",
    "bake(car)": "starts must be a list",
    "bake([])": "starts",
    "bake([car, floor])": "Plane.* no vehicle",
    "bake([car, None])": r"starts\[1\]",
    "bake([body])": 'start object, "Sedan"',
    "bake([away])": "Away.* not in the current scene",
    "bake(keys_per_frame=0)": "keys_per_frame",
    "clear_bake([gone])": "deleted",
    "is_stale(None)": "start",
    "is_stale(gone)": "start",
    "spec_of(floor)": "Plane",
    "spec_of([car])": "start",
    "export_rig(car, None)": "filepath",
    'export_rig(car, "")': "filepath",
    'export_rig(car, folder / "car.glb")': "Sedan.* Bake it first",
    'export_rig(car, folder / "car.txt")': "txt",
}


def test_bad_input_is_refused_by_name_and_changes_nothing(floor, tmp_path):
    car, away, gone = api.add_vehicle(), api.add_character(), scenes.link("Gone")
    away.name = "Away"
    bpy.data.scenes.new("Other").collection.objects.link(away)
    bpy.context.scene.collection.objects.unlink(away)
    bpy.data.objects.remove(gone)
    names = {
        **vars(api),
        "nan": nan,
        "STRAIGHT": STRAIGHT,
        "folder": tmp_path,
        "floor": floor,
        "gone": gone,
        "away": away,
        "car": car,
        "body": Rig.of(car).body,
        "path": api.add_path(car, STRAIGHT),
        "person": api.add_character(),
        "trailer": api.add_vehicle("trailer"),
        "loose": scenes.new_collection("Loose", in_scene=False),
    }
    api.add_mark(car, (0, -10, 0), frame=10)
    before = everything()
    for call, message in BAD_CALLS.items():
        with pytest.raises((ValueError, SceneError), match=message):
            eval(call, names)
    assert everything() == before and not any(tmp_path.iterdir())
