"""The cameras that a bake makes, and how they are aimed."""
