"""A crowd's movement alone, beside JuPedSim's, and its flows beside measured ones."""

from functools import partial

import numpy as np

from benchmarks.report import Row, cpu_seconds, least_in_turn
from support import pedestrians
from support.geometry import floor
from support.pedestrians import pavements_of, square
from wheelcaster.physics.crowd import Crowd, place_people

SECONDS, SEEDS = 20, 5


def ours(pavements, people):
    """It finds the ways to all goals, and gives every frame's state."""
    return [cpu_seconds(lambda: pedestrians.record(Crowd(pavements, people), SECONDS), 1)]


def jupedsim(side, boxes, people):
    """The same people on the same square. Each goes to and fro between its start and the point opposite."""
    import jupedsim as jps
    import shapely

    ground = shapely.box(-side / 2, -side / 2, side / 2, side / 2)
    ground -= shapely.union_all([shapely.box(*low[:2], *high[:2]) for low, high in boxes])
    simulation = jps.Simulation(model=jps.CollisionFreeSpeedModel(), geometry=ground)
    for person in people:
        x, y, _ = person.position
        other = (-x, -y) if ground.contains(shapely.Point(-x, -y)) else (side / 3, 0)
        stages = [simulation.add_waypoint_stage(place, 1.0) for place in (other, (x, y))]
        journey = jps.JourneyDescription(stages)
        for one, following in zip(stages, stages[::-1], strict=True):
            journey.set_transition_for_stage(one, jps.Transition.create_fixed_transition(following))
        parameters = jps.CollisionFreeSpeedModelAgentParameters(
            position=(x, y),
            desired_speed=person.speed,
            journey_id=simulation.add_journey(journey),
            stage_id=stages[0],
        )
        simulation.add_agent(parameters)
    return [cpu_seconds(lambda: simulation.iterate(round(SECONDS / simulation.delta_time())), 1)]


def measure():
    for name, (pavements, boxes) in (("empty", (pavements_of([floor(50)]), [])), ("furnished", square(50))):
        people = place_people(pavements, 200)
        runs = partial(ours, pavements, people), partial(jupedsim, 50, boxes, people)
        own, peer = least_in_turn(*runs, repeats=1)
        yield Row(f"200 people for 20 s, movement alone, {name} square", own, "s", peer, "JuPedSim", 1)
    large, _ = square(158)
    many = ours(large, place_people(large, 2000))[0]
    yield Row("2,000 people on ten times the ground, movement alone", many, "s", own, "200 people", 11)
    yield Row("The map of the furnished square, 2,500 m²", cpu_seconds(lambda: square(50)), "s")
    for density, measured in pedestrians.CORRIDOR_SPEEDS.items():
        speed, found = np.mean([pedestrians.corridor_speed(density, seed) for seed in range(SEEDS)], axis=0)
        yield Row(f"Corridor at {found:.2f} people/m²", speed, "m/s", measured, f"measured at {density}")
    flows = [pedestrians.door_flow(pedestrians.leaving_a_room(seed)) for seed in range(SEEDS)]
    work = f"Door of 0.5 m, {min(flows):.2f} to {max(flows):.2f} by seed"
    yield Row(work, np.mean(flows), "people/s", pedestrians.DOOR_FLOW, "measured")
