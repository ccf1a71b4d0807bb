"""Stands a rig on the ground somewhere else."""

from bpy.types import Depsgraph, Object, Scene
from mathutils import Euler, Matrix, Vector

from ...physics import World
from ..models.stock import standing_on
from ..rig import specs, towing
from ..rig.linking import unlock
from ..rig.rigs import Rig


class Placer:
    """Moves a rig with all that is hitched to it. It keeps only names, so that it survives an undo."""

    def __init__(self, scene: Scene, depsgraph: Depsgraph, start: Object) -> None:
        members = towing.combination(start)
        rig = Rig.of(members[0])
        for member in members:
            unlock(member)
        home, self._tilts = rig.home(), rig.is_vehicle
        ground = specs.read_vehicle(scene, rig, depsgraph).ground if rig.is_vehicle else 0.0
        footing = Matrix.LocRotScale(home @ Vector((0.0, 0.0, ground)), home.to_quaternion(), None)
        free = [member for member in members if member.parent not in members]
        self.heading: float = home.to_euler().z
        self._from_footing = {member.name: footing.inverted() @ member.matrix_world for member in free}
        self._before = {member.name: member.matrix_basis.copy() for member in free}

    def stand(self, scene: Scene, world: World, location: Vector, rotation: Euler) -> None:
        footing = standing_on(world, scene.unit_settings.scale_length, location, rotation, self._tilts)
        for name, matrix in self._from_footing.items():
            scene.objects[name].matrix_world = footing @ matrix

    def put_back(self, scene: Scene) -> None:
        for name, matrix in self._before.items():
            scene.objects[name].matrix_basis = matrix
