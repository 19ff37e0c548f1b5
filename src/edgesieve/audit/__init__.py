"""The audit of the research behind a selection. It explains the decision and never changes it."""
