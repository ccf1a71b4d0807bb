"""Single queries, which join the broad phase to the narrow phase."""
