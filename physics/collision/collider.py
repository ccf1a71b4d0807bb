"""A mesh placed in a world."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import arrays, checks
from ..arrays import Floats
from ..checks import Numbers
from ..vectors import ZERO, Vec3, add, cross, sub
from .broad_phase.broad_phase import BroadPhase
from .broad_phase.proxy import Proxy
from .mesh import TriangleMesh


@dataclass
class Registry:
    """The colliders of one world. They keep it up to date as they change."""

    broad_phase: BroadPhase = field(default_factory=BroadPhase)
    colliders: dict[int, "Collider"] = field(default_factory=dict)  # by serial number
    moving: dict["Collider", None] = field(default_factory=dict)  # those that have a velocity now
    animated: dict["Collider", None] = field(default_factory=dict)  # those that a scene may move or remove
    solids: int = 0  # how many are solid
    serials: int = 0  # how many were ever added


class Collider:
    """One placed mesh. `World.add_mesh`, `add`, `add_instance` and `add_instances` make these."""

    __slots__ = (
        "_friction",
        "_registry",
        "_solid",
        "angular_velocity",
        "data",
        "name",
        "previous_matrix",
        "proxy",
        "velocity",
        "vertex_velocities",
    )

    def __init__(
        self, registry: Registry, proxy: Proxy, name: str, friction: float | Floats, solid: bool
    ) -> None:
        self.name = name
        self.data: Any = None  # The caller may keep anything here.
        self.velocity = ZERO  # m/s, of the matrix's origin
        self.angular_velocity = ZERO  # rad/s, in world space
        self.vertex_velocities: Floats | None = None  # in the mesh's space, while that deforms
        self.previous_matrix = proxy.matrix  # what `matrix` was before the latest `set_pose`
        self.proxy = proxy
        self._registry, self._friction, self._solid = registry, friction, solid

    def __repr__(self) -> str:
        return f"<Collider {self.name!r}, {len(self.mesh.triangles)} triangles>"

    @property
    def mesh(self) -> TriangleMesh:
        return self.proxy.mesh

    @property
    def matrix(self) -> Floats:
        """It takes the mesh's space to the world's. Change it with `set_pose`."""
        return self.proxy.matrix

    @property
    def bounds(self) -> tuple[Vec3, Vec3]:
        """The low and high corners of a box round it in world space. It is loose, once that is turned."""
        return self.proxy.bounds[:3], self.proxy.bounds[3:]

    @property
    def friction(self) -> float | Floats:
        """The friction is one number, or one for each triangle."""
        return self._friction

    @friction.setter
    def friction(self, friction: ArrayLike) -> None:
        self._friction = arrays.frictions(friction, len(self.mesh.triangles))

    @property
    def solid(self) -> bool:
        """Whether a shape that is wholly inside it overlaps it."""
        return self._solid

    @solid.setter
    def solid(self, solid: bool) -> None:
        if self._is_in_world():
            self._registry.solids += bool(solid) - self._solid
        self._solid = bool(solid)

    def velocity_at(self, point: Vec3, triangle: int | None = None) -> Vec3:
        """The velocity of its surface at a point in world space. Given a triangle, deforming counts too."""
        velocity = self.velocity
        if self.angular_velocity != ZERO:
            velocity = add(velocity, cross(self.angular_velocity, sub(point, self.matrix[:3, 3].tolist())))
        if self.vertex_velocities is None or triangle is None:
            return velocity
        return add(velocity, self.deformation_at(point, triangle))

    def deformation_at(self, point: Vec3, triangle: int) -> Vec3:
        """The velocity that its vertices give to the part of a triangle that lies under a point."""
        if self.vertex_velocities is None:
            return ZERO
        corners, linear = self.mesh.triangles[triangle], self.matrix[:3, :3]
        first, *others = self.mesh.vertices[corners] @ linear.T + self.matrix[:3, 3]
        shares = np.linalg.lstsq(np.transpose(others - first), point - first, rcond=None)[0]
        weights = np.maximum(np.append(1 - shares.sum(), shares), 0.0)
        return tuple((linear @ (weights @ self.vertex_velocities[corners]) / weights.sum()).tolist())

    def set_pose(self, matrix: ArrayLike, velocity: Numbers = ZERO, angular_velocity: Numbers = ZERO) -> None:
        """Moves it at once. The velocities move nothing: they are what a body standing on it feels."""
        pose = arrays.affine("matrix", matrix)
        motion = checks.vector("velocity", velocity), checks.vector("angular_velocity", angular_velocity)
        self.set_checked_pose(pose, *motion)

    def set_checked_pose(self, pose: Floats, velocity: Vec3, angular_velocity: Vec3) -> None:
        """`set_pose` for arguments that are known to be sound. It keeps `pose` without copying it."""
        self.set_checked_velocity(velocity, angular_velocity)
        self.previous_matrix = self.matrix
        if pose.tobytes() != self.matrix.tobytes():
            self._place(self.mesh, pose)

    def set_checked_velocity(self, velocity: Vec3, angular_velocity: Vec3) -> None:
        self.velocity, self.angular_velocity = velocity, angular_velocity
        if velocity == angular_velocity == ZERO:
            self._registry.moving.pop(self, None)
        elif self._is_in_world():
            self._registry.moving[self] = None

    def set_vertices(self, vertices: ArrayLike) -> None:
        """Deforms this collider alone: instances keep the mesh that they had."""
        points = arrays.finite("vertices", vertices, self.mesh.vertices.shape)
        self._place(TriangleMesh(points, self.mesh.triangles), self.matrix)

    def friction_at(self, triangle: int) -> float:
        """The friction of one triangle."""
        friction = self._friction
        return friction if isinstance(friction, float) else float(friction[triangle])

    def _is_in_world(self) -> bool:
        return self.proxy.serial in self._registry.colliders

    def _place(self, mesh: TriangleMesh, matrix: Floats) -> None:
        if self._is_in_world():
            self._registry.broad_phase.move(self.proxy, mesh, matrix)
        else:
            self.proxy.place(mesh, matrix)
