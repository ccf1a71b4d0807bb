import subprocess
import sys

import bpy
import numpy as np
import pytest
from pytest import approx

from support.rigs import add_floor, add_vehicle, position_at
from wheelcaster.scene.models import paving

SOURCE = "in.blend"


@pytest.fixture
def wheelcaster(tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "wheelcaster", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300, check=False)

    return run


@pytest.fixture
def shot(scene, tmp_path):
    """A file with a rolling car, and a script that leaves a trace if it runs."""
    scene.frame_end = 25
    add_floor()
    add_vehicle().start.wheelcaster.start_speed = 10
    script = bpy.data.texts.new("trace.py")
    script.write("open('trace', 'w').close()")
    script.use_module = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / SOURCE))


def names(folder):
    return {path.name for path in folder.iterdir()}


def test_bake_writes_keys_and_telemetry_and_runs_no_scripts(shot, wheelcaster, tmp_path):
    done = wheelcaster("bake", SOURCE, "-o", "out.blend", "--telemetry", "out.csv")
    assert (done.returncode, done.stderr) == (0, "")
    assert "Baking 100%" in done.stdout
    assert names(tmp_path) == {SOURCE, "out.blend", "out.csv"}
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 1 + 25
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out.blend"), use_scripts=False)
    assert position_at(bpy.data.objects["Sedan Body"], 25)[1] == approx(-10, abs=0.5)


def test_bake_runs_scripts_when_asked(shot, wheelcaster, tmp_path):
    assert wheelcaster("bake", SOURCE, "-o", "out.blend", "--run-scripts").returncode == 0
    assert "trace" in names(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["old.blend", "-o", "out.blend"], 'Cannot open "old.blend"'),
        ([SOURCE, "-o", "old.blend", "--telemetry", "missing/out.csv"], 'Cannot write "missing/out.csv"'),
        ([SOURCE, "-o", "old.blend", "--rig", "Bus"], 'no rig "Bus". It has: Sedan'),
        ([SOURCE], "required: -o"),
    ],
)
def test_a_failure_is_one_line_and_changes_no_file(shot, wheelcaster, tmp_path, arguments, cause):
    (tmp_path / "old.blend").write_text("not a blend file")
    done = wheelcaster("bake", *arguments)
    assert done.returncode != 0
    (line,) = done.stderr.splitlines()
    assert cause in line
    assert names(tmp_path) == {SOURCE, "old.blend"}
    assert (tmp_path / "old.blend").read_text() == "not a blend file"


def test_demo_drives_the_whole_course_and_keeps_an_earlier_file(scene, wheelcaster, tmp_path):
    (tmp_path / "wheelcaster-demo.blend").write_text("an evening's work")
    done = wheelcaster("demo")
    assert done.returncode == 0, done.stderr
    assert names(tmp_path) == {
        "wheelcaster-demo.blend",
        "wheelcaster-demo.png",
        "wheelcaster-demo-old1.blend",
    }
    assert (tmp_path / "wheelcaster-demo-old1.blend").read_text() == "an evening's work"
    assert (
        np.reshape(bpy.data.images.load(str(tmp_path / "wheelcaster-demo.png")).pixels[:], (-1, 4))[
            :, :3
        ].std()
        > 0.1
    )
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "wheelcaster-demo.blend"))
    body = bpy.data.objects["Sedan Body"]
    track = np.array([position_at(body, frame) for frame in range(1, bpy.context.scene.frame_end, 4)])
    assert track[:, 2].max() > 1.5
    assert np.linalg.norm(track[-1, :2] - paving.PAD) < 25
    assert body.matrix_world[2][2] > 0.95
