"""One wheel: its mount, spring and tyre, and the casts that find the ground under it."""
