"""The zips for each platform, which hold the gamepad's wheels."""

import subprocess
import sys
import tomllib
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import bpy
import pytest

from support.assets import CHECKOUT

LIBRARIES = {
    "linux-x64": "libSDL2-2.0.so",
    "macos-arm64": "SDL2.framework",
    "macos-x64": "SDL2.framework",
    "windows-x64": "SDL2.dll",
}


@pytest.mark.slow
def test_one_command_builds_a_valid_zip_with_sdl_for_each_platform(tmp_path):
    subprocess.run([sys.executable, CHECKOUT / ".ci/build_zips.py", "-o", tmp_path], check=True)
    tool = Path(bpy.utils.resource_path("LOCAL"), "scripts/addons_core/bl_pkg/cli/blender_ext.py")
    plain = min(tmp_path.iterdir(), key=lambda path: len(path.name))
    source = set(ZipFile(plain).namelist())
    assert not [name for name in source if name.endswith(".whl")]
    for platform, library in LIBRARIES.items():
        path = plain.with_stem(f"{plain.stem}-{platform}")
        subprocess.run([sys.executable, tool, "validate", path], check=True)
        archive = ZipFile(path)
        manifest = tomllib.loads(archive.read("blender_manifest.toml").decode())
        wheels = {name.removeprefix("./") for name in manifest["wheels"]}
        assert (manifest["platforms"], set(archive.namelist())) == ([platform], source | wheels)
        files = [name for wheel in wheels for name in ZipFile(BytesIO(archive.read(wheel))).namelist()]
        assert "sdl2/gamecontroller.py" in files and any(library in name for name in files)


def test_the_tests_run_with_the_gamepad_extra():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))
    extra, group = (
        project["project"]["optional-dependencies"]["gamepad"],
        project["dependency-groups"]["test"],
    )
    assert extra and all(requirement in group for requirement in extra)
