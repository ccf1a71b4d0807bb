"""Finds a line along which a vehicle and its trailers can be driven to a place, forward and backward."""
