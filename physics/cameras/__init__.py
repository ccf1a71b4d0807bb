"""How a camera moves with what it films."""
