"""Decks of CalculiX and Abaqus keywords, which CalculiX solves."""
