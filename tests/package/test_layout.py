"""The layers, the versions and the package list stay as docs/architecture.md describes them."""

import ast
import tomllib
from importlib.util import resolve_name

import pytest

from support.assets import CHECKOUT

FORBIDDEN = {
    "physics": ("bpy", "wheelcaster.scene", "wheelcaster.operators", "wheelcaster.ui"),
    "scene": ("wheelcaster.operators", "wheelcaster.ui"),
    "ui": ("wheelcaster.operators",),
    "operators": (),
}
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())


def package_of(path):
    return ".".join(("wheelcaster", *path.relative_to(CHECKOUT).parent.parts))


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package_of(path))
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", FORBIDDEN)
def test_a_layer_imports_only_those_below_it_and_what_blender_ships(layer):
    banned = (*FORBIDDEN[layer], "scipy", "rapier3d", "culverin", "vehiclemodels")
    found = {(path.name, name) for path in (CHECKOUT / layer).rglob("*.py") for name in imports(path)}
    assert found
    assert not {(file, name) for file, name in found if name.startswith(banned)}


def test_the_wheel_holds_every_package():
    packages = {package_of(path) for layer in FORBIDDEN for path in (CHECKOUT / layer).rglob("*.py")}
    assert packages | {"wheelcaster"} == set(PROJECT["tool"]["setuptools"]["packages"])


def test_the_extension_and_the_wheel_have_one_version():
    manifest = tomllib.loads((CHECKOUT / "blender_manifest.toml").read_text())
    assert manifest["version"] == PROJECT["project"]["version"]
