"""Runs Eclipse SUMO, from the package `eclipse-sumo`, on networks like ours."""

import re
import resource
import subprocess
from itertools import pairwise
from math import isinf, pi
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import sumo

from support.junction_trials import ARMS, RADIUS, REACH, SIGNAL_TIMES, SPEED, WARM_UP
from support.traffic import SEDAN

# SUMO's nearest to our default driver: the plain Intelligent Driver Model, with the same measures.
LIKE_OURS = (
    f'carFollowModel="IDM" length="{SEDAN.length}" minGap="2" accel="1.6" decel="2" tau="1.3" speedDev="0"'
)


def _run(folder, program, *arguments):
    """What it prints, and the processor time that it took."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [Path(sumo.SUMO_HOME, "bin", program), "--xml-validation", "never", *map(str, arguments)]
    output = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
    return output, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def _build(folder, nodes, edges, routes):
    """Nodes are {name: (place, type)}, and edges are (from, to, more attributes)."""
    files = {
        "nodes": [f'<node id="{n}" x="{x}" y="{y}" type="{kind}"/>' for n, ((x, y), kind) in nodes.items()],
        "edges": [
            f'<edge id="{a}_{b}" from="{a}" to="{b}" speed="{SPEED}" width="3.5" {more}/>'
            for a, b, more in edges
        ],
        "routes": routes,
    }
    for name, rows in files.items():
        Path(folder, f"{name}.xml").write_text(f"<{name}>{''.join(rows)}</{name}>")
    green, amber, all_red = map(round, SIGNAL_TIMES)
    signals = ("--tls.green.time", green, "--tls.yellow.time", amber, "--tls.allred.time", all_red)
    options = ("--no-turnarounds", "--tls.left-green.time", 0, *signals)
    _run(folder, "netconvert", "-n", "nodes.xml", "-e", "edges.xml", "-o", "net.xml", *options)


def _simulate(folder, seconds, step, *more):
    files = ("-n", "net.xml", "-r", "routes.xml", "--xml-validation.net", "never")
    return _run(
        folder,
        "sumo",
        *files,
        "--end",
        seconds,
        "--step-length",
        step,
        "--no-step-log",
        "--time-to-teleport",
        -1,
        *more,
    )


def capacity(trial, seconds, driver="", step=1):
    """The cars an hour that get through from the arms with a queue."""
    is_ring = trial.kind == "roundabout"
    inner = [f"in{i}" if is_ring else "in" for i in range(4)]
    kind = "traffic_light" if trial.kind == "signals" else "priority"
    nodes = {name: (ARMS[i] * RADIUS * is_ring, kind) for i, name in enumerate(inner)}
    nodes |= {f"out{i}": (ARMS[i] * REACH, "dead_end") for i in range(4)}
    edges, routes = [], [f'<vType id="car" {driver}/>']
    for i in range(4):
        priority = f'priority="{1 + (trial.kind == "priority" and i % 2 == 0)}"'
        edges += [(f"out{i}", inner[i], priority), (inner[i], f"out{i}", priority)]
        if is_ring:
            angles = (i + np.linspace(0, 1, 11)) * pi / 2
            shape = " ".join(f"{RADIUS * np.cos(a)},{RADIUS * np.sin(a)}" for a in angles)
            edges.append((inner[i], inner[(i + 1) % 4], f'spreadType="center" shape="{shape}"'))
        for turn in set(trial.exits):
            queue = isinf(trial.rates[i])
            rate = (2400 if queue else trial.rates[i]) * trial.exits.count(turn) / len(trial.exits) / 3600
            ends = f'from="out{i}_{inner[i]}" to="{inner[(i + turn) % 4]}_out{(i + turn) % 4}"'
            name = f"{'queue' if queue else 'free'}{i}{turn}"
            routes.append(f'<flow id="{name}" type="car" period="exp({rate})" departSpeed="max" {ends}/>')
    with TemporaryDirectory() as folder:
        _build(folder, nodes, edges, routes)
        _simulate(folder, WARM_UP + seconds, step, "--tripinfo-output", "trips.xml", "--max-depart-delay", 5)
        arrivals = re.findall(r'id="queue.*? arrival="(.*?)"', Path(folder, "trips.xml").read_text())
    return sum(float(time) > WARM_UP for time in arrivals) * 3600 / seconds


def grid_seconds(columns, rows, block, stub, count, seconds, step):
    """The processor time that `count` cars on a grid with signals take, less that of loading."""
    xs, ys = ([-stub, *range(0, n * block, block), (n - 1) * block + stub] for n in (columns, rows))
    inside = {(i, j) for i in range(1, columns + 1) for j in range(1, rows + 1)}
    pairs = {((i, j), (i + a, j + b)) for i, j in inside for a, b in ARMS.tolist()}
    pairs = sorted(pairs | {(b, a) for a, b in pairs})
    names = {place: "n{}x{}".format(*place) for pair in pairs for place in pair}
    nodes = {
        n: ((xs[i], ys[j]), "traffic_light" if (i, j) in inside else "dead_end")
        for (i, j), n in names.items()
    }
    rng, routes = np.random.default_rng(0), []
    for car in range(count):
        way = list(pairs[rng.choice([i for i, (_, b) in enumerate(pairs) if b in inside])])
        while len(way) < 40:  # It keeps within the grid, so that the count holds.
            onward = [b for a, b in pairs if a == way[-1] and b != way[-2] and b in inside]
            way.append(onward[rng.integers(len(onward))])
        edges = " ".join(f"{names[a]}_{names[b]}" for a, b in pairwise(way))
        routes.append(
            f'<vehicle id="{car}" depart="0" departPos="random_free"><route edges="{edges}"/></vehicle>'
        )
    with TemporaryDirectory() as folder:
        _build(folder, nodes, [(names[a], names[b], "") for a, b in pairs], routes)
        whole, loading = (min(_simulate(folder, end, step)[1] for _ in range(3)) for end in (seconds, step))
    return whole - loading
