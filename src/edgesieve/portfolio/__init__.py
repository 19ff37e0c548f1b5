"""From evidence to positions: score, mix, limits and sizes."""
