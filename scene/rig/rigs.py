"""Finds the objects of a rig, and where they stand at rest."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from bpy.types import Object, PoseBone, Scene
from mathutils import Matrix, Quaternion

from ..blender.evaluation import unless_deleted
from ..blender.hierarchy import all_attached, all_below, attachment, children_of, collections_of, holder_of
from ..errors import SceneError
from ..notes import Kind, Note

FORMAT_VERSION = 3  # of what a file stores; `scene/versioning/` migrates older ones
START_ROLES = ("VEHICLE", "CHARACTER")
_UNEVEN_SCALE = 1e-3  # the share by which axes may differ: float32 matrices and importers are no better


@dataclass(frozen=True)
class Rig:
    """The objects of one vehicle or character. Undo frees objects, so look a rig up again each time."""

    start: Object
    body: Object
    wheels: tuple[Object, ...]  # in name order; a simulation has its own
    followers: tuple[Object, ...]  # they travel and steer with a wheel, and do not spin
    steering_wheel: Object | None = None  # It turns about its own X.
    shadows: tuple[Object, ...] = ()  # They stay flat on the road.
    fork: Object | None = None  # It turns about its own Z, and the front wheel with it.
    cranks: tuple[Object, ...] = ()  # a bicycle's, which turn about their own X, and then their pedals
    # The start's world matrix at the first frame, where the scene is at another.
    first_matrix: Matrix | None = field(default=None, compare=False)

    @classmethod
    def of(cls, start: Object) -> "Rig":
        check_format(start)
        if start.wheelcaster.role == "BODY":
            raise SceneError(f'"{start.name}" has lost its start object. Undo, or use Remove Rig on it.')
        bodies = [child for child in children_of(start) if _is_present(child, "BODY")]
        if not bodies:
            raise SceneError(
                f'"{start.name}" has no child with the role Body, and needs exactly one. Give it one, or '
                "use Remove Rig on it."
            )
        if len(bodies) > 1:
            raise SceneError(
                f'"{start.name}" has {len(bodies)} children with the role Body. It needs exactly one.'
            )
        parts = sorted(descendants(bodies[0]), key=lambda part: part.name)
        wheels = [part for part in parts if _is_present(part, "WHEEL")]
        if start.wheelcaster.role == "CHARACTER":
            wheels = []
        followers = [part for part in parts if part.wheelcaster.steers_with in wheels and part not in wheels]
        shadows = [part for part in parts if wheels and part.wheelcaster.rigging.lies_flat]

        def turning(pivot: Object | None, *taken: Object | None) -> Object | None:
            is_free = pivot in parts and pivot not in (*wheels, *followers, *taken)
            return pivot if wheels and pivot and is_free and collections_of(pivot) else None

        carrier = turning(start.wheelcaster.steering_wheel)
        fork = turning(start.wheelcaster.fork, carrier)
        axle = turning(start.wheelcaster.riding.cranks, carrier, fork)
        pedals = (part for part in parts if part.parent == axle and part.wheelcaster.rigging.is_joint)
        cranks = (axle, *pedals) if axle else ()
        return cls(start, bodies[0], tuple(wheels), tuple(followers), carrier, tuple(shadows), fork, cranks)

    @property
    def is_vehicle(self) -> bool:
        return self.start.wheelcaster.role == "VEHICLE"

    @property
    def is_two_wheeler(self) -> bool:
        if len(self.wheels) != 2:
            return False
        one, other = (self.in_body(wheel).translation for wheel in self.wheels)
        return bool(abs(one.x - other.x) < abs(one.y - other.y))

    @property
    def ground(self) -> float:
        """The height of a vehicle's lowest tread at rest, in the body's frame."""
        hubs = ((self.in_body(wheel), wheel.wheelcaster.radius) for wheel in self.wheels)
        return min((hub.translation.z - radius * hub.median_scale for hub, radius in hubs), default=0.0)

    @property
    def moving(self) -> tuple[Object, ...]:
        """The objects that a bake keys."""
        pivots = filter(None, [self.steering_wheel, self.fork])
        return (self.body, *self.wheels, *self.followers, *self.shadows, *pivots, *self.cranks)

    @property
    def is_baked(self) -> bool:
        return self.body.wheelcaster.rest.held

    def left_behind(self) -> list[Note]:
        """Notes on models and casters that hang under the start, where the user will have meant the body.

        Skid marks and the like belong there, and are known by not colliding.
        """
        return [
            Note(
                f'"{child.name}" stays where it is. To take it along, parent it to "{self.body.name}".',
                Kind.SETUP,
                child,
            )
            for child in self.start.children
            if child != self.body and child.type in ("MESH", "ARMATURE") and child.wheelcaster.collide
        ]

    def home(self) -> Matrix:
        """The body's world matrix at rest, in Blender units. A rig that carries it is at rest too."""
        matrix = self.first_matrix or self.start.matrix_world
        if carrier := find_start(find_role(self.start.parent, "BODY")):
            rig = Rig.of(carrier)
            matrix = rig.home() @ rig.in_body(self.start)
        return matrix @ self.body.matrix_parent_inverse @ rest_basis(self.body)

    def parent_in_body(self, part: Object) -> Matrix:
        """Takes a part's own location, rotation and scale into the body's frame.

        It is built from local matrices, since world matrices would bring in the rounding of an earlier bake.
        """
        above = Matrix() if part.parent == self.body else self.in_body(part.parent)
        return above @ part.matrix_parent_inverse

    def in_body(self, part: Object) -> Matrix:
        """A part's matrix at rest, in the body's frame."""
        if part == self.body:
            return Matrix()
        keyed = part in self.moving
        if not keyed and (part.parent_type != "OBJECT" or part.constraints):
            holder, child_of = holder_of(part), attachment(part)
            if child_of and not child_of.subtarget and len(part.constraints) == 1:
                return self.in_body(holder) @ child_of.inverse_matrix @ part.matrix_basis
            return self.in_body(holder) @ holder.matrix_world.inverted_safe() @ part.matrix_world
        return self.parent_in_body(part) @ (rest_basis(part) if keyed else part.matrix_basis)


def find_role(obj: Object | None, *roles: str) -> Object | None:
    """The object itself or the nearest above it that has one of these roles."""
    while obj is not None and obj.wheelcaster.role not in roles:
        obj = obj.parent
    return obj


def find_start(obj: Object | None) -> Object | None:
    """The start object of the rig that an object belongs to."""
    return find_role(obj, *START_ROLES)


def holders(obj: Object | None) -> list[Object]:
    """An object and all that it hangs from, by parents or by Child Of, up to the first start object."""
    chain: list[Object] = []
    while obj is not None and obj not in chain:
        chain.append(obj)
        obj = None if obj.wheelcaster.role in START_ROLES else holder_of(obj)
    return chain


def model_start(obj: Object) -> Object | None:
    """As `find_start`, but a part that is fixed to a rig by Child Of belongs to it too."""
    top = holders(obj)[-1]
    return top if top.wheelcaster.role in START_ROLES else None


def attached_to(holder: Object) -> list[Object]:
    """What hangs from a part of a rig by way of a Child Of constraint, and is in no rig itself."""
    loose = (obj for obj in all_attached() if not find_start(obj) and unless_deleted(obj))
    return [obj for obj in loose if holder in holders(obj)]


def starts_in(scene: Scene) -> list[Object]:
    return sorted(
        (obj for obj in scene.objects if obj.wheelcaster.role in START_ROLES), key=lambda obj: obj.name
    )


def roots_in(scene: Scene) -> list[Object]:
    """The start objects, and then the bodies whose start was deleted, which a bake reports as broken."""
    starts = starts_in(scene)
    bodies = (obj for obj in scene.objects if obj.wheelcaster.role == "BODY")
    present = set(starts)
    strays = (body for body in bodies if find_start(body) not in present)
    return [*starts, *(body for body in strays if not unless_deleted(find_start(body)))]


def _is_present(obj: Object, role: str) -> bool:
    return obj.wheelcaster.role == role and unless_deleted(obj) is not None


def descendants(obj: Object) -> Iterator[Object]:
    """All below an object, but for other rigs that ride on it."""
    start = find_start(obj)
    return (part for part in all_below(obj) if find_start(part) == start)


def own_rotation(obj: Object) -> Quaternion:
    if obj.rotation_mode == "QUATERNION":
        return obj.rotation_quaternion.normalized()
    if obj.rotation_mode == "AXIS_ANGLE":
        return Quaternion(obj.rotation_axis_angle[1:], obj.rotation_axis_angle[0])
    return obj.rotation_euler.to_quaternion()


def rotation_path(owner: Object | PoseBone) -> str:
    """Names the property that holds the rotation, in the owner's rotation mode."""
    paths = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
    return paths.get(owner.rotation_mode, "rotation_euler")


def rest_basis(obj: Object) -> Matrix:
    """An object's own transform without a bake, and without the offsets in its delta transform."""
    rest = obj.wheelcaster.rest
    if rest.held:
        return Matrix.LocRotScale(rest.location, rest.rotation.normalized(), obj.scale)
    return Matrix.LocRotScale(obj.location, own_rotation(obj), obj.scale)


def uniform_scale(obj: Object, matrix: Matrix) -> float:
    """The scale in a matrix of an object, which must be the same along every axis."""
    x, y, z = matrix.to_3x3().col
    size = (x.length + y.length + z.length) / 3
    if not size or not x.cross(y).dot(z) > 0:
        fault = "negative or zero"
    elif max(abs(axis.length / size - 1) for axis in (x, y, z)) > _UNEVEN_SCALE or (
        max(abs(x.dot(y)), abs(y.dot(z)), abs(z.dot(x))) > _UNEVEN_SCALE * size**2
    ):
        fault = "uneven"
    else:
        return size
    raise SceneError(
        f'"{obj.name}" has {fault} scale. Give it and its parents the same positive scale on every axis.'
    )


def check_format(start: Object) -> None:
    if (stored := start.wheelcaster.format_version) > FORMAT_VERSION:
        raise SceneError(
            f'"{start.name}" was made by a newer Wheelcaster, in format {stored}. This one reads up to '
            f"format {FORMAT_VERSION}. Update Wheelcaster. The baked keys play as they are."
        )
