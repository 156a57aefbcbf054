class OpenRankError(Exception):
    """A refusal or bad input. Its message is for the user: it names the cause and the fix."""
