"""The Python interface: from the caller's frames and keywords to the pipeline."""
