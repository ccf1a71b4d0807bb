"""What an export writes, and what it leaves alone."""

import json
import os
import re
import sys
from urllib.parse import unquote

import bpy
import pytest
from pytest import approx

from support.exports import baked_car, export, new_image, paint, plate, validate_gltf


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def texture_of(path):
    text = path.read_text("utf-8")
    (name,) = re.findall("@(.*)@", text) or [unquote(each["uri"]) for each in json.loads(text)["images"]]
    return tuple(bpy.data.images.load(str(path.parent / name)).pixels[:3])


@pytest.mark.parametrize("suffix", [".usda", ".gltf"])
def test_an_export_replaces_only_what_an_export_of_its_name_wrote(scene, tmp_path, suffix):
    part = plate(baked_car(scene, frames=2))
    (tmp_path / "textures").mkdir()
    for name in ("textures/Paint.png", "Paint.png", "red car.bin"):
        (tmp_path / name).write_text("the user's")
    theirs, colours = contents(tmp_path), {"red car": (1, 0, 0), "синяя": (0, 0, 1)}
    for name, colour in [("red car", (0, 1, 0)), *colours.items()]:
        paint(part, image := new_image("Paint", colour))
        export(tmp_path / f"{name}{suffix}")
        bpy.data.images.remove(image)
    assert theirs.items() <= contents(tmp_path).items()
    for name, colour in colours.items():
        assert texture_of(tmp_path / f"{name}{suffix}") == approx(colour)


def test_a_gltf_finds_its_data_and_textures(scene, tmp_path):
    paint(plate(baked_car(scene, frames=2)), new_image("Paint 漆", (1, 0, 0)))
    validate_gltf(export(tmp_path / "50% 车.gltf"))


@pytest.mark.parametrize("suffix", [".fbx", ".usda"])
def test_images_with_no_file_name_or_the_same_one_stay_apart(scene, tmp_path, suffix):
    rig, colours = baked_car(scene, frames=2), [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0), (0, 1, 1)]
    for index, colour in enumerate(colours):
        image = new_image("Paint", colour)
        if index < 4:
            (folder := tmp_path / str(index)).mkdir()
            image.file_format = "PNG"
            image.save(filepath=str(folder / "paint.png"))
            image = bpy.data.images.load(str(folder / "paint.png"))
        if index < 2:  # as the glTF importer leaves them
            image.pack()
            image.filepath_raw = ""
        paint(plate(rig), image, f"Paint{index}")
    before = [(image.name, image.filepath, image.source) for image in bpy.data.images]
    path = export(tmp_path / f"car{suffix}")
    assert [(image.name, image.filepath, image.source) for image in bpy.data.images] == before
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    (bpy.ops.import_scene.fbx if suffix == ".fbx" else bpy.ops.wm.usd_import)(filepath=str(path))
    for index, colour in enumerate(colours):
        nodes = bpy.data.materials[f"Paint{index}"].node_tree.nodes
        image = nodes["Principled BSDF"].inputs[0].links[0].from_node.image
        assert image.pixels[:3] == approx(colour) and image.filepath.endswith(".png")


@pytest.mark.parametrize("name", ["CAR.FBX", "Car.Glb", "CAR.USDC"])
def test_the_file_has_the_name_that_was_given(scene, tmp_path, name):
    baked_car(scene, frames=2)
    export(tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.skipif(
    sys.platform == "win32", reason="links need a privilege there, and there are no named pipes"
)
def test_a_link_is_written_through_and_a_pipe_is_refused(scene, tmp_path):
    baked_car(scene, frames=2)
    (tmp_path / "store").mkdir()
    (target := tmp_path / "store" / "0001").write_text("old")
    (link := tmp_path / "car.glb").symlink_to(target)
    export(link)
    assert link.is_symlink() and target.read_bytes().startswith(b"glTF")
    os.mkfifo(pipe := tmp_path / "pipe.glb")
    with pytest.raises(RuntimeError, match="device or a pipe"):
        export(pipe)
    assert pipe.is_fifo()


def test_usd_is_refused_where_it_could_not_be_mended(scene, tmp_path, monkeypatch):
    baked_car(scene, frames=2)
    monkeypatch.setattr("wheelcaster.scene.export.usd.find_spec", lambda _name: None)
    monkeypatch.setattr(bpy.utils, "expose_bundled_modules", lambda: None, raising=False)
    with pytest.raises(RuntimeError, match="pip install usd-core"):
        export(tmp_path / "car.usdc", skeleton=True)
    assert not list(tmp_path.iterdir())


def test_the_gltf_add_on_is_left_as_it_was(scene, tmp_path):
    baked_car(scene, frames=2)
    export(tmp_path / "car.glb")
    modules = [module for name, module in sys.modules.items() if name.startswith("io_scene_gltf2")]
    assert modules and not any(value is module for module in modules for value in vars(module).values())
