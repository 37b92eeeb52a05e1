"""From scored runs to what people read."""
