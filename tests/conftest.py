import bpy
import pytest

import wheelcaster


@pytest.fixture(scope="session")
def addon():
    wheelcaster.register()
    yield
    wheelcaster.unregister()


@pytest.fixture
def scene(addon):
    """An empty scene, with Wheelcaster registered."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene
