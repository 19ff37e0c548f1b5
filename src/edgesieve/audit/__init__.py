"""Questions about the research behind the numbers."""
