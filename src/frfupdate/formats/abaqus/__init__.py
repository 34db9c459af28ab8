"""Abaqus: its decks of keywords, which CalculiX shares, and its results."""
