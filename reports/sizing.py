"""Charts of the sizing section; its template reaches them as `draw.sizing`."""
