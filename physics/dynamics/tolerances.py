"""The tolerances of contacts. Lengths go by wheel radius, to suit any size."""

SLOP = 0.001  # radii of overlap that are left alone, so that resting contacts last
MAX_SLOP = 0.0005  # m; the same, for large wheels
REACH = 0.03  # radii; what is nearer than this is a contact already
SAME_SURFACE = 0.99  # cosine; contact normals this near each other act as one
GUIDED_GROUND = 0.7  # cosine; a guided body passes through scenery that is steeper, to it and to the world
PASSING_LOAD = 1e-3  # N that such a contact carries, so that it is still reported
JOINT_GAP = 1e-5  # m or rad; a joint that is open by less is left alone
# The largest warm-start force, in vehicle weights. Larger forces are impacts and do not repeat.
MAX_WARM_START = 2.0
