"""How a rig follows its path: `object.wheelcaster.follow`."""

import bpy


class FollowSettings(bpy.types.PropertyGroup):
    pass
