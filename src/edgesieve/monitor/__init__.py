"""Between runs: the holdings against their cut levels."""
