"""What a motorcycle or a bicycle has besides: a rider who leans it and spares it."""
