"""Finds a model's lamps, and lights them from the channels."""
