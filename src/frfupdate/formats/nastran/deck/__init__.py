"""A Nastran deck: its mesh and properties, their changes, and its modal job."""
