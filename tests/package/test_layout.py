"""The layers, the versions and the package list stay as docs/architecture.md describes them."""

import ast
import tomllib
from collections import Counter
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest

from support.assets import CHECKOUT

FORBIDDEN = {
    "physics": ("bpy", "wheelcaster.scene", "wheelcaster.operators", "wheelcaster.ui"),
    "scene": ("wheelcaster.operators", "wheelcaster.ui"),
    "ui": ("wheelcaster.operators",),
    "operators": (),
}
# What each folder may import from its own layer, besides itself.
PHYSICS_BASE = ("vectors", "checks", "tolerances", "filters", "arrays", "rotations", "snapshot")
SCENE_BASE = ("errors", "notes", "blender")
FOLDERS = {
    "physics.collision": PHYSICS_BASE,
    "physics.clearance": (*PHYSICS_BASE, "collision"),
    "physics.dynamics": (*PHYSICS_BASE, "collision"),
    "physics.vehicle": (*PHYSICS_BASE, "collision", "dynamics"),
    "physics.character": (*PHYSICS_BASE, "collision"),
    "physics.path": (*PHYSICS_BASE, "collision", "dynamics", "vehicle", "character"),
    "physics.manoeuvre": (*PHYSICS_BASE, "collision", "vehicle", "path", "simulation"),
    "physics.navigation": (*PHYSICS_BASE, "collision", "character"),
    "physics.cameras": (*PHYSICS_BASE, "collision", "path"),
    "physics.gait": (*PHYSICS_BASE, "collision"),
    "physics.traffic": (*PHYSICS_BASE, "collision", "dynamics", "vehicle", "path"),
    "physics.crowd": (*PHYSICS_BASE, "collision", "character", "traffic"),
    "scene.blender": SCENE_BASE,
    "scene.rig": SCENE_BASE,
    "scene.settings": (*SCENE_BASE, "rig"),
    "scene.scenery": (*SCENE_BASE, "rig"),
    "scene.paths": (*SCENE_BASE, "rig", "scenery"),
    "scene.models": (*SCENE_BASE, "rig", "scenery"),
    "scene.figure": (*SCENE_BASE, "rig"),
    "scene.simulate": (*SCENE_BASE, "rig", "scenery", "paths"),
    "scene.status": (*SCENE_BASE, "rig", "scenery"),
    "scene.props": (*SCENE_BASE, "rig", "scenery", "simulate"),
    "scene.baking": (*SCENE_BASE, "rig", "scenery", "simulate", "status", "figure"),
    "scene.export": (*SCENE_BASE, "rig", "scenery", "baking"),
    "scene.autorig": (*SCENE_BASE, "rig", "figure", "baking"),
    "scene.edit": (
        *SCENE_BASE,
        "paths",
        "figure",
        "rig",
        "scenery",
        "models",
        "simulate",
        "baking",
        "autorig",
    ),
    "scene.live": (*SCENE_BASE, "figure", "rig", "scenery", "models", "simulate", "baking"),
    "scene.traffic": (*SCENE_BASE, "rig", "scenery", "paths", "models", "simulate", "baking"),
    "scene.crowd": (
        *SCENE_BASE,
        "rig",
        "scenery",
        "figure",
        "models",
        "simulate",
        "baking",
        "autorig",
        "traffic",
    ),
    "scene.api": (
        *SCENE_BASE,
        "crowd",
        "versioning",
        "rig",
        "settings",
        "scenery",
        "paths",
        "models",
        "status",
        "baking",
        "export",
        "autorig",
        "edit",
        "traffic",
    ),
    "scene.versioning": (*SCENE_BASE, "rig", "scenery", "status", "autorig"),
    "scene.cli": (
        *SCENE_BASE,
        "api",
        "rig",
        "scenery",
        "models",
        "baking",
        "export",
        "autorig",
        "edit",
        "traffic",
    ),
}
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())


def package_of(path):
    return ".".join(("wheelcaster", *path.relative_to(CHECKOUT).parent.parts))


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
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


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_imports_only_the_folders_that_it_may(folder):
    layer, own = folder.split(".")
    paths = list((CHECKOUT / layer / own).rglob("*.py"))
    assert paths
    found = {
        (path.name, name.split(".")[2])
        for path in paths
        for name in imports(path)
        if name.startswith(f"wheelcaster.{layer}.")
    }
    assert not {(file, other) for file, other in found if other not in (own, *FOLDERS[folder])}


def test_no_modules_import_each_other_in_a_circle():
    """Imports within functions and those for types alone count too."""
    paths = {
        f"{package_of(path)}.{path.stem}".removesuffix(".__init__"): path
        for layer in FORBIDDEN
        for path in (CHECKOUT / layer).rglob("*.py")
    }
    needs = {
        module: {name if name in paths else name.rpartition(".")[0] for name in imports(path)} & paths.keys()
        for module, path in paths.items()
    }
    assert any(needs.values())
    assert set(TopologicalSorter(needs).static_order()) == set(paths)  # A circle raises, and is named.


def test_detection_works_on_arrays_alone():
    found = {name for path in CHECKOUT.glob("scene/autorig/detect/*.py") for name in imports(path)}
    ours = {name for name in found if name.startswith("wheelcaster.scene.")}
    assert ours
    assert all(name.startswith("wheelcaster.scene.autorig.detect.") for name in ours)
    assert not {name for name in found if name.startswith(("bpy", "bmesh"))}


def test_no_class_name_means_two_things():
    names = Counter(
        node.name
        for layer in FORBIDDEN
        for path in (CHECKOUT / layer).rglob("*.py")
        for node in ast.parse(path.read_text("utf-8")).body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_every_folder_has_an_import_rule():
    folders = [
        path.parent for layer in ("physics", "scene") for path in CHECKOUT.glob(f"{layer}/*/__init__.py")
    ]
    assert {".".join(folder.parts[-2:]) for folder in folders} == set(FOLDERS)


def test_the_wheel_holds_every_package():
    packages = {package_of(path) for layer in FORBIDDEN for path in (CHECKOUT / layer).rglob("*.py")}
    assert packages | {"wheelcaster"} == set(PROJECT["tool"]["setuptools"]["packages"])


def test_the_extension_and_the_wheel_have_one_version():
    manifest = tomllib.loads((CHECKOUT / "blender_manifest.toml").read_text())
    assert manifest["version"] == PROJECT["project"]["version"]


def test_no_class_both_assigns_its_annotations_and_annotates_a_field():
    """Python 3.14, which some builds of Blender have, drops the annotated fields of such a class."""
    assert not [
        node.name
        for layer in FORBIDDEN
        for path in (CHECKOUT / layer).rglob("*.py")
        if "__annotations__" in (source := path.read_text("utf-8"))
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.ClassDef)
        and any(isinstance(line, ast.AnnAssign) for line in node.body)
        and any(ast.unparse(line).startswith("__annotations__") for line in node.body)
    ]
