"""CalculiX as the solver of a deck of keywords: what it gets right, and its jobs."""
