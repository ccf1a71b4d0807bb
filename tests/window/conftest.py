"""One Blender window serves every test, since opening it takes longer than most of them."""

import pytest

from support.window import install, open_window


@pytest.fixture(scope="session")
def resources(tmp_path_factory):
    """A user folder with the built zip installed."""
    return install(tmp_path_factory.mktemp("blender"))


@pytest.fixture(scope="session")
def blender(resources):
    with open_window(resources) as window:
        yield window


@pytest.fixture
def window(blender):
    """The window on an empty scene, with the pointer over the viewport. A printed error fails the test."""
    blender.run("bpy.ops.wm.read_homefile(use_empty=True)", in_viewport=False)
    blender.run("bpy.context.scene.wheelcaster.auto_bake = False")  # A test that needs it turns it on.
    blender.point_at_viewport()
    yield blender
    blender.settle()
    assert "Traceback" not in (printed := blender.output()), printed
