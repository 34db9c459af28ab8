"""For each kind of model: the parts that could be updated, and the lines that would make them parameters."""
