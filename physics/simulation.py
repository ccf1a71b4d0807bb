"""The one owner of time: it steps all bodies together."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

from . import checks
from .character import Character, CharacterControls
from .checks import Numbers
from .collision import World
from .crowd import Crowd
from .dynamics.body_shape import BodyShape
from .dynamics.constraint import Constraint
from .dynamics.impact import Impact, ImpactLog
from .dynamics.islands import connected_groups, near_pairs
from .dynamics.joint import BallJoint
from .dynamics.kinematic_body import KinematicBody
from .dynamics.pair_collider import PairCollider
from .dynamics.rigid_body import RigidBody
from .encounters import STANDING, Encounters
from .path import Follower, Mark
from .path.factory import Points, make_follower
from .path.reaction import CRASH, HANDS_OFF
from .snapshot import Snapshot, Stateful
from .traffic import ObstacleBox, Traffic
from .vectors import length
from .vehicle import Controls, SimulationError, Vehicle
from .vehicle.coupling import JOINTS, couple, uncouple
from .vehicle.vehicle import COASTING, advance_together, head_of, hitches_behind

Body = Vehicle | Character | KinematicBody
B = TypeVar("B", bound=Body)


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
        self.crowd: Crowd | None = None
        self._vehicles: list[Vehicle] = []
        self._characters: list[Character] = []
        self._kinematic: list[KinematicBody] = []
        self._constraints: list[Constraint] = []
        self._colliding: set[Body] = set()
        self._pairs: dict[tuple[BodyShape, BodyShape], PairCollider] = {}
        self._followers: dict[Body, Follower] = {}
        self._encounters = Encounters()
        self._restarts: dict[Vehicle, int] = {}

    @property
    def passing_through(self) -> list[tuple[object, object]]:
        """The bodies that are too deep in each other to be pushed apart, and so ignore each other."""
        pairs = (collider.pair for collider in self._pairs.values() if collider.is_ignored)
        return [
            *((pair.first.owner, pair.second.owner) for pair in pairs),
            *self._encounters.passing_through,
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
        if self.crowd:
            self.crowd.turns.join(traffic.flow)
        return traffic

    def add_crowd(self, crowd: Crowd) -> Crowd:
        """Sets background people going, and gives them back. The traffic stops at their crossings."""
        if not isinstance(crowd, Crowd) or crowd.pavements.world is not self.world:
            raise ValueError(f"crowd must be a Crowd in the simulation's own world, not {crowd!r}")
        if self.crowd:
            raise ValueError("crowd is in the simulation already. One Crowd holds all people")
        self.crowd = crowd
        crowd.start(self.time)
        if self.traffic:
            crowd.turns.join(self.traffic.flow)
        return crowd

    def follow(
        self,
        body: Vehicle | Character,
        points: Points,
        speed: float,
        marks: Sequence[Mark] = (),
        guided: bool = False,
        **options: Any,
    ) -> Follower:
        """Steers a body along a line in every step from now on. The `options` are `make_follower`'s."""
        if not (isinstance(body, Vehicle | Character) and body in (*self._vehicles, *self._characters)):
            raise ValueError(f"body must be a vehicle or a character of this simulation, not {body!r}")
        if body in self._followers:
            raise ValueError("body follows a path already. Call unfollow first")
        follower = make_follower(body, points, speed, marks, guided, **options)
        self.resume_following(body, follower)
        return follower

    def resume_following(self, body: Body, follower: Follower) -> None:
        """Gives a body back the follower that `unfollow` took from it."""
        self._followers[body] = follower
        self._constraints += follower.guides

    def unfollow(self, body: Body) -> None:
        """Leaves a body to its own controls, at the speed that it has."""
        if not (isinstance(body, Body) and body in self._followers):
            raise ValueError(f"body {body!r} follows no path in this simulation")
        follower = self._followers.pop(body)
        follower.release()
        self._constraints = [each for each in self._constraints if each not in follower.guides]

    def remove(self, body: Body) -> None:
        """Takes a body out, with its follower and its constraints."""
        kinds: tuple[list[Any], ...] = (self._vehicles, self._characters, self._kinematic)
        if not any(body in kind for kind in kinds):
            raise ValueError(f"body {body!r} is not in this simulation")
        if body in self._followers:
            self.unfollow(body)
        elif isinstance(body, Vehicle):
            self._refuse_following(body)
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
        self._refuse_following(tractor, trailer)
        joint = couple(tractor, trailer, checks.vector("point", point), kind).joint
        self.add_constraint(joint)
        return joint

    def add_constraint(self, constraint: Constraint) -> None:
        if not {vehicle.chassis.body for vehicle in self._vehicles}.issuperset(constraint.bodies):
            raise ValueError("constraint must be on bodies of this simulation")
        self._constraints.append(constraint)

    def remove_constraint(self, constraint: Constraint) -> None:
        """Given what `hitch` returned, it unhitches the trailer, which drops onto its legs."""
        hitches = (owner.towed_by for owner in _owners(constraint.bodies))
        hitch = next((each for each in hitches if each and each.joint is constraint), None)
        if hitch:
            self._refuse_following(hitch.tractor)
        self._constraints.remove(constraint)
        if hitch:
            uncouple(hitch)

    def step(self, dt: float, controls: Mapping[Any, Controls | CharacterControls] | None = None) -> None:
        """Advances by `dt`. A body that `controls` leaves out gets no input but its follower's."""
        dt = checks.time_step(dt)
        driving, walking = self._checked(controls or {})
        self._ask_followers(dt, driving, walking)
        log = ImpactLog()
        if self.traffic:
            self._step_traffic(self.traffic, dt)
        while self._free_the_struck(self._find_pairs(dt), dt):
            pass
        wrecks = self.traffic.wrecks.values() if self.traffic else ()
        for wreck in wrecks:
            driving.setdefault(wreck.vehicle, wreck.controls())
        for vehicle in self._vehicles:
            vehicle.chassis.controls = driving.get(vehicle, COASTING)
        for vehicle in self._vehicles:
            for hitch in hitches_behind(vehicle) if vehicle.tows and not vehicle.towed_by else ():
                hitch.pass_on_brakes()
        for island in self._islands():
            bodies = {vehicle.chassis.body for vehicle in island}
            constraints = [each for each in self._constraints if not bodies.isdisjoint(each.bodies)]
            pairs = [each for each in self._pairs.values() if not bodies.isdisjoint(each.pair.bodies)]
            advance_together(island, dt, constraints, pairs, log)
        if self._characters:
            shapes = [shape for shape in self._shapes() if shape.body.owner in self._colliding]
            self._encounters.step(dt, self._characters, self._colliding, shapes, walking, log)
        if self.crowd:
            self.crowd.step(dt, self._obstacles)
        for wreck in wrecks:
            wreck.end_step(dt)
        self.impacts = log.summed()
        self._startle_drivers()
        self.time += dt

    def step_alone(self, body: Vehicle | Character, dt: float, controls: Any) -> None:
        """Advances one body and its trailers, while time stands still for all else."""
        alone = Simulation(self.world)
        alone.add(body)
        for hitch in hitches_behind(body) if isinstance(body, Vehicle) else ():
            alone.add(hitch.trailer)
            alone.add_constraint(hitch.joint)
        if body in self._followers:
            alone.resume_following(body, self._followers[body])
        alone.step(dt, {body: controls})

    def snapshot(self, *others: object) -> Snapshot:
        """The state of all bodies and followers, and of `others`. It does not hold the world."""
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

    def _refuse_following(self, *vehicles: Vehicle) -> None:
        """A driver plans for the trailers that it sets off with."""
        if any(head_of(vehicle) in self._followers for vehicle in vehicles):
            raise ValueError("trailers cannot change while their tractor follows a path. Call unfollow first")

    def _ask_followers(self, dt: float, driving: dict[Body, Any], walking: dict[Body, Any]) -> None:
        """Replaces the controls of each body that follows a path by its follower's, which include them."""
        for body, follower in self._followers.items():
            controls, idle = (driving, COASTING) if isinstance(body, Vehicle) else (walking, STANDING)
            try:
                own, reaction = controls.get(body, idle), follower.reaction
                follower.guided = follower.guided and reaction.hit_at is None
                controls[body] = follower.command(dt, HANDS_OFF if reaction.has_given_up else own)
                if isinstance(body, Vehicle):
                    controls[body] = reaction.controls(body, follower.time, controls[body], own)
            except ValueError as error:
                failure = SimulationError(str(error))
                failure.bodies = (body,)
                raise failure from error

    def _follower_of(self, body: object) -> Follower | None:
        """What steers a vehicle, or the head of its combination."""
        return self._followers.get(head_of(body)) if isinstance(body, Vehicle) else None

    def _gives_way(self, body: Body) -> bool:
        """Whether a touch would free a body from its lane or its path."""
        if follower := self._follower_of(body):
            return follower.reaction.is_armed
        return bool(self.traffic and body in self.traffic.near_bodies)

    def _free_the_struck(self, struck: list[Body], dt: float) -> bool:
        """It comes before the hit is solved, so that both bodies meet it with their own masses."""
        armed = (body for body in self._followers if self._gives_way(body))
        struck += [body for body in armed if isinstance(body, Vehicle) and _meets_wall(body, dt)]
        for body in dict.fromkeys(struck):
            if follower := self._follower_of(body):
                follower.reaction.begin(follower.time)
                follower.release()
            elif self.traffic and isinstance(body, KinematicBody):
                self.remove(body)
                vehicle = self.add(self.traffic.wreck(body, dt).vehicle)
                self._restarts[vehicle] = vehicle.chassis.restarts
        return bool(struck)

    def _startle_drivers(self) -> None:
        for impact in self.impacts:
            pair = impact.body, impact.other
            if impact.speed > CRASH and all(isinstance(each, Vehicle | KinematicBody) for each in pair):
                one, other = map(self._follower_of, pair)
                for follower in (one, other):
                    if follower and one is not other and not follower.guided:
                        follower.reaction.begin(follower.time, on_purpose=False)

    def _step_traffic(self, traffic: Traffic, dt: float) -> None:
        """Traffic moves before the bodies. Only its cars near a body become bodies."""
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
        """What traffic brakes for, and a crowd makes way for."""
        meeting = self._colliding.difference(self.traffic.near_bodies if self.traffic else ())
        return [
            *(ObstacleBox.of_shape(shape) for shape in self._shapes() if shape.body.owner in meeting),
            *(
                ObstacleBox.upright(each.position, each.spec.radius, each.height, each.velocity)
                for each in self._characters
                if each in meeting
            ),
        ]

    def _shapes(self) -> list[BodyShape]:
        return [*(each.chassis.shape for each in self._vehicles), *(each.shape for each in self._kinematic)]

    def _joints(self) -> list[list[Any]]:
        return [_owners(constraint.bodies) for constraint in self._constraints]

    def _find_pairs(self, dt: float) -> list[Body]:
        """Keeps a collider for each two bodies that can touch in this step, and tells wheels of them.

        Returns the bodies that will be touched, and that give way to that.
        """
        struck: list[Body] = []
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
            frail = [] if jointed else list(filter(self._gives_way, owners))
            if first.body.is_guided and second.body.is_guided:  # Nothing can hold the two apart.
                if not jointed and (trial := PairCollider(first, second, 0.0)).is_ignored:
                    self.guided_through.append((one, other))
                elif frail and trial.will_touch(dt):
                    struck += frail
                continue
            pair = earlier.get(key) if placed.isdisjoint(owners) else None
            if pair is None or pair.jointed != jointed:
                swing = joint.free_swing if isinstance(joint, BallJoint) else 0.0
                pair = PairCollider(first, second, length(self.world.gravity), jointed, swing)
            self._pairs[key] = pair
            struck += frail if frail and pair.will_touch(dt) else ()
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
        return struck

    def _islands(self) -> list[list[Vehicle]]:
        """A kinematic body gives way to nothing, so it joins no two vehicles."""
        if len(self._vehicles) < 2 or not (self._pairs or self._constraints):
            return [[vehicle] for vehicle in self._vehicles]
        touching = (_owners(collider.pair.bodies) for collider in self._pairs.values())
        links = [link for link in touching if all(isinstance(owner, Vehicle) for owner in link)]
        return connected_groups(self._vehicles, self._joints() + links)


def _owners(bodies: Iterable[RigidBody]) -> list[Any]:
    return [body.owner for body in bodies]


def _meets_wall(vehicle: Vehicle, dt: float) -> bool:
    """Whether it is about to crash into scenery that its guide would take it through."""
    body, hull = vehicle.chassis.body, vehicle.chassis.hull
    if not body.is_guided or hull.is_clear(dt, 0.0):
        return False
    body.is_guided = False
    hard = [each for each in hull.contacts(dt, 0.0) if each.depth_after(dt) > max(CRASH * dt - each.gap, 0.0)]
    body.is_guided = True
    return any(body.passes_through(each.rows[0].direction) for each in hard)


def _can_collide(one: Body, other: Body) -> bool:
    """Shapes are listed with the vehicles first, so if `one` is no vehicle, neither is `other`."""
    return isinstance(one, Vehicle) and (not isinstance(other, KinematicBody) or other.stops_vehicles)
