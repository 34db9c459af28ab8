"""Operational modal analysis: modes from responses alone. docs/ambient.md describes the method."""
