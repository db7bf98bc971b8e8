"""The one error that is the user's to mend."""


class InputError(Exception):
    """Bad input or usage. The message names the file, the place and the mend (exit status 2)."""
