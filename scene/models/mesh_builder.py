"""A mesh under construction, and the few modelling operations that the generators need."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from math import cos, radians, sin, tau

import bmesh
import bpy
from bmesh.types import BMFace
from bpy.types import Mesh
from mathutils import Matrix, Vector

from .finishes import Finish, material

Point = Sequence[float]
Span = tuple[float, float]

WELD = 1e-5  # m: vertices nearer than this are one
CREASE = radians(32)  # faces that meet at more than this are shaded with a hard edge
X, Y, Z = range(3)


class MeshBuilder:
    def __init__(self) -> None:
        self.mesh = bmesh.new()
        self._slots: dict[Finish, int] = {}

    def _slot(self, finish: Finish) -> int:
        return self._slots.setdefault(finish, len(self._slots))

    def face(self, points: Iterable[Point], finish: Finish) -> BMFace:
        """A polygon that faces the side from which its points run anticlockwise."""
        face = self.mesh.faces.new([self.mesh.verts.new(point) for point in points])
        face.material_index = self._slot(finish)
        return face

    def loft(self, rows: Sequence[Sequence[Point]], finish: Finish | Callable[[int, int], Finish]) -> None:
        """Joins equal rows of points with faces. `finish` may depend on the row and the column."""
        for row, (near, far) in enumerate(pairwise(rows)):
            for at in range(len(near) - 1):
                corners = (near[at], near[at + 1], far[at + 1], far[at])
                self.face(corners, finish(row, at) if callable(finish) else finish)

    def lathe(
        self,
        profile: Sequence[Span],
        finish: Finish | Callable[[int, int], Finish],
        segments: int = 16,
        matrix: Matrix | None = None,
    ) -> None:
        """Turns (radius, z) points, listed from the bottom up, about Z, and places the result by `matrix`."""
        place = matrix or Matrix()
        angles = [tau * (step % segments) / segments for step in range(segments + 1)]
        self.loft([[place @ Vector((r * cos(a), r * sin(a), z)) for a in angles] for r, z in profile], finish)

    def prism(self, x: Span, outline: Sequence[Span], finish: Finish, side: Finish | None = None) -> None:
        """Extrudes a (y, z) outline, anticlockwise as seen from +X, across a span of X."""
        low, high = ([(at, y, z) for y, z in outline] for at in sorted(x))
        self.loft([[*low, low[0]], [*high, high[0]]], finish)
        self.face(high, side or finish)
        self.face(reversed(low), side or finish)

    def box(self, x: Span, y: Span, z: Span, finish: Finish, bevel: float = 0.0) -> None:
        center = Matrix.Translation([(a + b) / 2 for a, b in (x, y, z)])
        size = Matrix.Diagonal([*(abs(b - a) for a, b in (x, y, z)), 1])
        corners = bmesh.ops.create_cube(self.mesh, size=1, matrix=center @ size)["verts"]
        for corner in corners:
            for face in corner.link_faces:
                face.material_index = self._slot(finish)
        if bevel:
            edges = list(dict.fromkeys(edge for corner in corners for edge in corner.link_edges))
            bmesh.ops.bevel(self.mesh, geom=edges, offset=bevel, affect="EDGES", material=-1)

    def paint(
        self, axis: int, outline: Sequence[Span], finish: Finish, where: Callable[[BMFace], bool]
    ) -> None:
        """Cuts a convex outline, seen along `axis`, into the faces that `where` accepts, and refinishes it.

        The outline's coordinates are the two other axes, in order. Unlike a decal, a cut cannot flicker.
        """
        corners = [Vector((*point[:axis], 0, *point[axis:])) for point in outline]
        middle = sum(corners, Vector()) / len(corners)
        planes = []
        for start, end in pairwise([*corners, corners[0]]):
            outward = (end - start).cross(Matrix.Identity(3)[axis]).normalized()
            planes.append((start, outward if outward.dot(start - middle) > 0 else -outward))
        faces = [face for face in self.mesh.faces if where(face)]
        for start, outward in planes:
            faces = [f for f in faces if any(outward.dot(v.co - start) < -WELD for v in f.verts)]
        for start, outward in planes:
            edges = dict.fromkeys(edge for face in faces for edge in face.edges)
            cut = bmesh.ops.bisect_plane(
                self.mesh, geom=[*edges, *faces], dist=WELD, plane_co=start, plane_no=outward
            )
            pieces = (piece for piece in cut["geom"] if isinstance(piece, BMFace))
            faces = [face for face in pieces if outward.dot(face.calc_center_median() - start) < 0]
        for face in faces:
            face.material_index = self._slot(finish)

    def weld(self) -> None:
        """Joins what has been added so far into connected surfaces, dropping faces that collapse."""
        bmesh.ops.remove_doubles(self.mesh, verts=self.mesh.verts, dist=WELD)
        self.mesh.normal_update()

    def mirror(self) -> None:
        """Adds the mirror image across X = 0."""
        copy = bmesh.ops.duplicate(self.mesh, geom=list(self.mesh.faces))["geom"]
        faces = [element for element in copy if isinstance(element, BMFace)]
        for vertex in {vertex for face in faces for vertex in face.verts}:
            vertex.co.x *= -1
        bmesh.ops.reverse_faces(self.mesh, faces=faces)

    def finish(self, name: str, matrix: Matrix | None = None) -> Mesh:
        """The finished mesh, transformed by `matrix`. The builder cannot be used afterwards."""
        self.weld()
        if matrix:
            self.mesh.transform(matrix)
        mesh = bpy.data.meshes.new(name)
        self.mesh.to_mesh(mesh)
        self.mesh.free()
        for finish in self._slots:
            mesh.materials.append(material(finish))
        mesh.shade_smooth()
        mesh.set_sharp_from_angle(angle=CREASE)
        return mesh


def rectangle(u: Span, v: Span) -> list[Span]:
    return [(u[0], v[0]), (u[1], v[0]), (u[1], v[1]), (u[0], v[1])]


def circle(u: float, v: float, radius: float, segments: int = 14) -> list[Span]:
    angles = (tau * step / segments for step in range(segments))
    return [(u + radius * cos(angle), v + radius * sin(angle)) for angle in angles]
