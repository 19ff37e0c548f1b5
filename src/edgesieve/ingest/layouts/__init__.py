"""What each row and column of a table is."""
