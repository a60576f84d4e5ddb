"""The release package: results, a figure, and a card for whoever signs the release off."""
