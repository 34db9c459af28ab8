"""A user's deck as a model: its solver's runs, turned into a system of the parameters."""
