"""MYSTRAN as the solver of a Nastran deck: what it gets right, its jobs, and its listing."""
