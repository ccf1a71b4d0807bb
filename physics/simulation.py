"""The one owner of time: it steps all bodies together."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from . import checks
from .character import Character, CharacterControls
from .character.crowd import Crowd
from .checks import Numbers
from .collision import World
from .dynamics.body_shape import BodyShape
from .dynamics.constraint import Constraint
from .dynamics.impact import Impact, ImpactLog
from .dynamics.islands import connected_groups
from .dynamics.joint import BallJoint
from .dynamics.kinematic_body import KinematicBody
from .dynamics.near_pairs import near_pairs
from .dynamics.pair_collider import PairCollider
from .dynamics.rigid_body import RigidBody
from .encounters import Encounters
from .snapshot import Snapshot, Stateful
from .traffic import ObstacleBox, Traffic
from .vectors import UP, Vec3, add_scaled, dot, length, sub
from .vehicle import Controls, Vehicle
from .vehicle.hitch import JOINTS, Hitch, head_of, hitches_behind
from .vehicle.vehicle import COASTING, advance_together

Body = Vehicle | Character | KinematicBody
B = TypeVar("B", bound=Body)

STANDING = CharacterControls()


class Simulation(Stateful):
    """Before each step, the caller poses moving scenery as it will stand at the end of that step."""

    def __init__(self, world: World) -> None:
        if not isinstance(world, World):
            raise ValueError(f"world must be a World, not {world!r}")
        self.world = world
        self.time = 0.0  # s
        self.impacts: list[Impact] = []  # of the last step
        # Of the last step: each guided vehicle that is inside a body which gives way no more than it does.
        self.guided_through: list[tuple[Vehicle, Body]] = []
        self.traffic: Traffic | None = None
        self._vehicles: list[Vehicle] = []
        self._characters: list[Character] = []
        self._kinematic: list[KinematicBody] = []
        self._constraints: list[Constraint] = []
        self._colliding: set[Body] = set()
        self._pairs: dict[tuple[BodyShape, BodyShape], PairCollider] = {}
        self._crowd, self._encounters = Crowd(), Encounters()
        self._restarts: dict[Vehicle, int] = {}

    @property
    def passing_through(self) -> list[tuple[object, object]]:
        """The bodies that are too deep in each other to be pushed apart, and so ignore each other."""
        pairs = (collider.pair for collider in self._pairs.values() if collider.is_ignored)
        return [
            *((pair.first.owner, pair.second.owner) for pair in pairs),
            *((character, shape.body.owner) for character, shape in self._encounters.ignored),
            *self._crowd.passing_through,
        ]

    def add(self, body: B, collide_with_rigs: bool = True) -> B:
        """Takes in a vehicle or a character, and gives it back. Two bodies meet if both collide with rigs."""
        if not isinstance(body, Body):
            raise ValueError(f"body must be a Vehicle or a Character, not {body!r}")
        if not isinstance(body, KinematicBody) and body.world is not self.world:
            raise ValueError("body must be in the simulation's own world")
        if body in (*self._vehicles, *self._characters, *self._kinematic):
            raise ValueError("body is in the simulation already")
        if isinstance(body, Vehicle):
            self._vehicles.append(body)
        elif isinstance(body, Character):
            self._characters.append(body)
        else:
            self._kinematic.append(body)
        if collide_with_rigs:
            self._colliding.add(body)
        return body

    def add_traffic(self, traffic: Traffic) -> Traffic:
        """Sets background cars going among the bodies as they stand, and gives them back."""
        if not isinstance(traffic, Traffic) or traffic.world is not self.world:
            raise ValueError(f"traffic must be a Traffic in the simulation's own world, not {traffic!r}")
        if self.traffic:
            raise ValueError("traffic is in the simulation already. One Traffic holds all cars")
        self.traffic = traffic
        traffic.start(self._obstacles(), self.time)
        return traffic

    def remove(self, body: Body) -> None:
        """Takes a body out, with its constraints."""
        kinds: tuple[list[Any], ...] = (self._vehicles, self._characters, self._kinematic)
        if not any(body in kind for kind in kinds):
            raise ValueError(f"body {body!r} is not in this simulation")
        next(kind for kind in kinds if body in kind).remove(body)
        self._colliding.discard(body)
        for constraint in [each for each in self._constraints if body in _owners(each.bodies)]:
            self.remove_constraint(constraint)

    def hitch(self, tractor: Vehicle, trailer: Vehicle, point: Numbers, kind: str = "BALL") -> BallJoint:
        """Joins two vehicles at a `point` of the world, as they stand now, by a BALL or a FIFTH_WHEEL."""
        if kind not in JOINTS:
            raise ValueError(f"kind must be one of {', '.join(JOINTS)}, not {kind!r}")
        for name, vehicle in (("tractor", tractor), ("trailer", trailer)):
            if vehicle not in self._vehicles:
                raise ValueError(f"{name} must be a vehicle of this simulation, not {vehicle!r}")
        if trailer.towed_by or head_of(tractor) is trailer:
            raise ValueError("trailer must not be the tractor or what tows it, or be hitched already")
        joint = Hitch(tractor, trailer, checks.vector("point", point), kind).joint
        self.add_constraint(joint)
        return joint

    def add_constraint(self, constraint: Constraint) -> None:
        if not {vehicle.chassis.body for vehicle in self._vehicles}.issuperset(constraint.bodies):
            raise ValueError("constraint must be on bodies of this simulation")
        self._constraints.append(constraint)

    def remove_constraint(self, constraint: Constraint) -> None:
        """Given what `hitch` returned, it unhitches the trailer, which drops onto its legs."""
        self._constraints.remove(constraint)
        for owner in _owners(constraint.bodies):
            if owner.towed_by and owner.towed_by.joint is constraint:
                owner.towed_by.release()

    def step(self, dt: float, controls: Mapping[Any, Controls | CharacterControls] | None = None) -> None:
        """Advances by `dt`. A body that `controls` leaves out gets no input."""
        dt = checks.time_step(dt)
        driving, walking = self._checked(controls or {})
        log = ImpactLog()
        for vehicle in self._vehicles:
            vehicle.chassis.controls = driving.get(vehicle, COASTING)
        for vehicle in self._vehicles:
            for hitch in hitches_behind(vehicle) if vehicle.tows and not vehicle.towed_by else ():
                hitch.pass_on_brakes()
        if self.traffic:
            self._step_traffic(self.traffic, dt)
        self._find_pairs(dt)
        for island in self._islands():
            bodies = {vehicle.chassis.body for vehicle in island}
            constraints = [each for each in self._constraints if not bodies.isdisjoint(each.bodies)]
            pairs = [each for each in self._pairs.values() if not bodies.isdisjoint(each.pair.bodies)]
            advance_together(island, dt, constraints, pairs, log)
        if self._characters:
            self._step_characters(dt, walking, log)
        self.impacts = log.summed()
        self.time += dt

    def snapshot(self, *others: object) -> Snapshot:
        """The state of all bodies, and of `others` that belong with them. The world is the caller's."""
        return Snapshot((self, *others))

    def restore(self, state: Snapshot) -> None:
        """Goes back to a snapshot, in the same objects. It then goes on bit for bit, any number of times."""
        if not isinstance(state, Snapshot) or state.roots[0] is not self:
            raise ValueError("state must be a snapshot of this simulation")
        state.restore()
        for shape in self._shapes():
            shape.restore_collider()

    def _checked(
        self, controls: Mapping[Any, Controls | CharacterControls]
    ) -> tuple[dict[Body, Controls], dict[Body, CharacterControls]]:
        if not isinstance(controls, Mapping):
            raise ValueError(f"controls must map each body to its controls, not {controls!r}")
        driving: dict[Body, Controls] = {}
        walking: dict[Body, CharacterControls] = {}
        for body, given in controls.items():
            if isinstance(given, Controls) and body in self._vehicles:
                driving[body] = given
            elif isinstance(given, CharacterControls) and body in self._characters:
                walking[body] = given
            else:
                raise ValueError(
                    "controls must give Controls to this simulation's vehicles and CharacterControls to its "
                    f"characters, not {given!r} to {body!r}"
                )
        return driving, walking

    def _step_traffic(self, traffic: Traffic, dt: float) -> None:
        """It comes first and gives way to no push. Only a car that is near a body is a body itself."""
        before = traffic.near_bodies
        traffic.step(dt, self._obstacles())
        after = traffic.near_bodies
        for body in before:
            if body not in after:
                self.remove(body)
        for body in after:
            if body not in before:
                self.add(body)

    def _obstacles(self) -> list[ObstacleBox]:
        """What traffic brakes for."""
        meeting = self._colliding.difference(self.traffic.near_bodies if self.traffic else ())
        return [
            *(ObstacleBox.of_shape(shape) for shape in self._shapes() if shape.body.owner in meeting),
            *(
                ObstacleBox.upright(each.position, each.spec.radius, each.height, each.velocity)
                for each in self._characters
                if each in meeting
            ),
        ]

    def _step_characters(self, dt: float, controls: Mapping[Body, CharacterControls], log: ImpactLog) -> None:
        """They come last and push back on no vehicle, since a person does not stop a truck."""
        meeting = [each for each in self._characters if each in self._colliding]
        moves = {each: (*controls.get(each, STANDING).move, 0.0) for each in self._characters}
        if meeting:
            shapes = [shape for shape in self._shapes() if shape.body.owner in self._colliding]
            near = {
                each: [shape for shape in shapes if _can_reach(each, moves[each], shape, dt)]
                for each in meeting
            }
            near = self._encounters.among(near)
            for shape in dict.fromkeys(shape for own in near.values() for shape in own):
                # The collider then has the step's start for its previous pose.
                shape.pose_collider(-dt)
                shape.pose_collider()
            for character, own in near.items():
                character.meet([shape.cache for shape in own])
            moves |= self._crowd.steer(meeting, moves, dt)
        for character in self._characters:
            given, velocity = controls.get(character, STANDING), character.velocity
            character.step(dt, moves[character][:2], given.jump, given.crouch)
            for hit in character.rig_pushes:
                speed = max(dot(sub(hit.collider.velocity_at(hit.point), velocity), hit.normal), 0.0)
                log.add(Impact(character, hit.collider.data.owner, hit.point, hit.normal, 0.0, speed))
        self._crowd.separate()

    def _shapes(self) -> list[BodyShape]:
        return [*(each.chassis.shape for each in self._vehicles), *(each.shape for each in self._kinematic)]

    def _joints(self) -> list[list[Any]]:
        return [_owners(constraint.bodies) for constraint in self._constraints]

    def _find_pairs(self, dt: float) -> None:
        """Keeps a collider for each two bodies that can touch in this step, and tells wheels of them."""
        for body in self._kinematic:
            body.seek(dt)
        joints = {frozenset(_owners(each.bodies)): each for each in self._constraints}
        placed = {each for each in self._vehicles if self._restarts.get(each) != each.chassis.restarts}
        shapes, earlier, self._pairs = self._shapes(), self._pairs, {}
        neighbours: dict[object, list[BodyShape]] = {}
        self.guided_through = []
        for i, j in sorted(near_pairs(shapes, dt)):
            key = first, second = shapes[i], shapes[j]
            one, other = owners = _owners((first.body, second.body))
            joint = joints.get(frozenset(owners))
            jointed = joint is not None
            if not ((jointed or self._colliding.issuperset(owners)) and _can_collide(one, other)):
                continue
            if first.body.is_guided and second.body.is_guided:  # Nothing can hold the two apart.
                if not jointed and PairCollider(first, second, 0.0).is_ignored:
                    self.guided_through.append((one, other))
                continue
            pair = earlier.get(key) if placed.isdisjoint(owners) else None
            if pair is None or pair.jointed != jointed:
                swing = joint.free_swing if isinstance(joint, BallJoint) else 0.0
                pair = PairCollider(first, second, length(self.world.gravity), jointed, swing)
            self._pairs[key] = pair
            if not (jointed or pair.is_ignored):
                neighbours.setdefault(one, []).append(second)
                neighbours.setdefault(other, []).append(first)
        for vehicle in self._vehicles:
            vehicle.chassis.neighbours = neighbours.get(vehicle, ())
            if vehicle in placed:
                self._restarts[vehicle] = vehicle.chassis.restarts
                if vehicle in neighbours:
                    vehicle.chassis.land_on_neighbours()
        for body in self._kinematic:
            body.seek(0.0)

    def _islands(self) -> list[list[Vehicle]]:
        """A kinematic body gives way to nothing, so it joins no two vehicles."""
        if not (self._pairs or self._constraints):
            return [[vehicle] for vehicle in self._vehicles]
        touching = (_owners(collider.pair.bodies) for collider in self._pairs.values())
        links = [link for link in touching if all(isinstance(owner, Vehicle) for owner in link)]
        return connected_groups(self._vehicles, self._joints() + links)


def _owners(bodies: Iterable[RigidBody]) -> list[Any]:
    return [body.owner for body in bodies]


def _can_reach(character: Character, move: Vec3, shape: BodyShape, dt: float) -> bool:
    """Looks two steps ahead, so that a character knows a body's pose from before it is touched."""
    travel = 2 * (shape.top_speed + length(character.velocity) + length(move)) * dt
    return (
        shape.gap_to_point(add_scaled(character.position, UP, character.height / 2))
        < character.height + travel
    )


def _can_collide(one: Body, other: Body) -> bool:
    """Vehicles come first."""
    return isinstance(one, Vehicle) and (not isinstance(other, KinematicBody) or other.stops_vehicles)
