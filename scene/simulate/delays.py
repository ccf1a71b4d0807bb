"""Starts a rig's performance later or earlier than the shot, by its Time Offset."""

from math import ceil

from ...physics import CharacterControls, Controls, Simulation, Vehicle
from ...physics.checks import SHORTEST_STEP
from ...physics.lead_in import LeadIn
from ...physics.path.tolerances import TINY
from ..blender.clock import STEP, Clock
from ..errors import SceneError
from ..rig.inputs import Inputs
from .actors import Actor


class Delay:
    """Make it once the actor has taken up its path. It stands in for the actor for the first `steps`."""

    def __init__(self, actor: Actor, physics: Simulation, clock: Clock) -> None:
        self._actor, self._physics, self._clock = actor, physics, clock
        self._due = clock.steps_at(clock.first_frame + actor.controls.delay)
        self.steps = max(ceil(self._due - TINY), 0)
        self.lead_in: LeadIn | None = None
        if not self.steps:
            self._catch_up()
            return
        if actor.follower:
            physics.unfollow(actor.body)
        if isinstance(actor.body, Vehicle):
            anchor = actor.course.anchor if actor.course else "FRONT_AXLE"
            try:
                self.lead_in = LeadIn(physics, actor.body, actor.follower, anchor, self._due * STEP)
            except ValueError as error:
                raise SceneError(
                    f'"{actor.name}" has a Time Offset and starts at speed, but {error.__cause__ or error}. '
                    "Lower Time Offset, or give it room behind its start."
                ) from error

    def before_step(self, inputs: Inputs) -> Controls | CharacterControls:
        self._actor.state.inputs = Inputs(yaw=inputs.yaw, pitch=inputs.pitch)
        return Controls(brake=1.0) if self.lead_in else CharacterControls()

    def end(self) -> None:
        actor = self._actor
        if self.lead_in:
            self.lead_in.end((self.steps - self._due) * STEP)
        if actor.follower:
            self._physics.resume_following(actor.body, actor.follower)
        self._catch_up()

    def _catch_up(self) -> None:
        """Runs it alone from the start of its performance to the present step."""
        actor, at = self._actor, self._due
        while (share := min(self.steps - at, 1.0)) >= SHORTEST_STEP / STEP:
            controls = actor.before_step(actor.controls.at(self._clock.frame_at(at + share / 2)))
            self._physics.step_alone(actor.body, share * STEP, controls)
            actor.after_step()
            at += share
