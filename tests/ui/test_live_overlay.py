from math import radians

import bpy
import numpy as np
import pytest
from pytest import approx

from support.rigs import add_character, add_floor, add_vehicle
from wheelcaster.scene.live.session import Session
from wheelcaster.ui.overlay.live import sketch_of


def open_session(rig):
    return Session(bpy.context.scene, bpy.context.view_layer, rig.start)


def points(sketch, color):
    return [point for (role, _), listed in sketch.points.items() if role == color for point in listed]


def test_the_readout_gives_the_speed_in_the_unit_of_the_fields(scene):
    scene.unit_settings.system = "IMPERIAL"
    add_floor()
    rig = add_vehicle()
    rig.start.wheelcaster.start_speed = 20
    sketch = sketch_of(open_session(rig), detailed=False)
    ((text, _),) = sketch.captions
    assert text.split()[:2] == ["45", "mph"]
    assert not sketch.lines


def test_contacts_lie_under_the_wheels_as_they_are_shown_between_steps(scene):
    add_floor()
    rig = add_vehicle()
    rig.start.wheelcaster.start_speed = 30
    session = open_session(rig)
    session.advance(0.104)
    bpy.context.view_layer.update()
    contacts = np.array(points(sketch_of(session, detailed=True), "contact"))
    assert contacts[:, 1] == approx([wheel.matrix_world.translation.y for wheel in rig.wheels], abs=0.005)
    assert contacts[:, 2] == approx(0, abs=0.001)


@pytest.mark.parametrize(
    ("slope", "color", "label"), [(20, "normal", "20°"), (60, "warning", "60°, too steep")]
)
def test_the_ground_probe_tells_walkable_from_too_steep(scene, slope, color, label):
    add_floor().rotation_euler.x = radians(slope)
    sketch = sketch_of(open_session(add_character()), detailed=True)
    assert len(points(sketch, color)) == 1
    assert [each.text for each in sketch.labels] == [label]
