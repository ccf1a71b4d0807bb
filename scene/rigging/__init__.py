"""Turns a model of a vehicle, as it comes, into a rig, and back."""
