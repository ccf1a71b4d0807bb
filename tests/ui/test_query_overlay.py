from math import pi, sqrt

import bpy
import numpy as np
import pytest
from pytest import approx

from support.scenes import height, key, link, new_collection, scatter, square
from wheelcaster.scene.scenery import survey, world_from_scene
from wheelcaster.ui.overlay import queries
from wheelcaster.ui.overlay import scenery as scenery_overlay
from wheelcaster.ui.overlay.queries import watch


def add_probe(shape, location, **settings):
    bpy.ops.wheelcaster.add_probe(shape=shape, location=location)
    for name, value in settings.items():
        setattr(bpy.context.object.wheelcaster.probe, name, value)
    return bpy.context.object


def painted():
    watch.read(bpy.context.view_layer)
    return queries.paint(bpy.context)


def lines(sketch, role):
    return np.concatenate([ends for (color, _), ends in sketch.lines.items() if color == role])


def is_stale():
    bpy.context.view_layer.update()
    return watch.is_stale(bpy.context.view_layer)


@pytest.mark.parametrize("unit", [1, 0.01])
@pytest.mark.parametrize(
    ("shape", "away"), [("RAY", 2), ("SPHERE", 1.7), ("CAPSULE", 1.1), ("CYLINDER", 1.7), ("BOX", 1.7)]
)
def test_a_probe_names_what_it_hits_and_how_far(scene, shape, away, unit):
    scene.unit_settings.scale_length = unit
    square("Floor").scale /= unit
    add_probe(shape, (0.1 / unit, 0, 2 / unit))
    sketch = painted()
    [label] = sketch.labels
    assert label.text == f"Floor\n{away} m away"
    assert label.position[2] == approx(0)
    if shape != "RAY":
        assert lines(sketch, "contact")[:, 2].min() == approx(0, abs=1e-6)


def test_a_probe_on_an_edge_shows_both_normals(scene):
    square()
    add_probe("SPHERE", (1.3, 0, 2), radius=0.5)
    sketch = painted()
    for role, expected in (("normal", (0.6, 0, 0.8)), ("face_normal", (0, 0, 1))):
        start, tip = lines(sketch, role)[:2]
        assert start == approx((1, 0, 0))
        assert (tip - start) / np.linalg.norm(tip - start) == approx(expected, abs=1e-6)


def test_a_probe_shows_the_depth_of_everything_that_it_overlaps(scene):
    square("Low", (0, 0, -0.25))
    square("High", (0, 0, 0.125))
    add_probe("SPHERE", (0, 0, 0), radius=0.5, distance=0)
    assert [label.text for label in painted().labels] == ["High\n37.5 cm deep", "Low\n25 cm deep"]


def test_a_probe_turns_and_grows_with_its_object_and_can_go_on_past_a_hit(scene):
    for name, x in (("Near", 3), ("Far", 5), ("Beyond", 7)):
        square(name, (x, 0, 0)).rotation_euler.y = pi / 2
    probe = add_probe("SPHERE", (0, 0, 0), radius=0.25, all_hits=True)
    probe.rotation_euler.y, probe.scale = -pi / 2, (2, 2, 2)
    assert [label.text for label in painted().labels] == ["Near\n2.5 m away", "Far\n4.5 m away"]


def test_a_probe_with_no_direction_looks_down_and_one_of_no_size_is_not_drawn(scene):
    square()
    probe = add_probe("RAY", (0, 0, 1), direction=(0, 0, 0))
    assert len(painted().labels) == 1
    probe.scale.x = 0
    assert not painted().lines


def test_a_selected_caster_shows_where_it_would_land_in_a_gap(scene):
    square(location=(0, -1.1, 0))
    square(location=(0, 1.1, 0))
    bpy.ops.wheelcaster.add_wheel(radius=0.3, location=(0, 0, 5))
    assert lines(painted(), "contact")[:, 2].min() == approx(sqrt(0.3**2 - 0.1**2) - 0.3, abs=1e-6)
    bpy.context.object.select_set(False)
    assert painted() is None


def test_moving_casters_probes_and_cameras_costs_no_new_reading(scene):
    ground, camera = square(), link("Camera", bpy.data.cameras.new("Camera"))
    probe = add_probe("RAY", (0, 0, 1))
    bpy.ops.wheelcaster.add_wheel()
    watch.read(bpy.context.view_layer)
    for obj in (probe, camera, bpy.context.object):
        obj.location.x += 1
    bpy.context.object.wheelcaster.radius = 0.5
    ground.select_set(True)
    scene.frame_set(5)
    assert not is_stale()


CHANGES = {
    "moved": lambda obj: setattr(obj, "location", (0, 0, 1)),
    "edited": lambda obj: obj.data.transform(np.diag((2, 2, 2, 1)).tolist()) or obj.data.update(),
    "disabled": lambda obj: setattr(obj, "hide_viewport", True),
    "deleted": lambda obj: bpy.data.objects.remove(obj),
    "added to": lambda obj: square(),
    "left out": lambda obj: bpy.context.scene.wheelcaster.exclude_collection.objects.link(obj),
}


@pytest.mark.parametrize("change", CHANGES)
def test_the_overlay_reads_again_after_scenery_changes(scene, change):
    ground, scene.wheelcaster.exclude_collection = square(), new_collection("Out")
    watch.read(bpy.context.view_layer)
    assert not is_stale()
    CHANGES[change](ground)
    assert is_stale()


def test_each_scene_has_its_own_reading(scene):
    other = bpy.data.scenes.new("Other").view_layers[0]
    square()
    watch.read(bpy.context.view_layer)
    assert watch.is_stale(other)
    assert watch.read(other).colliders == 0
    assert watch.reading(bpy.context).colliders == 1


def test_the_overlay_follows_animated_scenery(scene):
    key(square(), "location", 2, {1: 0, 3: 2})
    watch.read(bpy.context.view_layer)
    scene.frame_set(2)
    assert is_stale()
    assert height(watch.read(bpy.context.view_layer).world) == approx(1)


def test_reading_hidden_stand_ins_does_not_call_for_another_reading(scene):
    scene.wheelcaster.only_collection = new_collection("Stand-ins")
    square(collection=scene.wheelcaster.only_collection).hide_viewport = True
    square("Detailed").modifiers.new("Array", "ARRAY")
    assert watch.read(bpy.context.view_layer).colliders == 1
    assert not is_stale()


def test_a_scene_past_the_limits_gives_the_overlay_a_message(scene, monkeypatch):
    monkeypatch.setattr(survey, "MAX_TRIANGLES", 1)
    square()
    [problem] = watch.read(bpy.context.view_layer).problems
    assert "over the limit" in problem


def test_scenery_is_shown_in_place_and_as_boxes_where_there_is_too_much(scene, monkeypatch):
    monkeypatch.setattr(scenery_overlay, "MAX_TRIANGLES", 10)
    bpy.ops.mesh.primitive_ico_sphere_add()
    bpy.context.object.wheelcaster.collide = False
    scatter("Rocks", bpy.context.object, [(10, 0, 0), (20, 0, 0)], as_instance=False)
    square(location=(0, 0, -5))
    [wires] = scenery_overlay.sketch_world(world_from_scene(), 1.0).wires
    ends = wires.vertices[wires.edges]
    assert len(ends) == 2 * 3 + 2 * 12
    assert (ends[..., 2].min(), ends[..., 1].max(), ends[..., 0].max()) == approx(
        (-5, 1, 20 + bpy.context.object.dimensions.x / 2)
    )


@pytest.mark.parametrize("floor", ["plane", "grid", "cube"])
@pytest.mark.parametrize("sunk", [0.05, 0.2, 0.33, 0.4])
def test_a_sunk_caster_shows_the_lift_that_frees_it(scene, floor, sunk):
    getattr(bpy.ops.mesh, f"primitive_{floor}_add")(size=4, location=(0, 0, -2 * (floor == "cube")))
    bpy.ops.wheelcaster.add_wheel(radius=0.33, width=0.22, location=(0, 0, 0.33 - sunk))
    sketch = painted()
    assert sketch.labels[0].text.endswith(f"\n{sunk * 100:g} cm deep")
    top, bottom = lines(sketch, "warning")
    assert top - bottom == approx((0, 0, sunk), abs=1e-5)
