"""The audit of the research behind a selection. It explains the decision and never changes it."""

from edgesieve.audit.outcome import Audit, audit

__all__ = ["Audit", "audit"]
