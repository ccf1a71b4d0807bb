"""What Place and the drawing tools do with the points that they are given."""

from math import radians

import bpy
import numpy as np
import pytest
from mathutils import Euler, Vector
from pytest import approx

from support.rigs import add_floor, add_vehicle
from wheelcaster.scene import world_from_scene
from wheelcaster.scene.edit.placing import Placer
from wheelcaster.scene.paths import drawing
from wheelcaster.scene.paths.path_settings import read_lines
from wheelcaster.scene.rig.rigs import Rig


@pytest.mark.parametrize("unit", [1, 0.01])
def test_placing_a_trailer_stands_its_whole_combination_on_a_slope(scene, unit):
    scene.unit_settings.scale_length = unit
    tractor = add_vehicle()
    tractor.body.location.z = 2  # The start of a rig that was built by hand can be anywhere.
    bpy.context.view_layer.update()
    bpy.ops.wheelcaster.add_trailer()
    trailer = Rig.of(bpy.context.object)
    floor = add_floor(50 / unit, (0, 0, 9 / unit))
    floor.rotation_euler.x = radians(10)
    placer = Placer(scene, bpy.context.evaluated_depsgraph_get(), trailer.start)
    placer.stand(scene, world_from_scene(), floor.location, Euler((0, 0, 2)))
    bpy.context.view_layer.update()
    for wheel in (*tractor.wheels, *trailer.wheels):
        height = (floor.matrix_world.inverted() @ wheel.matrix_world.translation).z
        assert height * unit == approx(wheel.wheelcaster.radius, abs=1e-3)


@pytest.mark.parametrize("far", [20, 60])
def test_clicks_at_the_ends_of_a_bend_give_two_straights_and_an_arc(scene, far):
    curve = drawing.new_curve(scene.collection, "Lane")
    drawing.lead_through(curve, [Vector((x, y, 0)) for x, y in ((-far, -10), (0, -10), (10, 0), (10, far))])
    (line,) = read_lines(curve, bpy.context.evaluated_depsgraph_get(), 1.0)
    x, y, _ = line.points.T
    assert np.hypot(np.maximum(x, 0), np.minimum(y, 0)) == approx(10, abs=0.1)


def test_drawing_again_reuses_a_path_unless_it_was_edited(scene):
    start, places = add_vehicle().start, [Vector((0, 0, 0)), Vector((0, -9, 0))]
    first, _ = drawing.renew_path(start, scene.collection)
    drawing.lead_through(first, places)
    assert drawing.renew_path(start, scene.collection) == (first, [])
    first.data.splines[0].bezier_points[1].co.x = 1
    second, (note,) = drawing.renew_path(start, scene.collection)
    assert start.wheelcaster.path == second != first and first.name in note.text
