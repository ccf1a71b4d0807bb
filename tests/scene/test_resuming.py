"""After any edit, a resumed bake or preview is the same as a whole one, bit for bit."""

from math import inf

import bpy
import pytest

from support.rigs import add_character, add_vehicle, key, keys_of
from support.scenes import curve_through, square
from support.scenes import key as key_linearly
from support.shots import along, car_on_bend, put_mark
from support.streets import add_traffic
from wheelcaster.scene.baking import bake, resuming
from wheelcaster.scene.rig.rigs import descendants, starts_in
from wheelcaster.scene.scenery import world_from_scene
from wheelcaster.scene.simulate.recording import MIN_INTERVAL
from wheelcaster.scene.simulate.simulation import SceneSimulation
from wheelcaster.scene.simulate.trajectory import Trajectory

FRAMES, STEPS = 49, 240
LAST_QUARTER = 0.25 + MIN_INTERVAL / STEPS  # of the steps, from the snapshot before it


@pytest.fixture
def steps(monkeypatch):
    """Grows by one with each step that is really simulated."""
    taken, step = [], SceneSimulation.step
    monkeypatch.setattr(SceneSimulation, "step", lambda *args: (taken.append(1), step(*args)))
    return taken


def baked(scene):
    starts = starts_in(scene)
    notes = bake(scene, bpy.context.view_layer, starts).notes
    return notes, keys_of(*(part for start in starts for part in descendants(start)))


def share_simulated(scene, steps, edit):
    """Bakes round an edit that must show, and checks the second bake against a whole one."""
    before = baked(scene)
    edit()
    steps.clear()
    resumed, count = baked(scene), len(steps)
    resuming.forget()
    assert resumed == baked(scene)
    assert resumed != before
    return count / (len(steps) - count)


def marked_car(guided=True):
    car = car_on_bend(guided, frames=FRAMES)
    put_mark(car, along(8), frame=17)
    put_mark(car, along(18), frame=37, speed=12)
    put_mark(car, along(23), frame=47)
    return car


def last_mark(car):
    return car.start.wheelcaster.follow.marks[-1]


LATE = {
    "frame": lambda car: setattr(last_mark(car), "frame", 48),
    "place": lambda car: setattr(last_mark(car).object, "location", along(22.5)),
    "removed": lambda car: car.start.wheelcaster.follow.marks.remove(2),
    "drift": lambda car: setattr(last_mark(car), "drift", 0.2),
    "length": lambda _: setattr(bpy.context.scene, "frame_end", FRAMES + 5),
}
EARLY = {
    "mass": lambda car: setattr(car.start.wheelcaster.vehicle, "mass", 2500),
    "wheel": lambda car: setattr(car.wheels[0].wheelcaster, "radius", 0.35),
    "anchor": lambda car: setattr(car.start.wheelcaster.follow, "anchor", "NOSE"),
    "path": lambda car: setattr(car.start.wheelcaster.path.location, "x", 0.1),
    "scenery": lambda _: square(location=(0, -5, 0.03)),
    "friction": lambda _: setattr(bpy.data.objects["Plane"].wheelcaster, "friction", 0.3),
    "gravity": lambda _: setattr(bpy.context.scene, "gravity", (0, 0, -5)),
    "keys": lambda _: setattr(bpy.context.scene, "frame_start", 2),
}


@pytest.mark.parametrize("edit", LATE)
def test_a_late_edit_is_simulated_from_shortly_before_it(scene, steps, edit):
    car = marked_car()
    assert share_simulated(scene, steps, lambda: LATE[edit](car)) <= LAST_QUARTER


@pytest.mark.slow
@pytest.mark.parametrize("edit", EARLY)
def test_an_edit_to_the_setup_starts_afresh(scene, steps, edit):
    car = marked_car(guided=False)
    assert share_simulated(scene, steps, lambda: EARLY[edit](car)) == 1


@pytest.mark.slow
def test_a_driven_car_resumes_again_and_again(scene, steps):
    car = marked_car(guided=False)
    key(car.start, "handbrake", {1: 0, 30: 0})
    assert share_simulated(scene, steps, lambda: LATE["frame"](car)) <= LAST_QUARTER
    assert LAST_QUARTER < share_simulated(scene, steps, lambda: key(car.start, "handbrake", {35: 1})) <= 0.5


@pytest.mark.slow
def test_rigs_that_have_met_resume_together(scene, steps):
    car = marked_car()
    add_vehicle(location=(1.2, -7, 0))
    walker = add_character(location=(3, -3, 0))
    walker.start.wheelcaster.path = curve_through([(3, -3, 0), (9, -3, 0)])
    walker.start.wheelcaster.target_speed = 1.4
    assert share_simulated(scene, steps, lambda: LATE["frame"](car)) <= LAST_QUARTER
    assert any("hits" in note.text for note in baked(scene)[0])


@pytest.mark.slow
def test_a_rig_that_plays_back_is_compared_step_by_step(scene, steps):
    car_on_bend(guided=False, frames=FRAMES)
    other = add_vehicle(location=(6, -22, 0))
    other.start.wheelcaster.lock_bake = True
    key_linearly(other.body, "location", 0, {1: 0, 30: 0, 40: 0})
    share = share_simulated(
        scene, steps, lambda: key_linearly(other.body, "location", 0, {1: 0, 30: 0, 40: -5})
    )
    assert LAST_QUARTER < share <= 0.5


@pytest.mark.slow
def test_scenery_that_moves_is_simulated_whole(scene, steps):
    car = marked_car()
    key_linearly(square(location=(9, 0, 0)), "location", 2, {1: 0, 40: 1})
    assert share_simulated(scene, steps, lambda: LATE["frame"](car)) == 1


def test_a_resumed_bake_has_the_warnings_of_the_rig_as_it_is_now(scene, steps):
    scene.frame_end = FRAMES
    car = add_vehicle()
    car.start.wheelcaster.follow.guided = True
    assert any("ignores Guided" in note.text for note in baked(scene)[0])
    put_mark(car, (0, -5, 0))
    steps.clear()
    notes = [note.text for note in baked(scene)[0]]
    assert len(steps) <= MIN_INTERVAL
    assert any("ignores its marks" in text for text in notes)
    assert not any("ignores Guided" in text for text in notes)


def test_the_preview_resumes_too(scene, steps):
    car, world = marked_car(), world_from_scene()

    def previewed(earlier=None):
        trajectory = Trajectory(scene, bpy.context.view_layer, car.start, world)
        if earlier:
            trajectory.resume(earlier)
        steps.clear()
        trajectory.advance(scene, inf)
        return trajectory, len(steps)

    first, _ = previewed()
    LATE["frame"](car)
    (resumed, few), (whole, many) = previewed(first), previewed()
    assert resumed.samples == whole.samples != first.samples
    assert resumed.actor.follower.passages == whole.actor.follower.passages
    assert few <= LAST_QUARTER * many


@pytest.mark.slow
@pytest.mark.parametrize("guided", [True, False])
def test_a_combination_resumes_in_reverse(scene, steps, guided):
    car = car_on_bend(guided, speed=-3, frames=FRAMES)
    car.start.wheelcaster.path = curve_through([(0, -5, 0), (0, 12, 0), (4, 30, 0)])
    bpy.context.view_layer.objects.active = car.start
    bpy.ops.wheelcaster.add_trailer(preset="trailer")
    key(car.start, "target_speed", {1: -3, 38: -3})
    assert share_simulated(scene, steps, lambda: key(car.start, "target_speed", {45: -2})) <= LAST_QUARTER


@pytest.mark.slow
def test_traffic_resumes_with_the_rig_that_it_brakes_for(scene, steps):
    car = marked_car()
    cars = add_traffic(curve_through([(-30, -14, 0), (30, -14, 0)], "POLY"), count=4, speed=8, seed=1)
    bpy.ops.wheelcaster.add_stop_line(location=(20, -14, 0))
    line = bpy.context.object
    key_linearly(line, "wheelcaster.traffic.stop", 0, {1: 1})
    assert share_simulated(scene, steps, lambda: LATE["frame"](car)) <= LAST_QUARTER
    released = {1: 1, 29: 1, 30: 0}
    share = share_simulated(scene, steps, lambda: key_linearly(line, "wheelcaster.traffic.stop", 0, released))
    assert LAST_QUARTER < share <= 0.5
    assert share_simulated(scene, steps, lambda: setattr(cars[0].start.wheelcaster, "target_speed", 2)) == 1
