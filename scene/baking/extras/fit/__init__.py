"""Whether a rig fits: its clearances and its swept path."""
