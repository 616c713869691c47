class QueryError(ValueError):
    """The search cannot be run. The message is for the person who typed it."""
