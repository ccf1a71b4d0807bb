"""Every tolerance of the vehicle, with its unit and purpose. Lengths go by wheel radius, to suit any size."""

TINY = 1e-12  # any unit; keeps a divisor off zero
ROUNDING = 1e-6  # share of a substep; a step longer by this much does not need another one
FLAT = 1e-7  # share of a point cloud's size; a point this near a plane lies in it
THIN = 1e-5  # share of a point cloud's size; one thinner than this has no volume
BALANCED = 1e-10  # share of the wheels' spread; how exactly the loads at rest balance

SLOP = 0.001  # radii of overlap that are left alone, so that resting contacts last
MOST_SLOP = 0.0005  # m; the same, for large wheels
REACH = 0.03  # radii; what is nearer than this is a contact already
SURPRISE = 0.002  # radii; travel that differs less from what was foreseen needs no correction
SAME_DIRECTION = 0.9999  # cosine; a contact normal this near its face's is not on an edge
SAME_SURFACE = 0.99  # cosine; contact normals this near each other act as one
PARALLEL = 1e-4  # sine; edges this near parallel span no plane

CONVERGED = 0.002  # share of a wheel's load at rest; the solver stops when forces change by less
SETTLED = 1e-5  # radii; finding the pose of rest stops when the body moves by less
