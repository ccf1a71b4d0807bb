import json
import os
import signal
import subprocess
import sys

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from pytest import approx

from support import scenes
from support.assets import CHECKOUT
from support.rigs import add_floor, add_vehicle, keys_of, position_at
from wheelcaster.operators import command_line
from wheelcaster.scene.blender.files import staged
from wheelcaster.scene.cli import headless
from wheelcaster.scene.models import street

pytestmark = pytest.mark.slow  # Each test starts another program.

POSIX = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such limits, links or signals")
SOURCE = "in.blend"


@pytest.fixture
def wheelcaster(tmp_path):
    def run(*arguments, first=None, **environment):
        command = [sys.executable, "-m", "wheelcaster", *arguments]
        return subprocess.run(
            command,
            cwd=tmp_path,
            env=os.environ | environment,
            capture_output=True,
            text=True,
            errors="replace",
            preexec_fn=first,
            timeout=300,
            check=False,
        )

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


def test_a_strict_bake_fails_on_a_hit_and_still_writes_its_report(shot, wheelcaster, tmp_path):
    bpy.ops.mesh.primitive_cube_add(size=4, location=(0, -10, 2))
    bpy.context.object.name = '壁 "1"'
    bpy.ops.wm.save_mainfile()
    done = wheelcaster("bake", SOURCE, "-o", "out.blend", "--run-scripts", "--strict", "--report", "out.json")
    assert done.returncode == 1 and "--strict" in done.stderr and "out.blend" in names(tmp_path)
    report = json.loads((tmp_path / "out.json").read_text("utf-8"))
    note, impact = report["notes"][0], report["impacts"][0]
    assert (note["kind"], note["is_warning"], note["frame"]) == ("HIT", True, round(impact["frame"]))
    assert (note["subject"], note["other"]) == (impact["subject"], impact["other"]) == ("Sedan", '壁 "1"')
    assert (impact["point"][1], impact["speed"]) == (approx(-8, abs=0.1), approx(10, rel=0.06))


@pytest.mark.parametrize(("trust", "kinds"), [(["--run-scripts"], ["LOCKED"]), ([], ["SETUP", "LOCKED"])])
def test_a_strict_bake_allows_information_but_not_scripts_that_did_not_run(
    shot, wheelcaster, tmp_path, trust, kinds
):
    add_vehicle(location=(9, 0, 0)).start.wheelcaster.lock_bake = True
    bpy.ops.wm.save_mainfile()
    done = wheelcaster("bake", SOURCE, "-o", "out.blend", "--strict", "--report", "out.json", *trust)
    assert done.returncode == (not trust) and 'Note: "Sedan.001" has Lock Bake on' in done.stdout
    assert [note["kind"] for note in json.loads((tmp_path / "out.json").read_text())["notes"]] == kinds


def test_a_check_needs_no_output_and_saves_no_scene(shot, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = (tmp_path / SOURCE).read_bytes()
    assert command_line.run(["bake", SOURCE, "--strict", "--report", "out.json"]) == 1  # for its script
    assert [note["kind"] for note in json.loads((tmp_path / "out.json").read_text())["notes"]] == ["SETUP"]
    assert names(tmp_path) == {SOURCE, "out.json"} and (tmp_path / SOURCE).read_bytes() == before


def test_bake_runs_scripts_when_asked(shot, wheelcaster, tmp_path):
    assert wheelcaster("bake", SOURCE, "-o", "out.blend", "--run-scripts").returncode == 0
    assert "trace" in names(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["old.blend", "-o", "out.blend"], 'Cannot open "old.blend"'),
        (
            [SOURCE, "-o", "old.blend", "--telemetry", "missing/out.csv"],
            f'Cannot write "missing{os.sep}out.csv"',
        ),
        ([SOURCE, "-o", "old.blend", "--rig", "Bus"], 'no rig "Bus". It has: Sedan'),
        ([SOURCE, "-o", "out.blend", "--telemetry", "old.blend"], 'would overwrite "old.blend"'),
        ([SOURCE, "-o", "out.blend", "--report", SOURCE], 'report would overwrite "in.blend"'),
        ([SOURCE, "-o", "out.blend", "--report", "a", "--telemetry", "a"], 'report would overwrite "a"'),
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


@pytest.mark.parametrize("trust", [[], ["--run-scripts"]])
def test_it_exits_cleanly_after_a_python_driver(shot, wheelcaster, tmp_path, trust):
    driver = scenes.link("Sign").driver_add("location", 0).driver
    driver.expression = "[frame, 2][0]"
    assert not driver.is_simple_expression
    bpy.ops.wm.save_mainfile()
    assert wheelcaster("bake", SOURCE, "-o", "out.blend", *trust).returncode == 0


def test_a_scene_that_the_file_does_not_open_on_is_baked_in_its_place(shot, wheelcaster, tmp_path):
    bpy.data.objects["Sedan"].location = (30, 40, 0)
    bpy.data.objects["Plane"].data.transform(Matrix.Translation((30, 40, 0)) @ Matrix.Scale(0.02, 4))
    bpy.context.window.scene = bpy.data.scenes.new("Titles")
    bpy.ops.wm.save_mainfile()
    assert wheelcaster("bake", SOURCE, "-o", "out.blend", "--scene", "Scene").returncode == 0
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out.blend"), use_scripts=False)
    bpy.context.window.scene = bpy.data.scenes["Scene"]
    bpy.context.view_layer.update()
    assert position_at(bpy.data.objects["Sedan Body"], 25) == approx((30, 30, 0), abs=0.5)


def test_a_missing_library_is_refused_by_name(shot, wheelcaster, tmp_path):
    library = tmp_path / "level.blend"
    level = scenes.new_collection("Level", in_scene=False)
    scenes.square(collection=level)
    bpy.data.libraries.write(str(library), {level})
    with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
        wanted.collections = ["Level"]
    scenes.instancer("Placed", wanted.collections[0])
    bpy.ops.wm.save_mainfile()
    library.unlink()
    before = (tmp_path / SOURCE).read_bytes()
    done = wheelcaster("bake", SOURCE, "-o", SOURCE)
    assert done.returncode == 1
    assert "level.blend" in done.stderr.splitlines()[-1]
    assert (tmp_path / SOURCE).read_bytes() == before


def test_baking_in_place_warns_when_it_changes_the_files_version(wheelcaster, tmp_path):
    (tmp_path / SOURCE).write_bytes((CHECKOUT / "tests/fixtures/format_1.blend").read_bytes())
    done = wheelcaster("bake", SOURCE, "-o", SOURCE, "--rig", "Character")
    assert done.returncode == 0
    now = "{}.{}".format(*bpy.app.version)
    warned = f"by Blender 4.2, and becomes a file of Blender {now}" in done.stdout
    assert warned == (now != "4.2")


def test_a_name_that_the_output_cannot_encode_does_not_end_the_bake(shot, wheelcaster, tmp_path):
    start = bpy.data.objects["Sedan"]
    start.name, start.location.x = "車", 5000
    bpy.ops.wm.save_mainfile()
    done = wheelcaster("bake", SOURCE, "-o", "out.blend", PYTHONIOENCODING="cp1252")
    assert done.returncode == 0
    assert r'"\u8eca" never stands' in done.stdout
    assert "out.blend" in names(tmp_path)


def test_files_are_written_in_a_folder_with_ordinary_permissions(tmp_path):
    (tmp_path / "plain").mkdir()
    with staged(tmp_path / "out.csv") as path:
        assert path.parent.stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_demo_bakes_its_street_in_a_few_lines_and_keeps_an_earlier_file(scene, wheelcaster, tmp_path):
    (tmp_path / "wheelcaster-demo.blend").write_text("an evening's work")
    done = wheelcaster("demo")
    assert done.returncode == 0, done.stderr
    assert len(done.stdout.splitlines()) < 10 and "Warning" not in done.stdout, done.stdout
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
    objects, last = bpy.data.objects, bpy.context.scene.frame_end
    assert len(objects["Sports Skid Marks"].data.polygons) > 20
    assert street.STOP_LINE - position_at(objects["Sports Body"], last)[0] == approx(2.2, abs=1)
    markers = bpy.context.scene.timeline_markers
    assert len({marker.camera for marker in markers}) == 4
    bodies = [obj for obj in objects if obj.wheelcaster.role == "BODY" and obj.name != "Sports Body"]
    is_car = np.array([body.parent.wheelcaster.role == "VEHICLE" for body in bodies])
    places = []
    for frame in (1, 25, 70, 94):
        bpy.context.scene.frame_set(frame)
        places.append([body.matrix_world.translation[:] for body in bodies])
    opening, ramp = np.linalg.norm(np.diff(places, axis=0), axis=2)[::2]
    assert np.median(ramp[is_car]) / np.median(opening[is_car]) == approx(0.3, abs=0.05)
    assert (~is_car).sum() > 100 and 0.8 < np.median(opening[~is_car]) < 1.6
    assert (np.array(places[0])[is_car, 1] < -street.AVENUE).any(), (
        "some cars have turned into the side street"
    )


def test_a_broken_rig_is_named_and_the_others_are_baked_and_saved(shot, wheelcaster, tmp_path):
    bpy.data.objects.remove(add_vehicle("van", location=(20, 0, 0)).body)
    bpy.context.scene.wheelcaster.keys_per_frame = 2
    bpy.ops.wm.save_mainfile()
    done = wheelcaster("bake", SOURCE, "-o", "out.blend")
    assert done.returncode == 1 and 'Skipped "Van"' in done.stderr
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out.blend"))
    assert len(keys_of(bpy.data.objects["Sedan Body"])[0]["location", 1]) == 49


@pytest.mark.parametrize("option", ["source", "-o", "--telemetry"])
def test_a_file_name_that_is_too_long_is_refused_in_one_line(shot, tmp_path, option, capfd):
    names = {"source": SOURCE, "-o": "out.blend", "--telemetry": "out.csv"}
    names[option] = "x" * 300 + names[option]
    _, *rest = (word for name, value in names.items() for word in (name, str(tmp_path / value)))
    assert command_line.run(["bake", *rest]) == 1
    assert ("no such file" if option == "source" else "Cannot write") in capfd.readouterr().err
    assert {path.name for path in tmp_path.iterdir()} == {SOURCE}


def test_paths_may_hold_spaces_and_any_letters(shot, wheelcaster, tmp_path):
    (folder := tmp_path / "кадр 镜头").mkdir()
    (tmp_path / SOURCE).rename(source := folder / "сцена 1.blend")
    assert wheelcaster("bake", source, "-o", source, "--telemetry", folder / "数据 1.csv").returncode == 0
    files = [f"车 1.{ending}" for ending in ("glb", "fbx", "usdc", "abc")]
    for name in files:
        assert command_line.run(["export", str(source), "-o", str(folder / name)]) == 0
    assert names(folder) == {source.name, f"{source.name}1", "数据 1.csv", *files}


@POSIX
@pytest.mark.parametrize(
    ("command", "name"), [("bake", "a.blend"), *(("export", f"a.{each}") for each in ("abc", "glb", "usdc"))]
)
def test_a_write_that_fails_is_one_line_and_leaves_nothing(shot, wheelcaster, tmp_path, command, name):
    import resource

    bpy.ops.wheelcaster.bake()
    if name == "a.abc":  # Its file must grow larger than the scene that it is made from.
        bpy.context.scene.frame_end = 200
        for part in (obj for obj in bpy.data.objects if obj.type == "MESH"):
            part.modifiers.new("Wave", "WAVE")
    bpy.ops.wm.save_mainfile()
    (tmp_path / name).write_text("old")
    before, limit = names(tmp_path), 2_000_000 if name == "a.abc" else 5000
    done = wheelcaster(
        command,
        SOURCE,
        "-o",
        name,
        first=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        PYTHONDONTWRITEBYTECODE="1",
    )
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and ("Alembic failed" in line) == (name == "a.abc")
    assert names(tmp_path) == before and (tmp_path / name).read_text() == "old"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("is_saving", [False, True])
def test_a_signal_stops_a_bake_before_it_writes_or_not_at_all(
    shot, tmp_path, monkeypatch, capfd, request, number, is_saving
):
    # A shell starts a background job with SIGINT ignored, and the command respects that.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))

    def signalled(*arguments):
        result = step(*arguments)
        signal.raise_signal(number)
        return result

    step = getattr(headless, name := "save" if is_saving else "bake_aloud")
    monkeypatch.setattr(headless, name, signalled)
    monkeypatch.chdir(tmp_path)
    before = signal.signal(signal.SIGTERM, unheard := lambda *_: None)
    status = command_line.run(["bake", SOURCE, "-o", "out.blend", "--report", "out.json"])
    assert signal.signal(signal.SIGTERM, before) is unheard
    assert (status, capfd.readouterr().err) == (
        (0, "") if is_saving else (128 + number, "wheelcaster: interrupted\n")
    )
    assert names(tmp_path) == ({SOURCE, "out.blend", "out.json"} if is_saving else {SOURCE})


@POSIX
def test_a_bake_is_saved_through_a_link(shot, tmp_path):
    (target := tmp_path / "v2.blend").write_text("old")
    (link := tmp_path / "latest.blend").symlink_to(target)
    assert command_line.run(["bake", str(tmp_path / SOURCE), "-o", str(link)]) == 0
    assert link.is_symlink() and target.stat().st_size > 1000


def test_a_part_whose_python_driver_was_not_run_is_not_exported_standing_still(shot, wheelcaster, tmp_path):
    bpy.ops.wheelcaster.bake()
    bpy.data.objects["Sedan Shell"].driver_add("location", 2).driver.expression = "len(str(frame))"
    bpy.ops.wm.save_mainfile()
    done = wheelcaster("export", SOURCE, "-o", "car.glb")
    assert done.returncode == 1 and '"Sedan Shell" has a Python driver' in done.stderr
    assert "car.glb" not in names(tmp_path)
