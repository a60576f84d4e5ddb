"""The errors whose text is written for users."""


class InputError(ValueError):
    """A setting or a file cannot be used. The message names the cause and is safe to show."""
