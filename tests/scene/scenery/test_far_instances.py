"""An object's many moving instances are followed only near rigs, and no rig can tell."""

import bpy
import numpy as np
import pytest
from pytest import approx

from support.rigs import add_character, add_floor, add_vehicle, position_at
from support.scenes import height, instancer, key, new_collection, rising_scatter, square
from wheelcaster.scene.baking import bake
from wheelcaster.scene.scenery import Scenery, costs, far_instances, views


def tiles(xs, ys):
    """Squares of side 2, which are at a height of one centimetre for each frame."""
    return rising_scatter("Tiles", square(location=(0, 0, -900)), [(x, y, 0) for x in xs for y in ys])


def test_placed_spheres_hold_the_spheres_under_any_matrix():
    dice = np.random.default_rng(0)
    matrices, directions = dice.normal(size=(20, 4, 4)), dice.normal(size=(200, 3))
    surface = (1, 2, 3) + 0.5 * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    for matrix, sphere in zip(
        matrices, far_instances.placed(np.array([(1, 2, 3, 0.5)]), matrices), strict=True
    ):
        farthest = np.linalg.norm(surface @ matrix[:3, :3].T + matrix[:3, 3] - sphere[:3], axis=1).max()
        assert farthest <= sphere[3] < 1.5 * farthest


def test_only_the_instances_near_a_rig_move(scene):
    tiles(range(0, 400, 2), [0])
    scenery = Scenery(scene, bpy.context.evaluated_depsgraph_get())
    for frame in range(1, 6):
        scenery.advance(frame + 0.5, np.array([(10.0, 0, 0, 5)]))
    assert (height(scenery.world, 10), height(scenery.world, 300)) == approx((0.055, 0.01))
    scenery.advance(6.5, np.array([(300.0, 0, 0, 5)]))
    assert height(scenery.world, 300) == approx(0.065)


@pytest.mark.parametrize("instanced", [False, True])
def test_a_far_crowd_is_not_read_until_it_comes_near(scene, monkeypatch, instanced):
    crowd = tiles(range(0, 20, 2), range(0, 20, 2))
    if instanced:
        kit = new_collection("Kit", in_scene=False)
        kit.objects.link(crowd)
        scene.collection.objects.unlink(crowd)
        crowd = instancer("Placed", kit)
    key(crowd, "location", 0, {1: 500, 10: 500, 11: 0})
    bpy.context.evaluated_depsgraph_get().update()
    scenery, surveys = Scenery(scene, bpy.context.evaluated_depsgraph_get()), []
    survey = views.survey
    monkeypatch.setattr(views, "survey", lambda *args: surveys.extend(args[2]) or survey(*args))
    near = np.array([(10.0, 10, 0, 5)])
    for frame in range(1, 10):
        scenery.advance(frame, near)
    assert not surveys or bpy.app.version < (4, 5)  # Blender 4.2 cannot give instances in bulk.
    for frame in (10, 11, 12.5):
        scenery.advance(frame, near)
    assert height(scenery.world, 10, 10) == approx(0.125)


@pytest.mark.parametrize("add", [add_vehicle, add_character])
@pytest.mark.slow
def test_a_rig_rides_on_a_crowd_wherever_it_goes(scene, add):
    scene.frame_end = 30
    tiles((-1, 1), range(4, -100, -2))
    rig = add(location=(0, 0, 0.01))
    rig.start.wheelcaster.start_speed, rig.start.wheelcaster.move = 35, (0, -35)
    bpy.ops.wheelcaster.bake()
    _, y, z = position_at(rig.body, 30)
    assert y < -40
    assert z == approx(0.3, abs=0.02)


def test_the_object_that_costs_most_of_a_bake_is_named(scene, monkeypatch):
    scene.frame_end = 4
    add_floor()
    tiles(range(5, 15), range(-10, 10))
    start = add_character().start
    assert not bake(scene, bpy.context.view_layer, [start]).notes
    monkeypatch.setattr(costs, "NOTICEABLE", 0)
    (note,) = map(str, bake(scene, bpy.context.view_layer, [start]).notes)
    assert note.startswith('Following "Tiles"')
