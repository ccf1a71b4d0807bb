"""Turns a follower's marks into where it should be, and how fast, at each step."""
