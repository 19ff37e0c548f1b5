"""Tells which trading strategies deserve money, how much, and what to honestly expect."""

__version__ = "0.1.0"
