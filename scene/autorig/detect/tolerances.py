"""What counts as round, as a pair and as on the ground. Lengths are in wheel radii unless stated."""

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
SMALLEST_CALIPER = 0.22  # length of its diagonal; valves and weights are smaller
LARGEST_CALIPER = 1.5
