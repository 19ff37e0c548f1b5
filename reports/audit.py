"""Charts of the audit section; its template reaches them as `draw.audit`."""
