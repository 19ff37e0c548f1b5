"""Models of the tables and documents that come in and go out."""
