"""Users' decks: their meshes and properties, their updated files, and jobs for their solvers."""
