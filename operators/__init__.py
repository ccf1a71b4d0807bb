"""Operators: each reads the context, calls `scene` and reports."""
