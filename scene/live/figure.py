"""Moves a figure's legs during a live walk. Its feet are planted only by the bake that follows."""

from math import exp, remainder, tau

import numpy as np

from ...physics import rotations
from ...physics.gait import Track
from ...physics.gait.mixing import mix
from ...physics.gait.track import level_ground
from ..figure.library import ClipLibrary
from ..figure.reading import read_rig_figure
from ..rig.poses import Pose
from ..simulate.actors import CharacterActor

LAG = 0.1  # s in which the gait catches up with a change of speed
SHORTEST = 0.002  # s between two redraws


class LiveFigure:
    def __init__(self, actor: CharacterActor, library: ClipLibrary) -> None:
        """A `SceneError` says that the figure cannot walk."""
        self._actor, (self._body, self._clips, _) = actor, read_rig_figure(actor.rig, actor.size, library)
        self.armature = self._body.armature.obj
        self._channels = self._body.armature.channels()
        self._rates, self._start = np.zeros(3), (0.0, 0.0)
        self._heading = actor.state.heading

    def show(self, pose: Pose, seconds: float) -> None:
        """Call it after each change of frame, which brings back the keys of an earlier bake."""
        actor, seconds = self._actor, max(seconds, SHORTEST)
        x, y, _ = (
            rotations.about_z(np.array(-actor.state.heading - actor.character.turn))
            @ actor.character.velocity
        )
        turning = remainder(actor.state.heading - self._heading, tau) / seconds
        self._heading = actor.state.heading
        self._rates += (np.array((x, y, turning)) - self._rates) * (1 - exp(-seconds / LAG))
        # The track is the time since the last redraw, in two halves.
        x, y, turn = np.outer(self._rates, (0, seconds / 2))
        crouch = np.full(2, actor.spec.height - pose.height)
        track = Track(
            seconds / 2,
            np.column_stack([x, y, (0, 0)]),
            turn,
            np.full(2, pose.grounded),
            crouch,
            level_ground,
        )
        mixed = mix(self._body.figure, self._clips, track, False, self._start)
        self._start = float(mixed.phases[-1]), self._start[1] + seconds
        self._body.armature.show(mixed.poses, self._channels)
