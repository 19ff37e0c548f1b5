"""Our guards, the clusters, the four tests as the selection uses them, and the composite score."""
