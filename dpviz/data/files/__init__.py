"""The parts of the reader in reading.py: one module for each format, and the rules for cells."""
