"""Add Crowd, its crossings and doors, and what is done with its people afterwards."""
