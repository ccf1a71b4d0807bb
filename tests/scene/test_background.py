"""Timers, handlers and jobs, as far as they show without a window. The rest is in tests/window."""

import threading

import bpy
import pytest
from bpy.app import handlers

from support.assets import CHECKOUT
from support.rigs import add_floor, add_vehicle
from wheelcaster.scene.blender import background


@pytest.fixture
def job(scene):
    """A job that has done one slice. `job.closed` says whether its work was cancelled."""
    add_floor()

    def work():
        try:
            while True:
                yield 0.5
        finally:
            job.closed = True

    with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
        job = background.SlicedJob(bpy.context, work())
        job.closed = False
        job.start(bpy.context, 1.0)
        assert job.advance(0) == 0.5
    yield job
    job.end()


def test_only_the_owner_registers_timers_and_handlers():
    sources = [path for layer in ("scene", "operators", "ui") for path in (CHECKOUT / layer).rglob("*.py")]
    calls = ("app.timers", "event_timer_add", "handlers.persistent", "_post.append", "_pre.append")
    assert [path.name for path in sources if any(call in path.read_text("utf-8") for call in calls)] == [
        "background.py"
    ]


def test_saving_cancels_a_job_first(job, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert job.closed and job.advance(0) is None


def test_an_edit_interrupts_a_job_and_a_selection_does_not(job):
    bpy.context.object.select_set(False)
    assert job.advance(0) == 0.5
    bpy.context.object.location.z = 1
    assert job.advance(0) is None and "Plane" in job.interruption


def test_no_operator_changes_the_file_under_a_job(job):
    with pytest.raises(RuntimeError, match="is running"):
        bpy.ops.wheelcaster.add_vehicle()


def test_a_handler_ignores_the_thread_of_a_render(scene):
    heard = []
    listener = background.Listener((handlers.frame_change_post, lambda *_: heard.append(1)))
    listener.start()
    try:
        thread = threading.Thread(target=handlers.frame_change_post[-1], args=(scene, None))
        thread.start()
        thread.join()
        assert not heard
        scene.frame_set(2)
        assert heard
    finally:
        listener.stop()


@pytest.mark.parametrize(
    "change",
    [
        lambda settings: setattr(settings, "target_speed", 3),
        lambda settings: setattr(settings.vehicle.front, "camber", 0.1),
        lambda _: bpy.ops.wheelcaster.apply_preset(preset="sports"),
    ],
)
def test_a_setting_made_from_python_sends_an_update(scene, change):
    start, updated = add_vehicle().start, []
    bpy.context.view_layer.update()

    def note(_scene, depsgraph):
        updated.extend(each.id.original for each in depsgraph.updates if each.is_updated_transform)

    handlers.depsgraph_update_post.append(note)
    try:
        change(start.wheelcaster)
        bpy.context.view_layer.update()
    finally:
        handlers.depsgraph_update_post.remove(note)
    assert start in updated
