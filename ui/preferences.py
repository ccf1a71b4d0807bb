"""The add-on's preferences: the keys of a live drive, the mouse, the gamepad, and the overlay's colours."""

from typing import Any, NamedTuple

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty
from bpy.types import Context, UILayout

from ..scene.live import gamepad

Color = tuple[float, float, float, float]


class Action(NamedTuple):
    label: str
    key: str
    other_key: str = "NONE"


ACTIONS = {
    "forward": Action("Forward", "W", "UP_ARROW"),
    "back": Action("Back", "S", "DOWN_ARROW"),
    "left": Action("Left", "A", "LEFT_ARROW"),
    "right": Action("Right", "D", "RIGHT_ARROW"),
    "handbrake": Action("Handbrake", "SPACE"),
    "run": Action("Run", "LEFT_SHIFT", "RIGHT_SHIFT"),
    "jump": Action("Jump", "SPACE"),
    "crouch": Action("Crouch", "C", "LEFT_CTRL"),
    "teleport": Action("Teleport", "T", "LEFTMOUSE"),
    "reset": Action("Reset", "R"),
    "view": Action("View", "V"),
    "overlay": Action("Overlay", "O"),
}


class KeyLayout(NamedTuple):
    label: str
    description: str
    keys: dict[str, str]  # the main key of each action for which it is not the default


LAYOUTS = {
    "QWERTY": KeyLayout("QWERTY", "W, A, S and D. It also suits QWERTZ", {}),
    "AZERTY": KeyLayout("AZERTY", "Z, Q, S and D", {"forward": "Z", "left": "Q"}),
    "DVORAK": KeyLayout(
        "Dvorak", "Comma, A, O and E", {"forward": "COMMA", "back": "O", "right": "E", "overlay": "L"}
    ),
    "COLEMAK": KeyLayout("Colemak", "W, A, R and S", {"back": "R", "right": "S", "reset": "P"}),
    "NON_LATIN": KeyLayout(
        "Non-Latin",
        "No letter keys, for Russian, Greek and other layouts whose letters Blender may not know",
        {name: ACTIONS[name].other_key for name in ("forward", "back", "left", "right", "crouch", "teleport")}
        | {"reset": "BACK_SPACE", "view": "TAB", "overlay": "HOME"},
    ),
}

_GETTING_GAMEPADS = (
    "This copy of Wheelcaster reads no gamepad.",
    "Install the zip that is named for your platform in its place.",
    "In Wheelcaster's source, this writes those zips to the folder dist:",
    "uv run --group zips .ci/build_zips.py",
)

_COLORS: dict[str, tuple[str, Color]] = {
    "shape": ("shapes that are cast", (0.3, 0.7, 1.0, 1.0)),
    "hull": ("the shape that a vehicle's body collides as", (0.3, 0.7, 1.0, 0.3)),
    "contact": ("points of contact", (1.0, 0.85, 0.2, 1.0)),
    "normal": ("contact normals and walkable ground", (0.3, 1.0, 0.4, 1.0)),
    "face_normal": ("the normals of faces", (0.8, 0.5, 1.0, 1.0)),
    "miss": ("casts that meet nothing", (0.95, 0.95, 0.95, 0.6)),
    "warning": ("overlaps, sliding tyres and ground that is too steep", (1.0, 0.25, 0.2, 1.0)),
    "travel": ("suspension travel", (1.0, 0.55, 0.15, 1.0)),
    "force": ("tyre forces and pushback", (1.0, 0.3, 0.7, 1.0)),
    "scenery": ("what counts as scenery", (0.2, 0.9, 0.8, 0.5)),
    "text": ("labels and the readout", (1.0, 1.0, 1.0, 1.0)),
}

# With Blender's own numbers, which a button needs in order to take a key by having it pressed.
_EVENTS = [
    (item.identifier, item.name, "", item.value)
    for item in bpy.types.Event.bl_rna.properties["type"].enum_items
]


def _layout_chosen(self: "Preferences", _context: Context) -> None:
    for name, action in ACTIONS.items():
        setattr(self, f"{name}_key", LAYOUTS[self.keyboard].keys.get(name, action.key))


def _properties() -> dict[str, Any]:
    properties = {
        "keyboard": EnumProperty(
            name="Keyboard Layout",
            description="Choosing a layout sets the first key of every action to suit it",
            items=[(name, layout.label, layout.description) for name, layout in LAYOUTS.items()],
            default="QWERTY",
            update=_layout_chosen,
        ),
        "si_speeds": BoolProperty(
            name="Speeds in m/s", description="Show speeds in m/s, in place of km/h or mph", default=False
        ),
        "mouse_sensitivity": FloatProperty(
            name="Look Sensitivity",
            description="How far the view turns as the mouse or a gamepad's right stick moves",
            default=1.0,
            min=0.01,
            soft_min=0.2,
            soft_max=5.0,
            max=100.0,
        ),
        "invert_mouse": BoolProperty(
            name="Invert Look", description="Look down when the mouse or the stick moves up", default=False
        ),
        "use_gamepad": BoolProperty(
            name="Use Gamepad", description="Drive and walk with any gamepad that is plugged in", default=True
        ),
        "dead_zone": FloatProperty(
            name="Dead Zone",
            description="The share of a stick's or a trigger's travel that counts as rest. "
            "Raise it if a rig creeps or steers by itself",
            subtype="FACTOR",
            default=0.15,
            min=0.0,
            max=0.9,
        ),
    }
    for name, action in ACTIONS.items():
        for slot, which in (("key", "The key"), ("other_key", "A second key")):
            properties[f"{name}_{slot}"] = EnumProperty(
                name=action.label,
                description=f"{which} for {action.label} in a live drive or walk",
                items=_EVENTS,
                default=getattr(action, slot),
            )
    for name, (use, default) in _COLORS.items():
        properties[f"{name}_color"] = FloatVectorProperty(
            name=name.replace("_", " ").title(),
            description=f"The overlay's colour for {use}",
            subtype="COLOR_GAMMA",
            size=4,
            min=0.0,
            max=1.0,
            default=default,
        )
    return properties


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__.rpartition(".")[0]
    __annotations__ = _properties()

    def draw(self, _context: Context) -> None:
        layout = self.layout
        layout.use_property_split = True
        layout.prop(self, "si_speeds")
        layout.prop(self, "mouse_sensitivity")
        layout.prop(self, "invert_mouse")
        layout.label(text="Gamepad")
        _draw_gamepad(layout.column(), self)
        layout.label(text="Keys")
        layout.prop(self, "keyboard")
        column = layout.column(align=True)
        for name in ACTIONS:
            row = column.row(align=True)
            row.prop(self, f"{name}_key", event=True)
            row.prop(self, f"{name}_other_key", text="", event=True)
        layout.label(text="Overlay Colours")
        column = layout.column(align=True)
        for name in _COLORS:
            column.prop(self, f"{name}_color")


def _draw_gamepad(layout: UILayout, chosen: Preferences) -> None:
    if gamepad.is_available():
        layout.prop(chosen, "use_gamepad")
        layout.prop(chosen, "dead_zone")
    else:
        box = layout.box().column(align=True)
        for line in _GETTING_GAMEPADS:
            box.label(text=line)


def setting(name: str) -> Any:
    """A preference. After a plain `wheelcaster.register()` Blender stores none, and it is the default."""
    addon = bpy.context.preferences.addons.get(Preferences.bl_idname)
    if addon and addon.preferences:
        return getattr(addon.preferences, name)
    return Preferences.__annotations__[name].keywords["default"]


def color(name: str) -> Color:
    red, green, blue, alpha = setting(f"{name}_color")
    return red, green, blue, alpha


def keys(action: str) -> list[str]:
    """The event types that do an action, the main one first."""
    return [key for slot in ("key", "other_key") if (key := setting(f"{action}_{slot}")) != "NONE"]


def key_name(key: str) -> str:
    return next(name for identifier, name, _, _ in _EVENTS if identifier == key)


CLASSES = (Preferences,)
