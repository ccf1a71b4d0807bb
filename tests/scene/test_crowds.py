"""Crowds, from Add Crowd to the keys and strips that Blender plays."""

import bpy
import numpy as np
import pytest
from pytest import approx

from support import scenes
from support.figures import add_figure
from support.geometry import box, strip
from support.models import select
from support.people import KERB, add_mesh, block, played, skin_of, soles, square
from wheelcaster import scene as api
from wheelcaster.scene.baking import job
from wheelcaster.scene.blender import animation
from wheelcaster.scene.models import street
from wheelcaster.scene.rig.crowd import people_among
from wheelcaster.scene.rig.rigs import Rig
from wheelcaster.scene.scenery.pavements import read_crossings


def contents():
    kinds = ("objects", "meshes", "armatures", "actions", "materials", "collections")
    return [sorted(getattr(bpy.data, kind).keys()) for kind in kinds]


def armature_of(start):
    return skin_of(start).parent


def warnings(result):
    return [note.text for note in result.notes if note.is_warning]


def walking(grounds, count, frames=48, **options):
    bpy.context.scene.frame_end = frames
    people = api.add_crowd(grounds, count, **options)
    assert not warnings(api.bake())
    return people


@pytest.mark.slow
def test_people_differ_share_meshes_and_loops_and_have_no_keys_on_bones(scene):
    people = walking([square()], 12)
    skins = list(map(skin_of, people))
    assert len({round(start.scale.z, 3) for start in people}) > 8
    assert len({tuple(slot.name for slot in skin.material_slots) for skin in skins}) > 6
    assert 1 < len({skin.data for skin in skins}) <= 3
    assert len({start.wheelcaster.clips.walk for start in people}) == 2
    armatures = list(map(armature_of, people))
    assert not any(map(animation.curves, armatures))
    assert len({strip.action for each in armatures for strip in animation.strips_of(each)}) <= 12
    assert not bpy.data.cameras
    ways = np.linalg.norm(np.diff(played(people, (1, 48)), axis=0)[0], axis=1)
    assert np.nanmedian(ways) > 1.5


@pytest.mark.slow
def test_the_same_seed_gives_the_same_crowd_and_remove_takes_it_all(scene):
    ground, runs = square(), []
    for seed in (3, 3, 4):
        people = walking([ground], 4, 12, seed=seed)
        runs.append(played(people, (1, 12)))
        select(skin_of(people[0]))
        bpy.ops.wheelcaster.remove_crowd()
        assert bpy.data.objects[:] == [ground] and not bpy.data.collections and not bpy.data.armatures
    assert np.array_equal(runs[0], runs[1], equal_nan=True) and not np.allclose(runs[0], runs[2])


@pytest.mark.slow
@pytest.mark.parametrize("unit", [1.0, 0.01])
def test_on_the_level_soles_touch_the_ground_and_hold(scene, unit):
    scene.unit_settings.scale_length = unit
    points = soles(walking([square(20, unit)], 8, 96), range(1, 97)) * unit
    heights = points[..., 2]
    assert np.nanmax(np.abs(heights.min(axis=(2, 3)))) < 0.03
    # Of the points that are on the ground in two frames running, the stillest bears the weight.
    speeds = np.linalg.norm(np.diff(points[..., :2], axis=0), axis=-1) * 24
    slides = np.where((heights[1:] < 0.015) & (heights[:-1] < 0.015), speeds, np.inf).min(axis=(2, 3))
    assert np.isfinite(slides).mean() > 0.7
    assert np.percentile(slides[np.isfinite(slides)], 90) < 0.1


PROFILES = {
    "kerb": [(6, 0), (0, 0), (0, KERB), (-6, KERB)],
    "ramp": [(6, 0), (3, 0), (-3, 0.9), (-6, 0.9)],
    "stairs": [(6, 0), *((1 - 0.3 * i, 0.17 * (i + up)) for i in range(8) for up in (0, 1)), (-6, 1.36)],
}


@pytest.mark.slow
@pytest.mark.parametrize("name", PROFILES)
def test_each_foot_stands_on_kerbs_ramps_and_stairs(scene, name):
    points = soles(walking([add_mesh("Way", *strip(PROFILES[name], 4))], 6, 144), range(1, 145))
    # A sole may rest on an edge between its corners.
    points = np.concatenate(np.linspace(points, points.mean(axis=3, keepdims=True), 6), axis=3)
    y, z = np.transpose(PROFILES[name])
    ground = np.interp(-points[..., 1], -y + np.arange(len(y)) * 1e-9, z)
    gaps = (points[..., 2] - ground).min(axis=3)
    speeds = np.linalg.norm(np.diff(points[..., :2], axis=0), axis=-1).min(axis=3) * 24
    is_planted = (speeds[1:] < 0.15) & (speeds[:-1] < 0.15)
    is_astride = np.ptp(ground, axis=(2, 3))[1:-1, :, None] > 0.05
    assert (is_planted & is_astride).sum() > 10
    assert np.percentile(np.abs(gaps[1:-1][is_planted & is_astride]), 95) < 0.03
    assert np.nanpercentile(np.abs(gaps.min(axis=2)), 95) < 0.03


def test_a_marked_material_or_object_is_all_that_is_filled(scene):
    lawn, yard = square(30), add_mesh("Yard", *box((20, -5, -1), (30, 5, 0)))
    path = scenes.link("Path", scenes.strip_mesh(4), (40, 0, 0))
    for name in ("Grass", "Flags"):
        path.data.materials.append(bpy.data.materials.new(name))
    path.data.polygons.foreach_set("material_index", [0, 0, 1, 1])
    path.data.materials[1].wheelcaster.pavement = yard.wheelcaster.pavement = True
    select(lawn, yard, path)
    bpy.ops.wheelcaster.add_crowd(count=60)
    x = np.array([start.location.x for start in people_among(scene.objects)])
    assert len(x) == 60 and (x > 43).any() and (((x > 20) & (x < 30)) | (x > 43)).all()


@pytest.mark.slow
@pytest.mark.parametrize("is_rigged", [False, True])
def test_the_users_figures_are_copied_and_left_as_they_were(scene, is_rigged):
    ground, figures = square(), scenes.new_collection("Figures")
    armature, mesh = add_figure()
    armature.location.x = 30
    square(4).location.x = 30
    if is_rigged:
        api.rig_character([armature])
    for obj in scene.objects:
        if not obj.name.startswith("Square"):
            figures.objects.link(obj)
    parent, action = armature.parent, animation.action_of(armature)
    people = api.add_crowd([ground], 3, collection=figures)
    assert (armature.parent, animation.action_of(armature)) == (parent, action)
    scene.frame_end = 24
    assert not warnings(api.bake())
    assert all(
        skin_of(start).data == mesh.data and animation.strips_of(armature_of(start)) for start in people
    )


def test_bad_input_is_refused_with_nothing_made(scene):
    ground, empty = square(2), scenes.new_collection("Props")
    wall = add_mesh("Wall", [(9, 0, 0), (9, 5, 0), (9, 0, 5)], [(0, 1, 2)])
    armature, _ = add_figure(clips=())
    legless = scenes.new_collection("Legless")
    for obj in (armature, *armature.children):
        legless.objects.link(obj)
    armature.scale.z, armature.location.x = 0, 50
    before = contents()
    for arguments, message in (
        (([ground], 500), r'"Square" has room for \d+ people, not 500'),
        (([wall], 5), '"Wall"'),
        (([ground], 2, 0, empty), '"Props" has no figure'),
        (([ground], 2, 0, legless), armature.name),
        (([ground], 10**6), "5,000"),
    ):
        with pytest.raises(api.SceneError, match=message):
            api.add_crowd(*arguments)
        assert contents() == before
    with pytest.raises(api.SceneError, match="No road or lane passes"):
        api.add_crossing((0, 0, 0))


@pytest.mark.slow
def test_a_hero_loses_the_strips_and_gets_planted_feet_and_a_deleted_person_is_no_fault(scene):
    hero, walker, gone, *others = walking([square()], 5, 24)
    assert not any(map(api.is_stale, (hero, walker, gone)))
    select(skin_of(hero))
    bpy.ops.wheelcaster.leave_crowd()
    api.add_path(walker, [walker.location[:], (walker.location * 0.5)[:]])
    bpy.data.batch_remove([gone, *gone.children_recursive])
    assert api.is_stale(others[0])
    api.bake()
    assert people_among(scene.objects) == others
    for armature in map(armature_of, (hero, walker)):
        assert not animation.strips_of(armature) and animation.curves(armature)


@pytest.mark.slow
def test_doors_crossings_and_pavement_marks_make_the_bake_stale_and_idle_ones_are_told(scene):
    ground = square()
    (person,) = walking([ground], 1, 4)
    door = api.add_door((40, 0, 0))
    assert api.is_stale(person)
    assert [note.subject for note in api.bake().notes if note.is_warning] == [door]
    ground.wheelcaster.pavement = True
    assert api.is_stale(person)


@pytest.mark.slow
def test_a_failed_bake_keeps_the_strips_and_clear_bake_leaves_none(scene, monkeypatch):
    scene.frame_end = 12
    people = api.add_crowd([square()], 3)
    unbaked = contents()
    api.bake()
    baked, feet = contents(), soles(people, (5, 9))
    with monkeypatch.context() as patch:
        patch.setattr(job, "choose_camera", None)
        with pytest.raises(TypeError):
            api.bake()
    assert contents() == baked and soles(people, (5, 9)) == approx(feet, nan_ok=True)
    api.bake()
    assert list(map(len, contents())) == list(map(len, baked))
    api.clear_bake()
    assert contents() == unbaked and not any(animation.strips_of(armature_of(start)) for start in people)


@pytest.mark.slow
def test_a_saved_crowd_plays_without_the_addon_and_is_up_to_date(scene, tmp_path):
    import wheelcaster

    names = [start.name for start in walking([square()], 3, 24)]
    feet = soles([bpy.data.objects[name] for name in names], (7, 20))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "crowd.blend"))
    wheelcaster.unregister()
    try:
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "crowd.blend"))
        assert soles([bpy.data.objects[name] for name in names], (7, 20)) == approx(feet, nan_ok=True)
    finally:
        wheelcaster.register()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "crowd.blend"))
    assert not api.is_stale(bpy.data.objects[names[0]])


@pytest.mark.parametrize("unit", [1.0, 0.01])
def test_a_crossing_spans_its_road_from_kerb_to_kerb(scene, unit):
    scene.unit_settings.scale_length = unit
    square(100, unit)
    for low, high in ((-12, -8.5), (7.2, 12)):
        add_mesh("Pavement", *box((-40, low, 0), (40, high, KERB)), unit)
    roads = [api.add_lane([(-40 / unit, y / unit, 0), (40 / unit, y / unit, 0)]) for y in (0, 30)]
    api.make_roads(roads, 2, 2)
    api.add_crossing((5 / unit, 2 / unit, 0), width=4)
    ((left, right, width),) = read_crossings(scene)
    assert np.array(sorted([left, right], key=lambda end: end[1])) == approx(
        np.array([(5, -8.5, 0), (5, 7.2, 0)]), abs=0.21
    )
    assert width == approx(4, abs=1e-3)


@pytest.mark.slow
def test_people_cross_a_signalled_junction_among_traffic_and_only_on_its_crossings(scene):
    roads, pavements = block(24)
    api.add_traffic(roads, 6)
    for obj in scene.objects:
        if obj.wheelcaster.role == "SIGNALS":
            obj.wheelcaster.signals.green = 6
    places = played(walking(pavements, 30, 600), range(1, 600, 6)).reshape(-1, 3)
    far = np.abs(places[places[:, 2] < KERB / 2, :2]).max(axis=1)
    assert len(far) > 20 and np.abs(far - 10).max() < 2


@pytest.mark.slow
def test_nobody_runs_and_the_bake_says_so(scene):
    scene.frame_end = 24
    people = api.add_crowd([square(30)], 3)
    bpy.data.collections["Crowd"].wheelcaster.speed = 12
    (text,) = warnings(api.bake())
    assert "does not run" in text and "2 more of the crowd" in text
    assert np.nanmax(np.linalg.norm(np.diff(played(people, (1, 13)), axis=0), axis=2)) < 1.6


@pytest.mark.slow
def test_the_audit_finds_a_wall_that_sweeps_through_a_person(scene):
    scene.frame_end = 48
    (person,) = api.add_crowd([square()], 1)
    person.wheelcaster.crowd.stands = True
    wall = add_mesh("Wall", *box((-0.5, -8, 0), (0.5, 8, 3)))
    scenes.key(wall, "location", 0, {1: person.location.x - 2, 48: person.location.x})
    assert [(n.kind, n.subject, n.other) for n in api.bake().notes] == [(api.Kind.OVERLAP, person, wall)]


@pytest.mark.parametrize(("speed", "thickness"), [(8, 1.0), (8, 0.02), (120, 0.02)])
@pytest.mark.parametrize("misses", [False, True])
def test_the_audit_finds_a_wall_that_passes_a_person_between_two_keys(scene, speed, thickness, misses):
    scene.frame_end, step = 10, speed / 24
    (person,) = api.add_crowd([square(4)], 1)
    person.wheelcaster.crowd.stands, (x, y, _) = True, person.location
    wall = add_mesh("Wall", *box((-thickness, y + (0.5 if misses else -8), 0), (0, y + 8, 3)))
    scenes.key(wall, "location", 0, {1: x - 4.5 * step, 10: x + 4.5 * step})
    assert [(n.other, n.frame) for n in api.bake().notes] == ([] if misses else [(wall, 6)])


def test_a_drum_that_spins_beside_a_person_is_no_fault(scene):
    scene.frame_end = 10
    (person,) = api.add_crowd([square(4)], 1)
    person.wheelcaster.crowd.stands = True
    bpy.ops.mesh.primitive_cylinder_add(depth=4, location=(person.location.x + 1.5, person.location.y, 0))
    scenes.key(bpy.context.object, "rotation_euler", 2, {1: 0, 10: 22})
    assert not api.bake().notes


def test_the_parts_of_a_person_store_no_settings_that_they_do_not_use(scene, tmp_path):
    people = api.add_crowd([square()], 2)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "crowd.blend"))
    for start in people:
        settings = skin_of(start).wheelcaster
        assert not any(map(settings.is_property_set, ("vehicle", "character", "delivery", "riding")))


@pytest.mark.slow
def test_in_slow_motion_the_legs_slow_down_with_the_body(scene):
    people = walking([square(30)], 2, 13)
    wanted = soles(people, (4, 7))
    scene.wheelcaster.time_scale, scene.frame_end = 0.5, 25
    api.bake()
    assert soles(people, (7, 13)) == approx(wanted, abs=0.03, nan_ok=True)


@pytest.mark.slow
def test_a_live_drive_moves_the_crowd_and_puts_it_back(scene):
    from wheelcaster.scene.live.session import Session

    people = api.add_crowd([square(30)], 4)
    car = api.add_vehicle("sedan", (0, 0, 0))

    def places():
        bpy.context.view_layer.update()
        return np.array([Rig.of(start).body.matrix_world.translation for start in people])

    before, session = places(), Session(scene, bpy.context.view_layer, car)
    session.advance(1.0)
    assert np.linalg.norm(places() - before, axis=1).max() > 0.5
    session.close()
    assert places() == approx(before)


@pytest.mark.slow
def test_a_locked_crowd_keeps_its_keys_under_one_note(scene):
    people = walking([square(30)], 3, 12)
    places = played(people, (12,))
    bpy.data.collections["Crowd"].wheelcaster.lock_bake = True
    api.add_character((14, 14, 0))
    assert [note.kind for note in api.bake().notes] == [api.Kind.LOCKED]
    assert played(people, (12,)) == approx(places, nan_ok=True)


@pytest.mark.slow
def test_an_exported_person_walks_as_in_the_scene(scene, tmp_path):
    people = walking([square(30)], 3, 24)
    start = next(each for each in people if not each.wheelcaster.crowd.stands)

    def ankles(armature, frames):
        for frame in frames:
            bpy.context.scene.frame_set(frame)
            yield (armature.matrix_world @ armature.pose.bones["Foot.L"].head)[:]

    wanted = np.array(list(ankles(armature_of(start), (1, 9, 17))))
    api.export_rig(start, str(tmp_path / "person.glb"))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "person.glb"))
    armature = next(obj for obj in bpy.data.objects if obj.type == "ARMATURE")
    assert np.array(list(ankles(armature, (0, 8, 16)))) == approx(wanted, abs=0.005)


@pytest.mark.slow
def test_on_the_stock_street_people_stand_only_on_the_pavements_before_the_houses(scene):
    bpy.ops.wheelcaster.add_street()
    places = np.array([start.location for start in api.add_crowd([bpy.data.objects["Street"]], 30)])
    assert places[:, 2] == approx(street.KERB, abs=1e-3)
    is_by_the_avenue = np.abs(places[:, 1]) < street.AVENUE + street.PAVEMENT
    assert (is_by_the_avenue | (np.abs(places[:, 0]) < street.SIDE_STREET + street.CORNER)).all()
