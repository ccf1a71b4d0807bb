"""The stock vehicles, and how one is fitted to a model."""
