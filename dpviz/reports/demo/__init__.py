"""The stage and an ε slider as one HTML file that needs no server."""
