"""The build of Walk From Here's character, its teleport, and what it is told is in its way."""

from math import pi, radians

import bpy
import pytest
from mathutils import Euler, Vector
from pytest import approx

from support.buildings import block, build, partition
from support.geometry import quads
from support.rigs import position_at
from wheelcaster.scene.live.session import Session
from wheelcaster.scene.live.visitor import add_visitor
from wheelcaster.ui.overlay.live import sketch_of

FLOOR = block("Floor", (-20, -20, -1), (20, 20, 0))
KERB = block("Kerb", (1, -4, 0), (9, 4, 0.4))
BANK = ("Bank", *quads([(1, -4, 0), (2, -4, 3**0.5), (2, 4, 3**0.5), (1, 4, 0)], [(0, 1, 2, 3)]))


def visit(scene, *parts):
    """It stands at the origin, and looks along +X."""
    unit, scene.frame_end = scene.unit_settings.scale_length, 2
    build([FLOOR, *parts], unit)
    view = Vector((0, 0, 2 / unit)), Euler((pi / 2, 0, -pi / 2)).to_quaternion(), False
    start = add_visitor(scene, bpy.context.evaluated_depsgraph_get(), scene.collection, *view)
    session = Session(scene, bpy.context.view_layer, start)
    session.pilot.first_person = True
    session.advance(0)
    return session


def hold(session, action, seconds):
    """Gives the text on the screen at the end."""
    session.keys.press(action)
    session.advance(seconds)
    session.keys.release_all()
    return "\n".join(text for text, _ in sketch_of(session, detailed=False).captions)


@pytest.mark.parametrize("unit", [1.0, 0.01])
def test_it_has_the_height_step_and_speed_of_the_scenes_settings(scene, unit):
    scene.unit_settings.scale_length, visitor = unit, scene.wheelcaster.visitor
    visitor.height, visitor.step_height, visitor.walk_speed = 1.2, 0.45, 3.0
    session = visit(scene, KERB)
    assert session.view.eye[2] == approx(1.2 - 0.15)
    assert "Stopped" not in hold(session, "forward", 1.0)
    assert session.pose.position == approx((3, 0, 0.4), abs=0.05)
    session.close()


@pytest.mark.parametrize(
    ("part", "text"),
    [
        (KERB, 'a step of 0.4 m on "Kerb", and Step Height is 0.35 m'),
        (BANK, 'a slope of 60° on "Bank", and Slope Limit is 45°'),
        (partition("Wall", 0.05, 0.5, x=1), 'a gap of 0.5 m at "Wall", and the body is 0.6 m wide'),
        (partition("Wall", 0, 2, x=1, lintel=1.6), 'headroom of 1.6 m under "Wall", and Height is 1.8 m'),
        (partition("Wall", 3, 1, x=1), 'the side of "Wall"'),
    ],
)
def test_the_screen_says_what_stops_it(scene, part, text):
    session = visit(scene, part)
    assert f"Stopped by {text}" in hold(session, "forward", 1.0)
    assert "Stopped" not in hold(session, "back", 0.2)
    session.close()


@pytest.mark.parametrize("unit", [1.0, 0.01])
def test_it_teleports_to_the_crosshair_and_the_bake_does_too(scene, unit):
    scene.unit_settings.scale_length = unit
    session = visit(scene, KERB)
    session.pilot.turn(0, radians(20))
    session.advance(0.25)
    assert "no floor under the crosshair" in hold(session, "teleport", 0.25)
    session.pilot.turn(0, radians(-20) - Vector((5, 1.65 - 0.4)).angle((1, 0)))
    session.advance(0.25)
    hold(session, "teleport", 0.5)  # The key is held, and it goes only once.
    assert session.pose.position == approx((5, 0, 0.4), abs=1e-3)
    session.keep()
    body = session.actor.rig.body
    assert position_at(body, 18) * unit == approx((0, 0, 0), abs=1e-3)
    assert position_at(body, 21) * unit == approx((5, 0, 0.4), abs=1e-3)
