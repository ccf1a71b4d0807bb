"""What a release made public stays, with its order of arguments, its defaults and its enums' numbers."""

import json

from support.assets import CHECKOUT
from support.interface import interface, promised
from wheelcaster import scene


def test_the_released_interface_is_whole(addon):
    released, now = json.loads((CHECKOUT / "tests/fixtures/interface.json").read_text("utf-8")), interface()
    assert len(released) > 400
    assert {name: now[name][: len(value)] for name, value in released.items() if name in now} == released


def test_the_manual_shows_all_that_scene_exports(addon):
    shown = promised()
    assert [name for name in scene.__all__ if f"wheelcaster.scene.{name}" not in shown] == []
