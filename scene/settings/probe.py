"""What a probe casts: `object.wheelcaster.probe`."""

import bpy


class ProbeSettings(bpy.types.PropertyGroup):
    pass
