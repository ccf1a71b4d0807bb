"""A live session, with no window: time comes from the test."""

from math import ceil, radians

import bpy
import numpy as np
import pytest
from pytest import approx

from support.rigs import add_character, add_floor, add_vehicle, key, keys_of, position_at
from wheelcaster.scene.blender.clock import STEPS_PER_SECOND
from wheelcaster.scene.errors import SceneError
from wheelcaster.scene.live.keys import TAP_STEPS
from wheelcaster.scene.live.session import Session, start_to_drive
from wheelcaster.ui.overlay.live import sketch_of

# (seconds, actions held)
DRIVE = [(1.0, "forward"), (0.75, "forward left"), (0.5, "handbrake right"), (0.25, "reset"), (0.5, "back")]
WALK = [
    (0.5, "forward"),
    (0.5, "forward run jump"),
    (0.75, "left crouch"),
    (0.25, "reset"),
    (0.5, "back right"),
]


@pytest.fixture
def scene(scene):
    scene.frame_end = 10
    add_floor()
    return scene


def open_session(rig, **options):
    return Session(bpy.context.scene, bpy.context.view_layer, rig.start, **options)


def play(session, script, redraw=1 / 24, turn=0.0):
    """Gives the body's place in metres at each whole frame that a redraw found the simulation on."""
    track = {}
    for seconds, actions in script:
        for action in actions.split():
            session.keys.press(action)
        for _ in range(round(seconds / redraw)):
            session.pilot.turn(turn * redraw, 0.0)
            session.advance(redraw + 1e-9)
            sketch_of(session, detailed=True)  # its queries must not sway the physics
            if session.simulation.frame == approx(round(session.simulation.frame)):
                track[round(session.simulation.frame)] = session.actor.pose().position
        session.keys.release_all()
    return track


def assert_bake_follows(rig, track, unit=1.0):
    assert len(track) > 2
    assert np.ptp(list(track.values()), axis=0).max() > 0.5
    for frame, position in track.items():
        assert position_at(rig.body, frame) * unit == approx(position, abs=1e-3)


def snapshot(scene):
    objects = [
        (obj.name, obj.matrix_world.copy(), obj.rotation_mode, obj.select_get(), obj.hide_get())
        for obj in scene.objects
    ]
    return (
        objects,
        keys_of(*scene.objects),
        bpy.data.actions.keys(),
        scene.frame_current_final,
        scene.frame_end,
    )


@pytest.mark.parametrize(("add", "script"), [(add_vehicle, DRIVE), (add_character, WALK)])
@pytest.mark.parametrize(("fps", "first", "unit"), [(24, 1, 1.0), (60, -20, 0.01), (25, 1001, 1.0)])
def test_the_bake_of_a_kept_take_is_the_drive(scene, add, script, fps, first, unit):
    scene.render.fps, scene.frame_start, scene.unit_settings.scale_length = fps, first, unit
    if first < 0:  # only a preview range can start there
        scene.use_preview_range, scene.frame_preview_start = True, first
    bpy.context.object.scale *= 1 / unit
    rig = add(rotation=(0, 0, 1))
    session = open_session(rig)
    track = play(session, script, redraw=1 / fps, turn=0.8)
    assert session.keep() == []
    assert scene.frame_end == ceil(first + len(session.steps) * fps / STEPS_PER_SECOND)
    assert_bake_follows(rig, track, unit)


@pytest.mark.parametrize("redraws", [4, 11, 60, 144])
def test_steps_keep_time_with_the_clock_at_any_redraw_rate(scene, redraws):
    session = open_session(add_character())
    for _ in range(redraws):
        session.advance(1 / redraws)
    assert len(session.steps) == approx(STEPS_PER_SECOND, abs=1)


def test_what_is_shown_moves_evenly_though_redraws_fall_between_steps(scene):
    rig = add_character()
    session = open_session(rig)
    session.keys.press("forward")
    places = []
    for _ in range(20):
        session.advance(1 / 50)
        places.append(rig.body.location.y)
    assert np.diff(places) == approx(-rig.start.wheelcaster.character.walk_speed / 50, abs=1e-5)


def test_a_stall_is_not_made_up_for_and_a_spent_budget_ends_the_stepping(scene):
    session = open_session(add_character())
    session.advance(60.0)
    assert len(session.steps) == STEPS_PER_SECOND
    session.advance(0.5, budget=-1.0)
    session.advance(0.0)
    assert len(session.steps) == STEPS_PER_SECOND + 1


def test_a_tap_between_two_redraws_counts(scene):
    session = open_session(add_vehicle())
    session.keys.press("right")
    session.keys.release("right")
    session.advance(0.25)
    assert sum(step.steer for step in session.steps) == TAP_STEPS


def test_an_action_holds_until_its_last_key_is_released(scene):
    session = open_session(add_vehicle())
    session.keys.press("forward", "W")
    session.keys.press("forward", "UP_ARROW")
    session.keys.release("forward", "W")
    session.advance(0.25)
    assert session.steps[-1].throttle == 1


def test_a_character_walks_where_it_looks_and_no_faster_on_a_diagonal(scene):
    rig = add_character()
    session = open_session(rig)
    session.pilot.turn(radians(45), 0.0)
    play(session, [(0.25, ""), (1.0, "forward left")])
    assert session.actor.pose().position == approx(
        (rig.start.wheelcaster.character.walk_speed, 0, 0), abs=1e-4
    )


def test_a_turn_of_the_mouse_is_spread_over_the_steps_of_its_redraw(scene):
    session = open_session(add_character())
    play(session, [(1.0, "")], redraw=0.25, turn=1.2)
    assert np.diff([step.yaw for step in session.steps]) == approx(1.2 / STEPS_PER_SECOND, abs=1e-6)


@pytest.mark.parametrize("add", [add_vehicle, add_character])
def test_a_rig_stops_once_its_take_is_over(scene, add):
    scene.frame_end = 120
    rig = add()
    session = open_session(rig)
    session.keys.press("forward")
    session.advance(1.0)
    session.keep()
    assert scene.frame_end == 120
    assert position_at(rig.body, 120) == approx(position_at(rig.body, 110), abs=1e-3)


@pytest.mark.parametrize("add", [add_vehicle, add_character])
@pytest.mark.parametrize("baked", [False, True])
def test_closing_leaves_the_scene_as_it_was(scene, add, baked):
    rig = add()
    if baked:
        session = open_session(rig)
        play(session, [(0.5, "back")])
        session.keep()
    scene.frame_set(7, subframe=0.5)
    bpy.ops.object.select_all(action="SELECT")
    before = snapshot(scene)
    session = open_session(rig)
    session.pilot.first_person = True
    play(session, [(0.5, "forward left")])
    session.close()
    assert snapshot(scene) == before


def test_a_new_drive_is_not_disturbed_by_the_earlier_bake(scene):
    rig, tracks = add_vehicle(), []
    for _ in range(2):
        session = open_session(rig)
        tracks.append(play(session, DRIVE[:2]))
        bpy.context.view_layer.update()
        assert rig.body.matrix_world.translation[:] == approx(session.pose.position, abs=1e-5)
        session.keep()
    assert tracks[0] == tracks[1]
    assert len(rig.start.wheelcaster.takes) == 2


@pytest.mark.parametrize(("add", "script"), [(add_vehicle, DRIVE), (add_character, WALK)])
def test_driving_on_keeps_the_take_up_to_the_current_frame(scene, add, script):
    rig = add()
    session = open_session(rig)
    first = play(session, script, turn=0.5)
    session.keep()
    scene.frame_set(30)
    session = open_session(rig, from_current_frame=True)
    assert session.pose.position == approx(first[30], abs=1e-9)
    second = play(session, [(1.0, "forward right")])
    session.keep()
    assert scene.frame_current == 30
    assert_bake_follows(rig, {frame: first[frame] for frame in range(2, 31)} | second)


def test_the_skid_marks_of_an_earlier_bake_are_hidden_during_a_drive(scene):
    settings = (rig := add_vehicle()).start.wheelcaster
    settings.start_speed, settings.handbrake, settings.delivery.skid_marks = 20, 1, True
    bpy.ops.wheelcaster.bake()
    marks = settings.delivery.made.skid_marks
    session = open_session(rig)
    assert not marks.visible_get()
    session.close()
    assert marks.visible_get()


def test_keys_add_to_the_driver_of_a_path(scene):
    bpy.ops.curve.primitive_bezier_circle_add(radius=20, location=(20, 0, 0))
    path, rig = bpy.context.object, add_vehicle()
    rig.start.wheelcaster.path = path
    key(rig.start, "target_speed", {1: 4, 48: 12})
    session = open_session(rig)
    track = play(session, [(2.0, ""), (0.5, "handbrake"), (0.5, "")])
    session.keep()
    assert_bake_follows(rig, track)


def test_walking_on_from_keyed_controls_keeps_the_way_that_it_looked(scene):
    rig = add_character()
    key(rig.start, "move", {1: (0, -1), 20: (2, 0)})
    scene.frame_set(48)
    session = open_session(rig, from_current_frame=True)
    x, y, _ = session.pose.position
    play(session, [(0.5, "forward")])
    assert session.actor.pose().position == approx((x + 0.9, y, 0), abs=1e-3)


@pytest.mark.slow
def test_other_rigs_and_animated_scenery_play_during_a_drive(scene):
    scene.frame_end = 48
    bpy.ops.mesh.primitive_cube_add(location=(0, 0, -0.5))
    lift = bpy.context.object
    lift.driver_add("location", 2).driver.expression = "-0.5 + (frame - 1) / 24"
    other = add_character(location=(5, 0, 0))
    other.start.wheelcaster.move = (2, 0)
    bpy.ops.wheelcaster.bake()
    rig = add_character(location=(0, 0, 1))
    session = open_session(rig)
    track = play(session, [(1.0, "")], redraw=1 / 8)
    session.advance(0.013)
    bpy.context.view_layer.update()
    seconds = (scene.frame_current_final - 1) / 24
    assert seconds == approx(1, abs=0.01)
    assert other.body.matrix_world.translation.x == approx(5 + 2 * seconds, abs=1e-3)
    assert rig.body.matrix_world.translation.z == approx(lift.location.z + 1, abs=1e-3)
    session.keep()
    assert_bake_follows(rig, track)


def test_the_rig_to_drive_is_the_active_one_or_the_only_one(scene):
    with pytest.raises(SceneError, match="no vehicle or character"):
        start_to_drive(scene, None)
    car = add_vehicle()
    assert start_to_drive(scene, scene.objects["Plane"]) == car.start
    add_character()
    assert start_to_drive(scene, car.wheels[0].children[0]) == car.start
    with pytest.raises(SceneError, match="2 rigs"):
        start_to_drive(scene, None)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda start: setattr(start.wheelcaster, "lock_bake", True), "Lock Bake"),
        (lambda start: start.driver_add("wheelcaster.steer"), "driver on steer"),
        (lambda start: setattr(start, "scale", (1, 2, 1)), "uneven scale"),
        (lambda start: bpy.context.scene.frame_set(1_000_000), "4 hours"),
    ],
)
def test_a_drive_that_could_not_be_kept_is_refused_with_nothing_changed(scene, spoil, message):
    rig = add_vehicle()
    scene.frame_set(5)
    spoil(rig.start)
    bpy.context.view_layer.update()
    before = snapshot(scene)
    with pytest.raises(SceneError, match=message):
        open_session(rig, from_current_frame=True)
    assert snapshot(scene) == before
