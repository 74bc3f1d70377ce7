"""Holds the engines' answers against the truth."""
