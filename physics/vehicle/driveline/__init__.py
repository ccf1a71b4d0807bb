"""Carries the controls to the wheels: steering, brakes, engine, gearbox and driving aids."""
