import bpy
from pytest import approx

from wheelcaster.ui import preferences


def test_defaults_serve_when_blender_has_no_entry_for_the_add_on(scene):
    assert "wheelcaster" not in bpy.context.preferences.addons
    assert preferences.keys("forward") == ["W", "UP_ARROW"]
    assert preferences.keys("reset") == ["R"]
    assert preferences.color("text") == (1, 1, 1, 1)


def test_the_users_choices_win(scene):
    addons = bpy.context.preferences.addons
    entry = addons.new()
    entry.module = "wheelcaster"
    try:
        entry.preferences.forward_key = "Z"
        entry.preferences.forward_other_key = "NONE"
        entry.preferences.contact_color = (0.1, 0.2, 0.3, 0.4)
        assert preferences.keys("forward") == ["Z"]
        assert preferences.color("contact") == approx((0.1, 0.2, 0.3, 0.4))
    finally:
        addons.remove(entry)
