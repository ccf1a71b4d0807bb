"""Exact casts, overlaps and inside tests against triangle meshes."""

from .caster import CylinderCaster
from .collider import Collider
from .hit import Hit, Hits
from .limits import MAX_COLLIDERS, MAX_TRIANGLES, check_limits
from .mesh import TriangleMesh
from .shapes.box import Box
from .shapes.capsule import Capsule
from .shapes.cylinder import Cylinder
from .shapes.shape import Shape
from .shapes.sphere import Sphere
from .world import World

__all__ = [
    "MAX_COLLIDERS",
    "MAX_TRIANGLES",
    "Box",
    "Capsule",
    "Collider",
    "Cylinder",
    "CylinderCaster",
    "Hit",
    "Hits",
    "Shape",
    "Sphere",
    "TriangleMesh",
    "World",
    "check_limits",
]
