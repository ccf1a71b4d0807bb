"""A drive with SDL's virtual joystick. Time comes from the test."""

import sys
from math import cos, radians, sin
from types import SimpleNamespace

import bpy
import numpy as np
import pytest
from pytest import approx

from support.gamepad import VirtualPad, sdl2
from support.models import save_and_reopen
from support.rigs import add_character, add_floor, add_vehicle, keys_of, position_at
from wheelcaster.operators import drive
from wheelcaster.operators.drive_pad import TURN_RATE
from wheelcaster.scene.live.keys import TAP_STEPS
from wheelcaster.scene.live.session import Session
from wheelcaster.ui import preferences

DEAD_ZONE = 0.15


def travel(strength):
    """How far a stick or a trigger has to go for this strength."""
    return np.sign(strength) * (DEAD_ZONE + (1 - DEAD_ZONE) * abs(strength))


@pytest.fixture
def plug():
    pads = []

    def plug_in():
        pads.append(VirtualPad())
        return pads[-1]

    yield plug_in
    for pad in pads:
        pad.unplug()


@pytest.fixture
def begin(scene, monkeypatch):
    """Starts a run. Its `play` passes that many seconds, and gives the last step's inputs."""
    add_floor()
    scene.frame_end, run, clock = 10, drive.LiveRun(), SimpleNamespace(now=1.0)
    monkeypatch.setattr(drive, "perf_counter", lambda: clock.now)
    monkeypatch.setattr(drive, "BUDGET", np.inf)
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")

    def play(seconds=1 / 24):
        for _ in range(round(seconds * 24)):
            clock.now += 1 / 24 + 1e-9
            run.tick()
        return run.session.steps[-1]

    def begin(rig):
        run.session, run.play = Session(scene, bpy.context.view_layer, rig.start), play
        run.scene_changes.callback(run.session.close)
        with bpy.context.temp_override(window=window, area=area):
            run.attach(bpy.context, area)
        run.tick()
        return run

    yield begin
    run.end()


def prefer(monkeypatch, **choices):
    setting = preferences.setting
    monkeypatch.setattr(preferences, "setting", lambda name: choices.get(name, setting(name)))


def hear(run, kind, value="NOTHING"):
    run.listener.hear(SimpleNamespace(type=kind, value=value, is_repeat=False, mouse_x=0, mouse_y=0))


@pytest.mark.parametrize(
    ("steer", "right", "left", "throttle", "brake"),
    [(0.3, 0.6, 0, 0.6, 0), (-1, 1, 0, 1, 0), (-0.02, 0, 0.4, -0.4, 0), (0, 0.9, 0.7, 0.9, 0.7)],
)
def test_steering_throttle_and_brake_are_analogue(plug, begin, steer, right, left, throttle, brake):
    pad, run = plug(), begin(add_vehicle())
    pad.move(leftx=travel(steer), righttrigger=travel(right), lefttrigger=travel(left))
    inputs = run.play()
    assert (inputs.steer, inputs.throttle, inputs.brake) == approx((steer, throttle, brake), abs=1e-3)


def test_the_brake_trigger_slows_a_car_by_its_travel(plug, begin):
    rig = add_vehicle()
    rig.start.wheelcaster.start_speed = 15
    pad, run, losses = plug(), begin(rig), []
    for strength in (0, 0.2, 0.4):
        pad.move(lefttrigger=travel(strength))
        run.play(0.25)
        before = run.session.pose.speed
        run.play(0.25)
        losses.append(before - run.session.pose.speed)
    assert losses[1] > losses[0] + 0.2
    assert losses[2] - losses[0] == approx(2 * (losses[1] - losses[0]), rel=0.1)


@pytest.mark.parametrize(("dead_zone", "strength"), [(0.15, 0), (0.05, 0.05 / 0.95), (0, 0.1)])
def test_a_worn_stick_within_the_dead_zone_does_nothing(plug, begin, monkeypatch, dead_zone, strength):
    prefer(monkeypatch, dead_zone=dead_zone)
    pad, run = plug(), begin(add_vehicle())
    pad.move(leftx=0.1, righttrigger=0.1)
    inputs = run.play()
    assert (inputs.steer, inputs.throttle) == approx((strength, strength), abs=1e-3)


@pytest.mark.parametrize(("degrees", "push", "run_share"), [(0, 1, 0), (5, 0.25, 0), (120, 1, 0.5)])
def test_a_character_goes_the_way_of_the_stick_and_as_fast(plug, begin, degrees, push, run_share):
    rig, angle = add_character(), radians(degrees)  # to the right of straight ahead
    gait, pad, run = rig.start.wheelcaster.character, plug(), begin(rig)
    pad.move(
        leftx=travel(push) * sin(angle), lefty=-travel(push) * cos(angle), righttrigger=travel(run_share)
    )
    run.play(1)
    distance = push * (gait.walk_speed + run_share * (gait.run_speed - gait.walk_speed))
    expected = (-distance * sin(angle), -distance * cos(angle), 0)  # It faces -Y, so its right is -X.
    assert run.session.actor.pose().position == approx(expected, abs=5e-3)


def test_the_right_stick_turns_the_view_and_the_cross_zooms(plug, begin):
    pad, run = plug(), begin(add_character())
    boom = run.session.view.boom
    pad.move(rightx=0.6 * travel(0.5), righty=0.8 * travel(0.5))
    pad.hold("dpup")
    inputs = run.play(0.5)
    assert (inputs.yaw, inputs.pitch) == approx(np.array([-0.3, -0.4]) * TURN_RATE * 0.5, abs=5e-3)
    assert run.session.view.boom < 0.8 * boom


@pytest.mark.parametrize(
    ("add", "button", "control"),
    [
        (add_vehicle, "a", "handbrake"),
        (add_vehicle, "x", "reset"),
        (add_character, "a", "jump"),
        (add_character, "b", "crouch"),
    ],
)
def test_a_button_counts_while_held_and_if_tapped_between_two_redraws(plug, begin, add, button, control):
    pad, run = plug(), begin(add())
    pad.tap(button)
    run.play(0.25)
    assert sum(getattr(step, control) for step in run.session.steps) == TAP_STEPS
    pad.hold(button)
    assert getattr(run.play(0.25), control) == 1


def test_the_right_bumper_teleports_to_where_the_view_meets_the_floor(plug, begin):
    pad, run = plug(), begin(add_character())
    eye, way = np.array(run.session.view.eye), np.array(run.session.view.direction)
    pad.tap("rightshoulder")
    run.play(0.25)
    assert run.session.pose.position == approx(eye - way * eye[2] / way[2], abs=1e-3)


def test_start_keeps_and_y_switches_the_view_once_unless_they_were_down_already(plug, begin):
    pad = plug()
    pad.hold("start")
    run = begin(add_character())
    pad.hold("y")
    run.play(2 / 24)
    assert run.session.pilot.first_person and not run.pad.asks_to_keep
    pad.hold("start", down=False)
    pad.tap("start")
    run.play()
    assert run.pad.asks_to_keep


def test_a_pad_can_be_plugged_in_and_out_during_a_drive(plug, begin):
    run = begin(add_vehicle())
    for _ in range(2):
        assert "Steer" not in run.hints()
        pad = plug()
        pad.move(righttrigger=1, leftx=1)
        pad.hold("a")
        assert run.play(0.125)[:4] == (1, 0, 1, 1)
        assert "Left Stick: Steer" in run.hints()
        pad.unplug()
        assert run.play(0.125)[:4] == (0, 0, 0, 0)


def test_either_of_two_pads_and_the_keys_work_together(plug, begin):
    idle, used, run = plug(), plug(), begin(add_vehicle())
    used.move(leftx=travel(0.5), lefttrigger=travel(0.25))
    hear(run, "W", "PRESS")
    assert run.play()[:3] == approx((1, 0.25, 0.5))
    idle.unplug()
    assert run.play().steer == 0.5


def test_a_pad_is_not_heard_while_another_window_has_the_focus(plug, begin):
    pad, run = plug(), begin(add_vehicle())
    pad.move(righttrigger=1)
    hear(run, "WINDOW_DEACTIVATE")
    hear(run, "TIMER")
    pad.tap("start")
    assert run.play().throttle == 0
    hear(run, "MOUSEMOVE")
    assert run.play().throttle == 1 and not run.pad.asks_to_keep


@pytest.mark.parametrize("add", [add_vehicle, add_character])
def test_a_take_keeps_the_analogue_drive_and_bakes_it_with_no_pad(plug, begin, add, tmp_path):
    rig, pad, track = add(), plug(), {}
    run, names = begin(rig), (rig.start.name, rig.body.name)
    for frame in range(2, 38):
        pad.move(leftx=0.7 * sin(frame / 5), lefty=-0.6, rightx=0.3, righttrigger=frame / 40)
        run.play()
        track[frame] = run.session.actor.pose().position
    assert run.session.keep() == []
    run.end()
    pad.unplug()
    save_and_reopen(tmp_path / "shot.blend")
    bpy.ops.wheelcaster.bake()
    start, body = (bpy.data.objects[name] for name in names)
    assert max(len({value for _, value in keys}) for keys in keys_of(start)[0].values()) > 30
    assert np.linalg.norm(track[37]) > 0.5
    for frame, position in track.items():
        assert position_at(body, frame) == approx(position, abs=1e-4)


def test_sdl_runs_only_during_a_drive(begin):
    run = begin(add_vehicle())
    assert sdl2.SDL_WasInit(sdl2.SDL_INIT_GAMECONTROLLER)
    assert sdl2.SDL_GetHint(sdl2.SDL_HINT_JOYSTICK_THREAD) == b"1"
    run.end()
    assert not sdl2.SDL_WasInit(0)


def test_use_gamepad_turns_it_off(plug, begin, monkeypatch):
    prefer(monkeypatch, use_gamepad=False)
    pad, run = plug(), begin(add_vehicle())
    pad.move(righttrigger=1)
    assert run.play().throttle == 0


def test_without_sdl_the_keys_drive_and_the_status_bar_points_to_the_preferences(begin, monkeypatch):
    monkeypatch.setitem(sys.modules, "sdl2", None)
    run = begin(add_vehicle())
    hear(run, "W", "PRESS")
    assert run.play().throttle == 1
    assert "Gamepad: See Preferences" in run.hints()
