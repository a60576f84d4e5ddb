"""The trusted base: the only code that holds rows or draws noise."""
