"""Solves one shape against one triangle, or one hull against another, in float64."""
