"""The user's roster: read under their own headers and statuses, and matched with the data."""
