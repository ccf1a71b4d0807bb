"""A rig is named after its glTF file when no object has a name that says anything."""

import json

import bpy
import pytest

from support import cars
from support.models import add_object, rig


@pytest.mark.parametrize(
    ("root", "file", "extras", "name"),
    [
        ("RootNode", "scene", {"title": "[FREE] Comet '67 - Low poly model"}, "Comet '67 Rig"),
        ("RootNode", "fire_engine", ["no title"], "fire_engine Rig"),
        ("Taxi", "city", {"title": "City Pack"}, "Taxi Rig"),
        ("RootNode", "model", {}, "Sedan Rig"),
    ],
)
def test_a_rig_takes_the_title_of_its_download(scene, enabled, tmp_path, root, file, extras, name):
    add_object("Object_2", cars.car().mesh(), add_object(root))
    path = tmp_path / f"{file}.gltf"
    bpy.ops.export_scene.gltf(filepath=str(path), export_format="GLTF_SEPARATE")
    document = json.loads(path.read_text("utf-8"))
    document["asset"]["extras"] = extras
    path.write_text(json.dumps(document))
    bpy.data.batch_remove(bpy.data.objects)
    bpy.ops.import_scene.gltf(filepath=str(path))
    assert rig().start.name == name


def test_a_rig_is_not_named_after_the_backdrop_that_stays_behind(scene):
    add_object("Roadster", cars.car().mesh())
    bpy.ops.mesh.primitive_grid_add(size=40)
    bpy.context.object.name = "Studio"
    assert rig().start.name == "Roadster Rig"
