"""What comes of tyres on the ground: squash, skid marks and smoke."""
