"""The errors that a user is told of without a traceback, and the exit code that each gives."""

DONE, INCOMPLETE, WRONG = 0, 1, 2


class ExpectedError(Exception):
    """Its message gives cause and remedy. Any other exception is a fault of searchbot's, and keeps its traceback."""

    exit_code = INCOMPLETE


class UsageError(ExpectedError):
    """The command is wrong."""

    exit_code = WRONG


class ProfileError(ExpectedError):
    """The profile is wrong. Each line of the message gives a place, a cause and a remedy."""

    exit_code = WRONG


class QueryError(ExpectedError, ValueError):
    """The search cannot be run. The message is for the person who typed it."""

    exit_code = WRONG


class BackendError(ExpectedError):
    """The back end cannot be used now. The message holds no secret."""


class BackendSetupError(BackendError):
    """The user's settings are wrong: credentials, a CA file, a mapping file, or a name that is taken."""

    exit_code = WRONG


class ModelError(ExpectedError):
    """The model for search by meaning cannot be had or run."""

    exit_code = WRONG


class LedgerError(ExpectedError):
    """The ledger cannot be used."""


class HandedOverError(ExpectedError):
    """Another process does the job."""

    exit_code = DONE
