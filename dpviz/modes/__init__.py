"""Algorithms that see a curator's answers and never a row."""
