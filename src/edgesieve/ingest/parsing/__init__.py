"""Dates, numbers and headers, as people and platforms write them."""
