"""Reads the user's objects for detection, and hangs them from a new rig."""
