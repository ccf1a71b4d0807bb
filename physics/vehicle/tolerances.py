"""Every tolerance of the vehicle, with its unit and purpose."""

FLAT = 1e-7  # share of a point cloud's size; a point this near a plane lies in it
BALANCED = (
    1e-10  # share of the wheels' spread; how exactly the loads at rest balance about the centre of mass
)
