"""The lessons: their words, controls and questions."""
