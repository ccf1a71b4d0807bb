"""The thresholds of detection, but for those of `kinds.py`. Lengths are in wheel radii unless stated."""

from math import cos, radians

WELD = 2e-5  # of the model's size: vertices nearer than this are one
TINY = 1e-12  # of any unit: keeps a divisor off zero
SAME_MATRIX = 1e-6  # per entry: float32 matrices this close are equal

# One wheel
MAX_ISLANDS = 200  # only the tallest islands are tried as wheels; the rest are bolts and badges
MAX_EDGES = 12_000  # enough to fix an axis; denser tyres are sampled
EVEN_SPREAD = 0.7  # least ratio of a round island's two second moments across its axis
CHORD_SLOPE = 0.15  # sine: edges within about this of the wheel's plane vote on its axis
TRUE_CHORD = 1e-5  # sine: edges within this of the wheel's plane lie in it
OUT_OF_ROUND = 0.05  # how far a vertex of the outline may be from the circle
FEWEST_CORNERS = 6
WIDEST_GAP = radians(66)  # between vertices of the outline: a hexagon is a wheel, a bevelled box is not
TREAD = 0.8  # the tread lies outside this
FLANGE = 0.7  # under a lip that stands all round it, the tread still lies outside this
SIDEWALL = 0.55  # the sidewalls lie outside this
BULGE = 0.2  # how far a sidewall may stand out from the tread
LIP = 0.012  # the least step out of a sidewall that is a rim
THINNEST = 0.04  # the width given to a flat disc
COAXIAL = 0.15  # how far the centre of a rim, disc or twin may be from the axis
PARALLEL = cos(radians(15))  # between the axes of the parts of one wheel
MAX_LEAN = radians(30)  # of an axle from level: camber and the slope of the ground together

# Wheels together
MAX_STEER = cos(radians(50))  # between a wheel's axis and the line to its partner
SAME_SIZE = 0.12  # difference in radius between partners or twins
ABREAST = 0.3  # how far one partner may be ahead of the other, or their middle off the centre line
ASKEW = 0.03  # rad: how far out of square the line between two partners may be, on top of that
ON_GROUND = 0.2  # how far a road wheel may hang above the plane of the others
STEEPEST = radians(15)  # slope of the plane that the wheels stand on
LEVEL = radians(0.3)  # a plane within this of level is level
SMALLEST_WHEEL = 0.2  # of the largest road wheel's radius

# The parts in a wheel
INBOARD = 0.6  # how far a part of a wheel may reach from the tyre toward the vehicle's middle
OUTBOARD = 1.0  # and away from it
SEAM = 0.03  # where a tyre is cut from what it is welded to, inboard of its sidewall
BALANCED = 0.12  # of a part's distance from the axis: a centre of area nearer than this is on it
ALIKE = 0.02  # relative difference in area, and in place, between copies of a spoke or nut
BY_EYE = 0.06  # the difference in place between copies that were made by eye
BY_EYE_AREA = 0.3  # and their relative difference in area
GUARD = 0.3  # a skirt guard reaches this far along the radius; lettering and valves do not
SMALLEST_CALIPER = 0.22  # length of its diagonal; valves and weights are smaller
LARGEST_CALIPER = 1.5

# What came with the vehicle
LARGEST_SHADOW = 2.6  # This is in widths of the ground that the wheels cover. Anything wider is a floor.
SUNK = 0.08  # Tread blocks and props stay above this many wheel radii below the ground.
CHUNKY = 0.4  # A mud flap or a prop is thinner than this many wheel radii.
PROP_GAP = 0.75  # A prop stands more than this many wheel radii clear of the vehicle.

# A steering wheel
RING_RADII = (0.05, 0.2)  # Its radius is between these, in widths of the vehicle. A real car's is 0.1.
RING_RIM = 0.2  # Its rim lies within this many of its radii of the outer circle.
RING_SHAFT = 0.35  # What stays within this many radii of the axis can turn unseen, however long it is.

# A two-wheeler
WIDEST_TYRE = 2.2  # A wheel that is wider than this many radii is a roller.
RIDER_GAP = 0.05  # A rider is this share of the wheelbase clear of the handlebar, but for the hands.
FORK_LEG = 0.15  # A fork's leg is about this many wheel radii from its middle to its edge.
ON_STAND = 1.0  # A stand lifts a wheel by less than this many radii.

# Trailers
SLICE = 0.04  # This share of the width is the step in which a drawbar or a slot is looked for.
AXLES_APART = 1.0  # The axles of a tandem or a twin-steer pair are nearer than this many widths.
SHORTEST_TRACTOR = 0.85  # A farm tractor's wheelbase, the shortest that tows, is more than this many.
FAR_APART = 1.25  # No rigid vehicle has two spans of this many widths between its axles.
DECK = (1.5, 3.6)  # A semi-trailer's underside is between these heights, in wheel radii.
SWING = 0.75  # A trailer's nose is at most this many widths ahead of its kingpin.
NARROW = 0.27  # A drawbar is less than this share of the vehicle's width at its coupling.
KINGPIN = 0.45  # A kingpin that is not modelled is this share of the width behind the nose.
FOOT = 0.3  # A leg that is down reaches to within this many wheel radii of the road.
BENDS = (radians(3), radians(85))  # Units are bent by an angle between these.
TOE = radians(2)  # Wheels that are not steered are square to their axle within this.
SMALLEST_TOWED = 0.4  # The wheels of one unit are at least this share of the other's in size.
MIRRORED = 0.05  # The bounds of mirror images agree to within this many wheel radii.
BENT = 0.01  # A unit's axles are out of square with the rest past this slope.
PITCHES = (radians(1), radians(25))  # A trailer that rests on its nose or tail is tipped by between these.
ALIGNED = radians(0.5)  # Faces that are square to each other within this count as one direction.
BOXY = 0.4  # This share of the area that faces along the trailer or up must agree on the pitch.

# The heading and the front
SQUARE = radians(0.1)  # Hubs that agree with the body to within this are the more exact of the two.
TINES = 0.12  # A forklift's tines are thinner than this share of its height.
MAST = 0.6  # Its mast spans more than this share.
TANDEM = 3.6  # Axles that are within this many wheel radii of each other are a pair.
CLEAR_VOTE = 2.5  # With less than this for one end, the front is a guess.
OUTLINE_VOTE = 1.2  # The outline gives at most this much of that.
