"""Each chart is a function of (axes, data). Titles belong to whoever shows it.

`style.styled()` gives the look, and `vector.svg` turns a chart into markup for a template.
"""
