import bpy  # noqa: F401  Under the wheel, `bmesh` and `mathutils` import only after it.
