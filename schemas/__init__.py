"""Pandera models of the tables that come in and go out."""
