"""Thin Prefect wrappers around the library's stages."""
