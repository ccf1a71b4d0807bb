"""The poses that a simulation puts out, and how they become the transforms of a rig's objects."""

from .binding import PoseBinding, TransformTrack
from .pose import Pose, WheelMotion, WheelPose, between
from .table import PoseTable, wheel_poses

__all__ = [
    "Pose",
    "PoseBinding",
    "PoseTable",
    "TransformTrack",
    "WheelMotion",
    "WheelPose",
    "between",
    "wheel_poses",
]
