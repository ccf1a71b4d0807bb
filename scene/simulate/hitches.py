"""Joins the bodies of a scene's trailers to those of their tractors."""

from collections.abc import Sequence

from ...physics import Simulation
from ...physics.vectors import ZERO, add, sub
from ...physics.vehicle.hitch import REACH, Hitch, gap_and_width
from ..errors import RigError
from ..notes import Kind, Note
from ..rig import towing
from .actors import Actor, VehicleActor

TRACTOR_REACH = 0.6  # of its width; a trailer that is farther off has been moved by mistake


def hitch_all(actors: Sequence[Actor], physics: Simulation) -> None:
    """From front to back, since each trailer is stood behind what tows it."""
    vehicles = {actor.rig.start: actor for actor in actors if isinstance(actor, VehicleActor)}
    towed = {tractor: start for start in vehicles if (tractor := towing.tractor_of(start))}
    for start in [each for each in towed if not towing.tractor_of(each)]:
        head, shift = vehicles[start], ZERO
        while start in towed:
            hitch = _hitch(vehicles[start], vehicles[towed[start]], physics)
            shift = add(shift, sub(hitch.on_tractor, hitch.on_trailer))
            head.towed += tuple(add(point, shift) for point in hitch.trailer.spec.hull)
            start = towed[start]


def _hitch(tractor: VehicleActor, trailer: VehicleActor, physics: Simulation) -> Hitch:
    start, on_trailer = trailer.rig.start, trailer.build.spec.hitch
    assert on_trailer
    on_tractor = tractor.from_world(trailer.to_world(on_trailer))
    for actor, point, reach in ((tractor, on_tractor, TRACTOR_REACH), (trailer, on_trailer, REACH)):
        gap, width = gap_and_width(actor.build.spec, point)
        if gap > reach * width:
            raise RigError(
                f'"{trailer.name}" is towed by "{tractor.name}", but its hitch is {gap:.1f} m from '
                f'"{actor.name}". Click Hitch Up, or move the hitch.',
                towing.combination(start),
            )
    point = tractor.vehicle.point(on_tractor)
    trailer.vehicle.hang(on_trailer, point, trailer.vehicle.rotation, tractor.vehicle.speed)
    physics.hitch(tractor.vehicle, trailer.vehicle, point, start.wheelcaster.hitch.kind)
    trailer.vehicle.settle()
    hitch = tractor.vehicle.tows[-1]
    if hitch.overloads:
        trailer.warnings.append(
            Note(
                f'"{trailer.name}" weighs so much on its hitch that it lifts wheels of "{tractor.name}". '
                "Lower its Mass, move its Centre of Mass toward its axles, or use a heavier tractor.",
                Kind.SETUP,
                start,
            )
        )
    return hitch
