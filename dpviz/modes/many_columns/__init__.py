"""The default recipe for more columns than a grid can cover. docs/many-columns.md describes it."""
