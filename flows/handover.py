"""Data that the flow's caller has validated already.

As a parameter, Prefect would copy it to its server. Dask pickles the flow with the globals that it
names, which a context variable cannot be, so the flow reaches this one through its module.
"""

from contextvars import ContextVar

from edgesieve.runs.load import Loaded

validated: ContextVar[Loaded | None] = ContextVar("validated", default=None)
