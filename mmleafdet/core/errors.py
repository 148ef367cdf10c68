"""The error that users see."""


class InputError(Exception):
    """Something that the user can mend. The message names the file, the cause and the mend.

    The commands print it with no traceback.
    """
