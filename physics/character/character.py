"""The character's state, and the step that runs its three phases."""

from collections.abc import Sequence
from math import ceil, hypot, inf

from .. import checks
from ..checks import Numbers
from ..collision import Collider, Hit, World
from ..collision.cache.body_cache import BodyCache
from ..collision.limits import MAX_COORDINATE
from ..snapshot import Stateful
from ..vectors import UP, ZERO, Vec3, add, add_scaled, from_rotation_vector, length, rotate, scale, sub, unit
from . import movement, platforms, resolution
from .ground import Ground, Support, find_support, probe
from .obstacles import Obstacle, find_ledge, find_obstacle
from .planes import solve
from .platforms import Anchor, PlatformMotion
from .pushback import Pushback, push_out
from .shape import CharacterShape, ContactPlane
from .spec import CharacterSpec
from .tolerances import CEILING, CRUSH, MAX_SPEED, MAX_STRIDES, SETTLE, STRIDE, TOUCH


class Character(Stateful):
    """An upright shape that walks through a `World`. `position` is its feet."""

    contacts: list[Hit]  # These are the surfaces that it met in the last step.
    pushbacks: list[Pushback]  # These moved it in the last step.
    crushed_by: Collider | None  # This mover entered it in the last step, since it had no room to give way.
    rig_pushes: list[Hit]  # Other bodies that it does not stand on pushed it here in the last step.
    gives_way_to: "Character | None" = None  # It veered or stopped for this one in the last step.
    name = ""  # for reports
    _feet: Vec3
    _ground: Anchor | None
    _support: Support | None
    _platform_velocity: Vec3  # m/s. It keeps this velocity after it has left the platform.
    _vertical_speed: float  # m/s. In the air, this is added to the platform's velocity.
    _run: Vec3  # m/s. It has this level velocity of its own, which acceleration brings to that asked for.
    _air_time: float  # s since it walked off the ground. It is infinite after a jump.
    _air_jumps: int  # It has this many left.
    _was_jumping = False

    def __init__(self, world: World, spec: CharacterSpec, position: Numbers) -> None:
        self.world = world
        self.spec = spec
        self.turn = 0.0  # rad. Platforms have turned it this far about Z in all.
        self._ride_offset = ZERO
        self._rigs: list[BodyCache] = []
        self._standing = self._shape = CharacterShape(world, spec, spec.height, self._rigs)
        self._crouched = CharacterShape(world, spec, spec.crouched_height, self._rigs)
        self._crouched.movers = self._standing.movers
        self._start = _checked(position)
        self._safe_pose: tuple[Anchor, CharacterShape] | None = None
        self._place(self._start)

    @property
    def position(self) -> Vec3:
        """The feet. Setting it puts the character there, at rest."""
        return self._feet

    @position.setter
    def position(self, position: Numbers) -> None:
        self._place(_checked(position))

    @property
    def velocity(self) -> Vec3:
        """The velocity in world space, which includes that of a platform. Setting it upward launches it."""
        return self._velocity

    @velocity.setter
    def velocity(self, velocity: Numbers) -> None:
        checked = checks.vector("velocity", velocity)
        checks.number("the speed of velocity", length(checked), 0, MAX_SPEED)
        self._velocity = checked
        x, y, z = sub(self._velocity, self._platform_velocity)
        self._run = (x, y, 0.0)
        if not self._support or z > max(_climb_rate(self._support, self._run), 0.0) + TOUCH:
            self._vertical_speed, self._support, self._ground, self._air_time = z, None, None, inf

    def run_at(self, move: tuple[float, float]) -> None:
        """Gives it this level velocity at once, whatever its acceleration, as keeping to a path needs."""
        self._run = (*move, 0.0)

    @property
    def grounded(self) -> bool:
        return self._support is not None

    @property
    def crouching(self) -> bool:
        return self._shape is self._crouched

    @property
    def height(self) -> float:
        return self._shape.height

    @property
    def shape(self) -> CharacterShape:
        return self._shape

    @property
    def ride(self) -> PlatformMotion:
        """How platforms have carried it, which is what tells its own walk from their motion."""
        walked = add(rotate(from_rotation_vector((0.0, 0.0, -self.turn)), self._feet), self._ride_offset)
        is_carried = self._ground and self._ground.collider in self._shape.movers
        return PlatformMotion(walked, self.turn, self._ground if is_carried else None)

    def probe_ground(self, distance: float | None = None) -> Ground | None:
        """Finds the ground within `distance` below, which is the character's height by default."""
        reach = self.spec.height if distance is None else checks.positive("distance", distance)
        return probe(self._shape, self._feet, reach)

    def obstacle(self, move: Numbers) -> Obstacle | None:
        """Tells what it is pressed against in the horizontal direction of `move`, and how large that is."""
        x, y = checks.numbers("move", move, 2)
        if not (x or y):
            return None
        way, support = unit((x, y, 0.0)), self._support
        ledge = support and find_ledge(
            self._shape, self._feet, support, scale(way, STRIDE * self.spec.radius)
        )
        return find_obstacle(self._shape, self._feet, way) or ledge

    def reset(self) -> None:
        """Returns to the last place where it stood squarely on a floor, or else to its start."""
        if self._safe_pose:
            anchor, self._shape = self._safe_pose
            self._place(anchor.follow(self.spec.radius)[0])
        else:
            self._place(self._start)

    def step(self, dt: float, move: Numbers = (0.0, 0.0), jump: bool = False, crouch: bool = False) -> None:
        """Advances by `dt` seconds. `move` is the wanted horizontal velocity in world space."""
        dt = checks.time_step(dt)
        x, y = checks.numbers("move", move, 2)
        checks.number("the speed of move", hypot(x, y), 0, MAX_SPEED)
        self.contacts, self.pushbacks, self.rig_pushes, self.crushed_by = [], [], [], None
        pushed = self._follow_scenery(dt)
        self._set_crouch(bool(crouch))
        rate = self.spec.acceleration if self._support else self.spec.air_acceleration
        run = self._accelerate((x, y, 0.0), rate, dt)
        if jump and self.spec.jump_speed:
            self._jump(run)
        self._was_jumping = bool(jump)

        start = self._feet
        strides = min(max(ceil(hypot(*run) * dt / (STRIDE * self.spec.radius)), 1), MAX_STRIDES)
        for _ in range(strides):
            if self._support:
                self._walk(self._support, run, dt / strides)
            else:
                self._fly(run, dt / strides)
                self._air_time += dt / strides
        moved = scale(sub(self._feet, start), 1 / dt)
        if rate < inf and hypot(*moved[:2]) < hypot(*run):  # A wall takes the velocity that it has stopped.
            self._run = add(self._run, (moved[0] - run[0], moved[1] - run[1], 0.0))
        self._finish(moved, pushed)

    def meet(self, rigs: Sequence[BodyCache]) -> None:
        """Tells it which other bodies are near in the next step. They move it as scenery does."""
        if rigs or self._rigs:
            self._rigs[:] = rigs
            self._standing.forget_touching()
            self._crouched.forget_touching()

    def nudge(self, move: Vec3) -> None:
        """Shifts it a little along the ground, as far as the scenery allows, with no change of speed."""
        if self._support:
            self._walk(self._support, move, 1.0)
            if self._ground and self._support:
                self._ground = self._anchor_on(self._support)
            else:
                self._ground, self._vertical_speed = None, 0.0
        else:
            self._feet, _ = platforms.move_against_still(self._shape, self._feet, move, None)

    def _anchor_on(self, support: Support) -> Anchor:
        hit = support.contact.hit
        return Anchor(hit.collider, hit.collider.matrix, self._feet, hit.triangle)

    def _all_movers(self) -> list[Collider]:
        return [*self.world.moving, *(collider for rig in self._rigs for collider in rig.world.colliders)]

    def _accelerate(self, wanted: Vec3, rate: float, dt: float) -> Vec3:
        """Brings its velocity toward the one that is wanted. Returns the mean over the step."""
        before, change = self._run, sub(wanted, self._run)
        if rate * dt >= (size := length(change)):
            self._run = wanted
            return add_scaled(wanted, change, -size / (2 * rate * dt)) if 0 < rate < inf else wanted
        self._run = add_scaled(before, change, rate * dt / size)
        return scale(add(before, self._run), 0.5)

    def _jump(self, velocity: Vec3) -> None:
        """A run uphill can rise as fast as a jump, so the jump always beats it by half the jump speed."""
        if support := self._support:
            walls = [(wall.normal, 0.0) for wall in self._shape.touching(self._feet) if not wall.is_floor]
            climb = _climb_rate(support, solve(velocity, walls) or ZERO)
            self._vertical_speed = max(self.spec.jump_speed, climb + self.spec.jump_speed / 2)
        elif self._air_time < self.spec.coyote_time:
            self._vertical_speed = self.spec.jump_speed
        elif self._air_jumps and not self._was_jumping:  # Holding the key must not use them up.
            self._vertical_speed, self._air_jumps = self.spec.jump_speed, self._air_jumps - 1
        self._support, self._air_time = None, inf

    def _walk(self, support: Support, velocity: Vec3, dt: float) -> None:
        shape, start, wish = self._shape, self._feet, scale(velocity, dt)
        if self.spec.max_drop is not None:
            wish = _short_of_ledges(shape, start, support, wish)
        self._air_time, self._air_jumps = 0.0, self.spec.air_jumps
        # 1. Movement
        self._feet, met = movement.walk(shape, start, wish, support)
        # 2. Pushback
        self._push_out()
        # 3. Resolution
        stance = resolution.step_up(shape, start, wish, self._feet, met)
        stance = stance or resolution.stick_to_floor(shape, start, self._feet, support, length(wish))
        self._feet, self._support = stance or (self._feet, None)
        self._vertical_speed = 0.0 if stance else min(_climb_rate(support, velocity), 0.0)
        self._record_contacts(met)

    def _fly(self, velocity: Vec3, dt: float) -> None:
        gravity = self.world.gravity[2]
        wish = scale(velocity, dt)
        # 1. Movement, along the exact parabola
        self._feet, met = movement.fly(
            self._shape, self._feet, wish, (self._vertical_speed + gravity * dt / 2) * dt
        )
        self._vertical_speed += gravity * dt
        # 2. Pushback
        self._push_out()
        # 3. Resolution. It lands only on ground that it touches and is not moving away from.
        for contact in met:
            if contact.normal[2] < CEILING:
                self._vertical_speed = min(
                    self._vertical_speed, _surface_velocity(contact)[2] - self._platform_velocity[2]
                )
        if support := find_support(self._shape, self._feet):
            ground = _surface_velocity(support.contact)
            if self._vertical_speed + self._platform_velocity[2] <= ground[2]:
                self._support, self._vertical_speed, self._platform_velocity = support, 0.0, ground
                self._air_jumps = self.spec.air_jumps
        self._record_contacts(met)

    def _place(self, feet: Vec3) -> None:
        self.contacts, self.pushbacks, self.rig_pushes, self.crushed_by = [], [], [], None
        self._shape.movers.clear()
        self._feet, self._platform_velocity, self._vertical_speed = feet, ZERO, 0.0
        self._run, self._air_time, self._air_jumps = ZERO, inf, self.spec.air_jumps
        self._push_out(placed=True)
        self._support = find_support(self._shape, self._feet)
        if not self._support:
            stance = resolution.drop(self._shape, self._feet, SETTLE * self.spec.radius, 0.0)
            self._feet, self._support = stance or (self._feet, None)
        self._finish(ZERO, ZERO)

    def _follow_scenery(self, dt: float) -> Vec3:
        """Reacts to the colliders that the caller has moved. Returns the velocity that they pushed it at."""
        shape, before = self._shape, self._feet
        self._update_movers()
        if self._platform_velocity != ZERO or (self._ground and self._ground.has_moved):
            walked = self.ride.walked
            self._carry(dt)
            self._ride_offset = add(self._ride_offset, sub(walked, self.ride.walked))
        if not self._rigs and not shape.changed_near(before, self._revision):
            return ZERO
        carried = self._feet
        self._feet, met, self.crushed_by = platforms.push_by_movers(shape, before, carried)
        pushed = sub(self._feet, carried)
        if met:
            self.pushbacks.append(Pushback(met[0].hit.point, pushed))
            rigs = {collider for rig in self._rigs for collider in rig.world.colliders}
            ground = self._ground and self._ground.collider
            self.rig_pushes = [hit for hit, *_ in met if hit.collider in rigs and hit.collider is not ground]
            self._record_contacts(met)
        self._push_out(placed=True)
        for contact in shape.touching(self._feet):
            if contact.hit.depth > CRUSH * shape.radius and contact.hit.collider in shape.movers:
                self.crushed_by = contact.hit.collider
        if self._support:
            stance = resolution.stick_to_floor(shape, self._feet, self._feet, self._support, length(pushed))
            self._feet, self._support = stance or (self._feet, None)
        return scale(pushed, 1 / dt)

    def _update_movers(self) -> None:
        """A collider that stops dead has no velocity left, though it has moved since the last step.

        It therefore counts as a mover for that step, and for as long after as it overlaps the character.
        """
        movers = self._shape.movers
        movers.clear()
        movers.update({mover: mover.previous_matrix for mover in self._all_movers()} | self._mover_poses)

    def _carry(self, dt: float) -> None:
        """Moves it as the ground has moved. In the air it keeps the velocity that the ground last had."""
        start, ground = self._feet, self._ground
        if ground and ground.has_moved:
            goal, turn = ground.follow(self.spec.radius)
            goal = add_scaled(goal, ground.collider.deformation_at(start, ground.triangle), dt)
            self._feet, _ = platforms.move_against_still(
                self._shape, start, sub(goal, start), ground.collider
            )
            self._platform_velocity = scale(sub(self._feet, start), 1 / dt)
            self.turn += turn
        elif ground:
            self._platform_velocity = ZERO
        elif self._platform_velocity != ZERO:
            self._feet, met = platforms.move_against_still(
                self._shape, start, scale(self._platform_velocity, dt), None
            )
            if met:
                x, y, z = scale(sub(self._feet, start), 1 / dt)
                self._vertical_speed += min(z, self._platform_velocity[2])
                self._platform_velocity = (x, y, 0.0)

    def _set_crouch(self, crouch: bool) -> None:
        if crouch:
            self._shape = self._crouched
        elif self.crouching:
            growth = self._standing.height - self._crouched.height
            if self._crouched.cast(self._feet, scale(UP, growth)).contact is None:
                self._shape = self._standing

    def _push_out(self, placed: bool = False) -> None:
        self._feet, pushbacks = push_out(self._shape, self._feet, placed)
        self.pushbacks += pushbacks

    def _record_contacts(self, met: list[ContactPlane]) -> None:
        self.contacts += [contact.hit for contact in met]

    def _finish(self, moved: Vec3, pushed: Vec3) -> None:
        """Sets the velocity, and remembers the scenery as it is now."""
        support = self._support
        self._ground = None
        if support:
            rise = _climb_rate(support, moved)
            self._ground = self._anchor_on(support)
            if support.contact.is_floor and support.contact.on_face:
                self._safe_pose = (self._ground, self._shape)
        else:
            sliding = self._vertical_speed < 0 and any(
                contact.normal[2] > 0 for contact in self._shape.touching(self._feet)
            )
            rise = max(moved[2], self._vertical_speed) if sliding else self._vertical_speed
        self._velocity = add((moved[0] + pushed[0], moved[1] + pushed[1], rise), self._platform_velocity)
        self._revision = self.world.revision
        movers = self._shape.movers
        touching = self._shape.touching(self._feet) if movers else ()
        inside = [hit.collider for hit, *_ in touching if hit.depth > TOUCH and hit.collider in movers]
        self._mover_poses = {mover: mover.matrix for mover in (*self._all_movers(), *inside)}


def _checked(position: Numbers) -> Vec3:
    feet = checks.vector("position", position)
    checks.number("the distance of position from the origin", length(feet), 0, MAX_COORDINATE)
    return feet


def _short_of_ledges(shape: CharacterShape, feet: Vec3, support: Support, wish: Vec3) -> Vec3:
    """The part of a stride that keeps off too deep a drop. A stride at a slant goes along the edge."""
    x, y, _ = wish
    ways = (wish, ((x - y) / 2, (x + y) / 2, 0.0), ((x + y) / 2, (y - x) / 2, 0.0))
    return next((way for way in ways if not find_ledge(shape, feet, support, way)), ZERO)


def _climb_rate(support: Support, velocity: Vec3) -> float:
    """Gives how fast a walk rises on the slope underfoot. The edge of a step counts as level."""
    if not support.contact.on_face:
        return 0.0
    x, y, z = support.normal
    return -(x * velocity[0] + y * velocity[1]) / z


def _surface_velocity(contact: ContactPlane) -> Vec3:
    return contact.hit.collider.velocity_at(contact.hit.point, contact.hit.triangle)
