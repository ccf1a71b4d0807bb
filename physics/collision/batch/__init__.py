"""Many queries at once, in numpy."""
