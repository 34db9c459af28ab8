"""A solver's processes, which end with whatever started them."""
