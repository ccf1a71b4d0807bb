"""What rigging remembers: `object.wheelcaster.rigging`."""

import bpy


class RiggingSettings(bpy.types.PropertyGroup):
    pass
