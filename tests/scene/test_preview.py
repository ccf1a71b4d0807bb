"""The preview's stages: the plan, the rig alone, all rigs, and the line of a bake that is up to date."""

from math import inf, radians

import bpy
import numpy as np
import pytest
from pytest import approx

from support.rigs import add_vehicle
from support.scenes import curve_through, link
from support.shots import along, car_on_bend, put_mark
from wheelcaster.physics import Simulation
from wheelcaster.physics.path.driving import landing
from wheelcaster.scene.scenery import world_from_scene
from wheelcaster.scene.scenery.watch import Reading
from wheelcaster.scene.simulate.planning import BakedLine, PlannedLine
from wheelcaster.scene.simulate.trajectory import Trajectory
from wheelcaster.ui.overlay.sketch import Sketch
from wheelcaster.ui.overlay.trajectory import preview, sketch_trajectory


@pytest.fixture
def car(scene):
    rig = car_on_bend(True, frames=49)
    put_mark(rig, along(14), frame=30, drift=radians(20))
    put_mark(rig, along(20))
    yield rig
    preview.forget()


def request(name="Sedan"):
    preview.request(bpy.context, [bpy.data.objects[name]], Reading(world_from_scene()))


def work(seconds=inf, is_settled=True):
    preview.work(bpy.context.scene, bpy.context.view_layer, seconds, is_settled)
    return preview.trajectories[0]


def visits(name="Sedan"):
    return np.array([(v.frame, v.speed, *v.position[:2]) for v in preview.trajectories[0].findings.visits])


def forbid_steps(monkeypatch):
    monkeypatch.setattr(Simulation, "step", lambda *_: pytest.fail("It simulated"))


@pytest.mark.parametrize("offset", [0, 5])
def test_during_a_drag_the_plan_shows_what_the_guided_rig_then_does(scene, car, monkeypatch, offset):
    car.start.wheelcaster.time_offset, scene.frame_end = offset, 54 + offset
    request()
    work(is_settled=False)
    with monkeypatch.context() as dragging:
        forbid_steps(dragging)
        car.start.wheelcaster.follow.marks[0].frame = 34
        car.start.wheelcaster.path.location.x += 0.2
        while not (plan := work(is_settled=False)).is_done:
            pass
    planned = visits()
    assert isinstance(plan, PlannedLine) and not preview.is_done
    assert planned[0, 0] == approx(34 + offset, abs=0.05)
    run = work()
    assert isinstance(run, Trajectory) and preview.is_done
    assert len(planned) == 2 and planned == approx(visits(), abs=0.15)
    assert plan.samples[-1].point[:2] == approx(run.samples[-1].point[:2], abs=0.05)


def test_the_rig_is_shown_alone_before_it_is_shown_with_the_others(car):
    add_vehicle(location=(*along(12)[:2], 0))
    request()
    shown = []
    while not preview.is_done:
        line = work(0)
        shown += [line] * (line not in shown)
    assert [type(line) for line in shown] == [PlannedLine, Trajectory, Trajectory]
    assert [bool(line.findings.hits) for line in shown] == [False, False, True]


@pytest.mark.slow
def test_a_bake_that_is_up_to_date_is_drawn_with_no_simulating(car, monkeypatch, tmp_path):
    add_vehicle(location=(*along(22)[:2], 0))
    request()
    run, simulated = work(), visits()
    sketch_trajectory(before := Sketch(), run)
    bpy.ops.wheelcaster.bake()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    with monkeypatch.context() as baked:
        forbid_steps(baked)
        request()
        line = work()
    assert isinstance(line, BakedLine) and preview.is_done
    assert visits() == approx(simulated, abs=0.02)
    assert line.samples[-1].point == approx(run.samples[-1].point, abs=0.02)
    sketch_trajectory(after := Sketch(), line)
    assert line.findings.hits and {each.text for each in after.labels} >= {
        each.text for each in before.labels[1:]
    }
    bpy.data.objects["Sedan"].wheelcaster.follow.marks[0].frame = 33
    assert isinstance(work(), Trajectory) and visits()[0, 0] == approx(33, abs=0.05)


@pytest.mark.slow
def test_the_rehearsals_for_land_are_sliced_and_give_the_speed_of_a_whole_run(scene, monkeypatch):
    car = car_on_bend(True, speed=15, frames=100)
    car.start.wheelcaster.path = curve_through([(0, 0, 0), (0, -200, 0)], "POLY")
    ramp = bpy.data.meshes.new("Ramp")
    ramp.from_pydata([(-4, -30, 0), (-4, -38, 1.5), (4, -38, 1.5), (4, -30, 0)], [], [(0, 1, 2, 3)])
    link("Ramp", ramp)
    put_mark(car, (0, -56, 0), land=True)
    steps, advance, counts = [], landing.advance_together, []
    monkeypatch.setattr(landing, "advance_together", lambda *given: steps.append(advance(*given)))
    request()
    while not preview.is_done:
        line = work(0)
        counts.append(len(steps))
    preview.forget()
    assert counts[-1] > 100 and np.diff([0, *counts]).max() == 1
    whole = Trajectory(scene, bpy.context.view_layer, car.start, world_from_scene())
    whole.advance(scene, inf)
    assert line.samples == whole.samples
