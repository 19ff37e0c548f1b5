"""What the emails say, and their delivery."""
