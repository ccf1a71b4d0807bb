"""The convex shapes that are cast, and the hulls of bodies."""
