"""Records in one unit, on one calendar."""
