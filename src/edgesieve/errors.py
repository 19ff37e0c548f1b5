"""The errors that users are meant to read."""


class EdgesieveError(Exception):
    """A failure that is shown as its message, without a traceback."""

    exit_code = 1


class InputError(EdgesieveError, ValueError):
    """Bad data or settings. The message names the file, the place and the remedy."""

    exit_code = 2


class DeliveryError(EdgesieveError):
    """The run was saved, but its email was not delivered."""

    exit_code = 3
