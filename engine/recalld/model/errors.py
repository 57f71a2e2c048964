"""The errors that callers see, sorted by what the caller should do next."""


class RecalldError(Exception):
    """The base of every error that recalld raises."""


class InvalidArgumentError(RecalldError, ValueError):
    """The request is wrong whatever the store holds. Fix the request."""


class ConflictError(RecalldError):
    """The request does not fit the store's state, such as its model. Change one of them."""


class ModelChangedError(ConflictError):
    """The team switched models after a text was embedded for it. The service tries again."""


class UnavailableError(RecalldError):
    """The server, the disk or the embedder cannot serve the call now. Try again later."""


class OverloadedError(UnavailableError):
    """The call was shed before it began, by a full queue or a team's rate. Send fewer."""


class MovedError(UnavailableError):
    """The team changed nodes, or the node is cut off from its cluster. Try again, at any node."""


class AccessDeniedError(RecalldError):
    """The API key does not allow the call. Use one that does."""


class UnauthenticatedError(AccessDeniedError):
    """The API key is missing, unknown or revoked."""


class DeadlineExceededError(RecalldError, TimeoutError):
    """Time ran out. A write may or may not have been applied."""


class CorruptionError(RecalldError):
    """Stored data is damaged. Restore it from a backup."""
