"""The geometry of a test: its points, their axes and its trace lines."""
