"""From the files that traders have to a validated universe."""
