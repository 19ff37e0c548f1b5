"""Other processes, on this machine or on Dask, for work that threads cannot share."""
