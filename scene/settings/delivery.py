"""The extras of a bake: `object.wheelcaster.delivery`."""

import bpy


class DeliverySettings(bpy.types.PropertyGroup):
    pass
