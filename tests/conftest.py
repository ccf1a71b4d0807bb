"""Blender is imported inside the fixtures, since the window tests run in a Python that has none."""

from importlib.metadata import version

import pytest

_crashes = []


@pytest.hookimpl(optionalhook=True)
def pytest_handlecrashitem(crashitem, report, sched):
    """The 4.2 wheel sometimes dies late in a long run, each time in another test. The cause is unknown.

    So there, a test whose process dies is run once more, and the summary counts a "crashed".
    """
    if version("bpy").startswith("4.2.") and crashitem not in _crashes:
        _crashes.append(crashitem)
        sched.mark_test_pending(crashitem)
        report.outcome = "crashed"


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
