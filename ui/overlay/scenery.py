"""Shows what counts as scenery, as tinted wires."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from weakref import WeakKeyDictionary

import numpy as np
from bpy.types import Context

from ...physics.arrays import Floats, Integers
from ...physics.collision import Collider, TriangleMesh, World
from ...scene.scenery.watch import Reading
from . import is_idle
from .queries import watch
from .sketch import Sketch, Wires

MAX_TRIANGLES = 1_500_000  # drawn in full; the meshes with the most are drawn as boxes past this
MAX_BOXES = 200_000  # for one mesh

_BOX_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
_BOX_EDGES = np.array([(i, i | bit) for i, bit in product(range(8), (1, 2, 4)) if not i & bit])

_sketches: WeakKeyDictionary[Reading, Sketch] = WeakKeyDictionary()


def paint(context: Context) -> Sketch | None:
    if not (context.scene.wheelcaster.show_scenery and is_idle(context)):
        return None
    reading = watch.reading(context)
    if reading not in _sketches:
        _sketches[reading] = sketch_world(reading.world, context.scene.unit_settings.scale_length)
    return _sketches[reading]


def sketch_world(world: World, unit: float) -> Sketch:
    sketch, vertices, edges, triangles, count = Sketch(unit), [], [], [], 0
    for points, lines, faces, colliders in _models(world):
        matrices = np.array([collider.matrix for collider in colliders])
        placed = points @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3]
        firsts = count + len(points) * np.arange(len(colliders), dtype=np.int32)
        vertices.append(placed.reshape(-1, 3).astype(np.float32))
        edges.append(np.add.outer(firsts, lines).reshape(-1, 2).astype(np.int32, copy=False))
        triangles.append(np.add.outer(firsts, faces).reshape(-1, 3).astype(np.int32, copy=False))
        count += len(vertices[-1])
    if count:
        joined = np.concatenate(vertices), np.concatenate(edges), np.concatenate(triangles)
        sketch.wires.append(Wires(*joined, "scenery"))
    return sketch


def _models(world: World) -> Iterator[tuple[Floats, Integers, Integers, list[Collider]]]:
    """The vertices, edges and triangles to draw for each mesh, and the colliders to draw them at."""
    users: dict[TriangleMesh, list[Collider]] = defaultdict(list)
    for collider in world.colliders:
        users[collider.mesh].append(collider)
    room = MAX_TRIANGLES
    for mesh in sorted(users, key=lambda mesh: len(mesh.triangles) * len(users[mesh])):
        room -= len(mesh.triangles) * len(users[mesh])
        if room >= 0:
            yield mesh.vertices, mesh.triangles[:, (0, 1, 1, 2, 2, 0)], mesh.triangles, users[mesh]
        else:
            corners = _BOX_CORNERS * mesh.extent + mesh.center
            yield corners, _BOX_EDGES, mesh.triangles[:0], users[mesh][:MAX_BOXES]
