"""The selection, walked forward through history."""
