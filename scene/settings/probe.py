"""What a probe casts: `object.wheelcaster.probe`."""

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty

SMALLEST = 0.001  # Blender units

SHAPES = (
    ("RAY", "Ray", "A line with no thickness", "EMPTY_SINGLE_ARROW", 0),
    ("SPHERE", "Sphere", "A ball", "MESH_UVSPHERE", 1),
    ("CAPSULE", "Capsule", "A character's body, along the probe's Z axis", "MESH_CAPSULE", 2),
    ("CYLINDER", "Cylinder", "A wheel, with the probe's X axis as its axle", "MESH_CYLINDER", 3),
    ("BOX", "Box", "A box along the probe's axes", "MESH_CUBE", 4),
)


def _length(name: str, description: str, default: float, low: float = SMALLEST) -> object:
    return FloatProperty(
        name=name,
        description=description,
        default=default,
        min=low,
        max=1e6,
        soft_max=100,
        subtype="DISTANCE",
    )


class ProbeSettings(bpy.types.PropertyGroup):
    shape: EnumProperty(name="Shape", description="What the probe casts", items=SHAPES, default="SPHERE")
    radius: _length("Radius", "Radius of the sphere, capsule or cylinder", 0.3)
    width: _length("Width", "Length of the cylinder along its axle", 0.2)
    height: _length("Height", "Length of the capsule from tip to tip, and never less than its diameter", 1.8)
    size: FloatVectorProperty(
        name="Size",
        description="Lengths of the box's sides",
        default=(0.6, 0.6, 0.6),
        min=SMALLEST,
        max=1e6,
        soft_max=100,
        subtype="XYZ_LENGTH",
    )
    direction: FloatVectorProperty(
        name="Direction",
        description="Which way the probe casts, in its own axes",
        default=(0.0, 0.0, -1.0),
        subtype="XYZ",
    )
    distance: _length(
        "Distance", "How far the probe casts. At 0 it shows only what it overlaps", 3.0, low=0.0
    )
    all_hits: BoolProperty(
        name="All Hits", description="Go on past the first hit, and show each object's first"
    )
