"""The two ways out of the checkout: the extension's zip and the Python wheel."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import bpy
import pytest

from support.assets import CHECKOUT

LAYERS = ("physics", "scene", "operators", "ui")
SOURCES = {"__init__.py", "__main__.py"} | {
    path.relative_to(CHECKOUT).as_posix() for layer in LAYERS for path in (CHECKOUT / layer).rglob("*.py")
}


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=600, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_the_zip_validates_and_holds_the_source_alone(tmp_path):
    tool = Path(bpy.utils.resource_path("LOCAL"), "scripts/addons_core/bl_pkg/cli/blender_ext.py")
    archive = tmp_path / "wheelcaster.zip"
    run(sys.executable, tool, "build", "--source-dir", CHECKOUT, "--output-filepath", archive)
    run(sys.executable, tool, "validate", archive)
    files = {name for name in zipfile.ZipFile(archive).namelist() if not name.endswith("/")}
    assert files == SOURCES | {"blender_manifest.toml", "CHANGELOG.md", "LICENSE", "README.md"}


@pytest.fixture
def source_copy(tmp_path):
    """Building leaves files behind, so it is done on a copy."""
    left_out = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "tests", "docs")
    source = shutil.copytree(CHECKOUT, tmp_path / "source", ignore=left_out)
    shutil.rmtree(source / "build", ignore_errors=True)  # A folder of the source has this name too.
    return source


def uv(*arguments):
    run(sys.executable, "-m", "uv", *arguments, "--python", sys.executable)


def installed(package, folder):
    """The folder that a package was installed into, beside this Python's own `bpy`."""
    uv("pip", "install", "--no-deps", "--target", folder / "site", package)
    return folder / "site"


def built_wheel(source):
    uv("build", "--wheel", source)
    return next(source.glob("dist/*.whl"))


def git_url(source):
    identity = ("-c", "user.name=Wheelcaster", "-c", "user.email=tests@example.invalid")
    for command in (("init",), ("add", "."), (*identity, "commit", "--no-gpg-sign", "-m", "Source")):
        run("git", *command, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [built_wheel, git_url])
@pytest.mark.slow
def test_the_demo_runs_once_installed(package, source_copy, tmp_path):
    site = installed(package(source_copy), tmp_path)
    shutil.rmtree(source_copy)
    (elsewhere := tmp_path / "elsewhere").mkdir()
    run(site / "bin" / "wheelcaster", "demo", cwd=elsewhere, env=os.environ | {"PYTHONPATH": str(site)})
    assert {path.name for path in elsewhere.iterdir()} == {"wheelcaster-demo.blend", "wheelcaster-demo.png"}


@pytest.mark.slow
def test_the_wheel_registers_twice_over_outside_the_checkout(source_copy, tmp_path):
    site = installed(source_copy, tmp_path)
    script = """
import bpy, wheelcaster
def traces():
    handlers = [list(each) for each in bpy.app.handlers if isinstance(each, list)]
    types = [name for name in dir(bpy.types) if name.startswith("WHEELCASTER")]
    return handlers, types, dir(bpy.ops.wheelcaster), hasattr(bpy.types.Object, "wheelcaster")
before = traces()
for _ in range(2):
    wheelcaster.register()
    bpy.context.scene.frame_end = 3
    bpy.ops.wheelcaster.add_vehicle()
    bpy.ops.wheelcaster.bake()
    wheelcaster.unregister()
    assert traces() == before
wheelcaster.register()  # and the process must still end cleanly
print(wheelcaster.__file__)
"""
    output = run(sys.executable, "-c", script, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)})
    assert str(site) in output
    assert {
        path.relative_to(site / "wheelcaster").as_posix() for path in site.glob("wheelcaster/**/*.py")
    } == SOURCES
