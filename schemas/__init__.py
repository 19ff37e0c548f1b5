"""Models of the tables and documents that come in and go out."""

LARGEST_VALUE = 1e30  # of a return or an amount of money; powers of far larger ones overflow
