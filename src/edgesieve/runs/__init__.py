"""Run folders, their history and their delivery."""
