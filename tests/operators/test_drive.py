"""What can be told of the live operators without a window. The rest is in tests/window."""

import time
from types import SimpleNamespace

import bpy
import pytest
from mathutils import Vector
from pytest import approx

from support.rigs import add_character, add_floor, add_vehicle
from wheelcaster.operators import drive
from wheelcaster.operators.drive_input import TURN, KeyListener
from wheelcaster.scene.live.session import Session


def listen(scene, add):
    add_floor()
    session = Session(scene, bpy.context.view_layer, add().start)
    return session, KeyListener(session)


def event(kind, value="PRESS", is_repeat=False, mouse=(0, 0)):
    return SimpleNamespace(type=kind, value=value, is_repeat=is_repeat, mouse_x=mouse[0], mouse_y=mouse[1])


@pytest.mark.parametrize("name", ["drive", "walk_from_here"])
@pytest.mark.parametrize("how", ["EXEC_DEFAULT", "INVOKE_DEFAULT"])
def test_background_mode_is_refused(scene, name, how):
    add_vehicle()
    with pytest.raises(RuntimeError, match="needs a window"):
        getattr(bpy.ops.wheelcaster, name)(how)


@pytest.mark.parametrize("add", [add_vehicle, add_character])
def test_a_run_borrows_the_viewport_and_gives_it_back(scene, add):
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    space, run = area.spaces.active, drive.LiveRun()
    region = space.region_3d
    region.view_perspective, space.lock_object = "ORTHO", add().start

    def view():
        return region.view_perspective, region.view_location[:], space.lens, space.lock_object

    before = view()
    with bpy.context.temp_override(window=window, area=area):
        run.session = Session(scene, bpy.context.view_layer, space.lock_object)
        run.attach(bpy.context, area)
        eye = region.view_location + region.view_rotation @ Vector((0, 0, region.view_distance))
        assert eye[:] == approx(run.session.view.eye, abs=1e-4)
        assert not bpy.ops.wheelcaster.drive.poll()
        run.end()
    assert view() == before
    assert bpy.ops.wheelcaster.drive.poll()


@pytest.mark.parametrize(("add", "control"), [(add_vehicle, "handbrake"), (add_character, "jump")])
def test_space_depends_on_the_kind_of_rig(scene, add, control):
    session, listener = listen(scene, add)
    listener.hear(event("SPACE"))
    session.advance(0.1)
    assert getattr(session.steps[-1], control) == 1
    assert f": {control.title()}" in " ".join(listener.hints())


def test_a_held_key_switches_the_view_once(scene):
    session, listener = listen(scene, add_character)
    for heard in (event("V"), event("V", is_repeat=True), event("V", "RELEASE")):
        listener.hear(heard)
    assert session.pilot.first_person


def test_the_view_does_not_jump_when_the_pointer_comes_back_from_another_window(scene):
    session, listener = listen(scene, add_character)
    for mouse in ((500, 300), (490, 305), None, (20, 20)):
        listener.hear(event("MOUSEMOVE", "NOTHING", mouse=mouse) if mouse else event("WINDOW_DEACTIVATE"))
    assert (session.pilot.yaw, session.pilot.pitch) == approx((10 * TURN, 5 * TURN))


@pytest.mark.parametrize(("kind", "move"), [("TRACKPADZOOM", (60, 0)), ("TRACKPADPAN", (0, -60))])
def test_a_trackpad_zooms_in_and_back_out(scene, kind, move):
    session, listener = listen(scene, add_vehicle)
    booms = [session.view.boom]
    for sign in (1, -1):
        heard = event(kind, "NOTHING", mouse=(sign * move[0], sign * move[1]))
        heard.mouse_prev_x = heard.mouse_prev_y = 0
        listener.hear(heard)
        session.pilot.cut()
        session.advance(0)
        booms.append(session.view.boom)
    assert booms[1] < 0.9 * booms[0] and booms[2] == approx(booms[0])


def test_a_drive_keeps_time_where_the_monotonic_clock_is_coarse(scene, monkeypatch):
    monkeypatch.setattr(time, "monotonic", lambda: 0.0)
    session, _ = listen(scene, add_vehicle)
    session.advance(1.0, budget=0.0)
    assert len(session.steps) == 1
