"""Prefect flows: order, parallelism and retries."""
