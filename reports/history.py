"""Charts of the history section; its template reaches them as `draw.history`."""
