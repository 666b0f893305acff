"""The faults that a user can cause and mend. Anything else is a bug."""


class SccError(Exception):
    """A fault whose message says where it is and what to do."""


class DataError(SccError):
    """A fault in the data or the workspace. The command exits with 1."""


class UsageError(SccError):
    """A wrong name, option or combination of options. The command exits with 2."""


class StaleData(UserWarning):
    """A source has been edited since the database took it in."""
