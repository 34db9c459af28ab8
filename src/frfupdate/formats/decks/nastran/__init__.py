"""Decks of Nastran bulk data, which MYSTRAN solves."""
