"""The ways in which a request can fail. Each message names the cause and is safe to show."""


class BrinellError(Exception):
    """A failure that the user can understand and, usually, put right."""


class InvalidInputError(BrinellError, ValueError):
    """The input is malformed or cannot serve its purpose."""


class TooLargeError(InvalidInputError):
    """The input is past a stated limit."""


class NotFoundError(BrinellError):
    """The named thing does not exist."""


class ConflictError(BrinellError):
    """The request contradicts what is stored."""


class OutdatedError(BrinellError):
    """What is stored is not what the request expects."""


class UnauthenticatedError(BrinellError):
    """The request needs a valid key."""


class ForbiddenError(BrinellError):
    """The caller may not do this."""


class TooSlowError(BrinellError):
    """The request's body did not arrive in time."""


class UnavailableError(BrinellError):
    """The service or its database cannot take this now; the same request may succeed later."""


class StorageFullError(BrinellError):
    """The disk has no room for this."""


def quote(value: object, limit: int = 60) -> str:
    """Quote a user's value in a message, cut short so that an error never echoes a payload."""
    text = str(value)
    return repr(text if len(text) <= limit else text[:limit] + "...")
