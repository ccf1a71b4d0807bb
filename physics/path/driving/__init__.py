"""Steers, drives and guides vehicles and combinations along a route."""
