"""Junctions with four arms under a set demand, for their capacity."""

from math import inf
from typing import NamedTuple

import numpy as np

from support.roads import crossroads, roundabout
from support.traffic import SEDAN, Run, lanes_of
from wheelcaster.physics.traffic import Car, Driver, Network, SignalCycle
from wheelcaster.physics.traffic.network import GREEN

REACH, RADIUS, SPEED = 150.0, 14.0, 13.9
ARMS = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])  # Exit 1 from an arm is to the right, and 3 to the left.
SIGNAL_TIMES = (30.0, 3.0, 2.0)
WARM_UP = 60.0


class Trial(NamedTuple):
    kind: str  # "roundabout", "signals", or "priority" for the road along X
    exits: tuple[int, ...]  # that the cars of each arm take in turn
    rates: tuple[float, ...] = (inf,) * 4  # cars an hour that arrive at random on each arm; inf is a queue


TRIALS = {
    "Roundabout of 14 m radius, all take the third exit": Trial("roundabout", (3,)),
    "The same, with all three exits alike": Trial("roundabout", (1, 2, 3)),
    "Signals, all go straight on": Trial("signals", (2,)),
    "Signals, a tenth turn each way": Trial("signals", (2, 2, 1, 2, 2, 2, 2, 3, 2, 2)),
    "Minor road across one with 300 cars an hour each way": Trial("priority", (2,), (300, inf, 300, inf)),
    "The same, with 500 each way": Trial("priority", (2,), (500, inf, 500, inf)),
}


def run_trial(trial, seconds, tick=0.25):
    """The run, and the cars an hour that get through from the arms with a queue."""
    major, minor = crossroads(REACH)
    roads = {"roundabout": roundabout(RADIUS, REACH), "signals": [major, minor]}
    network = Network(roads.get(trial.kind, [major._replace(priority=1), minor]))
    lanes, rng = lanes_of(network=network), np.random.default_rng(1)
    starts, ends = (np.array([edge.points[end, :2] for edge in lanes.edges]) for end in (0, -1))
    entries, exits = (
        [np.linalg.norm(e - REACH * arm, axis=1).argmin() for arm in ARMS] for e in (starts, ends)
    )
    arms = np.arange(4).repeat(30)
    goals = (arms + np.resize(trial.exits, len(arms))) % 4
    cars = [Car(SEDAN, 0, -1.0, Driver(SPEED), edge=entries[arm]) for arm in arms]
    approaches = network.junctions[0].approaches if trial.kind == "signals" else ()
    run, cycle = Run(lanes, cars, [each.line for each in approaches], tick=tick), SignalCycle(2)
    flow, table = run.flow, np.array([_next_edges(lanes.edges, goal) for goal in exits])
    flow.routes.choose = lambda cars, edges, lots: table[goals[cars], edges]

    def send_round(cars, tails, *_):
        flow.routes.put(cars, flow.routes.origins[cars], tails)
        return ~(np.isfinite(rates[cars]) & was_shown[cars])

    rates, was_shown, passed = np.take(trial.rates, arms), flow.shown, []
    ticks = round((WARM_UP + seconds) / tick)
    arrivals = rng.permuted(
        np.arange(ticks) < np.nan_to_num(trial.rates, posinf=0)[:, None] * ticks * tick / 3600, axis=1
    )
    flow.routes.send_round = send_round
    flow.released = ~send_round(np.arange(len(cars)), np.full(len(cars), -SEDAN.length)) | np.isfinite(rates)

    def each_tick(_):
        nonlocal was_shown
        passed.extend([run.time] * (was_shown & ~flow.shown & np.isinf(rates)).sum())
        was_shown, aspects = flow.shown, cycle.advance(tick, *SIGNAL_TIMES)
        flow.stops = np.array([aspects[each.phase] != GREEN for each in approaches], bool)
        for arm in arrivals[:, round(run.time / tick)].nonzero()[0]:
            flow.released = flow.released & (np.arange(len(arms)) != (flow.released & (arms == arm)).argmax())

    run.go(WARM_UP + seconds, each_tick)
    return run, sum(time > WARM_UP for time in passed) * 3600 / seconds


def _next_edges(edges, goal):
    """From each edge, the next on the way with the fewest edges to the goal."""
    found, waiting = np.full(len(edges) + 1, len(edges)), [goal]
    for onward in waiting:
        for index, edge in enumerate(edges):
            if onward in edge.successors and found[index] == len(edges):
                found[index] = onward
                waiting.append(index)
    return found
