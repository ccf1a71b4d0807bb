"""Blender is imported inside the fixtures, since the window tests run in a Python that has none."""

import pytest


@pytest.fixture(scope="session")
def addon():
    import wheelcaster

    wheelcaster.register()
    yield
    wheelcaster.unregister()


@pytest.fixture
def scene(addon):
    """An empty scene, with Wheelcaster registered."""
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene


@pytest.fixture
def enabled(scene):
    """The glTF importer calls only add-ons that the preferences list."""
    import bpy

    addons = bpy.context.preferences.addons
    addons.new().module = "wheelcaster"
    yield
    addons.remove(addons["wheelcaster"])
