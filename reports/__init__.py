"""Charts, templates and the PDF. Displays numbers and computes none."""
