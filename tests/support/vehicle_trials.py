"""Standard trials. Each returns the simulated figure and its reference, from physics or another program."""

from dataclasses import replace
from math import asin, atan, degrees, dist, pi, sin, sqrt

import numpy as np
from scipy.integrate import odeint
from vehiclemodels.init_mb import init_mb
from vehiclemodels.parameters_vehicle2 import parameters_vehicle2
from vehiclemodels.vehicle_dynamics_mb import vehicle_dynamics_mb

from support.geometry import box, floor, strip, world_of
from support.paths import circle, follow
from support.vehicles import SEDAN, G, drive, on_plain, slope, steps, turn, without_aids, without_losses
from wheelcaster.physics.vectors import rotate
from wheelcaster.physics.vehicle import Vehicle

CRUISE, STEER = 20.0, 0.02  # m/s and rad of the steady turns


def stopping_distance(spec, friction, rate=120):
    speed = 100 / 3.6
    car = on_plain(spec, speed, friction=friction)
    while car.speed > 0.01:
        drive(car, 0.25, rate, brake=1)
    return -car.position[1], speed**2 / (2 * spec.wheels[0].grip * friction * G), car


def creep(spec):
    """Metres that it moves in a minute, braked across a slope of 15°."""
    car = Vehicle(slope(15), spec, (0, 0, 0), turn("Z", 90))
    return dist(car.position, drive(car, 60, 24, brake=1).position)


def two_axle_car(mass, ahead, behind, front_stiffness, rear_stiffness):
    wheels = [
        replace(wheel, center=(wheel.center[0], y, wheel.center[2]), cornering_stiffness=stiffness)
        for wheel, y, stiffness in zip(
            SEDAN.wheels,
            [-ahead] * 2 + [behind] * 2,
            [front_stiffness] * 2 + [rear_stiffness] * 2,
            strict=True,
        )
    ]
    return without_aids(without_losses(replace(SEDAN, wheels=wheels, mass=mass, center_of_mass=(0, 0, 0.55))))


def yaw_rate(spec):
    car = drive(on_plain(spec, CRUISE), 3, steer=-STEER / spec.max_steer)
    return car.angular_velocity[2]


def yaw_rate_of_the_bicycle_model():
    mass, ahead, behind, front, rear = 1500, 1.2, 1.5, 80e3, 100e3
    base = ahead + behind
    front_load, rear_load = mass * G * behind / base, mass * G * ahead / base
    understeer = (front_load / front - rear_load / rear) / G
    spec = two_axle_car(mass, ahead, behind, front / front_load, rear / rear_load)
    return yaw_rate(spec), CRUISE * STEER / (base + understeer * CRUISE**2)


def yaw_rate_of_commonroad():
    """Its BMW 320i, in its multi-body model."""
    bmw = parameters_vehicle2()
    start = init_mb([0, 0, STEER, CRUISE, 0, 0, 0], bmw)
    states = odeint(lambda state, _: vehicle_dynamics_mb(state, [0, 0], bmw), start, np.linspace(0, 3, 31))
    stiffness = abs(bmw.tire.p_ky1)
    return yaw_rate(two_axle_car(bmw.m, bmw.a, bmw.b, stiffness, stiffness)), states[-1][5]


MANOEUVRES = {  # the wheels' angle to the left, at a time
    "Step steer to 0.02 rad": lambda time: min(0.4 * time, 0.02),
    "Step steer to 0.04 rad": lambda time: min(0.4 * time, 0.04),
    "Lane change": lambda time: 0.03 * sin(pi * min(time, 2.0)),
}


def commonroad_bmw(bmw):
    """Our car with that one's mass, axles, cornering stiffness and inertia."""
    spec = two_axle_car(bmw.m, bmw.a, bmw.b, abs(bmw.tire.p_ky1), abs(bmw.tire.p_ky1))
    return replace(spec, gyration=[sqrt(each / bmw.m) for each in (bmw.I_y_s, bmw.I_Phi_s, bmw.I_z)])


def yaw_rates_beside_commonroad(angle_at):
    """Ours and its BMW's, at each step of 3 s."""
    bmw, times = parameters_vehicle2(), np.arange(1, 361) / 120

    def rates(state, time):
        return vehicle_dynamics_mb(state, [(angle_at(time + 1e-6) - angle_at(time)) / 1e-6, 0], bmw)

    states = odeint(rates, init_mb([0, 0, 0, CRUISE, 0, 0, 0], bmw), [0, *times], hmax=0.02)
    car, ours = on_plain(commonroad_bmw(bmw), CRUISE), []
    for time in times:
        drive(car, 1 / 120, steer=-angle_at(time - 1 / 240) / car.spec.max_steer)
        ours.append(car.angular_velocity[2])
    return np.array(ours), states[1:, 5]


def bounce_frequency(spec, rate=120):
    """Of a body that is pushed down and let go, from the times at which it rises through its rest height."""
    frequency, damping = spec.wheels[0].frequency, 0.1
    spec = spec.with_wheels(bump_damping=damping, rebound_damping=damping)
    car = Vehicle(world_of(floor()), spec, (0, 0, -spec.wheels[0].bump_travel / 3))
    times, heights = np.array([(time, car.position[2]) for time in steps(car, 3 / frequency, rate)]).T
    rising = ((heights[:-1] < 0) & (heights[1:] >= 0)).nonzero()[0]
    crossings = times[rising] - heights[rising] / np.diff(heights)[rising] / rate
    return 1 / np.diff(crossings).mean(), frequency * sqrt(1 - damping**2)


def load_shift_in_braking(spec):
    """Newtons that move to the front axle of a two-axle vehicle."""
    car = on_plain(replace(spec, drag_area=0, downforce_area=0), 25.0)
    before = car.wheels[0].load + car.wheels[1].load
    speed = drive(car, 2, brake=0.3).speed
    slowing = (speed - drive(car, 0.1, brake=0.3).speed) / 0.1
    base = spec.wheels[-1].center[1] - spec.wheels[0].center[1]
    shift = car.wheels[0].load + car.wheels[1].load - before
    return shift, spec.mass * slowing * spec.center_of_mass[2] / base, car


def load_shift_in_cornering(spec):
    """Newtons that move to the left wheels in a turn to the right."""
    car = drive(on_plain(without_losses(spec), 15.0), 3, steer=0.08, direct_steer=True)
    shift = sum(wheel.load * wheel.mount.side for wheel in car.wheels) / 2
    sideways = -car.angular_velocity[2] * car.speed
    return shift, spec.mass * sideways * spec.center_of_mass[2] / (2 * spec.wheels[0].center[0]), car


def loop(radius, segments):
    """The (y, z) profile of a vertical loop that is entered toward -Y."""
    angles = np.linspace(0, 2 * pi, segments + 1)
    return [(-radius * np.sin(angle), radius * (1 - np.cos(angle))) for angle in angles]


def round_the_loop(spec, segments=128):
    """Its speed at the top, and that of a point mass that loses nothing."""
    radius, speed = 12.0, 30.0
    profile = loop(radius, segments)
    world = world_of(strip([(20, 0), *profile[: segments * 3 // 4]]))
    car = Vehicle(world, without_losses(spec), (0, 8, 0), speed=speed)
    top = None
    for _ in steps(car, 4):
        if top is None and car.position[1] > 0 and car.position[2] > radius:
            top = car.speed
            # The way out crosses the way in, so it is laid once the car is past.
            world.remove(world.colliders[0])
            world.add_mesh(*strip([*profile[segments // 4 :], (-200, 0)]))
    height = spec.center_of_mass[2]
    return top, sqrt(speed**2 - 4 * G * (radius - height)), car


def gap_between_rates(spec, rate):
    """How far from a drive at 120 steps a second the same drive ends, and the distance driven."""
    ends = []
    for each in (120, rate):
        car = on_plain(spec)
        route = [car.position]
        for controls in ({"throttle": 1}, {"throttle": 0.6, "steer": 0.5}, {"steer": -0.7}, {"brake": 0.4}):
            route += [car.position for _ in steps(car, 2, each, **controls)]
        ends.append(car.position)
    return dist(*ends), sum(map(dist, route, route[1:]))


def hub_track(probe, obstacle, speed=1.5):
    """The front hub's (distance past the obstacle's near edge, height), as the sedan rolls over it."""
    spec = replace(SEDAN, probe=probe).with_drive("ALL")
    meshes = {
        "kerb": (floor(), box((-5, -50, -1), (5, 0, 0.1))),
        "gap": (box((-5, 0, -1), (5, 50, 0)), box((-5, -50, -1), (5, -0.2, 0))),
    }[obstacle]
    car = Vehicle(world_of(*meshes), spec, (0, 1.9, 0), speed=speed)
    hub, track = car.wheels[0], []
    while hub.center[1] > -0.5 and len(track) < 1000:
        drive(car, 1 / 360, 360, throttle=0.15)
        track.append((-hub.center[1], hub.center[2] - hub.spec.radius))
    return np.array(track)


def lean_on_a_circle(spec, radius=30.0, speed=12.0):
    """Degrees, as posed and by the balance of a body on tyres with a round crown. Also the two-wheeler.

    Its tyres' crowns, of radius t, put the contact inboard: lean = θ + asin(t sin θ / (h - t)), where
    tan θ = v² / gR.
    """
    bike = follow(circle(radius), speed, 4, spec, speed=speed).car
    ideal, crown = atan(speed**2 / (G * radius)), (spec.wheels[0].width + spec.wheels[1].width) / 4
    reference = ideal + asin(crown * sin(ideal) / (spec.center_of_mass[2] - crown))
    return -degrees(asin(rotate(bike.rotation, (1, 0, 0))[2])), degrees(reference), bike
