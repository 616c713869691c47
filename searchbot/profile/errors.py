class ProfileError(Exception):
    """The profile is wrong. Each line of the message gives a place, a cause and a remedy."""
